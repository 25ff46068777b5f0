use crate::checks::{Check, Run, one_of};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::platform::gcp::{GcpPlatform, MANAGEMENT_FIELD};
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "gcp-platform",
    summary: "The fields of `platform.gcp` do not fit together",
    explanation: "\
`projectID` and `region` are required. `network`, `controlPlaneSubnet` and `computeSubnet` come all three or not at all.
`networkProjectID`, `endpoint` and `firewallRulesManagement: Unmanaged` need `network`, and a shared VPC needs
`credentialsMode` `Manual` or `Passthrough`. There may be 32 `userLabels` and 50 `userTags`.

`firewallRulesManagement` and `endpoint` exist from 4.21, and `createFirewallRules` only in 4.12. Other releases drop
them. Up to 4.15, a `serviceAccount` may count only for the control plane of a shared VPC.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(gcp) = cluster.config.platform.gcp() else {
        return Vec::new();
    };
    let required = [&gcp.project, &gcp.region]
        .into_iter()
        .filter(|field| field.is_empty());
    let mut findings: Vec<_> = required
        .map(|field| {
            Finding::rejected(
                &field.at,
                format!("`{}` is required", field.at.path),
                "add it",
            )
        })
        .collect();

    let (release, trio) = (
        cluster.release(),
        [&gcp.network, &gcp.control_plane_subnet, &gcp.compute_subnet],
    );
    let is_recent = release >= MANAGEMENT_FIELD;
    let wanted_by = trio
        .iter()
        .chain(&[&gcp.network_project])
        .find_map(|field| field.given())
        .map(|field| &field.at)
        .or(gcp.endpoint.as_ref().filter(|_| is_recent))
        .or(Some(&gcp.firewall_management.at)
            .filter(|_| is_recent && gcp.firewall_management.is("Unmanaged")));
    let missing: Vec<_> = trio.into_iter().filter(|field| field.is_empty()).collect();
    if let (Some(by), Some(first)) = (wanted_by, missing.first()) {
        let message = format!(
            "`{}` needs {} as well",
            by.key(),
            prose::and(missing.iter().map(|field| quote(field.at.key())))
        );
        findings.push(
            Finding::rejected(
                &first.at,
                message,
                "name the existing network and both subnets",
            )
            .related(by, "set here"),
        );
    }
    let mode = &cluster.config.credentials_mode;
    if gcp.is_shared_vpc() && (mode.is_empty() || mode.is("Mint")) {
        let finding = Finding::rejected(
            &mode.at,
            "a shared VPC needs `credentialsMode` `Manual` or `Passthrough`",
            "write `credentialsMode: Passthrough`, or `Manual`",
        );
        findings.push(finding.related(&gcp.network_project.at, "a shared VPC"));
    }
    for (list, most) in [(&gcp.user_labels, 32), (&gcp.user_tags, 50)]
        .into_iter()
        .filter(|(list, most)| list.len() > *most)
    {
        findings.push(Finding::rejected(
            &list.at,
            format!("`{}` has {} entries", list.at.key(), list.len()),
            format!("keep at most {most}"),
        ));
    }
    findings.extend(by_release(cluster, gcp));
    findings
}

fn by_release(cluster: &Ocp4Cluster, gcp: &GcpPlatform) -> Vec<Finding> {
    let (release, mut findings) = (cluster.release(), Vec::new());
    let dropped = |at: &Location, known: &str| {
        Finding::warning(
            at,
            format!("{release} does not know `{}`, and drops it", at.key()),
            format!("remove it; it exists {known}"),
        )
    };
    match gcp.firewall_management.given() {
        Some(field) if release < MANAGEMENT_FIELD => findings.push(dropped(
            &field.at,
            "from 4.21. Before, a shared VPC gets rules if the installer may create them",
        )),
        _ => findings.extend(one_of(&gcp.firewall_management, &["Managed", "Unmanaged"])),
    }
    match gcp.create_firewall_rules.given() {
        Some(field) if release > Release::OLDEST => {
            findings.push(dropped(&field.at, "only in 4.12"))
        }
        _ => findings.extend(
            one_of(&gcp.create_firewall_rules, &["Enabled", "Disabled"]).map(Finding::unconfirmed),
        ),
    }
    findings.extend(
        gcp.endpoint
            .as_ref()
            .filter(|_| release < MANAGEMENT_FIELD)
            .map(|at| dropped(at, "from 4.21")),
    );

    let pools = cluster
        .config
        .compute
        .iter()
        .chain((!gcp.is_shared_vpc()).then_some(&cluster.config.control_plane));
    let ignored = pools
        .filter_map(|pool| pool.gcp.account.given().or(gcp.defaults.account.given()))
        .next()
        .filter(|_| release <= Release(4, 15));
    findings.extend(ignored.map(|account| Finding::warning(
        &account.at,
        format!("{release} may use `serviceAccount` only for the control plane of a shared VPC, so rules on this account were not counted"),
        "write the firewall rules on network tags, or use a later release",
    )));
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::SHARED;

    fn with(fields: &str) -> crate::testing::Given {
        CHECK.on(&format!(
            "platform: {{gcp: {{projectID: p, region: r, {fields}}}}}"
        ))
    }

    #[test]
    fn an_existing_network_needs_all_its_fields() {
        with("network: n, computeSubnet: b")
            .rejects("platform.gcp.controlPlaneSubnet", "`network` needs");
        with("firewallRulesManagement: Unmanaged")
            .at("4.21")
            .rejects("platform.gcp.network", "`firewallRulesManagement` needs");
        CHECK
            .on(&SHARED.replace("Manual", "Mint"))
            .rejects("credentialsMode", "shared VPC");
        CHECK
            .on("platform: {gcp: {projectID: p}}")
            .rejects("platform.gcp.region", "required");
        CHECK.on(SHARED).passes();
    }

    #[test]
    fn fields_follow_the_release() {
        with("firewallRulesManagement: Managed")
            .warns("platform.gcp.firewallRulesManagement", "drops it");
        with("firewallRulesManagement: managed")
            .at("4.21")
            .rejects("platform.gcp.firewallRulesManagement", "`Managed`");
        with("defaultMachinePlatform: {serviceAccount: a@b}")
            .at("4.15")
            .warns(
                "platform.gcp.defaultMachinePlatform.serviceAccount",
                "not counted",
            );
    }
}
