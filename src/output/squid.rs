//! The allow-list for a Squid proxy: every host that the cluster reaches through it.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::{Gap, prose};
use crate::flows::{Flow, Need, Route};
use crate::net::{Host, is_within};

const HEADER: &str = "\
# Hosts that OpenShift needs through this proxy.
# Put these lines above `http_access deny all`, and above `http_access deny CONNECT !SSL_ports` if a port is not 443.
# They admit any client that gets this far; add your `src` or `proxy_auth` ACL to each `http_access` line.
";

/// The hosts of one `http_access` line, each with its purpose.
type Hosts<'a> = BTreeMap<Host, &'a str>;

pub fn allow_list(flows: &[Flow], gaps: &[Gap]) -> String {
    let mut proxied: Vec<_> = flows
        .iter()
        .filter(|flow| flow.route == Route::Proxy)
        .filter_map(|flow| Some((flow, flow.endpoint()?)))
        .collect();
    if proxied.is_empty() {
        return "# Nothing goes through a proxy, so there is nothing to allow.\n".to_owned();
    }
    proxied.sort_by_key(|(flow, _)| flow.need);
    let (mut groups, mut seen) = (BTreeMap::<_, Hosts>::new(), BTreeSet::new());
    for (flow, target) in proxied
        .into_iter()
        .filter(|(_, target)| seen.insert((target.host.clone(), target.port)))
    {
        let key = (
            flow.need == Need::Optional,
            target.port,
            matches!(target.host, Host::Address(_)),
        );
        groups
            .entry(key)
            .or_default()
            .insert(target.host, flow.purpose);
    }

    let mut text = HEADER.to_owned();
    text.extend(
        gaps.iter()
            .map(|gap| format!("# Not complete: {}\n", prose::printable(&gap.why))),
    );
    for ((optional, port, by_address), hosts) in &groups {
        let name = format!(
            "openshift_{}{}_{port}",
            if *optional { "optional" } else { "required" },
            if *by_address { "_ip" } else { "" }
        );
        text += if *optional {
            "\n# The install does not need these.\n"
        } else {
            "\n"
        };
        text += &acl(&name, hosts);
        text += &format!("acl {name}_port port {port}\nhttp_access allow {name} {name}_port\n");
    }
    text
}

fn acl(name: &str, hosts: &Hosts) -> String {
    let wildcards: Vec<_> = hosts
        .keys()
        .filter_map(|host| host.wildcard_domain())
        .collect();
    // Squid refuses an ACL in which one entry covers another.
    let is_covered = |host: &Host| {
        wildcards.iter().any(|&domain| {
            host.wildcard_domain() != Some(domain) && is_within(&host.to_string(), domain)
        })
    };
    let mut by_purpose = BTreeMap::<_, String>::new();
    for (host, purpose) in hosts.iter().filter(|(host, _)| !is_covered(host)) {
        *by_purpose.entry(purpose).or_default() += &match host {
            Host::Name(host) => {
                format!("acl {name} dstdomain -n {}\n", host.trim_start_matches('*'))
            }
            Host::Address(address) => format!("acl {name} dst -n {address}\n"),
        };
    }
    by_purpose
        .into_iter()
        .map(|(purpose, lines)| format!("# {purpose}\n{lines}"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{PROXY, given};

    #[test]
    fn lists_proxied_hosts_once_each() {
        let site = "site: {endpoints: ['http://192.0.2.7:8080']}";
        let cluster = given(&format!(
            "platform: {{aws: {{region: eu-west-1}}}}\n{PROXY}  noProxy: .example.com"
        ))
        .with(site)
        .cluster();
        let list = allow_list(
            &crate::flows::required(&cluster, cluster.release()).unwrap(),
            &[],
        );
        for line in [
            "required_443 dstdomain -n quay.io\n",
            "-n .s3.amazonaws.com\n",
            "required_ip_8080 dst -n 192.0.2.7\n",
            "optional_443 dstdomain -n sso.redhat.com\n",
        ] {
            assert_eq!(list.matches(line).count(), 1, "{line} in {list}");
        }
        assert!(
            !list.contains("quayio-production")
                && !list.contains("example.com")
                && !list.contains("ntp"),
            "{list}"
        );
    }
}
