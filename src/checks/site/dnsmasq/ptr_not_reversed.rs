use super::{cluster_names, is_broken_by};
use crate::checks::site::SiteTarget;
use crate::checks::{Check, Run};
use crate::cluster::role::Role;
use crate::diagnostic::{Finding, Severity};
use crate::site::dns::{Answer, NameService, reverse_name};

pub const CHECK: Check = Check {
    id: "dnsmasq-ptr-not-reversed",
    summary: "A node's `ptr-record` has its address the wrong way round",
    explanation: "\
`ptr-record` starts with the name that is asked for: the octets in reverse, and then `in-addr.arpa`. A plain address loads,
and is never asked for. A node that gets no name from DHCP then stays `localhost`, and its kubelet waits. Write
`ptr-record=21.10.168.192.in-addr.arpa,NAME`, or use `host-record=NAME,192.168.10.21`, which gives both records.",
    run: Run::Site(run),
};

/// The finding shows this many further lines with the same fault.
const MAX_RELATED: usize = 8;

fn run(target: &SiteTarget) -> Vec<Finding> {
    let site = target.site;
    let client = site.addresses_of(Role::ControlPlane);
    // With virtual IPs the nodes usually have their names from DHCP.
    let severity = match cluster_names::nodes_with_records(site) {
        [] => Severity::Note,
        _ => Severity::Warning,
    };

    let mut findings = Vec::new();
    for dnsmasq in &site.servers.dns.dnsmasq {
        let mut faulty = Vec::new();
        for &address in site.nodes.iter().flat_map(|node| &node.addresses) {
            let Some(pointer) = dnsmasq.unreversed_pointer(address) else {
                continue;
            };
            let lookup = site.servers.dns.names(address, &client);
            let is_nameless = matches!(lookup.answer, Answer::Absent | Answer::NotCovered);
            if is_nameless || is_broken_by(&lookup, &pointer.place) {
                faulty.push((pointer, address));
            }
        }
        // One misunderstanding has usually shaped every line.
        let Some(&(first, address)) = faulty.first() else {
            continue;
        };
        let mut finding = Finding::new(
            severity,
            &first.place.location(&first.owner),
            format!(
                "this `ptr-record` is never asked for, so the node at {address} gets no name from it"
            ),
            format!("write `ptr-record={},NAME`", reverse_name(address)),
        );
        for (other, _) in faulty.iter().skip(1).take(MAX_RELATED) {
            finding = finding.related(&other.place.location(&other.owner), "nor is this one");
        }
        findings.push(finding);
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    fn with_owner(owner: &str, lines: &str) -> Given {
        let node = "master-0.demo.example.com";
        let text = format!("address=/{node}/10.0.0.21\nptr-record={owner},{node}\n{lines}");
        CHECK.on("").with_file("dnsmasq.conf", &text)
    }

    #[test]
    fn the_octets_must_be_reversed() {
        let reversed = "21.0.0.10.in-addr.arpa";
        for owner in ["10.0.0.21", "10.0.0.21.in-addr.arpa"] {
            with_owner(owner, "").warns(&format!("ptr-record {owner}"), reversed);
        }
        with_owner(reversed, "").passes();
    }

    #[test]
    fn it_does_not_matter_for_a_node_that_is_named_otherwise_or_for_another_host() {
        with_owner("10.0.0.21", "dhcp-host=master-0,10.0.0.21").passes();
        with_owner("10.0.0.99", "").passes();
    }
}
