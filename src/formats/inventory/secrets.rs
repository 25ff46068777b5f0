//! Which of an inventory's values are secret, and how the others are shown.

use std::collections::{HashMap, HashSet};

use super::{Inventory, Value};
use crate::source::secret::{self, MASK, Shown, is_secret_key, is_secret_name};
use crate::source::{Field, Location};

/// How the names of the installer's own variables start. Any other variable may hold anything.
const INSTALLER_PREFIXES: [&str; 7] = [
    "openshift_",
    "os_",
    "osm_",
    "osn_",
    "oreg_",
    "ansible_service_broker_",
    "deployment_type",
];
/// The variables of Ansible's connections that never hold a secret.
const CONNECTION_VARIABLES: [&str; 4] = [
    "ansible_user",
    "ansible_ssh_user",
    "ansible_host",
    "ansible_port",
];

/// A variable at `at`, where neither the path nor an excerpt shows a secret.
pub(super) fn definition(name: &str, value: Value, at: &Location) -> Field<Value> {
    // A lost `=`, or the second line of a wrapped value, puts a value where the name should be.
    if name.contains(['"', '\'']) || holds_secret(name) || secret::looks_generated(name) {
        return Field::new(value, at.named(MASK).without_excerpt());
    }
    if let Some(end) = name.find(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)) {
        // The installer's variables all have an underscore. A start without one may be a wrapped value.
        let start = if name[..end].contains('_') {
            &name[..end]
        } else {
            MASK
        };
        return Field::new(value, at.named(format!("{start}…")).without_excerpt());
    }
    let is_installers = INSTALLER_PREFIXES
        .iter()
        .any(|prefix| name.starts_with(prefix));
    let is_known = is_installers || CONNECTION_VARIABLES.contains(&name);
    let is_shown = is_known && !is_secret_name(name) && !value.any(&may_hold_secret);
    let at = at.named(name);
    Field::new(value, if is_shown { at } else { at.concealed() })
}

fn may_hold_secret(value: &Value) -> bool {
    match value {
        Value::Map(_) | Value::Vault(_) => true,
        other => other.text().is_some_and(holds_secret),
    }
}

/// As `contains_secret`, for an inventory's text, which may be a list or a mapping that does not parse.
pub fn holds_secret(text: &str) -> bool {
    // In a broken list or mapping, nothing says which of the quoted words are keys.
    let is_quoted = text.contains(['"', '\'']);
    let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    secret::contains_secret(text) || (is_quoted && words.any(is_secret_name))
}

/// Whether the name says that the whole value is a password. A listing can afford to mask `vault_domain`, `site_key` or
/// `token_server` too, but the checks need such values.
fn names_a_password(name: &str) -> bool {
    const PLAIN_ENDINGS: [&str; 9] = [
        "address", "cidr", "domain", "fqdn", "host", "ip", "name", "port", "server",
    ];
    let last_word = name.rsplit('_').next().unwrap_or_default();
    let singular = last_word.strip_suffix('s').unwrap_or(last_word);
    let is_plain = PLAIN_ENDINGS
        .iter()
        .any(|end| last_word.ends_with(end) || singular.ends_with(end));
    if !is_secret_name(name) || is_plain {
        return false;
    }
    is_secret_key(name) || ["pass", "pw", "pwd"].iter().any(|end| name.ends_with(end))
}

impl Inventory {
    /// Whether the variable has a secret's name, or a secret is made from it.
    pub fn is_secret(&self, name: &str) -> bool {
        is_secret_name(name) || self.referenced_by_secrets.contains(name)
    }

    /// Whether the variable is a password by its name, or because a password is nothing but a reference to it.
    pub(super) fn is_password(&self, name: &str) -> bool {
        names_a_password(name) || self.password_aliases.contains(name)
    }

    /// The name of a variable that is not set, as a message may show it. In `password=ab{{cd}}`, it is a part of the
    /// password.
    pub(super) fn shown_reference(&self, name: &str) -> String {
        let is_inside_secret =
            self.referenced_by_secrets.contains(name) && !self.password_aliases.contains(name);
        if is_inside_secret && !is_secret_name(name) {
            MASK.to_owned()
        } else {
            name.to_owned()
        }
    }

