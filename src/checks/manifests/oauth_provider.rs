use std::collections::HashSet;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::htpasswd::{KEY, NAMESPACE, ValueStore};
use crate::formats::kubernetes::install_dir::InstallDir;
use crate::formats::kubernetes::manifest::Object;

pub const CHECK: Check = Check {
    id: "oauth-provider",
    summary: "An identity provider among the manifests will not work",
    explanation: "\
The OAuth object must be called `cluster`. Each provider needs a name of its own, which is not `.` or `..` and has no `/`, `%` or
`:`. An `HTPasswd` provider names a Secret in `openshift-config` with the key `htpasswd`; without that, the provider is not
honoured, and nothing says so. A Secret that is not among the manifests is a warning, as it may be created later.",
    run: Run::Directory(run),
};

fn run(directory: &InstallDir, _: &Ocp4Cluster) -> Vec<Finding> {
    let mut findings = Vec::new();
    for oauth in directory
        .objects()
        .filter(|object| object.is("config.openshift.io", "OAuth"))
    {
        if oauth.id.name != "cluster" {
            findings.push(Finding::error(
                &oauth.at("metadata.name"),
                format!("{} is not read", oauth.id),
                "call it `cluster`",
            ));
        }
        let (providers, mut names) = (
            oauth
                .get("spec.identityProviders")
                .map_or(0, |list| list.items().len()),
            HashSet::new(),
        );
        findings.extend((0..providers).filter_map(|number| {
            fault(
                oauth,
                &format!("spec.identityProviders.{number}"),
                &mut names,
                directory,
            )
        }));
    }
    findings
}

fn fault<'a>(
    oauth: &'a Object,
    provider: &str,
    names: &mut HashSet<&'a str>,
    directory: &InstallDir,
) -> Option<Finding> {
    let (text, at) = (
        |key: &str| oauth.text(&format!("{provider}.{key}")).unwrap_or_default(),
        |key: &str| oauth.at(&format!("{provider}.{key}")),
    );
    let name = text("name");
    let error = |key, what: &str, help: &str| {
        Some(Finding::error(
            &at(key),
            format!("the identity provider {} {what}", quote(name)),
            help,
        ))
    };
    if ["", ".", ".."].contains(&name) || name.contains(['/', '%', ':']) || !names.insert(name) {
        return error(
            "name",
            "has a name that is taken, or not allowed",
            "give it a name of its own, without `/`, `%` or `:`",
        );
    }
    if text("type") != "HTPasswd" {
        return error(
            "type",
            "has a type that OpenShift does not know",
            "write `type: HTPasswd`",
        )
        .filter(|_| text("type").is_empty() || text("type").to_lowercase().starts_with("htpass"));
    }
    let key = "htpasswd.fileData.name";
    let secrets = Vec::from_iter(
        directory
            .meant()
            .filter(|object| object.is("", "Secret") && object.id.name == text(key))
            .filter_map(|object| ValueStore::read(&object)),
    );
    match secrets
        .iter()
        .find(|secret| secret.id.namespace == NAMESPACE)
        .or(secrets.first())
    {
        _ if text(key).is_empty() => error(key, "names no Secret", "set `htpasswd.fileData.name`"),
        None => error(
            key,
            &format!(
                "needs the Secret {}, which is not among the manifests",
                quote(text(key))
            ),
            "add it; `shiftcheck manifests` writes it",
        )
        .map(Finding::unconfirmed),
        Some(secret) if secret.id.namespace != NAMESPACE => error(
            key,
            &format!("will not find {}", secret.id),
            "put the Secret in the namespace `openshift-config`",
        ),
        Some(secret) => error(
            key,
            &format!("will find no key `{KEY}` in {}", secret.id),
            "name the key exactly `htpasswd`",
        )
        .filter(|_| !secret.values.contains_key(KEY)),
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    use crate::testing::object;

    #[test]
    fn follows_the_provider_to_its_key() {
        let oauth = object("config.openshift.io/v1", "OAuth", "name: cluster")
            + "spec: {identityProviders: [{name: a, type: HTPasswd, htpasswd: {fileData: {name: s}}}]}";
        let with = |metadata, key| {
            CHECK.on_directory(&[
                ("manifests/o.yaml", &oauth),
                (
                    "manifests/s.yaml",
                    &format!("{}data: {{{key}: ''}}", object("v1", "Secret", metadata)),
                ),
            ])
        };
        let path = "spec.identityProviders[0].htpasswd.fileData.name";
        with("name: s, namespace: openshift-config", "htpasswd").passes();
        with("name: s, namespace: openshift-config", "users.htpasswd").errs(path, "no key");
        with("name: s, namespace: default", "htpasswd").errs(path, "`openshift-config`");
        with("name: t", "htpasswd").warns(path, "not among");
    }
}
