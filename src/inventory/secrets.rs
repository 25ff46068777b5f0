//! Which of an inventory's values are secret, and how the others are shown.

use std::collections::{HashMap, HashSet};

use super::{Inventory, Value};
use crate::source::secret::{self, MASK, Shown, is_secret_name};
use crate::source::{Field, Location};

/// How the names of the installer's own variables start. Any other variable may hold anything.
const INSTALLER_PREFIXES: [&str; 7] =
    ["openshift_", "os_", "osm_", "osn_", "oreg_", "ansible_service_broker_", "deployment_type"];

/// A variable at `at`, where neither the path nor an excerpt shows a secret.
pub(super) fn definition(name: &str, value: Value, at: &Location) -> Field<Value> {
    // A lost `=`, or the second line of a wrapped value, puts a value where the name should be.
    if name.contains(['"', '\'']) || holds_secret(name) || secret::looks_generated(name) {
        return Field::new(value, at.named(MASK).without_excerpt());
    }
    if let Some(end) = name.find(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)) {
        return Field::new(value, at.named(format!("{}…", &name[..end])).without_excerpt());
    }
    let may_hold_secret = |part: &Value| match part {
        Value::Map(_) | Value::Vault(_) => true,
        other => other.text().is_some_and(holds_secret),
    };
    let is_installers = INSTALLER_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    let is_shown = is_installers && !is_secret_name(name) && !value.any(&may_hold_secret);
    let at = at.named(name);
    Field::new(value, if is_shown { at } else { at.concealed() })
}

/// Whether text that was not taken apart, such as a list with a slip in it, may have a secret or a hash inside.
pub fn holds_secret(text: &str) -> bool {
    const MARKS: [&str; 9] = ["$apr1$", "$2a$", "$2b$", "$2y$", "$5$", "$6$", "{SHA}", "$ANSIBLE_VAULT", "sshpass"];
    // In a broken list or mapping, nothing says which of the quoted words are keys.
    let is_quoted = text.contains(['"', '\'']);
    let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    MARKS.iter().any(|mark| text.contains(mark))
        || (is_quoted && words.any(is_secret_name))
        || secret::has_secret_key(text)
}

impl Inventory {
    /// Whether the variable has a secret's name, or a secret is made from it.
    pub fn is_secret(&self, name: &str) -> bool {
        is_secret_name(name) || self.referenced_by_secrets.contains(name)
    }

    /// The value of the variable `name`, as a listing may show it.
    pub fn masked(&self, name: &str, variable: &Field<Value>) -> Value {
        let has_damaged_name = variable.at.path != name;
        if has_damaged_name || self.is_secret(name) { hidden(variable) } else { masked(name, variable) }
    }

    /// Follows the references out of each secret, as `password={{ login }}` makes `login` a secret too.
    pub(super) fn find_referenced_secrets(&mut self) {
        let mut templates = HashMap::<&str, Vec<&Field<Value>>>::new();
        let mut waiting = Vec::new();
        for (name, variable) in self.definitions().filter(|(_, value)| value.any(&Value::is_template)) {
            templates.entry(name).or_default().push(variable);
            waiting.extend(references_lost(variable, &self.masked(name, variable)));
        }
        let mut found = HashSet::new();
        while let Some(name) = waiting.pop() {
            for variable in templates.remove(name.as_str()).unwrap_or_default() {
                waiting.extend(references(variable));
            }
            found.insert(name);
        }

        let groups = self.groups.iter_mut().map(|group| &mut group.variables);
        let hosts = self.hosts.iter_mut().map(|host| &mut host.variables);
        let variables =
            groups.chain(hosts).flat_map(|layers| layers.inline.values_mut().chain(layers.filed.values_mut()));
        let places =
            variables.map(|variable| &mut variable.at).chain(self.quirks.iter_mut().map(|quirk| &mut quirk.at));
        for at in places.filter(|at| found.contains(&at.path)) {
            *at = at.concealed();
        }
        self.referenced_by_secrets = found;
    }
}

/// `value` without the secrets inside it. `key` is what it stands under.
fn masked(key: &str, value: &Value) -> Value {
    let masked_text = |text: &str| {
        let is_url_without_scheme = key.ends_with("_proxy") && text.contains('@') && !text.contains("://");
        let masked = secret::mask_credentials(text);
        if is_url_without_scheme || holds_secret(text) || secret::looks_generated(&masked) {
            MASK.into()
        } else {
            masked.into()
        }
    };
    match value {
        Value::Text(text) => Value::Text(masked_text(text)),
        Value::Unsafe(text) => Value::Unsafe(masked_text(text)),
        Value::Vault(_) => hidden(value),
        Value::List(items) => Value::List(items.iter().map(|item| masked(key, item)).collect()),
        Value::Map(entries) => {
            // In a list of environment variables, the entry `name` says what the entry `value` is.
            let label = value.get("name").and_then(Value::text).unwrap_or_default();
            let masked_entry = |(key, value): &(String, Value)| {
                let name = if key == "value" { label } else { key };
                (Shown::new(key).into(), if is_secret_name(name) { hidden(value) } else { masked(name, value) })
            };
            Value::Map(entries.iter().map(masked_entry).collect())
        }
        Value::Null | Value::Bool(_) | Value::Int(_) | Value::Float(_) => value.clone(),
    }
}

