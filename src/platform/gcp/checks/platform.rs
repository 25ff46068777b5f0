use crate::checks::field_rules::{all_required, at_most, no_minted_credentials, one_of, required};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::net::Url;
use crate::platform::gcp::GcpPlatform;
use crate::platform::gcp::installer::LIMITED_SERVICE_ACCOUNT_UNTIL;
use crate::source::{Field, Location};

pub const CHECK: Check = Check {
    id: "gcp-platform",
    summary: "The fields of `platform.gcp` do not fit together",
    explanation: "\
- `projectID` and `region` are required.
- Set all three of `network`, `controlPlaneSubnet` and `computeSubnet`, or none of them. `networkProjectID`, `endpoint`
  and `firewallRulesManagement: Unmanaged` need `network`.
- A shared VPC, which `networkProjectID` asks for, needs `credentialsMode` `Manual` or `Passthrough`.
- `dns.privateZone` needs a `name` and a shared VPC.
- `firewallRulesManagement` is `Managed` or `Unmanaged`. In 4.12, `createFirewallRules` is `Enabled` or `Disabled`.
- The limits are 32 `userLabels` and 50 `userTags`. Each entry of `licenses` is an `https` URL.
- Until 4.16, only the control plane of a shared VPC may have a `serviceAccount`. One in `defaultMachinePlatform` is not
  refused, but until 4.15 the other machines may ignore it.",
    run: Run::InstallConfig(run),
};

const MAX_USER_LABELS: usize = 32;
const MAX_USER_TAGS: usize = 50;
const SERVICE_ACCOUNTS_REFUSED_UNTIL: Release = Release(4, 16);

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(gcp) = cluster.config.platform.gcp() else {
        return Vec::new();
    };
    let results = [
        required(&gcp.project, "write the id of the cluster's project"),
        required(&gcp.region, "name a region, such as `us-central1`"),
        check_existing_network(gcp),
        check_credentials_mode(cluster, gcp),
        at_most(&gcp.user_labels, MAX_USER_LABELS),
        at_most(&gcp.user_tags, MAX_USER_TAGS),
        one_of(&gcp.firewall_management, &["Managed", "Unmanaged"]),
        one_of(&gcp.create_firewall_rules, &["Enabled", "Disabled"]),
        check_default_service_account(cluster, gcp),
    ];
    let mut findings: Vec<_> = results.into_iter().flatten().collect();
    findings.extend(check_private_zone(cluster, gcp));
    findings.extend(check_service_accounts(cluster, gcp));
    findings.extend(gcp.licenses.iter().filter_map(check_license));
    findings
}

fn check_existing_network(gcp: &GcpPlatform) -> Option<Finding> {
    let cause = setting_that_needs_existing_network(gcp)?;
    let fields = [&gcp.network, &gcp.control_plane_subnet, &gcp.compute_subnet];
    let help = "name the existing network and both subnets";
    let finding = all_required(&quote(cause.key()), &fields, help)?;
    Some(finding.related(cause, "set here"))
}

fn setting_that_needs_existing_network(gcp: &GcpPlatform) -> Option<&Location> {
    let network_fields = [
        &gcp.network,
        &gcp.control_plane_subnet,
        &gcp.compute_subnet,
        &gcp.network_project,
    ];
    if let Some(field) = network_fields.into_iter().find(|field| !field.is_empty()) {
        return Some(&field.at);
    }
    if let Some(endpoint) = &gcp.endpoint {
        return Some(&endpoint.at);
    }
    if gcp.firewall_management.is("Unmanaged") {
        return Some(&gcp.firewall_management.at);
    }
    None
}

fn check_credentials_mode(cluster: &Ocp4Cluster, gcp: &GcpPlatform) -> Option<Finding> {
    let host_project = gcp.network_project.if_set()?;
    no_minted_credentials(&cluster.config, "a shared VPC", &host_project.at)
}

fn may_be_shared_vpc(cluster: &Ocp4Cluster, gcp: &GcpPlatform) -> bool {
    gcp.is_shared_vpc() || cluster.config.is_unread(&gcp.network_project.at)
}

fn check_private_zone(cluster: &Ocp4Cluster, gcp: &GcpPlatform) -> Option<Finding> {
    let zone = gcp.private_zone.as_ref()?;
    if may_be_shared_vpc(cluster, gcp) {
        return required(&zone.name, "write the name of the private zone");
    }
    let message = "`dns.privateZone` is only for a shared VPC";
    let help = "set `networkProjectID` to the VPC's host project, or remove `privateZone`";
    Some(Finding::rejected(&zone.at, message, help).whatever_the_values())
}

fn check_license(license: &Field<String>) -> Option<Finding> {
    if Url::parse(license).is_ok_and(|url| url.scheme == "https") {
        return None;
    }
    let message = format!("{} is not an `https` URL", quote(license));
    let help = "write the licence's whole URL, starting with `https://`";
    Some(Finding::rejected(&license.at, message, help))
}

