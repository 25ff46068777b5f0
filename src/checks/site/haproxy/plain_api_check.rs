use super::faults;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::formats::site::haproxy::CheckKind;
use crate::site::balancer::Visit;
use crate::site::needs::Service;

pub const CHECK: Check = Check {
    id: "haproxy-plain-api-check",
    summary: "The load balancer does not ask the API servers whether they are ready",
    explanation: "\
An API server that is about to stop fails `/readyz` first, so that the balancer can take it out. A check that only connects notices too
late, and requests fail during each rollout. The install works all the same. Write `option httpchk GET /readyz HTTP/1.0`, and
`check check-ssl verify none` on each server.",
    run: Run::Site(|target| faults::notes(target, &[Service::Api, Service::InternalApi], note)),
};

fn note(visit: &Visit) -> Option<Finding> {
    let backend = visit.backend?;
    let check = &backend.settings.health_check;
    let may_ask = check.is_of_kind(CheckKind::Http) || check.is_of_kind(CheckKind::Other);
    let is_watched = visit
        .members
        .iter()
        .all(|member| member.server.is_watched());
    if visit.members.len() < 2 || (may_ask && is_watched) {
        return None;
    }
    Some(Finding::note(
        &backend.at,
        "the members are not checked at `/readyz`, so requests fail while an API server restarts",
        "write `option httpchk GET /readyz HTTP/1.0`, and `check check-ssl verify none` on each \
         server",
    ))
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{WORKING, with_lines};
    use super::CHECK;

    #[test]
    fn readyz_is_advised() {
        CHECK.on_balancer(WORKING).notes("listen api", "/readyz");
        CHECK
            .on_balancer(&with_lines(6443, "option httpchk GET /readyz"))
            .passes();
    }
}
