use super::faults;
use crate::checks::{Check, Run};
use crate::site::balancer::FaultKind;

pub const CHECK: Check = Check {
    id: "haproxy-no-member",
    summary: "The load balancer has nowhere to send a connection",
    explanation: "\
HAProxy closes a connection for which it has no backend, or whose backend has no server in use. Rules that choose by name must cover
`api-int` as well as `api`, and every name below `apps`. `req.ssl_sni` matches the whole name and `*` is not a wildcard, so write
`-m end .apps.CLUSTER.DOMAIN`. `ssl_fc_sni` and `hdr(host)` never match TLS that is passed through.",
    run: Run::Site(|target| faults::findings(target, FaultKind::NoMember)),
};

#[cfg(test)]
mod tests {
    use super::super::fixtures::{edited, without};
    use super::CHECK;

    fn by_name(rules: &str) -> String {
        edited(
            "listen api\n  bind *:6443\n",
            &format!("frontend tls\n  bind *:6443\n{rules}\nbackend api\n"),
        )
    }

    #[test]
    fn rules_must_cover_api_int() {
        let only_api = by_name("use_backend api if { req.ssl_sni -i api.demo.example.com }");
        CHECK
            .on_balancer(&only_api)
            .errs("frontend tls", "req.ssl_sni -i api-int.demo.example.com");
        CHECK
            .on_balancer(&by_name(
                "use_backend api if { req.ssl_sni -m reg ^api(-int)?[.] }",
            ))
            .passes();
        CHECK
            .on_balancer(&by_name("use_backend api if { req.ssl_sni -f absent.lst }"))
            .passes();
    }

    #[test]
    fn a_backend_and_a_server_are_needed() {
        CHECK
            .on_balancer(&by_name(""))
            .errs("frontend tls", "has no backend");
        CHECK
            .on_balancer(&edited(":443 check", ":443 disabled"))
            .errs("listen https", "no server");
    }

    #[test]
    fn a_redirect_needs_no_server() {
        let redirect = without(":80 check") + "  mode http\n  redirect scheme https\n";
        CHECK.on_balancer(&redirect).passes();
    }
}
