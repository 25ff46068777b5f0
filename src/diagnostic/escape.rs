//! Escapes the user's text for shell, HCL, Markdown and CSV, so that it is never run or rendered
//! as code.

use crate::diagnostic::prose::printable;

/// One word of a shell command, in quotes if it needs them.
pub fn shell(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.,:/=@".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", printable(word).replace('\'', r"'\''"))
    }
}

/// Like `shell`, for a command that the user completes. `placeholder` stands for a word that is not
/// known.
pub fn shell_or(word: &str, placeholder: &str) -> String {
    shell(if word.is_empty() { placeholder } else { word })
}

/// The value of a shell variable, which stops the script if it is unset. `name` holds only letters,
/// digits and `_`.
pub fn shell_variable(name: &str) -> String {
    format!("\"${{{}:?}}\"", name.to_ascii_uppercase())
}

/// A quoted HCL string, in which Terraform interpolates nothing.
pub fn hcl(text: &str) -> String {
    serde_json::Value::from(printable(text))
        .to_string()
        .replace("${", "$${")
        .replace("%{", "%%{")
}

/// An HCL list of strings, on one line.
pub fn hcl_list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let strings: Vec<String> = items.into_iter().map(|item| hcl(item.as_ref())).collect();
    format!("[{}]", strings.join(", "))
}

/// Text that Markdown shows as it is, also inside a table.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for c in printable(text).chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '&' => escaped.push_str("&amp;"),
            // In a comment on a pull request, `@name` would notify the user of that name.
            '@' => escaped.push_str("&#64;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' => {
                escaped.push('\\');
                escaped.push(c);
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Like [`markdown`], for a sentence outside a table. What it has in backticks is shown as code.
pub fn markdown_sentence(sentence: &str) -> String {
    let pieces: Vec<&str> = sentence.split('`').collect();
    let mut escaped = String::new();
    for (position, piece) in pieces.iter().enumerate() {
        let is_in_backticks = position % 2 == 1 && position + 1 < pieces.len();
        // A careless reader of Markdown might take a tag for HTML even inside backticks.
        if is_in_backticks && !piece.is_empty() && !piece.contains('<') {
            escaped += &format!("`{}`", printable(piece));
        } else {
            escaped += &markdown(piece);
        }
    }
    escaped
}

/// A CSV cell. A spreadsheet takes text that starts with `=`, `+`, `-` or `@` for a formula, unless
/// a `'` stands in front.
pub fn cell(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text
    }
}

/// Comment lines for a shell or HCL. A comment ends with its line, so line breaks are escaped.
pub fn comments(lines: impl IntoIterator<Item = String>) -> String {
    lines
        .into_iter()
        .map(|line| format!("# {}\n", printable(&line)))
        .collect()
}

/// The arguments of an HCL block with their `=` in line, as `terraform fmt` leaves them. The values
/// must already be HCL.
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
        .map(|line| format!("- {}\n", markdown_sentence(&line)))
        .collect();
    if list.is_empty() {
        String::new()
    } else {
        format!("\n## {title}\n\n{list}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn special_characters_stay_text_in_each_format() {
        assert_eq!(shell("--network=a';$(id)\n"), r"'--network=a'\'';$(id)\n'");
        assert_eq!(hcl("\"${file(x)}%{if}"), r#""\"$${file(x)}%%{if}""#);
        assert_eq!(markdown("a|<b>[c]"), r"a\|&lt;b>\[c\]");
        assert_eq!(comments(["a\nrm".to_owned()]), "# a\\nrm\n");
    }

    #[test]
    fn a_sentence_keeps_its_code_and_nothing_else_becomes_markup() {
        assert_eq!(
            markdown_sentence("run `a_b > c` *now*"),
            r"run `a_b > c` \*now\*"
        );
        assert_eq!(markdown_sentence("`a`[b](c)`"), r"`a`\[b\](c)");
        assert_eq!(markdown_sentence("`<b>` and ``"), "&lt;b> and ");
    }
}
