//! Works out an ARM template's resources, with its parameters at their defaults. What it cannot work out is unknown.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use super::expression::{self, Expression};
use super::id::spelled;
use crate::source::Unreadable;
use crate::source::json::Json;

/// Comes before the value as far as it is known, with each open part in braces.
pub const UNRESOLVED: &str = "is known only at deployment: ";
const MAX_DEPTH: usize = 150;
/// Variables that double each other would fill the memory. Azure itself takes a template of at most 4 MB.
const MAX_VALUE_MEGABYTES: usize = 8;
const MAX_VALUE_BYTES: usize = MAX_VALUE_MEGABYTES << 20;
/// What all of a template's expressions may produce together. Those that come after it are not known.
const MAX_TOTAL_BYTES: usize = 64 << 20;

/// What the expressions have produced so far.
#[derive(Default)]
struct Spent {
    bytes: Cell<usize>,
    has_oversized_value: Cell<bool>,
}

pub fn is_one(json: &Json) -> bool {
    json.has("resources")
        && (json.has("contentVersion")
            || json
                .get("$schema")
                .string()
                .to_ascii_lowercase()
                .contains("deploymenttemplate"))
}

/// Every network resource, each with its full type and name. One that may not be deployed keeps a `condition`.
/// A nested deployment whose template is elsewhere is left as it is.
pub fn resources<'a>(template: &Json<'a>) -> Result<Vec<Json<'a>>, Unreadable> {
    let spent = Spent::default();
    let mut found = Vec::new();
    Scope::new(template, Json::Null, &spent).collect(
        template.get("resources"),
        None,
        false,
        &mut found,
    );
    if spent.has_oversized_value.get() {
        return Err(Unreadable::Limit(format!(
            "an expression in it grows past the limit of {MAX_VALUE_MEGABYTES} MB"
        )));
    }
    Ok(found)
}

struct Scope<'j, 'a> {
    template: &'j Json<'a>,
    /// The parameters that an enclosing template passes.
    given: Json<'a>,
    known: RefCell<HashMap<String, Json<'a>>>,
    spent: &'j Spent,
}

fn unknown<'a>(spelling: &str) -> Json<'a> {
    Json::Unknown(format!("{UNRESOLVED}{spelling}").into())
}

impl<'j, 'a> Scope<'j, 'a> {
    fn new(template: &'j Json<'a>, given: Json<'a>, spent: &'j Spent) -> Self {
        Self {
            template,
            given,
            known: RefCell::default(),
            spent,
        }
    }

    /// `parent` is the type and the name of the resource that these are nested in.
    fn collect(
        &self,
        list: &Json<'a>,
        parent: Option<[&str; 2]>,
        is_doubtful: bool,
        found: &mut Vec<Json<'a>>,
    ) {
        for resource in list
            .items()
            .iter()
            .chain(list.entries().iter().map(|(_, resource)| resource))
        {
            let condition = self.value(resource.get("condition"), 0);
            if condition == Json::Bool(false) || resource.get("existing").is_true() {
                continue;
            }
            let is_doubtful =
                is_doubtful || resource.has("copy") || matches!(condition, Json::Unknown(_));
            let (written, properties) = (
                self.value(resource.get("name"), 0),
                resource.get("properties"),
            );
            let (kind, name) = (
                resource.get("type").string(),
                spelled(&written).unwrap_or_default(),
            );
            let [kind, name] = match parent.filter(|_| !kind.contains('/')) {
                Some([parent_kind, parent_name]) => [
                    format!("{parent_kind}/{kind}"),
                    format!("{parent_name}/{name}"),
                ],
                None => [kind, name.to_owned()],
            };
            let is_deployment = kind.eq_ignore_ascii_case("Microsoft.Resources/deployments");
            match properties.get("template") {
                inner
                    if is_deployment
                        && inner.has("resources")
                        && properties
                            .get("expressionEvaluationOptions")
                            .get("scope")
                            .is("inner") =>
                {
                    Scope::new(
                        inner,
                        self.value(properties.get("parameters"), 0),
                        self.spent,
                    )
                    .collect(inner.get("resources"), None, is_doubtful, found);
                }
                inner if is_deployment && inner.has("resources") => {
                    self.collect(inner.get("resources"), None, is_doubtful, found)
                }
                _ if is_deployment
                    || kind.to_ascii_lowercase().starts_with("microsoft.network/") =>
                {
                    // The keys still borrow from the file, and so give the resource its place.
                    let mut worked = Json::Map(
                        resource
                            .entries()
                            .iter()
                            .map(|(key, _)| (key.clone(), Json::Null))
                            .collect(),
                    );
                    worked.set("type", Json::Text(kind.clone().into()));
                    worked.set(
                        "name",
                        if written.text() == Some(&name) {
                            written.clone()
                        } else {
                            Json::Text(name.clone().into())
                        },
                    );
                    worked.set(
                        "properties",
                        if is_deployment {
                            Json::Null
                        } else {
                            self.value(properties, 0)
                        },
                    );
                    worked.set(
                        "condition",
                        if is_doubtful {
                            Json::Bool(true)
                        } else {
                            Json::Null
                        },
                    );
                    found.push(worked);
                }
                _ => {}
            }
            self.collect(
                resource.get("resources"),
                Some([&kind, &name]),
                is_doubtful,
                found,
            );
        }
    }

