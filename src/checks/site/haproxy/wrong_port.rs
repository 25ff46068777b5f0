use super::faults;
use crate::checks::{Check, Run};
use crate::site::balancer::FaultKind;

pub const CHECK: Check = Check {
    id: "haproxy-wrong-port",
    summary: "A member of the load balancer is on the wrong port",
    explanation: "\
Each port is the same in front of the balancer and behind it. A pool for 22623 that was copied from the one for 6443 passes its checks,
and sends Ignition to the API. Correct the port on the `server` line. A NodePort behind 443 or 80, and 22624 behind 22623, may be meant
if the whole pool has it; those flows are `unknown`.",
    run: Run::Site(|target| faults::findings(target, FaultKind::WrongPort)),
};

#[cfg(test)]
mod tests {
    use super::super::fixtures::{HOSTS, edited};
    use super::CHECK;

    #[test]
    fn the_effect_depends_on_the_other_members() {
        CHECK
            .on_balancer(&edited(":22623 check", ":6443 check"))
            .errs("listen ignition", "write `:22623`");
        CHECK
            .on_balancer(&edited("21:22623", "21:6443"))
            .warns("listen ignition", "degrades");
        let bootstrap = edited("20:22623", "20:6443");
        CHECK
            .on_balancer(&bootstrap)
            .warns("listen ignition", "probably breaks");
        CHECK
            .on_balancer(&bootstrap)
            .with(HOSTS)
            .errs("listen ignition", "port 6443");
    }

    #[test]
    fn some_ports_may_be_meant() {
        CHECK
            .on_balancer(&edited(":443 check", ":30443 check"))
            .passes();
        CHECK
            .on_balancer(&edited(":22623 check", ":22624 check"))
            .passes();
    }

    #[test]
    fn an_unusual_port_on_one_member_alone_is_a_mistake() {
        CHECK
            .on_balancer(&edited("21:22623", "21:22624"))
            .warns("listen ignition", "write `:22623`");
    }
}
