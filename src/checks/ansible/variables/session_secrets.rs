use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, V3_10};
use crate::diagnostic::Finding;
use crate::formats::inventory::Value;

pub const CHECK: Check = Check {
    id: "session-secrets",
    summary: "The session secrets do not pair up",
    explanation: "\
From 3.10, `openshift_master_session_auth_secrets` and `openshift_master_session_encryption_secrets` are either both unset,
or two lists of the same length. A secret for authentication has at least 32 characters, and one for encryption 16, 24 or 32.",
    run: Run::Machine(run),
};

const AUTH: &str = "openshift_master_session_auth_secrets";
const ENCRYPTION: &str = "openshift_master_session_encryption_secrets";

fn run(machine: Machine) -> Vec<Finding> {
    let fault = fault(machine).map(|(name, subject, what)| {
        Finding::rejected(
            &machine.at(name),
            format!("`{name}` {what}"),
            "give two lists of the same length, or neither and let the installer make them",
        )
        .about(subject)
        .since(V3_10)
    });
    Vec::from_iter(fault)
}

fn fault(machine: Machine) -> Option<(&'static str, &'static str, &'static str)> {
    for (name, other) in [(AUTH, ENCRYPTION), (ENCRYPTION, AUTH)] {
        if machine.defined(name).is_some() && machine.lacks(other) {
            return Some((name, "unpaired", "is set without its twin"));
        }
    }
    let (auth, encryption) = (machine.get(AUTH)?, machine.get(ENCRYPTION)?);
    let lengths = |list: &[Value]| {
        Vec::from_iter(list.iter().map(|secret| secret.to_string().chars().count()))
    };
    match (auth.items().map(lengths), encryption.items().map(lengths)) {
        (None, _) => Some((AUTH, "not-a-list", "is not a list")),
        (_, None) => Some((ENCRYPTION, "not-a-list", "is not a list")),
        (Some(auth), Some(encryption)) if auth.len() != encryption.len() => {
            Some((AUTH, "list-length", "is not as long a list as its twin"))
        }
        (Some(auth), _) if auth.iter().any(|&length| length < 32) => Some((
            AUTH,
            "secret-length",
            "has a secret of fewer than 32 characters",
        )),
        (_, Some(encryption)) => (!encryption
            .iter()
            .all(|length| [16, 24, 32].contains(length)))
        .then_some((
            ENCRYPTION,
            "secret-length",
            "has a secret that is not 16, 24 or 32 characters long",
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    use super::{AUTH, ENCRYPTION};

    #[test]
    fn measures_the_secrets() {
        let with = |auth, encryption| {
            CHECK.on_inventory(&format!(
                "{AUTH}=['{}']\n{ENCRYPTION}=['{}']",
                "a".repeat(auth),
                "e".repeat(encryption)
            ))
        };
        with(32, 24).passes();
        with(31, 24).rejects(AUTH, "fewer than 32");
        with(32, 20).rejects(ENCRYPTION, "16, 24 or 32");
        with(31, 20).at("3.9").passes();
        CHECK
            .on_inventory(&format!("{AUTH}=[]"))
            .rejects(AUTH, "without its twin");
    }
}
