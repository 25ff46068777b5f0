//! The YAML form of an inventory, and files of variables, with scalars as PyYAML has them.

use std::sync::Arc;

use super::{Inventory, Misreading, Value, definition, literal};
use crate::source::yaml::{self, Form, Node};
use crate::source::{Field, File, Location, Unreadable};

type Read<T> = Result<T, Unreadable>;

/// The one document of `file`, unless it is empty.
pub fn document(file: &Arc<File>) -> Read<Option<Node>> {
    let stream = yaml::parse(file);
    if let Some(second) = stream.documents.get(1) {
        return Err(Unreadable::malformed(
            second.location(file),
            "a second YAML document starts here",
            "merge it into the first",
        ));
    }
    stream.fault.map_or(
        Ok(stream
            .documents
            .into_iter()
            .find(|document| !document.is_null())),
        Err,
    )
}

pub struct Reader<'a> {
    pub inventory: &'a mut Inventory,
    pub file: &'a Arc<File>,
}

impl Reader<'_> {
    /// The groups that `node` maps names to, as children of `parent`.
    pub fn groups(&mut self, node: &Node, parent: Option<usize>) -> Read<()> {
        for (name, body) in last_entries(node) {
            let at = name.shown(self.file);
            if body.form != Form::Map && !body.is_null() {
                self.inventory.misreadings.push(Field::new(
                    Misreading::UnknownKey,
                    at.named(name.text().unwrap_or_default()),
                ));
                continue;
            }
            let group = self
                .inventory
                .add_group(name.text().unwrap_or_default(), &at);
            if let Some(parent) = parent {
                self.inventory.add_child(parent, group, &at);
            }
            last_entries(body)
                .into_iter()
                .try_for_each(|(key, part)| self.part(group, key, part))?;
        }
        Ok(())
    }

    fn part(&mut self, group: usize, key: &Node, part: &Node) -> Read<()> {
        let (at, name) = (
            part.shown(self.file),
            part.text().filter(|_| !part.is_null()),
        );
        match (key.text().unwrap_or_default(), name) {
            (key @ ("hosts" | "vars" | "children"), _) if part.form == Form::List => {
                return Err(Unreadable::malformed(
                    at,
                    format!("`{key}` is a list"),
                    "write a mapping: `name:` on each line, with no dash",
                ));
            }
            ("hosts", Some(name)) => self
                .inventory
                .add_hosts(group, &Field::new(name, at), &[])?,
            ("hosts", None) => {
                for (pattern, variables) in last_entries(part) {
                    let (pattern, variables) = (
                        Field::new(pattern.text().unwrap_or_default(), pattern.shown(self.file)),
                        self.variables(variables)?,
                    );
                    self.inventory.add_hosts(group, &pattern, &variables)?;
                }
            }
            ("vars", _) => self
                .variables(part)?
                .into_iter()
                .for_each(|(name, value)| self.inventory.set_group_variable(group, &name, value)),
            ("children", Some(name)) => {
                let child = self.inventory.add_group(name, &at);
                self.inventory.add_child(group, child, &at);
            }
            ("children", None) => self.groups(part, Some(group))?,
            (other, _) => self.inventory.misreadings.push(Field::new(
                Misreading::UnknownKey,
                key.shown(self.file).named(other),
            )),
        }
        Ok(())
    }

    pub fn variables(&mut self, node: &Node) -> Read<Vec<(String, Field<Value>)>> {
        if node.form != Form::Map && !node.is_null() {
            return Err(Unreadable::malformed(
                node.location(self.file),
                "variables are not a YAML mapping",
                "write `name: value`, not `name=value`",
            ));
        }
        let variable = |(key, node): (&Node, &Node)| {
            let name = key.text().unwrap_or_default();
            let at: Location = if node.text().is_some() && !node.is_null() {
                node
            } else {
                key
            }
            .shown(self.file);
            let start = key.location(self.file).offset().min(at.offset());
            let at = at.shown_from(start);
            let variable = definition(name, self.value(node)?, &at);
            self.inventory.spend(1 + variable.size())?;
            let misreading = node
                .text()
                .and_then(|written| Misreading::of_number(written, &variable, false));
            self.inventory
                .misreadings
                .extend(misreading.map(|misreading| Field::new(misreading, variable.at.clone())));
            Ok((name.to_owned(), variable))
        };
        last_entries(node).into_iter().map(variable).collect()
    }

    fn value(&self, node: &Node) -> Read<Value> {
        let text = node.text().unwrap_or_default();
        let entry = |(key, value): (&Node, &Node)| {
            Ok((
                key.text().unwrap_or_default().to_owned(),
                self.value(value)?,
            ))
        };
        Ok(match node.form {
            Form::Plain => plain(text).unwrap_or_else(|| text.into()),
            Form::Quoted => text.into(),
            Form::Unsafe => Value::Unsafe(text.into()),
            Form::Vault => Value::Vault(text.into()),
            Form::List => Value::List(
                node.items()
                    .iter()
                    .map(|item| self.value(item))
                    .collect::<Read<_>>()?,
            ),
            Form::Map => Value::Map(
                last_entries(node)
                    .into_iter()
                    .map(entry)
                    .collect::<Read<_>>()?,
            ),
            Form::BareTemplate => {
                return Err(Unreadable::malformed(
                    node.location(self.file),
                    "a value starts with `{{`, which YAML takes for a mapping",
                    "put the value in quotes",
                ));
            }
        })
    }
}

/// Of a key that repeats, only the last counts.
fn last_entries(node: &Node) -> Vec<(&Node, &Node)> {
    let mut seen = std::collections::HashSet::new();
    let mut entries = Vec::from_iter(
        node.entries()
            .iter()
            .rev()
            .filter(|(key, _)| seen.insert(key.text()))
            .map(|(key, value)| (key, value)),
    );
    entries.reverse();
    entries
}

fn plain(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => return Some(Value::Null),
        "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            return Some(Value::Bool(true));
        }
        "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            return Some(Value::Bool(false));
        }
        _ => {}
    }
    let digits = Some(text.strip_prefix(['-', '+']).unwrap_or(text))
        .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit() || c == '.'))?
        .replace('_', "");
    let sixties = |total: i64, part: &str| {
        total
            .checked_mul(60)?
            .checked_add(part.parse::<u8>().ok().filter(|&part| part < 60)?.into())
    };
    let number = match digits.split_once(':') {
        _ if digits.contains('.') => {
            let is_float = digits
                .split_once(['e', 'E'])
                .is_none_or(|(_, exponent)| exponent.starts_with(['-', '+']));
            return text
                .replace('_', "")
                .parse()
                .ok()
                .filter(|_| is_float)
                .map(Value::Float);
        }
        Some((first, rest)) => rest.split(':').try_fold(
            first.parse().ok().filter(|_| !first.starts_with('0'))?,
            sixties,
        )?,
        None => literal::integer(&digits).filter(|_| !digits.starts_with("0o"))?,
    };
    Some(Value::Int(if text.starts_with('-') {
        -number
    } else {
        number
    }))
}

#[cfg(test)]
mod tests {
    #[test]
    fn plain_scalars_are_pyyamls() {
        for (text, shown) in [
            ("4.20", "4.2"),
            ("017", "15"),
            ("2:05", "125"),
            ("Off", "False"),
            ("1_0", "10"),
            ("1.5e+2", "150.0"),
        ] {
            assert_eq!(super::plain(text).unwrap().to_string(), shown);
        }
        for text in ["n", "2e2", "3.11.0", "10.0.0.1", "1:99", "09", "."] {
            assert_eq!(super::plain(text), None, "{text}");
        }
    }
}
