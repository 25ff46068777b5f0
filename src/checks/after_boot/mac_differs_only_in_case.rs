use crate::checks::field_rules::mac_repeats_across_hosts;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::template::holds_placeholder;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "mac-differs-only-in-case",
    summary: "Two hosts have one MAC address, in different letter case",
    explanation: "\
The installer compares MAC addresses as text, so `52:54:00:00:00:0a` and `52:54:00:00:00:0A` pass as two. A booting host finds its name,
role and network by that address, and here both entries describe the same card. Which one it takes is not confirmed, so this is a
warning. Give each host the address of its own card.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    // `assisted-mac-address` reports this in a hub's objects.
    if !cluster.is_agent_based_from_install_config() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for repeat in mac_repeats_across_hosts(&cluster.hosts) {
        findings.extend(check_repeat(repeat.first, repeat.again));
    }
    findings
}

fn check_repeat(first: &Field<String>, again: &Field<String>) -> Option<Finding> {
    // The installer itself refuses the same text twice.
    if first.value == again.value || holds_placeholder(again) {
        return None;
    }
    let message = format!(
        "another host has the MAC address {} too, so one machine may take the configuration of \
         either, and the other machine gets none",
        quote(again)
    );
    let finding = Finding::warning(
        &again.at,
        message,
        "write the address of this host's own card",
    );
    Some(finding.related(&first.at, "the same address"))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    fn second_host_with(address: &str) -> Given {
        CHECK.on("").with_agent_config(&format!(
            "hosts:\n- interfaces: [{{macAddress: '52:54:00:00:00:0a'}}]\n\
             - interfaces: [{{macAddress: '{address}'}}]"
        ))
    }

    #[test]
    fn reports_only_what_the_installer_lets_through() {
        second_host_with("52:54:00:00:00:0A")
            .warns("hosts[1].interfaces[0].macAddress", "another host");
        second_host_with("52:54:00:00:00:0a").passes();
        second_host_with("52:54:00:00:00:0B").passes();
    }
}
