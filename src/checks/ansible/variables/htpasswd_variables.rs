use super::{HTPASSWD, PROVIDERS};
use crate::checks::{Check, Run};
use crate::cluster::ocp3::Machine;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::formats::htpasswd::{Hash, Scheme};
use crate::formats::inventory::Value;

pub const CHECK: Check = Check {
    id: "htpasswd-variables",
    summary: "The htpasswd users will not be able to log in",
    explanation: "\
The installer writes `openshift_master_htpasswd_users` to the masters as it is: it hashes nothing, so a plain password never
matches. That variable wins over `openshift_master_htpasswd_file`. Both need an htpasswd provider, and neither is used when
`openshift_master_manage_htpasswd` is false. With neither, every run of the installer empties the masters' file.",
    run: Run::Machine(run),
};

const USERS: &str = "openshift_master_htpasswd_users";
const FILE: &str = "openshift_master_htpasswd_file";
const MANAGE: &str = "openshift_master_manage_htpasswd";

fn run(machine: Machine) -> Vec<Finding> {
    if machine.is_master() {
        unused(machine)
            .into_iter()
            .chain(unhashed(machine))
            .collect()
    } else {
        Vec::new()
    }
}

fn unused(machine: Machine) -> Option<Finding> {
    let is_htpasswd = |provider: &Value| {
        provider
            .get("kind")
            .is_some_and(|kind| kind.to_string().to_lowercase().starts_with("htpass"))
    };
    let has_provider = !machine.lacks(PROVIDERS)
        && machine
            .structure(PROVIDERS)?
            .items()?
            .iter()
            .any(is_htpasswd);
    let is_managed = machine.flag(MANAGE, true)?;
    let idle = |name: &str, subject: &str, why: &str, help: String| {
        Some(
            Finding::warning(
                &machine.at(name),
                format!("`{name}` is not used, because {why}"),
                help,
            )
            .about(subject),
        )
    };
    match [USERS, FILE]
        .into_iter()
        .find(|name| machine.defined(name).is_some())
    {
        Some(name) if !has_provider => idle(
            name,
            "no-provider",
            "no identity provider reads htpasswd",
            format!("add one of the kind `{HTPASSWD}` to `{PROVIDERS}`"),
        ),
        Some(name) if !is_managed => idle(
            name,
            "not-managed",
            &format!("`{MANAGE}` is false"),
            "remove one of the two".to_owned(),
        ),
        Some(USERS) if machine.defined(FILE).is_some() => idle(
            FILE,
            "users-win",
            &format!("`{USERS}` wins"),
            "keep one of the two".to_owned(),
        ),
        None if has_provider && is_managed && machine.lacks(USERS) => Some(Finding::note(
            &machine.at(PROVIDERS),
            "no htpasswd user is given, and every run of the installer empties the masters' file",
            format!("set `{USERS}` or `{FILE}`, or write `{MANAGE}=false`"),
        )),
        _ => None,
    }
}

fn unhashed(machine: Machine) -> Option<Finding> {
    let users = machine.structure(USERS)?;
    let is_hash = |text: &str| {
        matches!(
            Hash::new(text).scheme(),
            Scheme::Bcrypt(_) | Scheme::Apr1 | Scheme::Sha1
        )
    };
    let plain = Vec::from_iter(
        users
            .entries()?
            .iter()
            .filter(|(_, hash)| !matches!(hash, Value::Vault(_)) && !is_hash(&hash.to_string()))
            .map(|(user, _)| String::from(crate::source::Shown::new(user))),
    );
    (!plain.is_empty()).then(|| {
        Finding::warning(
            &users.at,
            format!(
                "`{USERS}` has no hash for {} that OpenShift is known to take, and the installer hashes nothing",
                prose::and(plain.iter().map(|user| quote(user)))
            ),
            "write what `htpasswd -nB USER` prints after the colon",
        ).about(plain.join(","))
    })
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    use super::{FILE, HTPASSWD, PROVIDERS, USERS};

    #[test]
    fn wants_hashes_that_are_used() {
        let with = |lines: &str| {
            CHECK.on_inventory(&format!(
                "{PROVIDERS}=[{{'name': 'a', 'kind': '{HTPASSWD}'}}]\n{lines}"
            ))
        };
        let hashed = format!("{USERS}={{'admin': '$apr1$salt$......................'}}");
        with(&hashed).passes();
        with(&format!("{USERS}={{'admin': 'letmein'}}")).warns(USERS, "no hash for `admin`");
        with(&format!("{hashed}\n{FILE}=users")).warns(FILE, "wins");
        with("").notes(PROVIDERS, "empties");
        CHECK
            .on_inventory(&hashed)
            .warns(USERS, "no identity provider");
    }
}
