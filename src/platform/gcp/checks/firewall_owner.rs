use super::run_on_gcp;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::platform::gcp::cluster::GcpCluster;
use crate::platform::gcp::installer::{FIRST_WITH_RULES_MANAGEMENT, FirewallOwner};

pub const CHECK: Check = Check {
    id: "gcp-firewall-owner",
    summary: "Nothing says who creates a shared VPC's firewall rules",
    explanation: "\
In a shared VPC the installer creates its rules only if it is allowed to. If not, it logs a line and carries on with
none. No file shows permissions, so shiftcheck assumes that there will be none. From 4.21, `firewallRulesManagement`
settles it.",
    run: Run::PlatformNetwork(|results| run_on_gcp(results, run)),
};

fn run(cluster: &GcpCluster) -> Vec<Finding> {
    let release = cluster.ocp4.release();
    if FirewallOwner::of(cluster.gcp, release) != FirewallOwner::Unstated {
        return Vec::new();
    }

    let message = "this is a shared VPC with no stated owner for firewall rules, so the installer \
                   is assumed to create none";
    let mut help = if release >= FIRST_WITH_RULES_MANAGEMENT {
        "set `platform.gcp.firewallRulesManagement` to `Managed` if the installer may create the \
         rules, or to `Unmanaged` if you create them beforehand"
            .to_owned()
    } else {
        format!(
            "have the rules created beforehand; from {FIRST_WITH_RULES_MANAGEMENT}, \
             `firewallRulesManagement` states the owner"
        )
    };
    if cluster.inputs().vpc.is_none() {
        help += ", and supply the host project's rules for checking";
    }
    vec![Finding::note(
        &cluster.gcp.network_project.at,
        message,
        help,
    )]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::SHARED;

    #[test]
    fn notes_a_shared_vpc_without_an_owner() {
        CHECK.on(SHARED).at("4.21").notes(
            "platform.gcp.networkProjectID",
            "set `platform.gcp.firewallRulesManagement`",
        );
    }

    #[test]
    fn accepts_a_shared_vpc_with_an_owner() {
        let config = SHARED.replace("region", "firewallRulesManagement: Managed, region");
        CHECK.on(&config).at("4.21").passes();
    }
}
