use std::net::IpAddr;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::template::holds_placeholder_or_bare_name;
use crate::net::dns_name_fault;
use crate::source::Location;
use crate::source::edit::Edit;

pub const CHECK: Check = Check {
    id: "ntp-source-refused",
    summary: "The assisted service refuses the name of a time server",
    explanation: "\
The assisted service takes an address, or a host name of at most 63 bytes in lower case that does not end in a dot. It takes several
with commas between them, but no port and none of chrony's options. Kubernetes accepts any text in a hub's objects, and the agent-based
installer allows both a longer name and the dot. Then nothing starts.",
    run: Run::InstallConfig(run),
};

const MAX_BYTES: usize = 63;

const CONSEQUENCE: &str = "which the assisted service refuses, so the install never starts";

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    if !cluster.method().uses_assisted_service() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for source in &cluster.ntp_sources {
        // `agent-config-value` reports what the installer itself refuses.
        let name = source.strip_suffix('.').unwrap_or(source);
        if cluster.is_agent_based_from_install_config() && dns_name_fault(name).is_some() {
            continue;
        }
        if source.is_empty() || holds_placeholder_or_bare_name(source) {
            continue;
        }
        let mut servers = source.split(',');
        findings.extend(servers.find_map(|server| check_server(server, &source.at)));
    }
    findings
}

fn check_server(server: &str, at: &Location) -> Option<Finding> {
    if server.parse::<IpAddr>().is_ok() {
        return None;
    }
    let name = server.strip_suffix('.').unwrap_or(server);
    if !has_form_of_name(name) {
        let message = format!(
            "the time server {} is neither an address nor a name in lower case, {CONSEQUENCE}",
            quote(server)
        );
        let help = "write one IP address or name in lower case, with no port, options or spaces";
        return Some(Finding::error(at, message, help));
    }
    if name.len() > MAX_BYTES {
        let message =
            format!("the time server's name has more than {MAX_BYTES} bytes, {CONSEQUENCE}");
        return Some(Finding::error(
            at,
            message,
            "write its address, or a shorter name",
        ));
    }
    if server.ends_with('.') {
        let message = format!(
            "the time server {} ends in a dot, {CONSEQUENCE}",
            quote(server)
        );
        let finding = Finding::error(at, message, format!("write {}", quote(name)));
        return Some(finding.with_safe_edit(Edit::change_value(at, server, name)));
    }
    None
}

/// The service's pattern is looser than that of DNS, as it does not look at the labels.
fn has_form_of_name(name: &str) -> bool {
    let is_letter_or_digit = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    name.starts_with(is_letter_or_digit)
        && name.ends_with(is_letter_or_digit)
        && name
            .chars()
            .all(|c| is_letter_or_digit(c) || c == '-' || c == '.')
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;
    use crate::testing::objects::cluster_instance;

    const PATH: &str = "additionalNTPSources[0]";

    fn with_source(source: &str) -> Given {
        CHECK
            .on("")
            .with_agent_config(&format!("additionalNTPSources: ['{source}']"))
    }

    #[test]
    fn a_name_is_short_and_has_no_final_dot() {
        with_source("ntp.corp.example.").errs(PATH, "write `ntp.corp.example`");
        with_source(&format!("{}.example", "n".repeat(56))).errs(PATH, "more than 63 bytes");
        for source in ["ntp.corp.example", "192.0.2.3", "fd00::3", "${NTP}."] {
            with_source(source).passes();
        }
    }

    #[test]
    fn a_hub_takes_a_list_but_no_port_or_option() {
        let on_hub = |source: &str| {
            CHECK.on_objects(&cluster_instance(&format!(
                "additionalNTPSources: ['{source}']"
            )))
        };
        for source in [
            "time.example:123",
            "time.example iburst",
            "a.example, b.example",
            "Time",
        ] {
            on_hub(source).errs("spec.additionalNTPSources[0]", "no port, options or spaces");
            with_source(source).passes();
        }
        for source in ["a.example,192.0.2.3", "fd00::3", "{{ ntp }}", "NTP_SERVER"] {
            on_hub(source).passes();
        }
    }
}
