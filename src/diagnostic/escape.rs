//! Keeps the user's names as text in whatever they are written into.

use crate::diagnostic::prose::printable;

pub fn shell(word: &str) -> String {
    let is_plain = !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.,:/=@".contains(c));
    if is_plain {
        word.to_owned()
    } else {
        format!("'{}'", printable(word).replace('\'', r"'\''"))
    }
}

/// For a command that the user completes: `blank` stands for a word that is not known.
pub fn shell_or(word: &str, blank: &str) -> String {
    shell(if word.is_empty() { blank } else { word })
}

pub fn hcl(text: &str) -> String {
    serde_json::Value::from(printable(text))
        .to_string()
        .replace("${", "$${")
        .replace("%{", "%%{")
}

pub fn hcl_list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    format!(
        "[{}]",
        Vec::from_iter(items.into_iter().map(|item| hcl(item.as_ref()))).join(", ")
    )
}

pub fn markdown(text: &str) -> String {
    printable(text).chars().fold(String::new(), |mut safe, c| {
        match c {
            '<' => safe += "&lt;",
            '&' => safe += "&amp;",
            // Or it would call on a user of that name.
            '@' => safe += "&#64;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' => safe.extend(['\\', c]),
            _ => safe.push(c),
        }
        safe
    })
}

/// A spreadsheet takes what starts with one of these for a formula.
pub fn cell(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text
    }
}

/// For a shell or HCL, in which a comment ends with its line.
pub fn comments(lines: impl IntoIterator<Item = String>) -> String {
    lines
        .into_iter()
        .map(|line| format!("# {}\n", printable(&line)))
        .collect()
}

/// Arguments with their `=` in line, as `terraform fmt` leaves them.
pub fn hcl_body(indent: usize, arguments: &[(&str, String)]) -> String {
    let width = arguments
        .iter()
        .map(|(key, _)| key.len())
        .max()
        .unwrap_or(0);
    arguments
        .iter()
        .map(|(key, value)| format!("{:indent$}{key:width$} = {value}\n", ""))
        .collect()
}

/// A Markdown heading and list, or nothing if there are no lines.
pub fn section(title: &str, lines: impl Iterator<Item = String>) -> String {
    let list: String = lines
        .map(|line| format!("- {}\n", markdown(&line.replace('`', ""))))
        .collect();
    if list.is_empty() {
        list
    } else {
        format!("\n## {title}\n\n{list}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_breaks_out() {
        assert_eq!(shell("--network=a';$(id)\n"), r"'--network=a'\'';$(id)\n'");
        assert_eq!(hcl("\"${file(x)}%{if}"), r#""\"$${file(x)}%%{if}""#);
        assert_eq!(markdown("a|<b>[c]"), r"a\|&lt;b>\[c\]");
        assert_eq!(comments(["a\nrm".to_owned()]), "# a\\nrm\n");
    }
}
