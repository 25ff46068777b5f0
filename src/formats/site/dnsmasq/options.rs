//! The options that dnsmasq knows.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::diagnostic::prose;

static OPTIONS: LazyLock<BTreeMap<&str, KnownOption>> = LazyLock::new(|| {
    let lines = include_str!("options.txt").lines();
    let options = lines.filter(|line| !line.starts_with('#')).map(parse);
    options.map(|option| (option.name, option)).collect()
});

#[derive(Clone, Copy)]
pub struct KnownOption {
    pub name: &'static str,
    pub value: Value,
    pub may_repeat: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Required,
    Optional,
    Forbidden,
}

pub fn find(name: &str) -> Option<KnownOption> {
    OPTIONS.get(name).copied()
}

/// The option that `word` is probably a typo of.
pub fn nearest(word: &str) -> Option<&'static str> {
    prose::nearest(word, OPTIONS.keys().copied())
}

fn parse(line: &'static str) -> KnownOption {
    let form = line.strip_suffix(" once").unwrap_or(line);
    let value = if form.ends_with("[=]") {
        Value::Optional
    } else if form.ends_with('=') {
        Value::Required
    } else {
        Value::Forbidden
    };
    KnownOption {
        name: form.trim_end_matches(['[', '=', ']']),
        value,
        may_repeat: form == line,
    }
}
