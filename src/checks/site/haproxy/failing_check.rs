use super::faults;
use crate::checks::{Check, Run};
use crate::site::balancer::FaultKind;

pub const CHECK: Check = Check {
    id: "haproxy-failing-check",
    summary: "A health check of the load balancer can never pass",
    explanation: "\
HAProxy takes a member to be down while its check fails, so it sends it nothing. These checks pass:

| Port | In the section | On each server |
|---|---|---|
| 6443 | `option httpchk GET /readyz HTTP/1.0` | `check check-ssl verify none` |
| 22623 | `option httpchk GET /healthz` | `check check-ssl verify none` |
| 443 and 80 | `option httpchk GET /healthz/ready` | `check port 1936` |

A plain `check` passes too, unless the section inherits `option httpchk` from `defaults`.",
    run: Run::Site(|target| faults::findings(target, FaultKind::FailingCheck)),
};

#[cfg(test)]
mod tests {
    use super::super::fixtures::{edited, with_lines};
    use super::CHECK;
    use crate::testing::Given;

    fn checked(port: u16, request: &str, options: &str) -> Given {
        let lines = format!("option httpchk {request}\ndefault-server verify none {options}");
        CHECK.on_balancer(&with_lines(port, &lines))
    }

    #[test]
    fn the_documented_checks_pass() {
        checked(6443, "GET /readyz HTTP/1.0", "check-ssl").passes();
        checked(22623, "GET /healthz", "check-ssl").passes();
        checked(22623, "GET /config/master", "check-ssl").passes();
        checked(443, "GET /healthz/ready", "port 1936").passes();
        checked(80, "GET /\nhttp-check expect status 503", "").passes();
    }

    #[test]
    fn each_server_answers_only_its_own_request() {
        checked(6443, "GET /readyz", "").errs("listen api", "plain HTTP");
        checked(6443, "GET /", "check-ssl").warns("listen api", "without a login");
        checked(22623, "GET /readyz", "check-ssl").errs("listen ignition", "404");
        checked(22623, "/healthz", "check-ssl").errs("listen ignition", "OPTIONS");
        checked(443, "GET /", "check-ssl").errs("listen https", "503");
        checked(
            6443,
            "GET /readyz\nhttp-check expect status 204",
            "check-ssl",
        )
        .errs("listen api", "answers 200");
        checked(443, "GET /healthz/ready", "port 1963").warns("listen https", "port 1963");
    }

    #[test]
    fn an_inherited_check_is_found_where_it_is_written() {
        let inherited =
            edited("mode tcp", "option httpchk GET /readyz").replace(":80 check", ":80");
        CHECK.on_balancer(&inherited).errs("defaults", "plain HTTP");
    }
}