fn check_service_accounts(cluster: &Ocp4Cluster, gcp: &GcpPlatform) -> Vec<Finding> {
    let release = cluster.release();
    if release > SERVICE_ACCOUNTS_REFUSED_UNTIL {
        return Vec::new();
    }
    let mut pools: Vec<_> = cluster.config.compute.iter().collect();
    if !may_be_shared_vpc(cluster, gcp) {
        pools.push(&cluster.config.control_plane);
    }

    let mut findings = Vec::new();
    for pool in pools {
        if let Some(account) = pool.gcp.service_account.if_set() {
            let message = format!(
                "{release} accepts `serviceAccount` only for the control plane of a shared VPC"
            );
            let help =
                format!("remove it, or use a release after {SERVICE_ACCOUNTS_REFUSED_UNTIL}");
            findings.push(Finding::rejected(&account.at, message, help));
        }
    }
    findings
}

fn check_default_service_account(cluster: &Ocp4Cluster, gcp: &GcpPlatform) -> Option<Finding> {
    let release = cluster.release();
    if release > LIMITED_SERVICE_ACCOUNT_UNTIL {
        return None;
    }
    let account = gcp.default_pool.service_account.if_set()?;
    let message = format!(
        "{release} may use `serviceAccount` only for the control plane of a shared VPC, so \
         firewall rules for this account were ignored"
    );
    let help = "use network tags in the firewall rules, or use a later release";
    Some(Finding::warning(&account.at, message, help))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::SHARED;
    use crate::testing::Given;

    const RULES_MANAGEMENT: &str = "platform.gcp.firewallRulesManagement";

    fn with_fields(fields: &str) -> Given {
        let config = format!("platform: {{gcp: {{projectID: p, region: r, {fields}}}}}");
        CHECK.on(&config)
    }

    #[test]
    fn accepts_a_complete_shared_vpc() {
        CHECK.on(SHARED).passes();
    }

    #[test]
    fn the_region_is_required() {
        CHECK
            .on("platform: {gcp: {projectID: p}}")
            .rejects("platform.gcp.region", "required");
    }

    #[test]
    fn an_existing_network_needs_both_subnets() {
        with_fields("network: n, computeSubnet: b")
            .rejects("platform.gcp.controlPlaneSubnet", "`network` needs");
    }

    #[test]
    fn unmanaged_rules_need_an_existing_network() {
        with_fields("firewallRulesManagement: Unmanaged")
            .at("4.21")
            .rejects("platform.gcp.network", "`firewallRulesManagement` needs");
    }

    #[test]
    fn a_shared_vpc_cannot_mint_credentials() {
        CHECK
            .on(&SHARED.replace("Manual", "Mint"))
            .rejects("credentialsMode", "shared VPC");
    }

    #[test]
    fn the_value_of_rules_management_is_case_sensitive() {
        with_fields("firewallRulesManagement: managed")
            .at("4.21")
            .rejects(RULES_MANAGEMENT, "`Managed`");
    }

    #[test]
    fn warns_about_a_service_account_up_to_4_15() {
        let path = "platform.gcp.defaultMachinePlatform.serviceAccount";
        with_fields("defaultMachinePlatform: {serviceAccount: a@b}")
            .at("4.15")
            .warns(path, "were ignored");
    }

    #[test]
    fn until_4_16_only_the_control_plane_of_a_shared_vpc_has_a_service_account() {
        let block = "platform: {gcp: {serviceAccount: a@b}}";
        let on_control_plane = format!("{SHARED}controlPlane: {{{block}}}");
        CHECK.on(&on_control_plane).at("4.16").passes();
        CHECK
            .on(&on_control_plane.replace("networkProjectID: host,", ""))
            .at("4.16")
            .rejects("controlPlane.platform.gcp.serviceAccount", "shared VPC");

        let on_workers = format!("{SHARED}compute: [{{name: worker, {block}}}]");
        CHECK.on(&on_workers).at("4.17").passes();
        CHECK
            .on(&on_workers)
            .at("4.15")
            .rejects("compute[0].platform.gcp.serviceAccount", "shared VPC");
    }

    #[test]
    fn a_private_zone_needs_a_name_and_a_shared_vpc() {
        with_fields("dns: {privateZone: {name: z}}")
            .at("4.20")
            .rejects("platform.gcp.dns.privateZone", "`networkProjectID`");
        let shared = SHARED.replace("region", "dns: {privateZone: {name: z}}, region");
        CHECK.on(&shared).at("4.20").passes();
        CHECK
            .on(&shared.replace("name: z", ""))
            .at("4.20")
            .rejects("platform.gcp.dns.privateZone.name", "required");
    }

    #[test]
    fn an_endpoint_needs_an_existing_network() {
        with_fields("endpoint: {name: psc}")
            .at("4.21")
            .rejects("platform.gcp.network", "`endpoint` needs");
    }

    #[test]
    fn there_are_at_most_32_labels() {
        let labels = |count| format!("userLabels: [{}]", "{key: a, value: b}, ".repeat(count));
        with_fields(&labels(32)).passes();
        with_fields(&labels(33)).rejects("platform.gcp.userLabels", "at most 32");
    }

    #[test]
    fn a_licence_is_an_https_url() {
        let with = |fields| with_fields(fields).at("4.13");
        with("licenses: ['https://gcp.example/vmx']").passes();
        with("licenses: [vmx]").rejects("platform.gcp.licenses[0]", "https");
    }
}
