//! Ties a finding about an absent setting to the misspelt key that was meant to set it.

use std::collections::HashMap;

use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::formats::install_config::InstallConfig;
use crate::formats::install_config::unknown::parents_of;
use crate::source::{DecodeIssue, Location};

/// Until 4.21 the misspelt key itself is only a warning, so the error has to name the cause too.
pub fn name_as_cause(findings: &mut [Finding], config: &InstallConfig) {
    let misspelt_keys = by_intended_path(config);
    if misspelt_keys.is_empty() {
        return;
    }
    for finding in findings.iter_mut().filter(|finding| finding.at.absent) {
        let path = &finding.at.path;
        let mut own_and_outer = std::iter::once(path.as_str()).chain(parents_of(path));
        let cause = own_and_outer.find_map(|path| misspelt_keys.get(path));
        if let Some(&at) = cause {
            let key = quote(at.key());
            finding.help = format!(
                "correct the misspelt key {key}\notherwise, {}",
                finding.help
            );
            finding.related.push((at.clone(), "misspelt".to_owned()));
        }
    }
}

/// Each unknown key that is a typo of a known one, by the path that it was meant to have.
fn by_intended_path(config: &InstallConfig) -> HashMap<String, &Location> {
    let mut misspelt_keys = HashMap::new();
    for issue in &config.decode_issues {
        if let DecodeIssue::UnknownKey {
            at,
            key,
            known_keys,
            ..
        } = issue
            && let Some(intended) = prose::nearest(key, known_keys.iter().copied())
            && let Some(block) = at.path.strip_suffix(key)
        {
            misspelt_keys.insert(format!("{block}{intended}"), at);
        }
    }
    misspelt_keys
}

#[cfg(test)]
mod tests {
    use crate::testing::given;

    /// The help of the finding at `path`.
    fn help_at(yaml: &str, path: &str) -> String {
        let mut findings = given(yaml).findings().into_iter();
        let finding = findings.find(|finding| finding.at.path == path);
        finding.unwrap().help
    }

    #[test]
    fn a_required_key_that_is_misspelt_is_named() {
        let help = help_at("platform: {aws: {regoin: a}}", "platform.aws.region");
        assert!(
            help.starts_with("correct the misspelt key `regoin`"),
            "{help}"
        );
    }

    #[test]
    fn so_is_the_block_that_should_have_held_it() {
        let yaml = "platform: {nutanix: {prismCentrl: {}}}";
        let help = help_at(yaml, "platform.nutanix.prismCentral.endpoint.address");
        assert!(
            help.starts_with("correct the misspelt key `prismCentrl`"),
            "{help}"
        );
    }

    #[test]
    fn another_unknown_key_changes_nothing() {
        let help = help_at("platform: {aws: {colour: a}}", "platform.aws.region");
        assert!(!help.contains("misspelt"), "{help}");
    }
}
