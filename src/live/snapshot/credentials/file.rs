//! Reads a JSON credentials file, without ever quoting its content in an error.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde_json::Value;

use crate::source::{Secret, paths};

pub struct CredentialsFile {
    /// The file's name, as messages show it.
    pub name: String,
    /// The non-empty strings in the file. The keys are in lower case, because Go, and so the
    /// installer, matches them in any case.
    values: HashMap<String, Secret>,
}

impl CredentialsFile {
    pub fn read(path: &Path) -> Result<Self> {
        let file = paths::open(&paths::absolute(path))?;
        let fields: HashMap<String, Value> = serde_json::from_str(&file.text)
            .map_err(|_| anyhow!("{} is not a JSON object", file.name))?;

        let mut values = HashMap::new();
        for (key, value) in &fields {
            if let Some(text) = value.as_str()
                && !text.is_empty()
            {
                values.insert(key.to_lowercase(), Secret::new(text));
            }
        }
        Ok(Self {
            name: file.name.clone(),
            values,
        })
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.get(&key.to_lowercase()).map(Secret::expose)
    }

    pub fn require(&self, key: &str) -> Result<&str> {
        self.get(key)
            .with_context(|| format!("{} has no `{key}`", self.name))
    }
}
