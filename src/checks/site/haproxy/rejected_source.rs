use super::faults;
use crate::checks::{Check, Run};
use crate::site::balancer::FaultKind;

pub const CHECK: Check = Check {
    id: "haproxy-rejected-source",
    summary: "A rule of the load balancer turns the cluster's own connections away",
    explanation: "\
A `tcp-request ... reject` rule is a good way to keep port 22623 inside, but it must let in every node. The operators also reach the
routes, from the nodes or through the proxy. The users' addresses are judged if `site.clients` gives them. Add the missing addresses to the rule.",
    run: Run::Site(|target| faults::findings(target, FaultKind::RejectedSource)),
};

#[cfg(test)]
mod tests {
    use super::super::fixtures::with_lines;
    use super::CHECK;

    #[test]
    fn every_node_must_get_in() {
        let only = |sources| {
            CHECK.on_balancer(&with_lines(
                22623,
                &format!("tcp-request connection reject unless {{ src {sources} }}"),
            ))
        };
        only("10.0.0.0/24").passes();
        only("192.168.0.0/24").errs("listen ignition", "rejects the connection from 10.0.0.0/16");
        only("10.0.0.16/29").errs("listen ignition", "from 10.0.0.31");
    }

    #[test]
    fn clients_are_judged_only_if_they_are_known() {
        let balancer = with_lines(80, "tcp-request content reject if !{ src 172.16.0.0/12 }");
        CHECK.on_balancer(&balancer).passes();
        CHECK
            .on_balancer(&balancer)
            .with("site: {clients: [192.168.7.0/24]}")
            .warns("listen http", "192.168.7.0/24");
    }
}
