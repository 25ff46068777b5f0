//! Expands the Jinja references in a value, with one host's variables.

use std::collections::HashSet;

use super::{Inventory, InventoryHost, Value, expression, literal};
use crate::diagnostic::prose::quote;
use crate::source::secret::is_secret_name;

/// One for each reference, and for each 64 bytes that come of it.
const MAX_STEPS: usize = 20_000;
const MAX_DEPTH: usize = 48;

/// Why a value cannot be known from the files.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unknown {
    Vault,
    Lookup,
    /// It would be printed, and is made from the password of this name.
    Password(String),
    Fact(String),
    Undefined(String),
    /// More than references and plain filters.
    Elaborate,
    /// It refers to itself, or grows past the limit.
    Runaway,
    Unclosed,
}

pub(super) type Expanded = Result<Value, Unknown>;

pub(super) struct Scope<'a> {
    inventory: &'a Inventory,
    host: &'a InventoryHost,
    steps: usize,
    depth: usize,
    secrets: Secrets,
}

/// What a reference to a secret expands to.
#[derive(Clone, Copy, PartialEq)]
pub enum Secrets {
    /// The secret itself. The caller must not print the result.
    Kept,
    /// Nothing: the value is not known. A mask in the secret's place would be judged as if the user had written it.
    Withheld,
}

impl Inventory {
    /// Every word in a template, and so every variable that one may refer to.
    pub fn referenced_names(&self) -> HashSet<String> {
        let templates = self
            .definitions()
            .filter(|(_, value)| value.any(&Value::is_template))
            .map(|(_, value)| value.to_string());
        templates
            .flat_map(|text| {
                Vec::from_iter(
                    text.split(|c: char| !c.is_alphanumeric() && c != '_')
                        .map(str::to_owned),
                )
            })
            .collect()
    }

    pub fn expand(&self, host: &InventoryHost, value: &Value, secrets: Secrets) -> Expanded {
        Scope {
            inventory: self,
            host,
            steps: 0,
            depth: 0,
            secrets,
        }
        .expand(value)
    }
}

impl Value {
    pub fn is_template(&self) -> bool {
        matches!(self, Self::Text(text) if text.contains("{{") || text.contains("{%"))
    }
}

impl Scope<'_> {
    /// Runs `work` one level down, within the limits.
    pub(super) fn nested(&mut self, work: impl FnOnce(&mut Self) -> Expanded) -> Expanded {
        self.spend(0)?;
        self.depth += 1;
        let value = if self.depth > MAX_DEPTH {
            Err(Unknown::Runaway)
        } else {
            work(self)
        };
        self.depth -= 1;
        value
    }

    pub(super) fn spend(&mut self, bytes: usize) -> Result<(), Unknown> {
        self.steps = self.steps.saturating_add(1 + bytes / 64);
        if self.steps > MAX_STEPS {
            Err(Unknown::Runaway)
        } else {
            Ok(())
        }
    }

    fn expand(&mut self, value: &Value) -> Expanded {
        match value {
            Value::Vault(_) => Err(Unknown::Vault),
            Value::Text(text) if value.is_template() => self.render(text),
            _ if !value.any(&|part| part.is_template() || matches!(part, Value::Vault(_))) => {
                Ok(value.clone())
            }
            Value::List(items) => Ok(Value::List(
                items
                    .iter()
                    .map(|item| self.nested(|scope| scope.expand(item)))
                    .collect::<Result<_, _>>()?,
            )),
            Value::Map(entries) => {
                // No check looks into a secret, so one that is not known does not hide the rest.
                let entries = entries.iter().map(|(key, value)| {
                    match self.nested(|scope| scope.expand(value)) {
                        Err(Unknown::Vault | Unknown::Lookup) if is_secret_name(key) => {
                            Ok((key.clone(), Value::Vault("".into())))
                        }
                        expanded => Ok((key.clone(), expanded?)),
                    }
                });
                Ok(Value::Map(entries.collect::<Result<_, _>>()?))
            }
            _ => Ok(value.clone()),
        }
    }

    fn render(&mut self, template: &str) -> Expanded {
        if template.contains("{%") {
            return Err(Unknown::Elaborate);
        }
        let (mut text, mut rest) = (String::new(), template);
        while let Some((before, inside)) = rest.split_once("{{") {
            if !inside.contains("}}") {
                return Err(Unknown::Unclosed);
            }
            let (value, after) = expression::evaluate(self, inside)?;
            let shown = if value == Value::Null {
                String::new()
            } else {
                value.to_string()
            };
            self.spend(before.len() + shown.len())?;
            if rest.len() == template.len()
                && before.is_empty()
                && after.is_empty()
                && value.text().is_none()
                && value != Value::Null
            {
                return Ok(value);
            }
            text.extend([before, &shown]);
            rest = after;
        }
        text += rest;
        // Ansible turns a result that looks like a list or a mapping into one.
        Ok(text
            .starts_with(['[', '{'])
            .then(|| literal::parse(&text).ok())
            .flatten()
            .unwrap_or_else(|| Value::Text(text.into())))
    }

    pub(super) fn variable(&mut self, name: &str) -> Expanded {
        match (name, self.inventory.variable(self.host, name)) {
            ("inventory_hostname", _) => Ok(self.host.name.as_str().into()),
            ("inventory_hostname_short", _) => {
                Ok(self.host.name.split('.').next().unwrap_or_default().into())
            }
            ("lookup" | "query" | "q", _) => Err(Unknown::Lookup),
            (_, Some(variable)) => {
                let value = self.nested(|scope| scope.expand(variable))?;
                if self.secrets == Secrets::Withheld && self.inventory.is_password(name) {
                    return Err(Unknown::Password(name.to_owned()));
                }
                Ok(value)
            }
            (
                "hostvars" | "openshift" | "group_names" | "inventory_dir" | "playbook_dir"
                | "omit",
                _,
            ) => Err(Unknown::Fact(name.to_owned())),
            _ if name.starts_with("ansible_") || name.starts_with("ec2_") => {
                Err(Unknown::Fact(name.to_owned()))
            }
            _ if !self.inventory.sealed.is_empty() => Err(Unknown::Vault),
            _ => Err(Unknown::Undefined(self.inventory.shown_reference(name))),
        }
    }

    pub(super) fn group(&mut self, name: &str) -> Expanded {
        self.inventory
            .group(name)
            .ok_or_else(|| Unknown::Undefined(format!("groups.{name}")))?;
        let members = self.inventory.member_numbers(name);
        self.spend(members.len())?;
        Ok(Value::List(
            members
                .iter()
                .map(|&host| self.inventory.hosts[host].shown_name().as_str().into())
                .collect(),
        ))
    }
}

