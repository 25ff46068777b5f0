//! Tells from its name whether a file is a backup or a template of another one.

/// These say in which form a file is saved, and not what it is about.
const DATA_EXTENSIONS: [&str; 12] = [
    "yaml", "yml", "json", "ini", "txt", "age", "asc", "enc", "gpg", "cfg", "conf", "zone",
];
const BACKUP_WORDS: [&str; 17] = [
    "back", "backup", "bak", "bck", "bk", "bkp", "bkup", "copy", "disabled", "old", "orig",
    "original", "prev", "previous", "rpmsave", "save", "saved",
];
const TEMPLATE_WORDS: [&str; 12] = [
    "dist", "envsubst", "erb", "example", "gotmpl", "j2", "jinja", "sample", "template", "tftpl",
    "tmpl", "tpl",
];
/// The shortest date is YYMMDD.
const MIN_DATE_DIGITS: usize = 6;

#[derive(Debug, PartialEq)]
pub struct CopyName {
    /// The name without its extension and its marks, which a copy shares with its original.
    pub stem: String,
    pub kind: CopyKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CopyKind {
    Original,
    /// Such as `firewall.json.bak`, `firewall-old.json` or `hosts~`.
    Backup,
    /// Such as `firewall.json.j2` or `hosts.example`.
    Template,
    /// Such as `install-config-template.yaml`. An export of such a name may be an ARM template.
    TemplateWithDataExtension,
}

impl CopyKind {
    pub fn is_template(self) -> bool {
        matches!(self, Self::Template | Self::TemplateWithDataExtension)
    }
}

impl CopyName {
    /// `name` is in lower case, and has no folder.
    pub fn of(name: &str) -> Self {
        // Anywhere else in a name, `in` is an ordinary word.
        if let Some(original) = name.strip_suffix(".in") {
            let stem = Self::of(original.trim_end_matches(".in")).stem;
            let kind = CopyKind::Template;
            return Self { stem, kind };
        }
        let words: Vec<&str> = name
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let (stem, marks) = words.split_at(start_of_marks(&words));
        Self {
            stem: stem.join("-"),
            kind: kind_of(name, marks),
        }
    }
}

/// The marks are the extension and the words for a copy, with any numbers that follow them.
fn start_of_marks(words: &[&str]) -> usize {
    let mut start = words.len();
    for (index, word) in words.iter().enumerate().skip(1).rev() {
        if is_extension(word) || is_among(word, &BACKUP_WORDS) || is_among(word, &TEMPLATE_WORDS) {
            start = index;
        } else if !is_number(word) {
            break;
        }
    }
    start
}

fn kind_of(name: &str, marks: &[&str]) -> CopyKind {
    // Editors leave these behind, and a file that has been hidden is not meant to be used.
    let is_marked_by_editor = name.starts_with(['.', '#']) || name.ends_with('~');
    let has_backup_word = marks.iter().any(|word| is_among(word, &BACKUP_WORDS));
    if is_marked_by_editor || has_backup_word || ends_with_date(marks) {
        return CopyKind::Backup;
    }
    if !marks.iter().any(|word| is_among(word, &TEMPLATE_WORDS)) {
        return CopyKind::Original;
    }
    if marks.last().is_some_and(|word| is_extension(word)) {
        CopyKind::TemplateWithDataExtension
    } else {
        CopyKind::Template
    }
}

/// A short number after the extension may be a release, as in `install-config.yaml.4.19`.
fn ends_with_date(marks: &[&str]) -> bool {
    let numbers = marks.iter().rev().take_while(|word| is_number(word));
    numbers.map(|number| number.len()).sum::<usize>() >= MIN_DATE_DIGITS
}

fn is_extension(word: &str) -> bool {
    DATA_EXTENSIONS.contains(&word)
}

/// A number may follow the word, as in `bak2` and `jinja2`.
fn is_among(word: &str, known_words: &[&str]) -> bool {
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
    known_words.contains(&word) || known_words.contains(&letters)
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_names(names: &[&str], stem: &str, kind: CopyKind) {
        for name in names {
            let stem = stem.to_owned();
            assert_eq!(CopyName::of(name), CopyName { stem, kind }, "{name}");
        }
    }

    #[test]
    fn a_backup_has_the_stem_of_its_original() {
        assert_names(&["firewall.json"], "firewall", CopyKind::Original);
        let backups = [
            "firewall.json.bak",
            "firewall.json.bak2",
            "firewall.json~",
            ".firewall.json",
            "firewall.bak",
            "firewall-old.json",
            "firewall copy 2.json",
            "firewall.json.2026-01-31",
            "firewall.json.4711.2026-01-31@10:00:00~",
            "firewall.json.j2.orig",
        ];
        assert_names(&backups, "firewall", CopyKind::Backup);
    }

    #[test]
    fn a_template_has_the_stem_of_its_original() {
        let stem = "install-config";
        let templates = [
            "install-config.yaml.j2",
            "install-config.tmpl",
            "install-config.yaml.in",
        ];
        assert_names(&templates, stem, CopyKind::Template);
        let with_extension = ["install-config-template.yaml", "install-config.example.yml"];
        assert_names(&with_extension, stem, CopyKind::TemplateWithDataExtension);
    }

    #[test]
    fn a_variant_or_a_dated_export_is_an_original() {
        for name in [
            "install-config.yaml.aws",
            "install-config.yaml.4.19",
            "firewall-2026-01-31.json",
            "hosts.311",
            "backup.json",
            "ocp-in.yaml",
            "template.json",
            "backup-rules.json",
        ] {
            assert_eq!(CopyName::of(name).kind, CopyKind::Original, "{name}");
        }
    }
}
