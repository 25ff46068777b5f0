use super::on_egress_rules;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::platform::azure::controller::{Compiled, application_protocol, network_protocol};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "crd-protocol",
    summary: "The controller sends another protocol than was written",
    explanation: "\
Nothing validates `protocol`, and the controller compares it in upper case only.

| Rule | Written | Sent |
|---|---|---|
| Application | `HTTP:80`, `HTTPS:443`, `https:443` | As meant |
| | `http:80`, `MSSQL:1433` | HTTPS on that port |
| | `HTTPS:*`, `HTTPS:80-90` | HTTPS on port 0 |
| | `HTTPS` | Nothing: the controller crashes, at every restart, until the object is deleted |
| Network | `TCP`, `UDP`, `ICMP`, `ANY` | As meant |
| | `tcp`, `TCP:443`, a slip | Any |",
    run: Run::Firewalls(|firewalls| on_egress_rules(firewalls, run)),
};

fn run(compiled: &Compiled) -> Vec<Finding> {
    let rules = compiled.objects.iter().flat_map(|object| object.rules());
    let entries = rules.flat_map(|rule| {
        rule.protocol
            .iter()
            .map(move |protocol| (rule.rule_type.as_str(), protocol))
    });
    let finding = |(kind, protocol)| match kind {
        "Application" => application(protocol),
        "Network" => network(protocol),
        _ => None,
    };
    entries.filter_map(finding).collect()
}

fn application(written: &Field<String>) -> Option<Finding> {
    const USUAL: &str = "write `HTTP:80` or `HTTPS:443`, in upper case";
    let Some((sent, port)) = application_protocol(written) else {
        let message = format!(
            "{} has no port, which crashes the controller at every restart, until the object is deleted",
            quote(written)
        );
        return Some(Finding::error(&written.at, message, USUAL));
    };
    let (meant, _) = written.split_once(':')?;
    let (outcome, help) = match (sent, port) {
        (_, ..=0 | 64001..) => (
            format!("is sent with port {port}, and matches nothing"),
            "write one port from 1 to 64000 to an entry, with no space",
        ),
        ("Https", _) if meant.eq_ignore_ascii_case("http") => (
            format!(
                "is sent as HTTPS on port {port}, because only `HTTP` in upper case means plain HTTP"
            ),
            USUAL,
        ),
        ("Https", _) if !meant.eq_ignore_ascii_case("https") => (
            format!("is sent as HTTPS on port {port}"),
            "use a network rule for any other protocol",
        ),
        ("Https", 80) | ("Http", 443) => (
            format!(
                "is {} on port {port}; the ports look swapped",
                sent.to_uppercase()
            ),
            USUAL,
        ),
        _ => return None,
    };
    Some(Finding::warning(
        &written.at,
        format!("{} {outcome}", quote(written)),
        help,
    ))
}

fn network(written: &Field<String>) -> Option<Finding> {
    let is_widened = network_protocol(written) == "Any" && !written.eq_ignore_ascii_case("any");
    let message = format!(
        "{} is sent as Any, which is TCP and UDP, or with port `*` every protocol",
        quote(written)
    );
    is_widened.then(|| {
        Finding::warning(
            &written.at,
            message,
            "write `TCP`, `UDP` or `ICMP`, in upper case, and the ports in `destinationPorts`",
        )
    })
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use serde_json::json;

    use crate::platform::azure::testing::{PRIVATE, RULE};

    #[test]
    fn says_what_is_really_sent() {
        let (path, with) = (
            format!("{RULE}.protocol[0]"),
            |kind: &str, protocol: &str| {
                CHECK
                    .on(PRIVATE)
                    .egress_rule(json!({"ruleType": kind, "protocol": [protocol]}))
            },
        );
        with("Application", "http:80").warns(&path, "sent as HTTPS on port 80");
        with("Application", "HTTPS: 443").warns(&path, "port 0");
        with("Application", "HTTPS").errs(&path, "crashes");
        with("Application", "https:443").passes();
        with("Network", "tcp").warns(&path, "sent as Any");
        with("Network", "ANY").passes();
    }
}
