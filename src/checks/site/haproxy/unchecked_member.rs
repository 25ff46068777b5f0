use super::faults;
use crate::checks::{Check, Run};
use crate::site::balancer::FaultKind;

pub const CHECK: Check = Check {
    id: "haproxy-unchecked-member",
    summary: "A member of the load balancer that cannot answer has no health check",
    explanation: "\
Without `check`, HAProxy takes a member to be up. A node that runs no router then gets its share of the routes' connections, and a
bootstrap machine that is marked `backup` gets none at all. Add `check` to every `server` line.",
    run: Run::Site(|target| faults::findings(target, FaultKind::UncheckedMember)),
};

#[cfg(test)]
mod tests {
    use super::super::fixtures::{HOSTS, edited, with_lines};
    use super::CHECK;

    #[test]
    fn an_extra_member_needs_a_check() {
        CHECK
            .on_balancer(&with_lines(443, "server master-0 10.0.0.21:443"))
            .warns("listen https", "its share");
        CHECK
            .on_balancer(&with_lines(443, "server master-0 10.0.0.21:443 check"))
            .passes();
        CHECK.on_balancer(&edited(" check", "")).passes();
    }

    #[test]
    fn a_backup_needs_checks_on_the_others() {
        let backup = edited("20:6443 check", "20:6443 backup").replace("21:6443 check", "21:6443");
        CHECK
            .on_balancer(&backup)
            .with(HOSTS)
            .errs("listen api", "never used");
    }
}