    fn value(&self, json: &Json<'a>, depth: usize) -> Json<'a> {
        match json {
            _ if depth > MAX_DEPTH => unknown("{too deep}"),
            Json::Text(text) if text.starts_with("[[") => Json::Text(text[1..].to_owned().into()),
            Json::Text(text) => match text
                .strip_prefix('[')
                .and_then(|rest| rest.strip_suffix(']'))
            {
                Some(inner) => expression::parse(inner).map_or_else(
                    || unknown("{an expression}"),
                    |parsed| self.evaluate(&parsed, depth + 1),
                ),
                None => json.clone(),
            },
            Json::List(items) => Json::List(
                items
                    .iter()
                    .map(|item| self.value(item, depth + 1))
                    .collect(),
            ),
            Json::Map(entries) => {
                let mut object = Json::Map(
                    entries
                        .iter()
                        .map(|(key, value)| (key.clone(), self.value(value, depth + 1)))
                        .collect(),
                );
                json.get("copy")
                    .items()
                    .iter()
                    .filter_map(|each| each.get("name").text())
                    .for_each(|key| object.set(key, unknown("{a copy loop}")));
                object
            }
            other => other.clone(),
        }
    }

    fn evaluate(&self, expression: &Expression, depth: usize) -> Json<'a> {
        if depth > MAX_DEPTH
            || self.spent.bytes.get() > MAX_TOTAL_BYTES
            || self.spent.has_oversized_value.get()
        {
            return unknown("{too large}");
        }
        let value = match expression {
            Expression::Text(text) => Json::Text(text.clone().into()),
            Expression::Number(number) => Json::Number(*number),
            Expression::Member(object, member) => {
                match (
                    self.evaluate(object, depth + 1),
                    self.evaluate(member, depth + 1),
                ) {
                    (Json::List(items), Json::Number(index))
                        if index >= 0.0 && (index as usize) < items.len() =>
                    {
                        items[index as usize].clone()
                    }
                    (object @ Json::Map(_), Json::Text(key)) if object.has(&key) => {
                        object.get(&key).clone()
                    }
                    (object, member) => unknown(&format!(
                        "{{{}.{}}}",
                        spelled(&object).unwrap_or("?").trim_matches(['{', '}']),
                        member.scalar().unwrap_or_default()
                    )),
                }
            }
            Expression::Call(name, arguments) => {
                let arguments: Vec<_> = arguments
                    .iter()
                    .map(|argument| self.evaluate(argument, depth + 1))
                    .collect();
                match (name.as_str(), arguments.as_slice()) {
                    ("parameters" | "variables", [Json::Text(key)]) => {
                        self.look_up(name, key, depth)
                    }
                    _ => {
                        call(name, &arguments).unwrap_or_else(|| unknown(&format!("{{{name}()}}")))
                    }
                }
            }
        };
        let bytes = size(&value);
        self.spent.bytes.set(self.spent.bytes.get() + bytes);
        if bytes > MAX_VALUE_BYTES {
            self.spent.has_oversized_value.set(true);
            return unknown("{too large}");
        }
        value
    }

