use super::faults;
use crate::checks::{Check, Run};
use crate::site::balancer::FaultKind;

pub const CHECK: Check = Check {
    id: "haproxy-unresolved-name",
    summary: "A member of the load balancer has a name that DNS does not have",
    explanation: "\
HAProxy looks up every `server` name as it starts, and stops if one has no address, even that of a bootstrap machine which is gone.
Correct the name, add the record, or remove the line. With `init-addr last,libc,none`, HAProxy starts without that server. The
balancer's own /etc/hosts is not seen, so this is a warning unless DNS has the other members.",
    run: Run::Site(|target| faults::findings(target, FaultKind::UnresolvedName)),
};

#[cfg(test)]
mod tests {
    use super::super::fixtures::edited;
    use super::CHECK;

    #[test]
    fn a_name_that_no_file_covers_may_resolve() {
        CHECK
            .on_balancer(&edited("10.0.0.20", "bootstrap.demo.example.com"))
            .passes();
    }
}
