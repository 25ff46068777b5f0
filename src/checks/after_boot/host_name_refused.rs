use crate::checks::field_rules::repeats;
use crate::checks::{Check, Run};
use crate::cluster::method::Method;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::template::holds_placeholder;
use crate::net::first_label;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "host-name-refused",
    summary: "The assisted service refuses a host's name, or two hosts have the same",
    explanation: "\
Nothing checks a host's name before boot. Afterwards the host is never ready unless its name differs from the others', has only
lower-case letters, digits, `-` and `.`, and starts with a letter or a digit. The whole name may have 63 bytes, or 64 until 4.16.

In an agent-based install, a host that has no name or is called `localhost` is named after a MAC address, which is no fault. What
becomes of a `_` there is not confirmed, so it is not reported. A hub refuses both `localhost` and `_`.",
    run: Run::InstallConfig(run),
};

const MAX_BYTES: usize = 63;
/// Older releases allow one byte more.
const MAX_BYTES_SINCE: Release = Release(4, 17);

const CONSEQUENCE: &str = "so the host is never ready, and the install waits for ever";

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let method = cluster.method();
    if !method.uses_assisted_service() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    let mut valid_names = Vec::new();
    for host in &cluster.hosts {
        let name = &host.name;
        let is_replaced = method == Method::Agent && is_localhost(name);
        if name.is_empty() || is_replaced || holds_placeholder(name) {
            continue;
        }
        findings.extend(check_length(name, method));
        match check_characters(name, method) {
            Some(finding) => findings.push(finding),
            None => valid_names.push(name),
        }
    }
    for repeat in repeats(valid_names, |name| name.as_str()) {
        let message = format!(
            "two hosts are named {}, so neither is ever ready, and the install waits for ever",
            quote(repeat.again)
        );
        let finding = Finding::error(
            &repeat.again.at,
            message,
            "give each host a name of its own",
        );
        findings.push(
            finding
                .related(&repeat.first.at, "the other host")
                .about("twice"),
        );
    }
    findings
}

fn is_localhost(name: &str) -> bool {
    matches!(first_label(name), "localhost" | "localhost4" | "localhost6")
        && name
            .split('.')
            .skip(1)
            .all(|label| label.starts_with("localdomain"))
}

fn check_characters(name: &Field<String>, method: Method) -> Option<Finding> {
    let is_allowed = |character: char| match character {
        'a'..='z' | '0'..='9' | '-' | '.' => true,
        '_' => method == Method::Agent,
        _ => false,
    };
    let fault = if is_localhost(name) {
        "is not allowed"
    } else if name.contains(|character: char| character.is_ascii_uppercase()) {
        "has upper-case letters"
    } else if !name.chars().all(is_allowed) {
        "has characters other than a-z, 0-9, `-` and `.`"
    } else if name.starts_with('-') {
        "starts with `-`"
    } else if name.split('.').any(str::is_empty) {
        "has a stray dot"
    } else {
        return None;
    };
    let message = format!("the host name {} {fault}, {CONSEQUENCE}", quote(name));
    let help = "write a name of lower-case letters, digits, `-` and `.`, such as `master-0`";
    Some(Finding::error(&name.at, message, help))
}

fn check_length(name: &Field<String>, method: Method) -> Option<Finding> {
    let bytes = name.len();
    if bytes <= MAX_BYTES {
        return None;
    }
    let message =
        format!("the host name has {bytes} bytes and may have {MAX_BYTES}, {CONSEQUENCE}");
    let help = "shorten it, or leave out its domain";
    let finding = Finding::error(&name.at, message, help).about("length");
    if bytes > MAX_BYTES + 1 {
        return Some(finding);
    }
    // A hub follows the rules of its own version, which the files do not give.
    match method {
        Method::Assisted => Some(finding.unconfirmed()),
        _ => Some(finding.since(MAX_BYTES_SINCE)),
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::testing::Given;

    const FIRST: &str = "hosts[0].hostname";

    fn named(names: &[&str]) -> Given {
        let mut yaml = "hosts:\n".to_owned();
        for name in names {
            yaml += &format!("- hostname: '{name}'\n");
        }
        CHECK.on("").with_agent_config(&yaml)
    }

    #[test]
    fn a_name_is_in_lower_case_and_unique() {
        named(&["node-0.corp.example", "node-1", "", "", "${NAME}"]).passes();
        named(&["Node-0"]).errs(FIRST, "upper-case");
        named(&["node-0."]).errs(FIRST, "stray dot");
        named(&["node-0", "node-0"]).errs("hosts[1].hostname", "two hosts");
    }

    #[test]
    fn the_limit_is_63_bytes_from_4_17() {
        let of_length = |bytes: usize| named(&[&format!("a.{}", "b".repeat(bytes - 2))]);
        of_length(63).passes();
        of_length(64).errs(FIRST, "64 bytes");
        of_length(64).at("4.16").passes();
        of_length(65).at("4.16").errs(FIRST, "65 bytes");
    }

    #[test]
    fn only_a_hub_refuses_localhost_and_underscores() {
        named(&["localhost", "localhost", "node_0"]).passes();
        named(&["localhost.localdomain"])
            .by(Method::Assisted)
            .errs(FIRST, "not allowed");
        named(&["node_0"])
            .by(Method::Assisted)
            .errs(FIRST, "characters");
    }
}
