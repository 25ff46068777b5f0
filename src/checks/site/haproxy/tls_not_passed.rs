use super::faults;
use crate::checks::{Check, Run};
use crate::site::balancer::FaultKind;

pub const CHECK: Check = Check {
    id: "haproxy-tls-not-passed",
    summary: "The load balancer does not pass TLS through",
    explanation: "\
The nodes and the installer trust only the cluster's own certificates, and log in with certificates of theirs. So `ssl crt` on a `bind`
line breaks the API and Ignition. On port 443 it breaks the login and every passthrough route. It is a warning there if HAProxy
encrypts again towards the routers, which can be made to work. `ssl` on a `server` line alone wraps the client's TLS in more TLS.

Remove both. For a health check over TLS, the option is `check-ssl`.",
    run: Run::Site(|target| faults::findings(target, FaultKind::TlsEnded)),
};

#[cfg(test)]
mod tests {
    use super::super::fixtures::{edited, with_lines};
    use super::CHECK;

    #[test]
    fn ending_tls_is_an_error_unless_routes_are_encrypted_again() {
        CHECK
            .on_balancer(&edited("*:6443", "*:6443 ssl crt a.pem"))
            .errs("listen api", "ends TLS");
        let routes = edited("*:443", "*:443 ssl crt a.pem");
        CHECK.on_balancer(&routes).errs("listen https", "ends TLS");
        CHECK
            .on_balancer(&routes.replace(":443 check", ":443 ssl verify none"))
            .warns("listen https", "ends TLS");
    }

    #[test]
    fn ssl_on_a_server_wraps_twice() {
        CHECK
            .on_balancer(&with_lines(6443, "default-server ssl verify none"))
            .errs("listen api", "second layer");
        CHECK
            .on_balancer(&with_lines(6443, "default-server check-ssl verify none"))
            .passes();
    }
}
