use std::collections::HashSet;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::net::parse_cidr;
use crate::source::{DecodeIssue, Location};

pub const CHECK: Check = Check {
    id: "wrong-type",
    summary: "A value is not of the type that its field holds",
    explanation: r#"The installer stops at the first value that it cannot decode, with a Go type error that does not show the right
shape. The usual ones:

| Written | Needed |
|---|---|
| `machineNetwork: [10.0.0.0/16]` | `machineNetwork: [{cidr: 10.0.0.0/16}]` |
| `noProxy: [a, b]` | `noProxy: a,b` |
| `hostPrefix: "23"` | `hostPrefix: 23` |
| `pullSecret: {"auths": ...}` | the same in single quotes |"#,
    run: Run::Reading(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let templated: HashSet<_> = config.placeholders.iter().map(Location::offset).collect();
    let findings = config.decode_issues.iter().filter_map(|issue| match issue {
        DecodeIssue::WrongType { at, expected, found, written } => {
            let message = format!("{} must be {expected}, not {found}", quote(&at.path));
            Some(Finding::rejected(at, message, reshaped(at, expected, written.as_deref())))
        }
        DecodeIssue::Unparsed { at, expected, written } => {
            let help = "write a network address and a prefix length, such as `10.0.0.0/16`, with no leading zeros";
            Some(Finding::rejected(at, format!("{} is not {expected}", quote(written)), help))
        }
        _ => None,
    });
    findings
        .filter(|finding| !templated.contains(&finding.at.offset()))
        .collect()
}

fn reshaped(at: &Location, expected: &str, written: Option<&str>) -> String {
    let key = at.key();
    let cidr = written.filter(|text| parse_cidr(text).is_some());
    match (key, written) {
        ("machineNetwork", _) => {
            format!("each entry needs a `cidr` key:\n{key}:\n- cidr: {}", cidr.unwrap_or("10.0.0.0/16"))
        }
        ("clusterNetwork" | "clusterNetworks", _) => {
            format!(
                "each entry needs `cidr` and `hostPrefix`:\n{key}:\n- cidr: {}\n  hostPrefix: 23",
                cidr.unwrap_or("10.128.0.0/14")
            )
        }
        ("serviceNetwork", _) => {
            format!("list bare CIDRs, with no `cidr` key:\n{key}:\n- {}", cidr.unwrap_or("172.30.0.0/16"))
        }
        ("userTags", _) if at.path.contains("gcp") => "these are resource-manager tags, each with `parentID`, `key` and `value`; network tags go in `defaultMachinePlatform.tags`".to_owned(),
("pullSecret", _) => "put the JSON in single quotes, so that it is one string".to_owned(),
        ("noProxy", Some(list)) => {
            format!("write one comma-separated string:\nnoProxy: \"{}\"", crate::cluster::no_proxy::repaired(list))
        }
        ("platform", Some(name)) if expected == "a mapping" => {
            format!("make {} a key with a block under it, as in `platform: {{none: {{}}}}`", quote(name))
        }
        (_, Some(text)) if expected == "a whole number" && text.parse::<i64>().is_ok() => {
            format!("remove the quotes: `{key}: {text}`")
        }
        _ => match expected {
            "true or false" => format!("write `{key}: true` or `{key}: false`, without quotes"),
            "a list" => format!("start each entry under `{key}` with `- `"),
            "a mapping" => format!("indent `key: value` lines under `{key}`"),
            _ => format!("write {expected}"),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::given;

    #[test]
    fn shows_the_right_shape_and_nothing_else() {
        given("networking: {machineNetwork: [192.168.0.0/24]}")
            .rejects("networking.machineNetwork[0]", "- cidr: 192.168.0.0/24");
        given("proxy: {httpProxy: [a]}")
            .findings()
            .iter()
            .for_each(|finding| assert_ne!(finding.rule, "proxy-without-url"));
        CHECK
            .on("proxy: {noProxy: [a.example, '*.b.example']}")
            .rejects("proxy.noProxy", "\"a.example,.b.example\"");
        CHECK.on("fips: 'true'").rejects("fips", "without quotes");
        CHECK
            .on("controlPlane: {replicas: '3'}")
            .rejects("controlPlane.replicas", "`replicas: 3`");
    }

    #[test]
    fn takes_yaml_1_1_scalars() {
        CHECK
            .on("fips: off\ncontrolPlane: {replicas: 0b11}\nmetadata: {name: 123}\nproxy: ~")
            .passes();
    }
}
