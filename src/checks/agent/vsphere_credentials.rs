use super::scope::{self, CONFIRMED_SINCE};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, prose};
use crate::platform::vsphere::{EffectiveVSphere, VCenter};
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "agent-vsphere-credentials",
    summary: "An agent-based install has only part of a vCenter's settings",
    explanation: "\
An agent-based install on vSphere needs no vCenter. From 4.15, one that has any of `server`, `user`, `password` and
`datacenters` needs all four, and each failure domain then needs a `topology.folder`. The same goes for the older flat
fields.

Fill them all in, or remove them and enter the credentials once the cluster is installed.",
    run: Run::InstallConfig(|cluster| scope::if_agent_based(cluster, run)),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(vsphere) = EffectiveVSphere::of(cluster) else {
        return Vec::new();
    };
    if cluster.release() < CONFIRMED_SINCE {
        return Vec::new();
    }
    let mut vcenters = Vec::from_iter(vsphere.vcenters());
    vcenters.retain(|vcenter| settings_of(vcenter).iter().any(|setting| setting.is_set));
    if vcenters.is_empty() {
        return Vec::new();
    }

    let mut findings = Vec::new();
    for (position, vcenter) in vcenters.iter().enumerate() {
        // If the first is complete, the rules of every install apply to the others.
        if position == 0 || !findings.is_empty() {
            findings.extend(check_vcenter(vcenter, cluster));
        }
    }
    if !findings.is_empty() {
        return findings;
    }
    for placement in vsphere.placements() {
        if placement.folder.is_empty() {
            findings.push(Finding::rejected(
                &placement.folder.at,
                "an agent-based install with a vCenter needs the `folder` of its virtual machines",
                "write its whole path, such as `/DATACENTER/vm/CLUSTER`",
            ));
        }
    }
    findings
}

struct Setting<'a> {
    at: &'a Location,
    is_set: bool,
}

fn settings_of(vcenter: &VCenter) -> [Setting<'_>; 4] {
    [
        Setting {
            at: &vcenter.server.at,
            is_set: !vcenter.server.is_empty(),
        },
        Setting {
            at: &vcenter.user.at,
            is_set: !vcenter.user.is_empty(),
        },
        Setting {
            at: &vcenter.password.at,
            is_set: !vcenter.password.expose().is_empty(),
        },
        Setting {
            at: &vcenter.datacenters.at,
            is_set: !vcenter.datacenters.is_empty(),
        },
    ]
}

fn check_vcenter(vcenter: &VCenter, cluster: &Ocp4Cluster) -> Option<Finding> {
    let mut missing = Vec::from(settings_of(vcenter));
    missing.retain(|setting| !setting.is_set && cluster.knows(setting.at));
    let first = missing.first()?;
    let keys = prose::and(missing.iter().map(|setting| prose::quote(setting.at.key())));
    let message = format!(
        "this vCenter lacks {keys}, and an agent-based install takes all of its settings or none"
    );
    let help =
        format!("add {keys}, or remove the vCenter and enter it once the cluster is installed");
    Some(Finding::rejected(first.at, message, help))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::testing::Given;

    const VCENTER: &str =
        "vcenters: [{server: vc.example, user: me, password: hunter2, datacenters: [dc]}]";

    fn on(fields: &str) -> Given {
        CHECK
            .on(&format!("platform: {{vsphere: {{{fields}}}}}"))
            .by(Method::Agent)
    }

    #[test]
    fn one_setting_needs_the_others() {
        on("").passes();
        on("vCenter: vc.example").rejects(
            "platform.vsphere.username",
            "`username`, `password` and `datacenter`",
        );
        on("vCenter: vc.example").at("4.14").passes();
    }

    #[test]
    fn a_vcenter_needs_a_folder() {
        on(&format!(
            "{VCENTER}, failureDomains: [{{topology: {{folder: /dc/vm/a}}}}]"
        ))
        .passes();
        on(&format!("{VCENTER}, failureDomains: [{{name: a}}]")).rejects(
            "platform.vsphere.failureDomains[0].topology.folder",
            "whole path",
        );
    }
}
