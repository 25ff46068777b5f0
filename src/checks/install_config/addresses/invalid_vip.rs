use super::vips::{MAX_VIPS, parse_vip};
use crate::checks::field_rules::ip_address;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "invalid-vip",
    summary: "A list of virtual IPs is not one address, or one of each family",
    explanation: "\
On bare metal, vSphere, Nutanix and OpenStack, `apiVIPs` and `ingressVIPs` each hold one IP address, or one IPv4 and one
IPv6 address. An entry is never a name, and has no prefix length.

The deprecated `apiVIP` and `ingressVIP` fill an empty list. Beside a list that does not hold the same address, they
stop the installer.",
    run: Run::InstallConfig(run),
};

const ONE_OF_EACH_FAMILY: &str =
    "keep one address, or for dual stack one IPv4 and one IPv6 address";

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(settings) = &cluster.config.platform.premises.vip_settings else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for list in settings.lists() {
        let malformed: Vec<_> = list.entries().iter().filter_map(ip_address).collect();
        if malformed.is_empty() {
            findings.extend(check_count(&list.listed));
            findings.extend(check_deprecated_key(&list.listed, &list.deprecated));
        }
        findings.extend(malformed);
    }
    findings
}

fn check_count(list: &Field<Vec<Field<String>>>) -> Option<Finding> {
    let key = list.at.key();
    if list.len() > MAX_VIPS {
        let message = format!("`{key}` has {} addresses", list.len());
        return Some(Finding::rejected(&list.at, message, ONE_OF_EACH_FAMILY));
    }
    let [first, second] = list.as_slice() else {
        return None;
    };
    if parse_vip(first)?.is_ipv4() != parse_vip(second)?.is_ipv4() {
        return None;
    }
    let message = format!("`{key}` has two addresses of the same IP family");
    Some(Finding::rejected(&list.at, message, ONE_OF_EACH_FAMILY))
}

fn check_deprecated_key(
    list: &Field<Vec<Field<String>>>,
    deprecated: &Field<String>,
) -> Option<Finding> {
    let deprecated = deprecated.if_set()?;
    if list.is_empty() || list.iter().any(|entry| entry.is(deprecated)) {
        return None;
    }
    let old_key = deprecated.at.key();
    let key = list.at.key();
    let message = format!(
        "the deprecated `{old_key}` is {}, which `{key}` does not list",
        quote(deprecated)
    );
    let help = format!("remove `{old_key}`, and keep the right address in `{key}`");
    Some(Finding::rejected(&deprecated.at, message, help).related(&list.at, "the list"))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    fn on(fields: &str) -> Given {
        CHECK.on(&format!("platform: {{vsphere: {{{fields}}}}}"))
    }

    #[test]
    fn each_entry_is_an_address() {
        on("apiVIPs: [api.example]").rejects("platform.vsphere.apiVIPs[0]", "not an IP address");
        on("ingressVIP: 10.0.0.6/24").rejects("platform.vsphere.ingressVIP", "prefix length");
        on("apiVIPs: [API_VIP], ingressVIPs: [10.0.x.x]").passes();
    }

    #[test]
    fn a_list_has_at_most_one_address_of_each_family() {
        let at = "platform.vsphere.apiVIPs";
        on("apiVIPs: ['fd00::5', 10.0.0.5]").passes();
        on("apiVIPs: [10.0.0.5, 10.0.0.6]").rejects(at, "same IP family");
        on("apiVIPs: [10.0.0.5, 'fd00::5', 10.0.0.6]").rejects(at, "3 addresses");
    }

    #[test]
    fn the_deprecated_key_may_only_repeat_an_entry() {
        on("apiVIP: 10.0.0.5, apiVIPs: []").passes();
        on("apiVIP: 10.0.0.5, apiVIPs: [10.0.0.5]").passes();
        on("apiVIP: 10.0.0.5, apiVIPs: ['${API}']").passes();
        on("apiVIP: 10.0.0.5, apiVIPs: [10.0.0.6]").rejects("platform.vsphere.apiVIP", "remove");
    }
}
