use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::platform::gcp::OnGcp;
use crate::platform::gcp::checks::on_gcp;
use crate::platform::gcp::{MANAGEMENT_FIELD, Owner};

pub const CHECK: Check = Check {
    id: "gcp-firewall-owner",
    summary: "Nothing says who creates a shared VPC's firewall rules",
    explanation: "\
In a shared VPC the installer creates its rules only if it is allowed to. If not, it logs a line and carries on with
none. No file shows permissions, so shiftcheck assumes that there will be none. From 4.21, `firewallRulesManagement`
settles it.",
    run: Run::PlatformNetwork(|results| on_gcp(results, run)),
};

fn run(
    &OnGcp {
        cluster,
        gcp,
        deployment,
        ..
    }: &OnGcp,
) -> Vec<Finding> {
    if Owner::of(gcp, cluster.release()) != Owner::Unstated {
        return Vec::new();
    }
    let mut help = match cluster.release() >= MANAGEMENT_FIELD {
        true => "set `platform.gcp.firewallRulesManagement` to `Managed` if the installer may create the rules, or to `Unmanaged` if you create them beforehand".to_owned(),
        false => format!(
            "have the rules created beforehand; from {MANAGEMENT_FIELD}, `firewallRulesManagement` states the owner"
        ),
    };
    help.extend(
        deployment
            .supplied
            .vpc
            .is_none()
            .then_some(", and supply the host project's rules for checking"),
    );
    let message = "this is a shared VPC with no stated owner for firewall rules, so the installer is assumed to create none";
    vec![Finding::note(&gcp.network_project.at, message, help)]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::SHARED;

    #[test]
    fn a_stated_owner_settles_it() {
        CHECK.on(SHARED).at("4.21").notes(
            "platform.gcp.networkProjectID",
            "set `platform.gcp.firewallRulesManagement`",
        );
        CHECK
            .on(&SHARED.replace("region", "firewallRulesManagement: Managed, region"))
            .at("4.21")
            .passes();
    }
}
