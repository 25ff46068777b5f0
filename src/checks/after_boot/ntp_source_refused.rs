use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::net::dns_name_fault;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "ntp-source-refused",
    summary: "The assisted service refuses the name of a time server",
    explanation: "\
The assisted service takes an address, or a host name of at most 63 bytes that does not end in a dot. The agent-based installer allows
both a longer name and the dot, so the image is built, and nothing starts after boot.",
    run: Run::InstallConfig(run),
};

const MAX_BYTES: usize = 63;

const CONSEQUENCE: &str = "which the assisted service refuses, so the install never starts";

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    if !cluster.method().uses_assisted_service() {
        return Vec::new();
    }
    cluster
        .ntp_sources
        .iter()
        .filter_map(check_source)
        .collect()
}

fn check_source(source: &Field<String>) -> Option<Finding> {
    let name = source.strip_suffix('.').unwrap_or(source);
    // What is no DNS name at all is an IPv6 address or a placeholder, or is refused before boot.
    if dns_name_fault(name).is_some() {
        return None;
    }
    if name.len() > MAX_BYTES {
        let message =
            format!("the time server's name has more than {MAX_BYTES} bytes, {CONSEQUENCE}");
        return Some(Finding::error(
            &source.at,
            message,
            "write its address, or a shorter name",
        ));
    }
    if source.ends_with('.') {
        let message = format!(
            "the time server {} ends in a dot, {CONSEQUENCE}",
            quote(source)
        );
        return Some(Finding::error(
            &source.at,
            message,
            format!("write {}", quote(name)),
        ));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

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
}
