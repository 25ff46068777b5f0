use std::collections::BTreeMap;
use std::sync::Arc;

use crate::checks::{Check, Run};
use crate::cluster::role::Role;
use crate::diagnostic::{Finding, Severity};
use crate::firewall::{Packets, Query, Rule, Verdict};
use crate::net::{Names, Protocol, Services};
use crate::platform::gcp::OnGcp;
use crate::platform::gcp::checks::on_gcp;
use crate::platform::gcp::{self, Direction};

pub const CHECK: Check = Check {
    id: "gcp-exposed-port",
    summary: "Ignition or etcd is open to the internet",
    explanation: "\
The machine config server on 22623 hands a node's configuration, pull secret included, to whoever asks, and etcd on
2379-2380 holds every Secret. Neither should be open beyond the cluster. The bootstrap VM of a public cluster has a
public address; the other VMs are exposed to whatever can route to them. With `publish: Internal` nothing has a public
address, so it is a note.",
    run: Run::PlatformNetwork(|results| on_gcp(results, run)),
};

/// More public addresses than one organisation has.
const MANY: u128 = 1 << 24;

fn run(
    &OnGcp {
        cluster,
        deployment,
        ..
    }: &OnGcp,
) -> Vec<Finding> {
    let Some(firewall) = deployment.firewall(Direction::Ingress) else {
        return Vec::new();
    };
    let services = Services::on(Protocol::TCP, "2379-2380,22623".parse().ok().as_ref());
    let mut exposed = BTreeMap::new();
    for (role, vm) in [Role::Bootstrap, Role::ControlPlane]
        .into_iter()
        .flat_map(|role| deployment.vms(role).iter().map(move |vm| (role, vm)))
    {
        let (source, destination) = (gcp::internet(), deployment.subnets.of(role).clone());
        let packets = Packets {
            services: services.clone(),
            source,
            destination,
            host: Names::nameless(),
            sender: Names::nameless(),
            target: vm.symbols(),
        };
        let parts = firewall
            .decide(&Query {
                packets,
                each_source: true,
                each_destination: true,
            })
            .parts;
        for part in parts
            .into_iter()
            .filter(|part| part.verdict == Verdict::Allow && part.packets.source.size() > MANY)
        {
            exposed.extend(
                part.rule
                    .map(|rule| (rule.id.clone(), (rule, role, part.packets.services))),
            );
        }
    }
    let is_internal = cluster.config.is_internal();
    let severity = if is_internal {
        Severity::Note
    } else {
        Severity::Warning
    };
    let audience = if is_internal {
        "every address"
    } else {
        "the internet"
    };
    let finding = |(rule, role, services): (Arc<Rule>, Role, Services)| {
        let message = format!(
            "{rule} opens {services} on the {role} VMs to {audience}; 22623 hands out the pull secret, and 2379-2380 is etcd"
        );
        Some(Finding::new(
            severity,
            rule.at.as_ref()?,
            message,
            "admit these ports only from the cluster's own tags or subnets",
        ))
    };
    exposed.into_values().filter_map(finding).collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::TAGGED;

    #[test]
    fn needs_a_rule_that_really_admits_the_internet() {
        CHECK
            .on(TAGGED)
            .rules(&["mcs allow tcp:6443,22623 to=cp"])
            .warns("mcs", "opens tcp 22623 on the control-plane");
        CHECK
            .on(TAGGED)
            .rules(&["mcs allow tcp:22623 to=cp", "d deny all priority=5"])
            .passes();
        CHECK
            .on(TAGGED)
            .rules(&[
                "a allow all from=10.0.0.0/8,35.191.0.0/16",
                "b allow all to=worker",
            ])
            .passes();
    }

    #[test]
    fn is_a_note_where_nothing_has_a_public_address() {
        CHECK
            .on(&format!("{TAGGED}publish: Internal"))
            .rules(&["mcs allow tcp:22623 to=cp"])
            .notes("mcs", "every address");
    }
}
