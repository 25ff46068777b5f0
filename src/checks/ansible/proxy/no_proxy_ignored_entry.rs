use std::collections::HashSet;

use crate::checks::{Check, Run};
use crate::cluster::no_proxy::{
    ClientRequest, Consumer, NoProxyList, WrittenEntry, repaired, split,
};
use crate::cluster::ocp3::{AnsibleInstall, BUILD_NO_PROXY, ListDetail, Machine, NO_PROXY};
use crate::diagnostic::prose::{self, gather, quote};
use crate::diagnostic::{Finding, Severity};
use crate::net::{parse_cidr, parse_range};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "no-proxy-ignored-entry",
    summary: "A consumer's client ignores an entry of the list",
    explanation: "\
The installer copies `openshift_no_proxy` as it is, and each consumer reads it with its own client.

| Entry | Ignored by | Write |
|---|---|---|
| `*.example.com` | nearly all | `.example.com` |
| `*` | nearly all, once the installer has added its entries | no proxy variables |
| a CIDR | Docker, the registry, the broker, curl and Python's urllib | the addresses or names too |
| a CIDR after `, ` | the masters and nodes as well | no space |
| `name:port` | some | the name alone |

CIDRs and ports are notes, as they do serve the masters and nodes. `shiftcheck no-proxy --url` shows every client's answer.",
    run: Run::Install(run),
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Everything,
    Wildcard,
    Spaced,
    Range,
    Port,
}

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    let mut seen = HashSet::new();
    let mut findings = Vec::from_iter(
        super::representatives(install)
            .into_iter()
            .flat_map(of_machine),
    );
    // Masters come first, and have the most consumers.
    findings.retain(|finding| seen.insert((finding.at.file.name.clone(), finding.at.offset())));
    findings
}

fn of_machine(machine: Machine) -> Vec<Finding> {
    const GIT: &str = "openshift_builddefaults_git_no_proxy";
    let (mut lists, mut findings) = (machine.lists(ListDetail::Brief), Vec::new());
    lists.extend(
        machine
            .text(GIT)
            .map(|own| NoProxyList::verbatim(Consumer::Builds, &own, GIT)),
    );
    // The broker's own finding says what to do about a `*`.
    let is_fatal = machine
        .install
        .first_master()
        .is_some_and(|master| master.breaks_broker());
    for name in [NO_PROXY, BUILD_NO_PROXY, GIT] {
        let Some(value) = machine.text(name) else {
            continue;
        };
        let readers = Vec::from_iter(
            lists
                .iter()
                .filter(|list| list.entries.iter().any(|entry| entry.origin == name)),
        );
        let meanings = split(&value)
            .filter_map(|entry| Some((meaning(&entry, &value)?, entry)))
            .take(100);
        let ignored = meanings.filter_map(|((form, request), entry)| {
            let deaf = Vec::from_iter(
                readers
                    .iter()
                    .filter(|list| {
                        list.consumer
                            .client()
                            .bypass(&list.value(), &request)
                            .is_none()
                    })
                    .map(|list| list.consumer),
            );
            let is_reported = is_fatal && name == NO_PROXY && form <= Form::Wildcard;
            (!deaf.is_empty() && !is_reported).then_some(((form, deaf), entry))
        });
        findings.extend(
            gather(ignored)
                .into_iter()
                .filter_map(|((form, deaf), entries)| describe(form, &deaf, &entries, &value)),
        );
    }
    findings
}

/// The form of an entry that not all clients know, and a request that it was meant for.
fn meaning(entry: &WrittenEntry, value: &str) -> Option<(Form, ClientRequest)> {
    let is_spaced = value.get(..entry.range.start)?.ends_with(' ');
    let (form, host) = match (entry.text, parse_cidr(entry.text)) {
        ("*", _) => (Form::Everything, "any.invalid".to_owned()),
        (text, _) if text.starts_with('*') => (Form::Wildcard, text.replacen('*', "any", 1)),
        (text, _) if text.ends_with(".*") => (
            Form::Wildcard,
            parse_range(&repaired(text))?.broadcast().to_string(),
        ),
        (_, Some(range)) => (
            if is_spaced { Form::Spaced } else { Form::Range },
            range.hosts().next_back()?.to_string(),
        ),
        (text, _) if is_spaced || text.matches(':').count() == 1 => (
            if is_spaced { Form::Spaced } else { Form::Port },
            if text.starts_with('.') {
                format!("any{text}")
            } else {
                text.to_owned()
            },
        ),
        _ => return None,
    };
    Some((
        form,
        ClientRequest::parse(&format!("https://{host}"))
            .filter(|_| entry.garbling().is_none() || parse_cidr(entry.text).is_some())?,
    ))
}

fn describe(
    form: Form,
    deaf: &[Consumer],
    entries: &[WrittenEntry],
    value: &Field<String>,
) -> Option<Finding> {
    let mended = prose::and(entries.iter().map(|entry| quote(&repaired(entry.text))));
    let (severity, why, help) = match form {
        Form::Everything => (Severity::Warning, "`*` means everything only when it stands alone", "to use no proxy, remove the proxy variables".to_owned()),
        Form::Wildcard => (Severity::Warning, "their clients know no wildcards", format!("write {mended}")),
        Form::Spaced if deaf.iter().any(|consumer| matches!(consumer, Consumer::Node | Consumer::Master)) => (Severity::Warning, "the space in front is part of the entry", "remove the spaces after the commas".to_owned()),
        Form::Spaced | Form::Range => (Severity::Note, "their clients know no CIDRs", "also list the exact names or addresses that they reach; for Docker, that is any registry that it reaches by address, the integrated one's service address included".to_owned()),
        Form::Port => (Severity::Note, "their clients know no ports", format!("write {mended}")),
    };
    let names: Vec<&str> = deaf.iter().map(|consumer| consumer.name()).collect();
    let message = format!(
        "{} in `{}` will be ignored by {}: {why}",
        prose::and(entries.iter().map(|entry| quote(entry.text))),
        value.at.path,
        prose::and(&names)
    );
    let texts: Vec<String> = entries
        .iter()
        .map(|entry| crate::source::Shown::new(entry.text).into())
        .collect();
    let subject = format!("{}:{}", names.join(","), texts.join(","));
    Some(
        Finding::new(
            severity,
            &value.at.within(value, entries.first()?.range.clone()),
            message,
            help,
        )
        .about(subject),
    )
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::PROXIED;

    const NAME: &str = "openshift_no_proxy";

    #[test]
    fn names_the_consumers() {
        let with = |value| CHECK.on_inventory(&format!("{PROXIED}{NAME}={value}"));
        with(".example.com, mirror.example.org,192.0.2.7").passes();
        with("*.example.com")
            .at("3.9")
            .warns(NAME, "write `.example.com`");
        with("*.example.com,.example.com").at("3.9").passes();
        with("*").at("3.9").warns(NAME, "stands alone");
        with("192.0.2.0/24").notes(NAME, "by docker, builds");
        with(".example.com, 192.0.2.0/24").warns(NAME, "node, master");
    }
}
