use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::site::SiteServers;

pub const CHECK: Check = Check {
    id: "bind-removed-option",
    summary: "named.conf has an option that BIND 9.18 refuses",
    explanation: "\
Many guides have `dnssec-enable` or `dnssec-lookaside` in named.conf. Older versions of BIND take these, and from 9.18 named does not
start with them. The file does not show which version reads it, so this is a note, and the names are judged as if named starts.
`named -v` prints the version.",
    run: Run::Servers(run),
};

fn run(servers: &SiteServers) -> Vec<Finding> {
    let mut findings = Vec::new();
    for bind in &servers.dns.bind {
        for option in &bind.removed_options {
            findings.push(Finding::note(
                &option.at,
                format!("BIND 9.18 and later do not start with `{option}`"),
                "remove it, unless `named -v` shows an older version that you mean to keep",
            ));
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::with_conf;
    use super::CHECK;

    #[test]
    fn an_option_of_older_versions_is_a_note() {
        with_conf(&CHECK, "options { dnssec-enable yes; };").notes("dnssec-enable", "9.18");
        with_conf(&CHECK, "options { dnssec-validation yes; };").passes();
    }
}
