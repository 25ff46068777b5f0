use super::blocked::{self, Group};
use crate::checks::site::SiteTarget;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::site::AnyCluster;
use crate::site::proxy::{Cause, Outcome, Unseen, trust_bundle_is_lacking};

pub const CHECK: Check = Check {
    id: "squid-untrusted",
    summary: "Squid opens TLS connections, and the cluster does not have its CA",
    explanation: "\
On a port with the `ssl-bump` flag, an `ssl_bump` line that ends in `bump`, or in `stare` at the second step, makes Squid show a
certificate of its own for the host. Without the proxy's CA in `additionalTrustBundle`, every pull fails with
`x509: certificate signed by unknown authority`. Add the CA, or `splice` the cluster's hosts.

Whether a bundle holds the right CA is not checked; `shiftcheck probe` does that. An inventory gets a note, as it does not show
what its hosts trust.",
    run: Run::Site(run),
};

fn run(target: &SiteTarget) -> Vec<Finding> {
    let proxies = target.site.servers.proxies.iter();
    let mut ports = proxies.flat_map(|squid| &squid.config.ports);
    if !ports.any(|port| port.may_bump) {
        return Vec::new();
    }
    if matches!(target.site.cluster, AnyCluster::Ocp3(_)) {
        return Vec::from_iter(note_for_inventory(target));
    }
    if !trust_bundle_is_lacking(target.site) {
        return Vec::new();
    }
    let all = blocked::all(target);
    let groups = blocked::harmful_by_line(&all, |denial| matches!(denial.cause, Cause::Untrusted));
    groups.iter().map(of_line).collect()
}

fn of_line(group: &Group) -> Finding {
    let help = "put the proxy's CA in `additionalTrustBundle` in the install-config, or add an \
                `ssl_bump splice` line for these hosts above this one";
    group.finding(&group.first.denial.at, help)
}

fn note_for_inventory(target: &SiteTarget) -> Option<Finding> {
    for proxied in blocked::proxied_flows(target) {
        for listener in &proxied.listeners {
            if let Outcome::Allowed(passage) = proxied.judge(listener, Unseen::MayDecide)
                && let Some(at) = &passage.bumped_at
            {
                return Some(Finding::note(
                    at,
                    "Squid opens the hosts' TLS connections, so their pulls fail unless they \
                     trust its CA",
                    "put the CA in /etc/pki/ca-trust/source/anchors on each host, and run \
                     `update-ca-trust`",
                ));
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{HOSTS, config};
    use super::CHECK;
    use crate::testing::{CA, Given, bundle};

    fn squid_conf(lines: &str) -> String {
        format!("http_port 3128 ssl-bump tls-cert=ca.pem\n{HOSTS}http_access allow all\n{lines}\n")
    }

    fn bumping(config: &str, lines: &str) -> Given {
        CHECK.on(config).with_file("squid.conf", &squid_conf(lines))
    }

    #[test]
    fn bumping_needs_a_trust_bundle() {
        let line = "ssl_bump bump all";
        bumping(&config(), line).errs(line, "additionalTrustBundle");
        bumping(&(config() + &bundle(CA)), line).passes();
    }

    #[test]
    fn spliced_hosts_need_none() {
        bumping(&config(), "ssl_bump splice hosts\nssl_bump bump all").passes();
    }
}
