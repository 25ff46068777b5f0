use std::collections::HashSet;

use super::cluster_names::{self, Use};
use super::severity_of_dead_line;
use crate::checks::site::SiteTarget;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;

pub const CHECK: Check = Check {
    id: "dnsmasq-cname-target",
    summary: "A `cname` leads to a name that only an `address` line has",
    explanation: "\
dnsmasq follows a `cname` to a `host-record`, a hosts file or a DHCP lease, and never to an `address` line. The reply then
holds the alias and no address. Give the target a `host-record`. It is a warning if a hosts file that was not supplied may
have the target.",
    run: Run::Site(run),
};

fn run(target: &SiteTarget) -> Vec<Finding> {
    let mut names = Vec::from_iter(cluster_names::of(target));
    names.sort_by_key(|(_, used_as)| *used_as);

    let mut findings = Vec::new();
    let mut reported_targets = HashSet::new();
    for dnsmasq in &target.site.servers.dns.dnsmasq {
        for (name, used_as) in &names {
            let Some(first) = dnsmasq.alias_for(name) else {
                continue;
            };
            let alias = dnsmasq.last_alias(first);
            let Some(source) = dnsmasq.unfollowed_target(alias) else {
                continue;
            };
            let lookup = target.site.look_up(name);
            let Some(severity) = severity_of_dead_line(&lookup, &alias.place) else {
                continue;
            };
            if !reported_targets.insert(&alias.target) {
                continue;
            }
            let cure = format!("host-record={},{}", alias.target, source.address);
            let mut finding = Finding::new(
                severity,
                &alias.place.location(&alias.name),
                format!(
                    "dnsmasq does not follow a `cname` to an `address` line, so {} gets no address",
                    quote(name)
                ),
                format!("add {}", quote(&cure)),
            );
            if *used_as == Use::Host {
                finding.soften_to_warning();
            }
            let address_line = source.place.location(&alias.target);
            findings.push(finding.related(&address_line, "the target has only this line"));
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    const PATH: &str = "cname api-int.demo.example.com";

    fn with_target(lines: &str) -> Given {
        let alias = "cname=api.demo.example.com,api-int.demo.example.com,lb.example.com";
        let text = format!("{alias}\naddress=/lb.example.com/10.0.0.5\n{lines}");
        CHECK.on("").with_file("dnsmasq.conf", &text)
    }

    #[test]
    fn the_target_needs_an_exact_record() {
        with_target("").errs(PATH, "`host-record=lb.example.com,10.0.0.5`");
        with_target("addn-hosts=/etc/more").warns(PATH, "gets no address");
        with_target("host-record=lb.example.com,10.0.0.5").passes();
    }
}