    fn look_up(&self, section: &str, key: &str, depth: usize) -> Json<'a> {
        let (name, open) = (format!("{section}/{}", key.to_ascii_lowercase()), || {
            unknown(&format!("{{{key}}}"))
        });
        if let Some(value) = self.known.borrow().get(&name) {
            return value.clone();
        }
        // One that refers to itself finds this.
        self.known.borrow_mut().insert(name.clone(), open());
        let declared = self.template.get(section).get(key);
        let value = match section {
            "variables" => self.value(declared, depth + 1),
            _ if declared
                .get("type")
                .string()
                .to_ascii_lowercase()
                .starts_with("secure") =>
            {
                open()
            }
            _ if self.given.has(key) => self.given.get(key).get("value").clone(),
            _ => self.value(declared.get("defaultValue"), depth + 1),
        };
        let value = if value.is_null() { open() } else { value };
        self.known.borrow_mut().insert(name, value.clone());
        value
    }
}

/// About how many bytes of memory it takes.
fn size(json: &Json) -> usize {
    let items: usize = json.items().iter().map(size).sum();
    let entries: usize = json
        .entries()
        .iter()
        .map(|(key, value)| key.len() + size(value))
        .sum();
    size_of::<Json>() + spelled(json).map_or(0, str::len) + items + entries
}

fn call<'a>(name: &str, arguments: &[Json<'a>]) -> Option<Json<'a>> {
    let is_open = arguments
        .iter()
        .any(|argument| matches!(argument, Json::Unknown(_)));
    let words = || {
        arguments
            .iter()
            .map(|each| {
                spelled(each)
                    .map(str::to_owned)
                    .or(each.scalar().map(Into::into))
            })
            .collect::<Option<Vec<_>>>()
    };
    let text = |text: String| {
        if is_open {
            unknown(&text)
        } else {
            Json::Text(text.into())
        }
    };
    Some(match (name, arguments) {
        ("concat" | "union", _) if arguments.iter().any(|each| matches!(each, Json::List(_))) => {
            Json::List(
                arguments
                    .iter()
                    .flat_map(|each| {
                        if let Json::List(items) = each {
                            items.as_slice()
                        } else {
                            std::slice::from_ref(each)
                        }
                    })
                    .cloned()
                    .collect(),
            )
        }
        ("concat", _) => text(words()?.concat()),
        ("format", [Json::Text(_), ..]) => text(format(&words()?)?),
        ("resourceid", _) => {
            let words = words()?;
            let (scope, [kind, names @ ..]) =
                words.split_at(words.iter().position(|word| word.contains('/'))?)
            else {
                return None;
            };
            let (provider, kinds) = kind.split_once('/')?;
            let scope = ["subscriptions", "resourceGroups"][2usize.checked_sub(scope.len())?..]
                .iter()
                .zip(scope)
                .map(|(key, name)| format!("/{key}/{name}"));
            let names = kinds
                .split('/')
                .zip(names.iter().flat_map(|name| name.split('/')))
                .map(|(kind, name)| format!("/{kind}/{name}"));
            text(
                scope
                    .chain([format!("/providers/{provider}")])
                    .chain(names)
                    .collect(),
            )
        }
        ("tolower", [_]) => text(words()?.concat().to_lowercase()),
        ("string", [_]) => text(words()?.concat()),
        ("int", [value]) => Json::Number(value.scalar()?.parse::<i32>().ok()?.into()),
        ("split", [Json::Text(whole), Json::Text(separator)]) if !separator.is_empty() => {
            // One more part than fits is enough for the value to be refused.
            let parts = whole
                .split(&**separator)
                .take(MAX_VALUE_BYTES / size_of::<Json>() + 1);
            Json::List(
                parts
                    .map(|part| Json::Text(part.to_owned().into()))
                    .collect(),
            )
        }
        ("createarray", _) => Json::List(arguments.to_vec()),
        ("createobject", _) => Json::Map(
            arguments
                .chunks(2)
                .map(|pair| Some((pair[0].text()?.to_owned().into(), pair.get(1)?.clone())))
                .collect::<Option<_>>()?,
        ),
        ("if", [Json::Bool(holds), then, otherwise]) => {
            if *holds { then } else { otherwise }.clone()
        }
        ("equals", [a, b]) => Json::Bool(a.scalar().and(b.scalar()).map(|_| a == b)?),
        ("not", [Json::Bool(holds)]) => Json::Bool(!holds),
        ("true" | "false", []) => Json::Bool(name == "true"),
        ("null", []) => Json::Null,
        _ => return None,
    })
}