    /// The value of the variable `name`, as a listing may show it.
    pub fn masked(&self, name: &str, variable: &Field<Value>) -> Value {
        let has_damaged_name = variable.at.path != name;
        if has_damaged_name || self.is_secret(name) {
            hidden(variable)
        } else {
            masked(name, variable)
        }
    }

    /// Follows the references out of each secret, as `password={{ login }}` makes `login` a secret too.
    pub(super) fn find_referenced_secrets(&mut self) {
        let mut templates = HashMap::<&str, Vec<&Field<Value>>>::new();
        let mut waiting = Vec::new();
        for (name, variable) in self
            .definitions()
            .filter(|(_, value)| value.any(&Value::is_template))
        {
            templates.entry(name).or_default().push(variable);
            waiting.extend(references_lost(variable, &self.masked(name, variable)));
        }
        let aliases = password_aliases(&templates);
        let mut found = HashSet::new();
        while let Some(name) = waiting.pop() {
            for variable in templates.remove(name.as_str()).unwrap_or_default() {
                waiting.extend(references(variable));
            }
            found.insert(name);
        }

        let groups = self.groups.iter_mut().map(|group| &mut group.variables);
        let hosts = self.hosts.iter_mut().map(|host| &mut host.variables);
        let variables = groups
            .chain(hosts)
            .flat_map(|layers| layers.inline.values_mut().chain(layers.filed.values_mut()));
        let places = variables.map(|variable| &mut variable.at).chain(
            self.misreadings
                .iter_mut()
                .map(|misreading| &mut misreading.at),
        );
        for at in places.filter(|at| found.contains(&at.path)) {
            *at = at.concealed();
        }
        self.referenced_by_secrets = found;
        self.password_aliases = aliases;
    }
}

/// The variables that a password stands for, such as `login` in `password={{ login }}`.
fn password_aliases(templates: &HashMap<&str, Vec<&Field<Value>>>) -> HashSet<String> {
    let mut aliases = HashSet::new();
    let mut waiting = Vec::from_iter(
        templates
            .keys()
            .copied()
            .filter(|name| names_a_password(name)),
    );
    while let Some(name) = waiting.pop() {
        let values = templates.get(name).into_iter().flatten();
        for alias in values.filter_map(|value| sole_reference(value)) {
            if aliases.insert(alias.to_owned()) {
                waiting.push(alias);
            }
        }
    }
    aliases
}

/// `login`, if `value` is `{{ login }}` or `{{ login | some_filter }}`.
fn sole_reference(value: &Value) -> Option<&str> {
    let expression = value.text()?.strip_prefix("{{")?.strip_suffix("}}")?;
    let name = expression.split('|').next()?.trim();
    let is_name = name.chars().all(|c| c.is_alphanumeric() || c == '_');
    is_name.then_some(name)
}

/// `value` without the secrets inside it. `key` is what it stands under.
fn masked(key: &str, value: &Value) -> Value {
    match value {
        Value::Text(text) => Value::Text(masked_text(key, text).into()),
        Value::Unsafe(text) => Value::Unsafe(masked_text(key, text).into()),
        Value::Vault(_) => hidden(value),
        Value::List(items) => Value::List(items.iter().map(|item| masked(key, item)).collect()),
        Value::Map(entries) => {
            // In a list of environment variables, the entry `name` says what the entry `value` is.
            let label = value.get("name").and_then(Value::text).unwrap_or_default();
            Value::Map(
                entries
                    .iter()
                    .map(|(key, value)| masked_entry(key, value, label))
                    .collect(),
            )
        }
        Value::Null | Value::Bool(_) | Value::Int(_) | Value::Float(_) => value.clone(),
    }
}

fn masked_entry(key: &str, value: &Value, label: &str) -> (String, Value) {
    let name = if key == "value" { label } else { key };
    let value = if is_secret_name(name) {
        hidden(value)
    } else {
        masked(name, value)
    };
    (Shown::new(key).into(), value)
}

