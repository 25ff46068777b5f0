use super::faults;
use crate::checks::{Check, Run};
use crate::site::balancer::FaultKind;

pub const CHECK: Check = Check {
    id: "haproxy-proxy-protocol",
    summary: "The load balancer uses the PROXY protocol with a side that does not",
    explanation: "\
`accept-proxy` on a `bind` line makes HAProxy wait for a header that only another balancer sends. `send-proxy` on a `server` line sends
that header to a member that takes it for a broken handshake. Remove the option. The routers expect the header only if their
IngressController is set to `protocol: PROXY`, which the install-config cannot do.",
    run: Run::Site(|target| faults::findings(target, FaultKind::ProxyProtocol)),
};

#[cfg(test)]
mod tests {
    use super::super::fixtures::{edited, with_lines};
    use super::CHECK;

    #[test]
    fn both_directions_are_found() {
        CHECK
            .on_balancer(&edited("*:6443", "*:6443 accept-proxy"))
            .warns("listen api", "`accept-proxy`");
        CHECK
            .on_balancer(&edited(":443 check", ":443 send-proxy-v2"))
            .warns("listen https", "IngressController");
        let taken_back = with_lines(443, "default-server send-proxy")
            .replace(":443 check", ":443 no-send-proxy");
        CHECK.on_balancer(&taken_back).passes();
    }
}
