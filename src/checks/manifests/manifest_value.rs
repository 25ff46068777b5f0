use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::htpasswd::ValueStore;
use crate::formats::kubernetes::install_dir::InstallDir;
use crate::formats::kubernetes::manifest::{Object, ObjectId};
use crate::source::Location;
use crate::source::yaml::Node;

pub const CHECK: Check = Check {
    id: "manifest-value",
    summary: "A value in a manifest is one that bootstrap refuses",
    explanation: "\
A value of the wrong type in a core or `config.openshift.io` object stops the bootstrap machine's renderer, and any invalid
object is retried until bootstrap times out. Checked are: names, labels and annotations; the values of Secrets and ConfigMaps;
the Proxy's fields and its CA bundle; and the list of identity providers.

A network operator manifest that sets `spec.defaultNetwork` without a `type` has failed bootstrap on some releases, so that is a
warning. Other fields are not held against their schemas.",
    run: Run::Directory(run),
};

fn run(directory: &InstallDir, cluster: &Ocp4Cluster) -> Vec<Finding> {
    let of_object = |object: &Object| {
        wrong_type(object)
            .or_else(|| bad_name(object))
            .or_else(|| bad_data(object))
            .or_else(|| untyped_network(object, cluster))
            .or_else(|| missing_bundle(object, directory))
    };
    directory.objects().filter_map(of_object).collect()
}

fn refuse(object: &Object, at: &Location, what: &str, help: &str) -> Finding {
    Finding::error(
        at,
        format!("`{}` of {} {what}, so bootstrap fails", at.path, object.id),
        help,
    )
}

fn wrong_type(object: &Object) -> Option<Finding> {
    let (strings, lists): (&[_], &[_]) = match (object.id.group.as_str(), object.id.kind.as_str()) {
        ("config.openshift.io", "Proxy") => (
            &[
                "spec.httpProxy",
                "spec.httpsProxy",
                "spec.noProxy",
                "spec.trustedCA.name",
            ],
            &["spec.readinessEndpoints"],
        ),
        ("config.openshift.io", "OAuth") => (&[], &["spec.identityProviders"]),
        ("config.openshift.io", "Network") => (
            &["spec.networkType"],
            &["spec.clusterNetwork", "spec.serviceNetwork"],
        ),
        _ => (&[], &[]),
    };
    let (flags, maps): (&[_], &[_]) = match (object.id.group.as_str(), object.id.kind.as_str()) {
        ("config.openshift.io", "Scheduler") => (&["spec.mastersSchedulable"], &["spec"]),
        ("config.openshift.io", _) => (&[], &["spec", "spec.trustedCA"]),
        ("", "Secret" | "ConfigMap") => (&["immutable"], &["data", "stringData", "binaryData"]),
        _ => (&[], &[]),
    };
    let unless = |paths: &[&str], fits: fn(&Node) -> bool, what| {
        let path = paths
            .iter()
            .find(|path| object.get(path).is_some_and(|node| !fits(node)))?;
        Some(refuse(
            object,
            &object.at(path),
            &format!("is not {what}"),
            &format!("write {what}"),
        ))
    };
    let label = || {
        ["metadata.labels", "metadata.annotations"]
            .into_iter()
            .find_map(|path| {
                let (key, _) = object
                    .get(path)?
                    .entries()
                    .iter()
                    .find(|(_, value)| value.string().is_none() && !value.is_null())?;
                Some(refuse(
                    object,
                    &object.key_at(key, path),
                    "has a value that is not a string",
                    "put it in quotes",
                ))
            })
    };
    unless(maps, |node| node.to_json().is_object(), "a mapping")
        .or_else(|| unless(strings, |node| node.string().is_some(), "a string"))
        .or_else(|| unless(lists, |node| node.to_json().is_array(), "a list"))
        .or_else(|| unless(flags, |node| node.to_json().is_boolean(), "true or false"))
        .or_else(label)
}

