//! Says what a file was meant to hold, if it does not parse.

use super::FleetKind;
use crate::formats::install_config::{self, PlatformKind};
use crate::formats::unusable::{Content, Unusable};
use crate::formats::{Document, MeantAs};
use crate::source::{File, Shown, Unreadable};

/// The kinds of an assisted install among the file's objects. It need not parse.
pub fn assisted_kinds_in(file: &File) -> Vec<FleetKind> {
    let mut kinds = kinds_in(file);
    kinds.retain(|kind| is_of_assisted_install(*kind, file));
    kinds
}

fn kinds_in(file: &File) -> Vec<FleetKind> {
    let mut kinds = Vec::new();
    let mut has_own_group = !file.text.contains("apiVersion");
    let is_list = file.text.lines().any(|line| {
        let kind = value_of(line, "kind:");
        matches!(kind, Some("List" | "Template"))
    });
    for mut line in file.text.lines() {
        if is_list {
            line = line.trim_start_matches([' ', '-']);
        }
        if let Some(version) = value_of(line, "apiVersion:") {
            let (group, _) = version.split_once('/').unwrap_or_default();
            has_own_group |= !group.is_empty() && super::is_hub_group(group);
        }
        let kind = value_of(line, "kind:").and_then(FleetKind::named);
        if let Some(kind) = kind
            && !kinds.contains(&kind)
        {
            kinds.push(kind);
        }
    }
    if has_own_group { kinds } else { Vec::new() }
}

fn value_of<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let first_word = line.strip_prefix(key)?.split_whitespace().next()?;
    Some(first_word.trim_matches(['"', '\'']))
}

/// Other installs have objects of some of these kinds too.
fn is_of_assisted_install(kind: FleetKind, file: &File) -> bool {
    match kind {
        FleetKind::BareMetalHost => file.text.contains(super::INFRA_ENV_LABEL),
        FleetKind::ClusterDeployment => file.text.contains("clusterInstallRef"),
        FleetKind::ClusterImageSet => false,
        _ => true,
    }
}

/// A template is listed as not checked, and any other such file gets a finding.
pub fn explain(file: &File, fault: &Unreadable) -> Option<Document> {
    let kinds = assisted_kinds_in(file);
    let Some(first) = kinds.first() else {
        return explain_hive_deployment(file, fault);
    };
    let cluster_kind = kinds.iter().find(|kind| kind.describes_cluster());
    if let Unreadable::Malformed(malformed) = fault
        && install_config::is_template(file, &malformed.at)
    {
        let kind = *cluster_kind.unwrap_or(first);
        let mut unusable = unrendered(kind);
        if cluster_kind.is_some() {
            unusable = unusable.holding(unread_cluster());
        }
        return Some(Document::Unusable(unusable));
    }
    let meant_as = match cluster_kind {
        Some(_) => MeantAs::InstallConfig,
        None => MeantAs::Other,
    };
    Some(Document::Unreadable(meant_as, fault.clone()))
}

fn explain_hive_deployment(file: &File, fault: &Unreadable) -> Option<Document> {
    if !kinds_in(file).contains(&FleetKind::ClusterDeployment) {
        return None;
    }
    if let Unreadable::Malformed(malformed) = fault
        && install_config::is_template(file, &malformed.at)
    {
        return Some(Document::Unusable(unrendered_deployment()));
    }
    Some(Document::Unreadable(MeantAs::HiveDeployment, fault.clone()))
}

pub fn unrendered_deployment() -> Unusable {
    unrendered(FleetKind::ClusterDeployment).holding(Content::DeploymentTemplate)
}

fn unrendered(kind: FleetKind) -> Unusable {
    Unusable::new(
        format!(
            "is an unrendered template of an object of the kind {}",
            kind.name()
        ),
        "check the rendered objects, as in `helm template CHART | shiftcheck check -`",
    )
}

/// The names in each `installConfigSecretRef` of a file that does not parse.
pub fn config_secrets_in(file: &File) -> Vec<&str> {
    let mut names = Vec::new();
    for reference in file.text.split("installConfigSecretRef").skip(1) {
        let words = reference.split(|c: char| c.is_whitespace() || "{}:,'\"".contains(c));
        let mut words = words.filter(|word| !word.is_empty());
        if words.next() == Some("name") {
            names.extend(words.next());
        }
    }
    names
}

/// An assisted install whose name is not known.
pub fn unread_cluster() -> Content {
    Content::Deployment {
        secret: None,
        name: Shown::default(),
        // The assisted installer works on machines that exist already.
        platform: Some(PlatformKind::BareMetal),
    }
}
