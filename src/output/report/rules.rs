//! The rules' own documentation, for `explain` and for `docs/rules.md`.

use super::Palette;
use crate::checks::{self, Check, CheckGroup};

pub fn one(check: &Check, palette: Palette) -> String {
    format!(
        "{}: {}\n\n{}\n",
        palette.bold(check.id),
        check.summary,
        check.explanation
    )
}

pub fn list(palette: Palette) -> String {
    let width = crate::checks::all()
        .map(|check| check.id.len())
        .max()
        .unwrap_or(0);
    let group = |CheckGroup { title, checks }: &CheckGroup| {
        let lines: String = checks
            .iter()
            .map(|check| format!("  {:width$}  {}\n", check.id, check.summary))
            .collect();
        format!("{}\n{lines}", palette.bold(title))
    };
    checks::groups().map(group).collect::<Vec<_>>().join("\n")
}

pub fn markdown<'a>(checks: impl IntoIterator<Item = &'a Check>) -> String {
    checks
        .into_iter()
        .map(|check| {
            format!(
                "\n### {}\n\n**{}.**\n\n{}\n",
                check.id, check.summary, check.explanation
            )
        })
        .collect()
}

pub fn reference() -> String {
    let groups: String = checks::groups()
        .map(|CheckGroup { title, checks }| format!("\n## {title}\n{}", markdown(*checks)))
        .collect();
    format!(
        "# Rules\n\nGenerated from the checks with `shiftcheck explain --format markdown`.\n{groups}"
    )
}
