use crate::checks::field_rules::{MAC_COLONS_REQUIRED_SINCE, has_six_pairs};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::source::edit::Edit;

pub const CHECK: Check = Check {
    id: "mac-with-dashes",
    summary: "A static host's MAC address has dashes, which an older release lets through",
    explanation: "\
A host finds its `networkConfig` by comparing its cards' addresses, which have colons, with those in `interfaces`. From 4.18 the
installer refuses dashes there. Until 4.17 it builds the image, and the host probably falls back on DHCP. That is not confirmed, so
this is a warning. Write `52:54:00:00:00:0a` for `52-54-00-00-00-0a`.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    // `assisted-mac-address` reports this in a hub's objects.
    if !cluster.is_agent_based_from_install_config()
        || cluster.release() >= MAC_COLONS_REQUIRED_SINCE
    {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for host in &cluster.hosts {
        if host.network.interfaces.is_empty() {
            continue;
        }
        for card in host.cards.iter() {
            let address = &card.mac_address;
            if has_six_pairs(address, '-') {
                let message =
                    "this MAC address has dashes, so the host may not find its `networkConfig`";
                let with_colons = address.replace('-', ":");
                let help = format!("write `{with_colons}`");
                let edit = Edit::change_value(&address.at, address, &with_colons);
                findings.push(Finding::warning(&address.at, message, help).with_safe_edit(edit));
            }
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::agent::static_hosts;

    #[test]
    fn only_a_static_host_on_an_older_release_is_reported() {
        let on =
            |agent_config: &str, release| CHECK.on("").with_agent_config(agent_config).at(release);
        let with_colons = static_hosts(&["192.168.10.10/24"]);
        let with_dashes = with_colons.replace("52:54:00:00:00:00", "52-54-00-00-00-00");

        on(&with_dashes, "4.17").warns("hosts[0].interfaces[0].macAddress", "`52:54:00:00:00:00`");
        on(&with_dashes, "4.18").passes();
        on(&with_colons, "4.17").passes();
        on(
            "hosts: [{interfaces: [{macAddress: 52-54-00-00-00-00}]}]",
            "4.17",
        )
        .passes();
    }
}
