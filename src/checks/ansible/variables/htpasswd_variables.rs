use super::{HTPASSWD, PROVIDERS, resembles_htpasswd};
use crate::checks::{Check, Run};
use crate::cluster::ocp3::Machine;
use crate::diagnostic::prose::{self, quote};
use crate::diagnostic::{Finding, TrackedItem};
use crate::formats::htpasswd::{Hash, Scheme};
use crate::formats::inventory::Value;
use crate::source::Shown;

pub const CHECK: Check = Check {
    id: "htpasswd-variables",
    summary: "The htpasswd users will not be able to log in",
    explanation: "\
The installer writes `openshift_master_htpasswd_users` to the masters as it is: it hashes nothing, so a plain password never
matches. That variable wins over `openshift_master_htpasswd_file`. Both need an htpasswd provider, and neither is used when
`openshift_master_manage_htpasswd` is false. With neither, every run of the installer empties the masters' file.",
    run: Run::Ocp3Host(run),
};

const USERS: &str = "openshift_master_htpasswd_users";
const FILE: &str = "openshift_master_htpasswd_file";
const MANAGE: &str = "openshift_master_manage_htpasswd";

fn run(machine: Machine) -> Vec<Finding> {
    if !machine.is_master() {
        return Vec::new();
    }
    let findings = [check_users_are_used(machine), check_hashes(machine)];
    findings.into_iter().flatten().collect()
}

fn check_users_are_used(machine: Machine) -> Option<Finding> {
    if machine.is_conditional(USERS) || machine.is_conditional(FILE) {
        return None;
    }
    let has_provider = has_htpasswd_provider(machine)?;
    let is_managed = machine.flag(MANAGE, true)?;
    let has_users = machine.defined(USERS).is_some();
    let has_file = machine.defined(FILE).is_some();

    if !has_users && !has_file {
        if has_provider && is_managed && machine.lacks(USERS) {
            return Some(no_users(machine));
        }
        return None;
    }
    let source = if has_users { USERS } else { FILE };
    if !has_provider {
        let reason = "no identity provider reads htpasswd";
        let help = format!("add one of the kind `{HTPASSWD}` to `{PROVIDERS}`");
        return Some(not_used(machine, source, reason, &help).about("no-provider"));
    }
    if !is_managed {
        let reason = format!("`{MANAGE}` is false");
        let help = "remove one of the two";
        return Some(not_used(machine, source, &reason, help).about("not-managed"));
    }
    if has_users && has_file {
        let reason = format!("`{USERS}` wins");
        let help = "keep one of the two";
        return Some(not_used(machine, FILE, &reason, help).about("users-win"));
    }
    None
}

/// `None` if the providers cannot be known, or are not a list.
fn has_htpasswd_provider(machine: Machine) -> Option<bool> {
    if machine.lacks(PROVIDERS) {
        return Some(false);
    }
    let value = machine.structure(PROVIDERS)?;
    let providers = value.items()?;
    let mut kinds = providers.iter().filter_map(|provider| provider.get("kind"));
    Some(kinds.any(|kind| resembles_htpasswd(&kind.to_string())))
}

fn no_users(machine: Machine) -> Finding {
    Finding::note(
        &machine.at(PROVIDERS),
        "no htpasswd user is given, and every run of the installer empties the masters' file",
        format!("set `{USERS}` or `{FILE}`, or write `{MANAGE}=false`"),
    )
}

fn not_used(machine: Machine, name: &str, reason: &str, help: &str) -> Finding {
    let message = format!("`{name}` is not used, because {reason}");
    Finding::warning(&machine.at(name), message, help)
}

fn check_hashes(machine: Machine) -> Option<Finding> {
    let value = machine.structure(USERS)?;
    let users = value.entries()?;
    let without_hash: Vec<&str> = users
        .iter()
        .filter(|(_, password)| !may_be_hash(password))
        .map(|(user, _)| user.as_str())
        .collect();
    if without_hash.is_empty() {
        return None;
    }
    let names = prose::and(without_hash.iter().map(|user| quote(user)));
    let message = format!(
        "`{USERS}` has no hash for {names} that OpenShift is known to accept, and the installer \
         hashes nothing"
    );
    let help = "write what `htpasswd -nB USER` prints after the colon";
    let masked: Vec<String> = without_hash
        .iter()
        .map(|user| Shown::new(user).into())
        .collect();
    let finding = Finding::warning(&value.at, message, help).about(masked.join(","));
    Some(finding.tracking(masked.iter().map(TrackedItem::named)))
}

/// An encrypted value cannot be read, and is taken to be a hash.
fn may_be_hash(password: &Value) -> bool {
    if matches!(password, Value::Vault(_)) {
        return true;
    }
    matches!(
        Hash::new(&password.to_string()).scheme(),
        Scheme::Bcrypt(_) | Scheme::Apr1 | Scheme::Sha1
    )
}

#[cfg(test)]
mod tests {
    use super::{CHECK, FILE, HTPASSWD, PROVIDERS, USERS};
    use crate::testing::Given;

    fn with_provider(lines: &str) -> Given {
        CHECK.on_inventory(&format!(
            "{PROVIDERS}=[{{'name': 'a', 'kind': '{HTPASSWD}'}}]\n{lines}"
        ))
    }

    #[test]
    fn requires_hashes_and_a_provider_that_reads_them() {
        let hashed = format!("{USERS}={{'admin': '$apr1$salt$......................'}}");
        with_provider(&hashed).passes();
        with_provider(&format!("{USERS}={{'admin': 'letmein'}}"))
            .warns(USERS, "no hash for `admin`");
        with_provider(&format!("{hashed}\n{FILE}=users")).warns(FILE, "wins");
        with_provider("").notes(PROVIDERS, "empties");
        CHECK
            .on_inventory(&hashed)
            .warns(USERS, "no identity provider");
    }
}
