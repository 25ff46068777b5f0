//! Evaluates the expressions in a template, with its parameters at their defaults.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use super::expression::{self, ArmExpression};
use super::{MAX_VALUE_BYTES, functions, unresolved};
use crate::platform::azure::exports::fields::partial_text;
use crate::source::json::Json;

/// Deeper nesting could overflow the stack.
const MAX_DEPTH: usize = 150;
/// What all the expressions in a file may produce together. Those after that stay unresolved.
const MAX_TOTAL_BYTES: usize = 64 << 20;

/// What the expressions have produced so far. A template shares it with those nested in it.
#[derive(Default)]
pub struct MemoryUse {
    bytes: Cell<usize>,
    pub has_oversized_value: Cell<bool>,
}

impl MemoryUse {
    fn is_over_limit(&self) -> bool {
        self.bytes.get() > MAX_TOTAL_BYTES || self.has_oversized_value.get()
    }
}

/// The two sections of a template in which an expression can look up a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TemplateSection {
    Parameters,
    Variables,
}

pub struct TemplateEvaluator<'j, 'a> {
    template: &'j Json<'a>,
    /// The parameters that the enclosing template passes to this one.
    passed_parameters: Json<'a>,
    /// The parameters and variables that have been evaluated, by their name in lower case.
    cache: RefCell<HashMap<(TemplateSection, String), Json<'a>>>,
    memory: &'j MemoryUse,
}

impl<'j, 'a> TemplateEvaluator<'j, 'a> {
    pub fn new(template: &'j Json<'a>, memory: &'j MemoryUse) -> Self {
        Self {
            template,
            passed_parameters: Json::Null,
            cache: RefCell::default(),
            memory,
        }
    }

