use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::settings::Settings;

pub const CHECK: Check = Check {
    id: "unknown-rule",
    summary: "`severity` names a rule that does not exist",
    explanation: "\
An entry under `severity` in shiftcheck.yaml has no effect unless it names a rule. A gate that was meant to be stricter then
stays as it was.",
    run: Run::Settings(run),
};

fn run(settings: &Settings) -> Vec<Finding> {
    let unknown = settings
        .severities
        .iter()
        .filter_map(|(rule, entry)| Some((rule, entry, crate::checks::find(rule).err()?)));
    unknown
        .map(|(rule, entry, help)| {
            Finding::warning(&entry.at, format!("there is no rule {}", quote(rule)), help)
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::File;

    #[test]
    fn a_misspelt_rule_gets_its_neighbour() {
        let file = File::of(
            "shiftcheck.yaml",
            "severity: {proxy-urls: note, unknown-key: error}\n",
        );
        let findings = run(&Settings::default().overlay(&file, "/".as_ref()).unwrap());
        assert_eq!(
            Vec::from_iter(findings.iter().map(|finding| finding.help.as_str())),
            ["did you mean `proxy-url`?"]
        );
    }
}