fn bad_name(object: &Object) -> Option<Finding> {
    let is_plain =
        object.id.name.bytes().all(|byte| {
            byte.is_ascii_lowercase() || byte.is_ascii_digit() || b".-".contains(&byte)
        });
    // Roles, users and their like may be called nearly anything.
    let is_free = ["authorization", "user.", "oauth."]
        .iter()
        .any(|part| object.id.group.contains(part));
    (!is_plain && !is_free).then(|| {
        refuse(
            object,
            &object.at("metadata.name"),
            "is not a valid name",
            "use lower-case letters, digits, `-` and `.`",
        )
    })
}

fn bad_data(object: &Object) -> Option<Finding> {
    let store = ValueStore::read(object)?;
    let (name, _) = store.values.iter().find(|(_, value)| value.is_none())?;
    let field = ["stringData", "binaryData", "data"]
        .into_iter()
        .find(|field| {
            object
                .get(field)
                .is_some_and(|values| values.get(name).is_some())
        })?;
    let (key, _) = object
        .get(field)?
        .entries()
        .iter()
        .find(|(key, _)| key.text() == Some(name))?;
    let (what, help) =
        match field == "binaryData" || (field == "data" && object.id.kind == "Secret") {
            true => (
                "has a value that is not valid base64",
                "encode it with `base64 -w0`; in a Secret, `stringData` takes plain text",
            ),
            false => ("has a value that is not a string", "put it in quotes"),
        };
    Some(refuse(object, &object.key_at(key, field), what, help))
}

fn untyped_network(object: &Object, cluster: &Ocp4Cluster) -> Option<Finding> {
    let is_untyped = object.is("operator.openshift.io", "Network")
        && object.get("spec.defaultNetwork").is_some()
        && object.get("spec.defaultNetwork.type").is_none();
    let kind = cluster.config.networking.plugin.name();
    is_untyped.then(|| {
        Finding::warning(
            &object.at("spec.defaultNetwork.type"),
            "this manifest lacks `spec.defaultNetwork.type`; on a release that requires it, bootstrap fails",
            format!("add `type: {kind}`"),
        )
    })
}

fn missing_bundle(object: &Object, directory: &InstallDir) -> Option<Finding> {
    let name = object
        .text("spec.trustedCA.name")
        .filter(|name| object.id.kind == "Proxy" && !name.is_empty() && directory.is_generated())?;
    let is_there = directory.meant().any(|other| {
        other.id == ObjectId::new("v1", "ConfigMap", "openshift-config", name)
            && other
                .get("data")
                .is_some_and(|data| data.get("ca-bundle.crt").is_some())
    });
    (!is_there).then(|| {
        Finding::error(
            &object.at("spec.trustedCA.name"),
            format!(
                "no manifest holds the ConfigMap {} with the key `ca-bundle.crt`, so the network operator degrades",
                quote(name)
            ),
            "add it, in the namespace `openshift-config`",
        )
    })
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    use crate::testing::{STORED, object};

    #[test]
    fn finds_what_the_api_server_refuses() {
        let with = |version, kind, rest: &str| {
            CHECK.on_directory(&[
                STORED,
                (
                    "manifests/z.yaml",
                    &(object(version, kind, "name: cluster") + rest),
                ),
            ])
        };
        with("v1", "Secret", "data: {a: YQ==}\nstringData: {b: '1'}").passes();
        with("v1", "Secret", "data: {a: plain text}").errs("data", "base64");
        with("v1", "ConfigMap", "data: {a: true}").errs("data", "not a string");
        with("config.openshift.io/v1", "Proxy", "spec: {noProxy: [a]}")
            .errs("spec.noProxy", "not a string");
        with(
            "config.openshift.io/v1",
            "Proxy",
            "spec: {trustedCA: {name: ca}}",
        )
        .errs("spec.trustedCA.name", "ca-bundle.crt");
        CHECK
            .on_directory(&[(
                "manifests/z.yaml",
                &object("v1", "Namespace", "name: My_Team"),
            )])
            .errs("metadata.name", "valid name");
    }
}
