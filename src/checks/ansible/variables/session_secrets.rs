use super::rejected_variable;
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
    run: Run::Ocp3Host(run),
};

const AUTH: &str = "openshift_master_session_auth_secrets";
const ENCRYPTION: &str = "openshift_master_session_encryption_secrets";
const MIN_AUTH_LENGTH: usize = 32;
const ENCRYPTION_LENGTHS: [usize; 3] = [16, 24, 32];

fn run(machine: Machine) -> Vec<Finding> {
    match check_both_are_set(machine).or_else(|| check_lists(machine)) {
        Some(finding) => vec![finding.since(V3_10)],
        None => Vec::new(),
    }
}

fn check_both_are_set(machine: Machine) -> Option<Finding> {
    let unpaired = if machine.surely_defined(AUTH).is_some() && machine.lacks(ENCRYPTION) {
        AUTH
    } else if machine.surely_defined(ENCRYPTION).is_some() && machine.lacks(AUTH) {
        ENCRYPTION
    } else {
        return None;
    };
    Some(
        rejected(
            machine,
            unpaired,
            "is set without the other list of session secrets",
        )
        .about("unpaired"),
    )
}

/// Reports the first problem of the two lists.
fn check_lists(machine: Machine) -> Option<Finding> {
    let auth_value = machine.get(AUTH)?;
    let encryption_value = machine.get(ENCRYPTION)?;
    let Some(auth_lengths) = secret_lengths(&auth_value) else {
        return Some(rejected(machine, AUTH, "is not a list").about("not-a-list"));
    };
    let Some(encryption_lengths) = secret_lengths(&encryption_value) else {
        return Some(rejected(machine, ENCRYPTION, "is not a list").about("not-a-list"));
    };
    if auth_lengths.len() != encryption_lengths.len() {
        let problem = "has a different length than the other list of session secrets";
        return Some(rejected(machine, AUTH, problem).about("list-length"));
    }
    if auth_lengths.iter().any(|&length| length < MIN_AUTH_LENGTH) {
        let problem = "has a secret of fewer than 32 characters";
        return Some(rejected(machine, AUTH, problem).about("secret-length"));
    }
    let is_key_length = |length| ENCRYPTION_LENGTHS.contains(length);
    if !encryption_lengths.iter().all(is_key_length) {
        let problem = "has a secret that is not 16, 24 or 32 characters long";
        return Some(rejected(machine, ENCRYPTION, problem).about("secret-length"));
    }
    None
}

/// The number of characters in each secret. `None` if `value` is not a list.
fn secret_lengths(value: &Value) -> Option<Vec<usize>> {
    let secrets = value.items()?;
    let length = |secret: &Value| secret.to_string().chars().count();
    Some(secrets.iter().map(length).collect())
}

fn rejected(machine: Machine, name: &str, problem: &str) -> Finding {
    let help = "give two lists of the same length, or neither and let the installer make them";
    rejected_variable(machine, name, problem, help)
}

#[cfg(test)]
mod tests {
    use super::{AUTH, CHECK, ENCRYPTION};
    use crate::testing::Given;

    fn with_lengths(auth: usize, encryption: usize) -> Given {
        let auth = "a".repeat(auth);
        let encryption = "e".repeat(encryption);
        CHECK.on_inventory(&format!("{AUTH}=['{auth}']\n{ENCRYPTION}=['{encryption}']"))
    }

    #[test]
    fn requires_two_lists_of_secrets_of_valid_lengths() {
        with_lengths(32, 24).passes();
        with_lengths(31, 24).rejects(AUTH, "fewer than 32");
        with_lengths(32, 20).rejects(ENCRYPTION, "16, 24 or 32");
        with_lengths(31, 20).at("3.9").passes();
        CHECK
            .on_inventory(&format!("{AUTH}=[]"))
            .rejects(AUTH, "without the other list");
    }
}
