use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::net::IpFamily;

pub const CHECK: Check = Check {
    id: "cluster-network-count",
    summary: "The assisted service finds more cluster networks than service networks",
    explanation: "\
Other installs take several cluster networks of one IP family. The assisted service pairs each cluster network with a service
network, of which a family has only one, and waits for ever if their numbers differ. Nothing says so before boot.

Write one cluster network for each family, and make it large enough for all nodes.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let networks = &cluster.config.networking.cluster;
    if !cluster.method().uses_assisted_service() || !cluster.config.knows(&networks.at.path) {
        return Vec::new();
    }
    // `ip-family` and `service-network` report the other ways in which the numbers can differ.
    for family in [IpFamily::V4, IpFamily::V6] {
        let mut of_family = networks.iter().filter(|cidr| IpFamily::of(cidr) == family);
        if let Some(first) = of_family.next()
            && let Some(second) = of_family.next()
        {
            let message = format!(
                "{second} is a second {family} cluster network; the assisted service wants only \
                 one for each service network, so the install waits for ever"
            );
            let help = format!("write one {family} range that is large enough for all nodes");
            return vec![Finding::error(&second.at, message, help).related(&first.at, "the first")];
        }
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::testing::Given;

    fn with_second(cidr: &str) -> Given {
        CHECK.on(&format!(
            "networking: {{clusterNetwork: [{{cidr: 10.128.0.0/14}}, {{cidr: '{cidr}'}}]}}"
        ))
    }

    #[test]
    fn the_assisted_service_takes_one_for_each_family() {
        for method in [Method::Agent, Method::Assisted] {
            with_second("10.132.0.0/14")
                .by(method)
                .errs("networking.clusterNetwork[1].cidr", "second IPv4");
            with_second("fd01::/48").by(method).passes();
        }
        with_second("10.132.0.0/14").passes();
    }
}
