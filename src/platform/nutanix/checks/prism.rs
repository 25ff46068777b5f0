use crate::checks::field_rules::{RequiredKeys, host_name_or_address};
use crate::checks::{Check, Run};
use crate::cluster::method::Method;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::InstallConfig;
use crate::platform::nutanix::install_config::{PrismCentral, PrismElement, PrismEndpoint};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "nutanix-prism",
    summary: "Prism Central or the Prism Element is missing or incomplete",
    explanation: "\
`prismCentral` needs `endpoint`, `username` and `password`. Hive fills in the last two. `prismElements` has exactly one
entry, with `uuid` and `endpoint`; further Prism Elements belong in `failureDomains`.

An endpoint's `address` is an IP address or a name in lower case, and its `port` is from 1 to 65535. There is no default
port. `prismAPICallTimeout` is a positive number of minutes.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(nutanix) = config.platform.nutanix() else {
        return Vec::new();
    };
    let mut findings = central_faults(cluster, &nutanix.prism_central);
    findings.extend(wrong_element_count(&nutanix.prism_elements));
    for element in nutanix.prism_elements.iter() {
        findings.extend(element_faults(config, element));
    }
    if let Some(timeout) = &nutanix.api_timeout
        && timeout.value <= 0
    {
        let message = "`prismAPICallTimeout` must be positive";
        let help = "write a number of minutes, or remove the field to get the default";
        findings.push(Finding::rejected(&timeout.at, message, help));
    }
    findings
}

fn central_faults(cluster: &Ocp4Cluster, central: &PrismCentral) -> Vec<Finding> {
    let config = &cluster.config;
    let mut required = RequiredKeys::of(config, &central.at);
    require_endpoint(&mut required, &central.endpoint);
    // Hive adds the credentials, and the installer blanks them in the copy that it stores.
    let is_stored_copy = config.is_stored_copy();
    if cluster.method() != Method::Hive && !is_stored_copy {
        required.text(&central.username, "the account to install with");
        required.secret(&central.password, "the password of the Prism account");
    }
    let mut findings = endpoint_faults(&central.endpoint);
    findings.extend(required.finding("`prismCentral`"));
    findings
}

fn wrong_element_count(elements: &Field<Vec<PrismElement>>) -> Option<Finding> {
    let finding = match elements.len() {
        1 => return None,
        0 => Finding::rejected(
            &elements.at,
            "`platform.nutanix` names no Prism Element",
            "add `prismElements`, with one entry that has `uuid`, `endpoint.address` and \
             `endpoint.port`",
        ),
        count => Finding::rejected(
            &elements.at,
            format!("`prismElements` has {count} entries, and takes only one"),
            "keep one; from 4.15, `failureDomains` can spread the machines over several",
        ),
    };
    Some(finding.whatever_the_values())
}

fn element_faults(config: &InstallConfig, element: &PrismElement) -> Vec<Finding> {
    let mut required = RequiredKeys::of(config, &element.at);
    required.text(&element.uuid, "the UUID of the Nutanix cluster");
    require_endpoint(&mut required, &element.endpoint);
    let mut findings = endpoint_faults(&element.endpoint);
    findings.extend(required.finding("this Prism Element"));
    findings
}

fn require_endpoint<'a>(required: &mut RequiredKeys<'a>, endpoint: &'a PrismEndpoint) {
    required.text(&endpoint.address, "its host name or IP address");
    required.number(&endpoint.port, "its port, which is usually 9440");
}

fn endpoint_faults(endpoint: &PrismEndpoint) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(endpoint.address.if_set().and_then(host_name_or_address));
    let port = &endpoint.port;
    if u16::try_from(port.value).is_err() {
        let message = format!("{port} is not a port");
        let help = "write a number from 1 to 65535; Prism usually listens on 9440";
        findings.push(Finding::rejected(&port.at, message, help));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::platform::nutanix::testing::{CENTRAL, ELEMENT, working};
    use crate::testing::Given;

    fn replacing(old: &str, new: &str) -> Given {
        CHECK.on(&working("").replace(old, new))
    }

    #[test]
    fn a_missing_prism_central_is_one_finding() {
        CHECK.on(&working("")).passes();
        replacing(CENTRAL, "null").rejects(
            "platform.nutanix.prismCentral.endpoint.address",
            "`endpoint.port`, `username` or `password`",
        );
    }

    #[test]
    fn hive_fills_in_the_credentials() {
        let without_credentials = || replacing(", username: me, password: s3cr3t", "");
        without_credentials().rejects("platform.nutanix.prismCentral.username", "`password`");
        without_credentials().by(Method::Hive).passes();
    }

    #[test]
    fn there_is_exactly_one_complete_prism_element() {
        let path = "platform.nutanix.prismElements";
        replacing(ELEMENT, "").rejects(path, "no Prism Element");
        replacing(ELEMENT, &[ELEMENT; 2].join(", ")).rejects(path, "only one");
        replacing("uuid: pe1, ", "").rejects(&format!("{path}[0].uuid"), "has no `uuid`");
    }

    #[test]
    fn an_endpoint_is_a_host_name_and_a_port() {
        let path = |key| format!("platform.nutanix.prismElements[0].endpoint.{key}");
        replacing("pe.example", "PE_1").rejects(&path("address"), "not a host name");
        let with_port = |port: i32| replacing(ELEMENT, &ELEMENT.replace("9440", &port.to_string()));
        with_port(65535).passes();
        with_port(65536).rejects(&path("port"), "not a port");
        with_port(-1).rejects(&path("port"), "not a port");
        with_port(0).rejects(&path("port"), "usually 9440");
    }

    #[test]
    fn the_timeout_is_positive() {
        CHECK.on(&working("prismAPICallTimeout: 1")).passes();
        CHECK
            .on(&working("prismAPICallTimeout: 0"))
            .rejects("platform.nutanix.prismAPICallTimeout", "positive");
    }
}
