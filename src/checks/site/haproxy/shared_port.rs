use super::faults;
use crate::checks::{Check, Run};
use crate::site::balancer::FaultKind;

pub const CHECK: Check = Check {
    id: "haproxy-shared-port",
    summary: "Two sections of the load balancer listen on one address and port",
    explanation: "\
HAProxy starts without a message, and the kernel splits the connections between the two sections. So some of them reach the wrong
members. Remove one section, or give each an address of its own: an exact address wins over `*`.",
    run: Run::Site(|target| faults::findings(target, FaultKind::SharedPort)),
};

#[cfg(test)]
mod tests {
    use super::super::fixtures::WORKING;
    use super::CHECK;

    #[test]
    fn two_sections_need_two_addresses() {
        let stats = |address| format!("{WORKING}listen stats\n  bind {address}:80\n  mode http\n");
        CHECK
            .on_balancer(&stats("*"))
            .warns("listen stats", "`listen http` and `listen stats` both");
        CHECK.on_balancer(&stats("10.0.0.9")).passes();
    }

    #[test]
    fn two_balancers_share_nothing() {
        CHECK
            .on_balancer(WORKING)
            .with_file("standby.cfg", WORKING)
            .passes();
    }
}
