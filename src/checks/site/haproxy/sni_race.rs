use super::faults;
use crate::checks::{Check, Run};
use crate::site::balancer::FaultKind;

pub const CHECK: Check = Check {
    id: "haproxy-sni-race",
    summary: "The load balancer chooses by name before the client has sent it",
    explanation: "\
`req.ssl_sni` matches only if the client's hello has arrived, and HAProxy does not wait for that by itself. So most connections miss the
rule. Add both `tcp-request inspect-delay 5s` and `tcp-request content accept if { req.ssl_hello_type 1 }`. The delay alone does nothing.",
    run: Run::Site(|target| faults::findings(target, FaultKind::SniRace)),
};

#[cfg(test)]
mod tests {
    use super::super::fixtures::edited;
    use super::CHECK;

    fn by_name(rules: &str) -> String {
        edited(
            "listen api\n  bind *:6443\n",
            &format!("frontend tls\n  bind *:6443\n{rules}\nbackend api\n"),
        )
    }

    #[test]
    fn both_lines_are_needed() {
        let rule = "use_backend api if { req.ssl_sni -m end .demo.example.com }";
        let delay = "tcp-request inspect-delay 5s";
        let wait = "tcp-request content accept if { req.ssl_hello_type 1 }";
        CHECK
            .on_balancer(&by_name(&format!("{delay}\n{rule}")))
            .warns("frontend tls", "does not wait");
        CHECK
            .on_balancer(&by_name(&format!("{delay}\n{wait}\n{rule}")))
            .passes();
        CHECK
            .on_balancer(&by_name(&format!("{rule}\ndefault_backend api")))
            .passes();
    }
}
