use crate::checks::field_rules::one_of;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::platform::gcp::GcpPlatform;
use crate::platform::gcp::install_config::TagOrLabel;
use crate::platform::gcp::installer::{
    FIRST_WITH_RULES_MANAGEMENT, LAST_WITH_LIMITED_SERVICE_ACCOUNT,
};
use crate::source::{Field, Location};

pub const CHECK: Check = Check {
    id: "gcp-platform",
    summary: "The fields of `platform.gcp` do not fit together",
    explanation: "\
`projectID` and `region` are required. Set all three of `network`, `controlPlaneSubnet` and
`computeSubnet`, or none of them. `networkProjectID`, `endpoint` and `firewallRulesManagement:
Unmanaged` need `network`. A shared VPC needs `credentialsMode` to be `Manual` or `Passthrough`.
The limits are 32 `userLabels` and 50 `userTags`.

`firewallRulesManagement` and `endpoint` exist from 4.21, and `createFirewallRules` exists only in
4.12. Other releases drop these fields. Up to 4.15, the installer may use `serviceAccount` only
for the control plane of a shared VPC.",
    run: Run::InstallConfig(run),
};

const MAX_USER_LABELS: usize = 32;
const MAX_USER_TAGS: usize = 50;

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(gcp) = cluster.config.platform.gcp() else {
        return Vec::new();
    };
    let release = cluster.release();
    let findings = [
        check_required(&gcp.project),
        check_required(&gcp.region),
        check_existing_network(gcp, release),
        check_credentials_mode(cluster, gcp),
        check_length(&gcp.user_labels, MAX_USER_LABELS),
        check_length(&gcp.user_tags, MAX_USER_TAGS),
        check_rules_management(gcp, release),
        check_create_firewall_rules(gcp, release),
        check_endpoint(gcp, release),
        check_service_account(cluster, gcp),
    ];
    findings.into_iter().flatten().collect()
}

fn check_required(field: &Field<String>) -> Option<Finding> {
    if !field.is_empty() {
        return None;
    }
    let message = format!("`{}` is required", field.at.path);
    Some(Finding::rejected(&field.at, message, "add it"))
}

fn check_existing_network(gcp: &GcpPlatform, release: Release) -> Option<Finding> {
    let cause = setting_that_needs_existing_network(gcp, release)?;
    let mut missing_fields = vec![&gcp.network, &gcp.control_plane_subnet, &gcp.compute_subnet];
    missing_fields.retain(|field| field.is_empty());
    let first_missing = missing_fields.first()?;

    let keys = prose::and(missing_fields.iter().map(|field| quote(field.at.key())));
    let message = format!("`{}` needs {keys} as well", cause.key());
    let help = "name the existing network and both subnets";
    Some(Finding::rejected(&first_missing.at, message, help).related(cause, "set here"))
}

fn setting_that_needs_existing_network(gcp: &GcpPlatform, release: Release) -> Option<&Location> {
    let network_fields = [
        &gcp.network,
        &gcp.control_plane_subnet,
        &gcp.compute_subnet,
        &gcp.network_project,
    ];
    if let Some(field) = network_fields.into_iter().find(|field| !field.is_empty()) {
        return Some(&field.at);
    }

    if release < FIRST_WITH_RULES_MANAGEMENT {
        return None;
    }
    if let Some(endpoint) = &gcp.endpoint {
        return Some(endpoint);
    }
    if gcp.firewall_management.is("Unmanaged") {
        return Some(&gcp.firewall_management.at);
    }
    None
}

fn check_credentials_mode(cluster: &Ocp4Cluster, gcp: &GcpPlatform) -> Option<Finding> {
    let mode = &cluster.config.credentials_mode;
    let is_mint_or_unset = mode.is_empty() || mode.is("Mint");
    if !gcp.is_shared_vpc() || !is_mint_or_unset {
        return None;
    }
    let message = "a shared VPC needs `credentialsMode` `Manual` or `Passthrough`";
    let help = "write `credentialsMode: Passthrough`, or `Manual`";
    let finding = Finding::rejected(&mode.at, message, help);
    Some(finding.related(&gcp.network_project.at, "this makes it a shared VPC"))
}

fn check_length(list: &Field<Vec<TagOrLabel>>, limit: usize) -> Option<Finding> {
    if list.len() <= limit {
        return None;
    }
    let message = format!("`{}` has {} entries", list.at.key(), list.len());
    let help = format!("keep at most {limit}");
    Some(Finding::rejected(&list.at, message, help))
}

fn check_rules_management(gcp: &GcpPlatform, release: Release) -> Option<Finding> {
    let field = gcp.firewall_management.if_set()?;
    if release < FIRST_WITH_RULES_MANAGEMENT {
        let help = "remove it; it exists from 4.21. Older installers create the rules in a shared \
                    VPC if they have permission";
        return Some(not_in_release(&field.at, release, help));
    }
    one_of(field, &["Managed", "Unmanaged"])
}

fn check_create_firewall_rules(gcp: &GcpPlatform, release: Release) -> Option<Finding> {
    let field = gcp.create_firewall_rules.if_set()?;
    if release > Release::OLDEST {
        let help = "remove it; it exists only in 4.12";
        return Some(not_in_release(&field.at, release, help));
    }
    one_of(field, &["Enabled", "Disabled"]).map(Finding::unconfirmed)
}

fn check_endpoint(gcp: &GcpPlatform, release: Release) -> Option<Finding> {
    let at = gcp.endpoint.as_ref()?;
    if release >= FIRST_WITH_RULES_MANAGEMENT {
        return None;
    }
    Some(not_in_release(
        at,
        release,
        "remove it; it exists from 4.21",
    ))
}

fn not_in_release(at: &Location, release: Release, help: &str) -> Finding {
    let message = format!("{release} does not know `{}`, and drops it", at.key());
    Finding::warning(at, message, help)
}

/// Reports the first service account that the release may ignore.
fn check_service_account(cluster: &Ocp4Cluster, gcp: &GcpPlatform) -> Option<Finding> {
    let release = cluster.release();
    if release > LAST_WITH_LIMITED_SERVICE_ACCOUNT {
        return None;
    }
    let mut pools: Vec<_> = cluster.config.compute.iter().collect();
    if !gcp.is_shared_vpc() {
        pools.push(&cluster.config.control_plane);
    }
    let account = pools
        .iter()
        .find_map(|pool| gcp.service_account_of(&pool.gcp))?;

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
    fn warns_about_rules_management_before_4_21() {
        with_fields("firewallRulesManagement: Managed").warns(RULES_MANAGEMENT, "drops it");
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
}