/// The first word, with each `{n}` replaced by a later one.
fn format(words: &[String]) -> Option<String> {
    let mut pieces = words.first()?.split('{');
    let mut text = pieces.next()?.to_owned();
    for piece in pieces {
        if text.len() > MAX_VALUE_BYTES {
            break;
        }
        let (index, rest) = piece.split_once('}')?;
        text.extend([words.get(usize::from(index.parse::<u8>().ok()?) + 1)?, rest]);
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::{File, json};

    fn worked(variables: &str, expression: &str) -> String {
        let text = format!(
            r#"{{"parameters": {{"a": {{"defaultValue": ["x"]}}, "open": {{}}, "key": {{"type": "securestring", "defaultValue": "hunter2"}}}},
                "variables": {{{variables}}}, "resources": [{{"type": "Microsoft.Network/t", "properties": "[{expression}]"}}]}}"#
        );
        let file = File::of("t.json", &text);
        match resources(&json::parse(&file).unwrap()[0]) {
            Ok(found) => format!("{:?}", found[0].get("properties")).replace(UNRESOLVED, ""),
            Err(refusal) => format!("{refusal:?}"),
        }
    }

    #[test]
    fn what_is_open_stays_open_and_keeps_its_spelling() {
        assert_eq!(
            worked(
                r#""v": "[format('{0}-{1}', parameters('a')[0], 2)]""#,
                "variables('v')"
            ),
            r#"Text("x-2")"#
        );
        assert_eq!(
            worked("", "concat(parameters('a'), parameters('open'))"),
            r#"List([Text("x"), Unknown("{open}")])"#
        );
        assert_eq!(
            worked("", "resourceId('g', 'M/p/c', parameters('open').n, 'c1')"),
            r#"Unknown("/resourceGroups/g/providers/M/p/{open.n}/c/c1")"#
        );
        assert_eq!(worked("", "parameters('key')"), r#"Unknown("{key}")"#);
    }

    #[test]
    fn a_variable_that_refers_to_itself_is_not_known() {
        assert!(worked(r#""v": "[variables('v')]""#, "variables('v')").starts_with("Unknown"));
    }

    #[test]
    fn variables_that_keep_doubling_are_refused() {
        for doubling in [
            "concat(V, V)",
            "createArray(V, V)",
            "format('{0}{0}', V)",
            "createObject('a', V, 'b', V)",
        ] {
            let variable = |i: usize| {
                format!(
                    r#""v{i}": "[{}]","#,
                    doubling.replace('V', &format!("variables('v{}')", i - 1))
                )
            };
            let variables = String::from_iter((1..30).map(variable)) + r#""v0": "xx""#;
            assert!(
                worked(&variables, "variables('v29')").contains("limit of 8 MB"),
                "{doubling}"
            );
        }
    }
}