/// The shape of `value`, with every text and number in it masked.
fn hidden(value: &Value) -> Value {
    match value {
        Value::Null | Value::Bool(_) => value.clone(),
        _ if value.text() == Some("") => value.clone(),
        Value::Text(_) | Value::Int(_) | Value::Float(_) => MASK.into(),
        Value::Unsafe(_) => Value::Unsafe(MASK.into()),
        Value::Vault(_) => Value::Vault(MASK.into()),
        Value::List(items) => Value::List(items.iter().map(hidden).collect()),
        Value::Map(entries) => {
            Value::Map(entries.iter().map(|(key, value)| (Shown::new(key).into(), hidden(value))).collect())
        }
    }
}

/// Every word between `{{` and `}}` or in a statement, and so every variable that `value` may refer to.
fn references(value: &Value) -> Vec<String> {
    let text = value.to_string().replace("{%", "{{").replace("%}", "}}");
    let expressions = text.split("{{").skip(1).filter_map(|rest| rest.split("}}").next());
    let words = expressions.flat_map(|expression| expression.split(|c: char| !c.is_alphanumeric() && c != '_'));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The references that stand in the parts of `value` which masking removes.
fn references_lost(value: &Value, masked: &Value) -> Vec<String> {
    let mut counts = HashMap::<String, isize>::new();
    for name in references(value) {
        *counts.entry(name).or_default() += 1;
    }
    for name in references(masked) {
        *counts.entry(name).or_default() -= 1;
    }
    counts.into_iter().filter(|(_, count)| *count > 0).map(|(name, _)| name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::File;

    /// The variable `name` of the one host, as a listing shows it.
    fn listed(lines: &str, name: &str) -> String {
        let inventory = Inventory::of_file(&File::of("hosts", &format!("h\n[all:vars]\n{lines}\n")));
        inventory.masked(name, inventory.variable(&inventory.hosts[0], name).unwrap()).to_string()
    }

    #[test]
    fn a_variable_that_a_secret_refers_to_is_secret() {
        for secret in [
            "oreg_auth_password={{ login }}",
            "oreg_auth_password={{ between | default('') }}\nbetween={{ login }}",
            "openshift_http_proxy=http://me:{{ login }}@proxy:3128",
            "openshift_http_proxy={{ login }}@proxy",
            "providers=[{'name': 'ldap', 'bindPassword': '{{ login }}'}]",
            "env=[{'name': 'DB_PASSWORD', 'value': '{{ login }}'}]",
        ] {
            assert_eq!(listed(&format!("{secret}\nlogin=hunter2"), "login"), MASK, "{secret}");
        }
    }

    #[test]
    fn a_variable_beside_a_secret_is_shown() {
        let lines = "openshift_http_proxy=http://me:{{ login }}@{{ host }}:{{ port }}\nhost=proxy\nport=3128";
        assert_eq!(listed(lines, "host"), "proxy");
        assert_eq!(listed(lines, "port"), "3128");
    }

    #[test]
    fn a_generated_password_is_masked_under_any_name() {
        assert_eq!(listed("login=MadeUp7xW9k", "login"), MASK);
        assert_eq!(listed("datastore=Datastore01", "datastore"), "Datastore01");
    }

    #[test]
    fn secrets_are_masked_by_name_by_shape_and_inside_text() {
        for (name, value) in [
            ("oreg_auth_password", "hunter2"),
            ("ansible_ssh_pass", "['hunter2']"),
            ("openshift_master_htpasswd_users", "{'ada': 'hunter2'}"),
            ("providers", "[{'bindPassword': 'hunter2'}]"),
            ("providers", "[{'url': 'ldap://x', 'bindPasword': 'hunter2', 'login': true}]"),
            ("providers", "[{'bindPassword[: 'hunter2'}]"),
            ("openshift_http_proxy", "http://ada:hunter2@proxy:3128"),
            ("openshift_http_proxy", "ada:hunter2@proxy:3128"),
            ("openshift_http_proxy", "http://proxy/ ansible_ssh_pass=hunter2"),
            ("users", "ada:$apr1$hunter2"),
        ] {
            let shown = listed(&format!("{name}={value}"), name);
            assert!(shown.contains(MASK) && !shown.contains("hunter2"), "{name}={shown}");
        }
        let name = "openshift_master_htpasswd_file";
        assert_eq!(listed(&format!("{name}=/srv/users"), name), "/srv/users");
    }
}
