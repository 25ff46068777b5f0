use crate::checks::field_rules::{has_six_pairs, mac_repeats_across_hosts};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::source::edit::Edit;

pub const CHECK: Check = Check {
    id: "assisted-mac-address",
    summary: "A MAC address in a hub's object is malformed, or belongs to two hosts",
    explanation: "\
The hub takes a MAC address only in the form `52:54:00:ab:cd:ef`. It refuses the NMStateConfig or the BareMetalHost of a
host whose address has dashes or dots, or is too short. Letter case does not matter, so two hosts need addresses that
differ in more than that.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(install) = &cluster.hub_objects else {
        return Vec::new();
    };
    let cards = cluster.hosts.iter().flat_map(|host| host.cards.iter());
    let mut addresses: Vec<_> = cards.map(|card| &card.mac_address).collect();
    addresses.extend(&install.boot_mac_addresses);
    addresses.retain(|address| !address.is_empty() && !has_six_pairs(address, ':'));
    // A node with no `nodeNetwork` has its boot address as a card too.
    addresses.sort_by_key(|address| &address.at.path);
    addresses.dedup_by_key(|address| &address.at.path);

    let mut findings = Vec::new();
    for address in addresses {
        let message = format!("the hub refuses the MAC address {}", quote(address));
        let help = "write six pairs of hexadecimal digits with colons, as in `52:54:00:ab:cd:ef`";
        let mut finding = Finding::error(&address.at, message, help);
        if has_six_pairs(address, '-') {
            let edit = Edit::change_value(&address.at, address, &address.replace('-', ":"));
            finding = finding.with_safe_edit(edit);
        }
        findings.push(finding);
    }
    findings.extend(check_repeats(cluster));
    findings
}

/// One host may have a card in several of a hub's objects, so only another host's is a repeat.
fn check_repeats(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let mut findings = Vec::new();
    for repeat in mac_repeats_across_hosts(&cluster.hosts) {
        if !has_six_pairs(repeat.again, ':') {
            continue;
        }
        let message = format!(
            "two hosts have the MAC address {}, so one of them does not get its own configuration",
            quote(repeat.again)
        );
        let help = "write the address of this host's own card";
        let finding = Finding::error(&repeat.again.at, message, help);
        findings.push(finding.related(&repeat.first.at, "first used here"));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::objects::cluster_instance;

    #[test]
    fn an_address_needs_colons() {
        let node = |mac| cluster_instance(&format!("nodes: [{{bootMACAddress: '{mac}'}}]"));
        CHECK.on_objects(&node("52:54:00:AB:cd:01")).passes();
        CHECK.on_objects(&node("${MAC}")).passes();
        CHECK
            .on_objects(&node("52-54-00-ab-cd-01"))
            .errs("spec.nodes[0].bootMACAddress", "colons");
    }

    #[test]
    fn two_hosts_need_two_addresses() {
        let nodes =
            "nodes: [{bootMACAddress: '52:54:00:ab:cd:01'}, {bootMACAddress: '52:54:00:AB:CD:01'}]";
        CHECK
            .on_objects(&cluster_instance(nodes))
            .errs("spec.nodes[1].bootMACAddress", "two hosts");
    }
}