    /// The evaluator for a nested template that has parameters and variables of its own.
    pub fn for_nested<'n>(
        &'n self,
        template: &'n Json<'a>,
        parameters: &Json<'a>,
    ) -> TemplateEvaluator<'n, 'a> {
        TemplateEvaluator {
            passed_parameters: self.resolve(parameters),
            ..TemplateEvaluator::new(template, self.memory)
        }
    }

    /// A copy of `json` in which each expression is replaced by its value.
    pub fn resolve(&self, json: &Json<'a>) -> Json<'a> {
        self.resolve_at(json, 0)
    }

    fn resolve_at(&self, json: &Json<'a>, depth: usize) -> Json<'a> {
        if depth > MAX_DEPTH {
            return unresolved("{too deep}");
        }
        match json {
            Json::Text(text) => self
                .resolve_text(text, depth)
                .unwrap_or_else(|| json.clone()),
            Json::List(items) => {
                let resolved = items.iter().map(|item| self.resolve_at(item, depth + 1));
                Json::List(resolved.collect())
            }
            Json::Map(_) => self.resolve_object(json, depth),
            _ => json.clone(),
        }
    }

    /// Returns `None` for a plain string, which stays as it is.
    fn resolve_text(&self, text: &str, depth: usize) -> Option<Json<'a>> {
        let after_bracket = text.strip_prefix('[')?;
        // `[[` is the escape for a string that starts with a bracket.
        if after_bracket.starts_with('[') {
            return Some(Json::Text(after_bracket.to_owned().into()));
        }
        match expression::parse(after_bracket.strip_suffix(']')?) {
            Some(expression) => Some(self.evaluate(&expression, depth + 1)),
            None => Some(unresolved("{an expression}")),
        }
    }

    fn resolve_object(&self, object: &Json<'a>, depth: usize) -> Json<'a> {
        let mut entries = Vec::with_capacity(object.entries().len());
        for (key, value) in object.entries() {
            entries.push((key.clone(), self.resolve_at(value, depth + 1)));
        }
        let mut resolved = Json::Map(entries);
        // A copy loop creates the property that it names.
        for copy_loop in object.get("copy").items() {
            if let Some(key) = copy_loop.get("name").text() {
                resolved.set(key, unresolved("{a copy loop}"));
            }
        }
        resolved
    }

    fn evaluate(&self, expression: &ArmExpression, depth: usize) -> Json<'a> {
        if depth > MAX_DEPTH || self.memory.is_over_limit() {
            return unresolved("{too large}");
        }
        let value = match expression {
            ArmExpression::Text(text) => Json::Text(text.clone().into()),
            ArmExpression::Number(number) => Json::Number(*number),
            ArmExpression::Member { container, key } => {
                let container = self.evaluate(container, depth + 1);
                let key = self.evaluate(key, depth + 1);
                member(&container, &key)
            }
            ArmExpression::Call {
                function,
                arguments,
            } => self.call(function, arguments, depth),
        };

        let bytes = approximate_size(&value);
        self.memory.bytes.set(self.memory.bytes.get() + bytes);
        if bytes > MAX_VALUE_BYTES {
            self.memory.has_oversized_value.set(true);
            return unresolved("{too large}");
        }
        value
    }

    fn call(&self, function: &str, arguments: &[ArmExpression], depth: usize) -> Json<'a> {
        let mut values = Vec::new();
        for argument in arguments {
            values.push(self.evaluate(argument, depth + 1));
        }
        match (function, values.as_slice()) {
            ("parameters", [Json::Text(name)]) => {
                self.look_up(TemplateSection::Parameters, name, depth)
            }
            ("variables", [Json::Text(name)]) => {
                self.look_up(TemplateSection::Variables, name, depth)
            }
            _ => functions::call(function, &values)
                .unwrap_or_else(|| unresolved(&format!("{{{function}()}}"))),
        }
    }

    fn look_up(&self, section: TemplateSection, name: &str, depth: usize) -> Json<'a> {
        let key = (section, name.to_ascii_lowercase());
        if let Some(value) = self.cache.borrow().get(&key) {
            return value.clone();
        }
        // A value that refers to itself finds this in the cache.
        let placeholder = unresolved(&format!("{{{name}}}"));
        self.cache
            .borrow_mut()
            .insert(key.clone(), placeholder.clone());

        let value = match section {
            TemplateSection::Parameters => self.parameter(name, depth),
            TemplateSection::Variables => {
                self.resolve_at(self.template.get("variables").get(name), depth + 1)
            }
        };
        if value.is_null() {
            return placeholder;
        }
        self.cache.borrow_mut().insert(key, value.clone());
        value
    }

    /// Returns null if the value is not known. A secure parameter is never read, so that no report
    /// can show it.
    fn parameter(&self, name: &str, depth: usize) -> Json<'a> {
        let declaration = self.template.get("parameters").get(name);
        let parameter_type = declaration.get("type").string().to_ascii_lowercase();
        if parameter_type.starts_with("secure") {
            Json::Null
        } else if self.passed_parameters.has(name) {
            self.passed_parameters.get(name).get("value").clone()
        } else {
            self.resolve_at(declaration.get("defaultValue"), depth + 1)
        }
    }
}

/// `container.key` or `container[key]`.
fn member<'a>(container: &Json<'a>, key: &Json) -> Json<'a> {
    if let Json::Number(index) = *key
        && index >= 0.0
        && let Some(item) = container.items().get(index as usize)
    {
        return item.clone();
    }
    if let Some(key) = key.text()
        && container.has(key)
    {
        return container.get(key).clone();
    }
    let container = partial_text(container).unwrap_or("?");
    let container = container.trim_matches(['{', '}']);
    let key = key.scalar().unwrap_or_default();
    unresolved(&format!("{{{container}.{key}}}"))
}

/// In bytes of memory.
fn approximate_size(json: &Json) -> usize {
    let mut size = size_of::<Json>() + partial_text(json).map_or(0, str::len);
    for item in json.items() {
        size += approximate_size(item);
    }
    for (key, value) in json.entries() {
        size += key.len() + approximate_size(value);
    }
    size
}
