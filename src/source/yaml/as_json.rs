//! Turns the YAML that a cloud's CLI prints into the tree that its JSON would give.

use std::borrow::Cow;

use super::{Node, NodeStyle, NodeValue};
use crate::source::File;
use crate::source::json::Json;
use crate::source::scalar::Scalar;

impl Node {
    /// The strings of the result borrow from `file` where they can, and so keep their positions.
    pub fn as_export<'a>(&self, file: &'a File) -> Json<'a> {
        match &self.value {
            NodeValue::Scalar(text, meaning) => self.scalar_as_export(text, *meaning, file),
            NodeValue::List(items) => {
                Json::List(items.iter().map(|item| item.as_export(file)).collect())
            }
            NodeValue::Map(entries) => {
                let mut map = Vec::new();
                for (key, value) in entries.iter() {
                    map.push((key.text_in(file), value.as_export(file)));
                }
                Json::Map(map)
            }
        }
    }

    /// gcloud and az write each boolean and number in one way. Other text that Go would take for
    /// one, such as the tag `n` or the name `1e3`, is a string to them.
    fn scalar_as_export<'a>(&self, text: &str, meaning: Scalar, file: &'a File) -> Json<'a> {
        match meaning {
            Scalar::Null => Json::Null,
            Scalar::Bool(flag) if text.eq_ignore_ascii_case(&flag.to_string()) => Json::Bool(flag),
            Scalar::Int(number) if text == number.to_string() => Json::Number(number as f64),
            _ => Json::Text(self.text_in(file)),
        }
    }

    fn text_in<'a>(&self, file: &'a File) -> Cow<'a, str> {
        let text = self.text().unwrap_or_default();
        let mut written = file.text.get(self.span.clone()).unwrap_or_default();
        if self.form == NodeStyle::Quoted {
            written = written.trim_matches(['"', '\'']);
        }
        if written == text {
            Cow::Borrowed(written)
        } else {
            Cow::Owned(text.to_owned())
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::source::yaml::parse;

    #[test]
    fn gives_the_same_tree_as_json_and_keeps_the_positions() {
        let file = File::of(
            "rules.yaml",
            "name: ssh\ndisabled: false\npriority: 900\nports: ['22']\ntags: [n, 1e3]\nid: null\n",
        );
        let rule = parse(&file).documents[0].as_export(&file);

        let expected = json!({
            "name": "ssh", "disabled": false, "priority": 900,
            "ports": ["22"], "tags": ["n", "1e3"], "id": null,
        });
        for (key, value) in Json::from(expected).entries() {
            assert_eq!(rule.get(key), value, "{key}");
        }
        assert_eq!(rule.location(&file).position(), (1, 7));
        assert_eq!(
            rule.get("ports").items()[0].location(&file).position(),
            (4, 9)
        );
    }
}