fn masked_text(key: &str, text: &str) -> String {
    if holds_secret(text) {
        // A list in quotes can be taken apart, so only the secrets in it need to go.
        let parsed = Value::from(text).or_parsed();
        return if parsed.text().is_some() {
            MASK.to_owned()
        } else {
            masked(key, &parsed).to_string()
        };
    }
    let is_url_without_scheme =
        key.ends_with("_proxy") && text.contains('@') && !text.contains("://");
    let masked = secret::mask_credentials(text);
    if is_url_without_scheme || secret::looks_generated(&masked) {
        MASK.to_owned()
    } else {
        masked.into_owned()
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
        Value::Map(entries) => Value::Map(
            entries
                .iter()
                .map(|(key, value)| (Shown::new(key).into(), hidden(value)))
                .collect(),
        ),
    }
}

/// Every word between `{{` and `}}` or in a statement, and so every variable that `value` may refer to.
fn references(value: &Value) -> Vec<String> {
    let text = value.to_string().replace("{%", "{{").replace("%}", "}}");
    let expressions = text
        .split("{{")
        .skip(1)
        .filter_map(|rest| rest.split("}}").next());
    let words = expressions
        .flat_map(|expression| expression.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let mut names = Vec::new();
    let mut previous = "";
    for word in words.filter(|word| !word.is_empty()) {
        // In `lookup('env', 'TOKEN')`, `env` is a plugin and not a variable.
        if previous != "lookup" && previous != "query" {
            names.push(word.to_owned());
        }
        previous = word;
    }
    names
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
    counts
        .into_iter()
        .filter(|(_, count)| *count > 0)
        .map(|(name, _)| name)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::File;

    /// The variable `name` of the one host, as a listing shows it.
    fn listed(lines: &str, name: &str) -> String {
        let inventory =
            Inventory::of_file(&File::of("hosts", &format!("h\n[all:vars]\n{lines}\n")));
        inventory
            .masked(name, inventory.variable(&inventory.hosts[0], name).unwrap())
            .to_string()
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
            assert_eq!(
                listed(&format!("{secret}\nlogin=hunter2"), "login"),
                MASK,
                "{secret}"
            );
        }
    }

    #[test]
    fn a_variable_beside_a_secret_is_shown() {
        let lines = "openshift_http_proxy=http://me:{{ login }}@{{ host }}:{{ port }}\nhost=proxy\nport=3128";
        assert_eq!(listed(lines, "host"), "proxy");
        assert_eq!(listed(lines, "port"), "3128");
        assert_eq!(
            listed(
                "oreg_auth_password={{ lookup('env', 'TOKEN') }}\nenv=prod",
                "env"
            ),
            "prod"
        );
    }

    #[test]
    fn a_list_in_quotes_loses_only_its_secrets() {
        let line =
            r#"providers="[{'kind': 'LDAPPasswordIdentityProvider', 'bindPassword': 'hunter2'}]""#;
        assert_eq!(
            listed(line, "providers"),
            "[{'kind': 'LDAPPasswordIdentityProvider', 'bindPassword': '***'}]"
        );
    }

    #[test]
    fn a_damaged_name_is_shown_only_if_it_starts_as_a_variables_does() {
        let at = Location::new(&File::of("hosts", ""), 0..0);
        assert_eq!(
            definition("ansible_user me", Value::Null, &at).at.path,
            "ansible_user…"
        );
        assert_eq!(definition("hunter2 kind", Value::Null, &at).at.path, "***…");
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
            (
                "providers",
                "[{'url': 'ldap://x', 'bindPasword': 'hunter2', 'login': true}]",
            ),
            ("providers", "[{'bindPassword[: 'hunter2'}]"),
            ("openshift_http_proxy", "http://ada:hunter2@proxy:3128"),
            ("openshift_http_proxy", "ada:hunter2@proxy:3128"),
            (
                "openshift_http_proxy",
                "http://proxy/ ansible_ssh_pass=hunter2",
            ),
            ("users", "ada:$apr1$hunter2"),
        ] {
            let shown = listed(&format!("{name}={value}"), name);
            assert!(
                shown.contains(MASK) && !shown.contains("hunter2"),
                "{name}={shown}"
            );
        }
        let name = "openshift_master_htpasswd_file";
        assert_eq!(listed(&format!("{name}=/srv/users"), name), "/srv/users");
    }
}