impl std::fmt::Display for Unknown {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Vault => f.write_str("it comes from a vault"),
            Self::Lookup => f.write_str("it comes from a lookup, which is never run"),
            Self::Password(name) => write!(
                f,
                "it is made from {}, which is a password and is not read",
                quote(name)
            ),
            Self::Fact(name) => write!(
                f,
                "it needs {}, which is known only while Ansible runs",
                quote(name)
            ),
            Self::Undefined(name) => write!(
                f,
                "it needs {}, which the inventory does not set",
                quote(name)
            ),
            Self::Elaborate => {
                f.write_str("its template holds more than references and plain filters")
            }
            Self::Unclosed => f.write_str("its template has a `{{` with no `}}`"),
            Self::Runaway => f.write_str("its template refers to itself, or grows without bound"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::File;

    fn expanded(template: &str) -> Result<String, Unknown> {
        let doubling: String = (1..40)
            .map(|n| format!("d{n}={{{{ d{0} }}}}{{{{ d{0} }}}}\n", n - 1))
            .collect();
        let text = format!(
            "[g]\nh1.x\nh2.x\n[g:vars]\nzone=Corp\nsub={{{{ zone }}}}.test\nl=['a', 'b']\nm={{'k': 7}}\nme={{{{ me }}}}\nd0=x\n{doubling}"
        );
        let inventory = Inventory::of_file(&File::of("hosts", &text));
        inventory
            .expand(&inventory.hosts[0], &template.into(), Secrets::Kept)
            .map(|value| value.to_string())
    }

    #[test]
    fn references_and_plain_filters_are_followed() {
        for (template, value) in [
            (".{{ sub | lower }},{{l[1]}}", ".corp.test,b"),
            ("{{ (l + ['c']) | join(',') }}", "a,b,c"),
            ("{{ nope | default(None) }}", ""),
            ("{{ nope.deep | d(m.k) }}", "7"),
            ("{{ zone | default(nope) }}", "Corp"),
            ("{{ '' | default('}}', true) ~ 1 }}", "}}1"),
            (
                "{{ groups['g'] | join(' ') }} {{ groups.g.0 }}",
                "h1.x h2.x h1.x",
            ),
            ("{{ inventory_hostname_short }}", "h1"),
            ("{{ 'Yes' | bool }}", "True"),
        ] {
            assert_eq!(expanded(template).as_deref(), Ok(value), "{template}");
        }
    }

    #[test]
    fn the_rest_is_not_known() {
        for (template, why) in [
            ("{{ lookup('pipe', 'id') | default('x') }}", Unknown::Lookup),
            (
                "{{ ansible_fqdn | default('x') }}",
                Unknown::Fact("ansible_fqdn".into()),
            ),
            ("{{ nope }}", Unknown::Undefined("nope".into())),
            ("{{ zone | b64encode }}", Unknown::Elaborate),
            ("{% if zone %}x{% endif %}", Unknown::Elaborate),
            ("{{ me }}", Unknown::Runaway),
            ("{{ d39 }}", Unknown::Runaway),
            (&format!("{{{{ {} }}}}", "(".repeat(9000)), Unknown::Runaway),
        ] {
            assert_eq!(expanded(template), Err(why), "{template}");
        }
    }
}
