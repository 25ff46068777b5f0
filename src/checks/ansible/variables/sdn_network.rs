use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, POD_NETWORK};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{count, quote};
use crate::net::parse_cidr;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "sdn-network",
    summary: "The service or pod network is not a usable CIDR",
    explanation: "\
`openshift_portal_net` and `osm_cluster_network_cidr` are CIDRs with no host bits set. For the service network anything else
crashes the installer's fact module, with a traceback that does not name the variable.

Each node gets a subnet of the pod network with `osm_host_subnet_length` host bits, 9 by default. That counts host bits, and is
not a prefix length: a /14 with 9 has room for 512 nodes.",
    run: Run::Machine(run),
};

const HOST_BITS: &str = "osm_host_subnet_length";

fn run(machine: Machine) -> Vec<Finding> {
    let service = machine
        .service_network()
        .and_then(|network| malformed(&network))
        .map(|finding| Finding {
            installer_rejects: true,
            ..finding
        });
    let pods = machine
        .pod_network()
        .and_then(|network| malformed(&network).or_else(|| cramped(machine, &network)));
    service.into_iter().chain(pods).collect()
}

fn malformed(network: &Field<String>) -> Option<Finding> {
    let about = |what| format!("{} in `{}` {what}", quote(network), network.at.path);
    match parse_cidr(network) {
        None => Some(
            Finding::error(
                &network.at,
                about("is not a CIDR"),
                "write an address, a slash and a prefix length",
            )
            .about(crate::source::Shown::new(network)),
        ),
        Some(cidr) => (cidr != cidr.trunc()).then(|| {
            Finding::error(
                &network.at,
                about("has host bits set"),
                format!("write `{}`", cidr.trunc()),
            )
            .about(crate::source::Shown::new(network))
        }),
    }
}

fn cramped(machine: Machine, network: &Field<String>) -> Option<Finding> {
    let cidr = parse_cidr(network)
        .filter(|_| machine.flag("openshift_use_openshift_sdn", true) == Some(true))?;
    let bits: u8 = if machine.lacks(HOST_BITS) {
        9
    } else {
        machine.text(HOST_BITS)?.parse().ok()?
    };
    let room = (cidr.max_prefix_len() - cidr.prefix_len())
        .checked_sub(bits)
        .map_or(0, |drop_follow_on| 1_usize << drop_follow_on.min(30));
    let nodes = machine.install.group("nodes").len();
    (room < nodes).then(|| {
        Finding::error(
            machine.defined(HOST_BITS).unwrap_or(&network.at),
            format!(
                "with {bits} host bits for each, {cidr} has room for {}, and there are {nodes}",
                count(room, "node")
            ),
            format!("widen `{POD_NETWORK}`, or lower `{HOST_BITS}`; it counts host bits, and is not a prefix length"),
        ).about(format!("{cidr}:{bits}-host-bits"))
    })
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn wants_networks_with_room() {
        CHECK
            .on_inventory("openshift_portal_net=172.30.0.1/16")
            .rejects("openshift_portal_net", "`172.30.0.0/16`");
        CHECK
            .on_inventory("osm_cluster_network_cidr=10.1.0.0")
            .errs("osm_cluster_network_cidr", "not a CIDR");
        CHECK
            .on_inventory("osm_host_subnet_length=23")
            .errs("osm_host_subnet_length", "room for 0 nodes");
        CHECK
            .on_inventory("osm_cluster_network_cidr=10.1.0.0/22")
            .passes();
    }
}
