use std::collections::HashSet;

use super::{HTPASSWD, PROVIDERS};
use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, V3_10, V3_11};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{nearest, quote};
use crate::formats::inventory::Value;
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "identity-provider",
    summary: "An identity provider is malformed, or there is none",
    explanation: "\
`openshift_master_identity_providers` is a list of mappings, each with a `kind` and a `name` of its own. An htpasswd provider
takes only `login`, `challenge` and `mappingMethod` beside those. 3.9 also takes `filename`; from 3.10 the file is always
`/etc/origin/master/htpasswd`, and the key is refused.

`login` and `challenge` are false unless set, and with neither, nobody can log in. With no provider at all, Origin admits
everyone, with any password, and enterprise admits no one.",
    run: Run::Machine(run),
};

const FILE_KEYS: [&str; 4] = ["filename", "file", "fileName", "file_name"];
const KEYS: [&str; 6] = [
    "name",
    "kind",
    "login",
    "challenge",
    "mappingMethod",
    "mapping_method",
];
const EXAMPLE: &str = "write it like `[{'name': 'local', 'kind': 'HTPasswdPasswordIdentityProvider', 'login': True, 'challenge': True}]`";

fn run(machine: Machine) -> Vec<Finding> {
    let at = &machine.at(PROVIDERS);
    match machine.structure(PROVIDERS).as_deref() {
        _ if !machine.is_master() => Vec::new(),
        None if !machine.lacks(PROVIDERS) => Vec::new(),
        None if machine.is_enterprise() => {
            vec![Finding::note(
                at,
                format!("`{PROVIDERS}` is not set, so nobody can log in"),
                EXAMPLE,
            ).about("not-set-on-enterprise")]
        }
        None => vec![Finding::note(
            at,
            format!("`{PROVIDERS}` is not set, so Origin admits anyone, with any password"),
            EXAMPLE,
        ).about("not-set-on-origin")],
        Some(Value::List(providers)) => {
            let mut names = HashSet::new();
            providers
                .iter()
                .filter_map(|provider| fault(provider, at, &mut names))
                .collect()
        }
        // 3.11 has its own check for text.
        Some(Value::Text(_)) if machine.release() == V3_11 => Vec::new(),
        Some(Value::Text(_)) => vec![Finding::note(
            at,
            format!(
                "`{PROVIDERS}` is neither a Python literal nor JSON, so its providers are not checked"
            ),
            EXAMPLE,
        ).about("not-parsed")],
        Some(_) => vec![Finding::rejected(
            at,
            format!("`{PROVIDERS}` is not a list"),
            EXAMPLE,
        ).about("not-a-list")],
    }
}

fn fault(provider: &Value, at: &Location, names: &mut HashSet<String>) -> Option<Finding> {
    let (Some(name), Some(kind)) = (provider.get("name"), provider.get("kind")) else {
        return Some(
            Finding::rejected(
                at,
                "an identity provider has no `name` or no `kind`",
                EXAMPLE,
            )
            .about("no-name-or-kind"),
        );
    };
    let (name, kind) = (name.to_string(), kind.to_string());
    let about = |what: &str| format!("the identity provider {} {what}", quote(&name));
    let subject = |cause: &str| format!("{}:{cause}", crate::source::Shown::new(&name));
    let refuse = |cause: &str, what: &str, help: &str| {
        Some(Finding::rejected(at, about(what), help).about(subject(cause)))
    };
    let method = provider
        .get("mappingMethod")
        .or(provider.get("mapping_method"))
        .map(Value::to_string);
    if !names.insert(name.clone()) {
        return refuse("duplicate", "is there twice", "give each a name of its own");
    }
    if method
        .is_some_and(|method| !["claim", "add", "generate", "lookup"].contains(&method.as_str()))
    {
        return refuse(
            "mapping-method",
            "has an unknown `mappingMethod`",
            "write `claim`, `add`, `generate` or `lookup`",
        );
    }
    if kind != HTPASSWD {
        return refuse(
            &format!("kind:{}", crate::source::Shown::new(&kind)),
            &format!("has the unknown kind {}", quote(&kind)),
            &format!("write `{HTPASSWD}`"),
        )
        .filter(|_| kind.to_lowercase().starts_with("htpass"));
    }
    let keys = || {
        provider
            .entries()
            .into_iter()
            .flatten()
            .map(|(key, _)| key.as_str())
    };
    if let Some(key) = keys().find(|key| !KEYS.contains(key) && !FILE_KEYS.contains(key)) {
        return refuse(
            &format!("key:{}", crate::source::Shown::new(key)),
            &format!("has the unknown key {}", quote(key)),
            &nearest(key, KEYS).map_or("remove it".to_owned(), |meant| {
                format!("did you mean `{meant}`?")
            }),
        );
    }
    if let Some(key) = keys().find(|key| FILE_KEYS.contains(key)) {
        return refuse(
            &format!("key:{key}"),
            &format!("has `{key}`"),
            "remove it; from 3.10 the file is always /etc/origin/master/htpasswd",
        )
        .map(|finding| finding.since(V3_10));
    }
    let is_usable = ["login", "challenge"]
        .iter()
        .any(|key| provider.get(key).is_some_and(Value::is_true));
    (!is_usable).then(|| {
        Finding::warning(
            at,
            about("has neither `login` nor `challenge`, so nobody can log in through it"),
            "set both to True",
        )
        .about(subject("no-login"))
    })
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    use super::{HTPASSWD, PROVIDERS};

    #[test]
    fn holds_htpasswd_to_its_keys() {
        let with = |keys| {
            CHECK.on_inventory(&format!(
                "{PROVIDERS}=[{{'name': 'a', 'kind': '{HTPASSWD}', {keys}}}]"
            ))
        };
        with("'login': 'true'").passes();
        with("'login': True, 'filename': '/etc/origin/htpasswd'")
            .rejects(PROVIDERS, "/etc/origin/master/htpasswd");
        with("'login': True, 'filename': '/etc/origin/htpasswd'")
            .at("3.9")
            .passes();
        with("'chalenge': True").rejects(PROVIDERS, "did you mean `challenge`");
        with("'mappingMethod': 'merge'").rejects(PROVIDERS, "`claim`");
        with("'login': False").warns(PROVIDERS, "nobody can log in");
    }

    #[test]
    fn says_who_gets_in_without_one() {
        CHECK.on_inventory("").notes(PROVIDERS, "admits anyone");
        CHECK
            .on_inventory("openshift_deployment_type=openshift-enterprise")
            .notes(PROVIDERS, "nobody");
    }
}
