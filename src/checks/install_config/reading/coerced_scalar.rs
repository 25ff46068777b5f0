use super::decoded_files::decode_issues;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::source::DecodeIssue;
use crate::source::edit::Edit;

pub const CHECK: Check = Check {
    id: "coerced-scalar",
    summary: "An unquoted value is read as something else",
    explanation: "\
YAML 1.1 reads `010` as the number 8, `no` as false and `4.10` as 4.1. In a string field the installer then uses the
converted value, so `name: 010` makes a cluster named `8`. Put the value in quotes.",
    run: Run::Reading(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    decode_issues(cluster).filter_map(describe).collect()
}

fn describe(issue: &DecodeIssue) -> Option<Finding> {
    let finding = match issue {
        // Quotes would not make `hyperthreading: on` valid, and `invalid-value` reports it.
        DecodeIssue::Coerced { at, .. } if at.key() == "hyperthreading" => return None,
        DecodeIssue::Coerced { at, written, read } => Finding::warning(
            at,
            format!("unquoted, {} is read as {}", quote(written), quote(read)),
            format!("write \"{written}\""),
        ),
        DecodeIssue::CoercedSecret { at } => Finding::warning(
            at,
            format!(
                "unquoted, the value of {} is read as other text",
                quote(at.key())
            ),
            "put the value in quotes",
        ),
        _ => return None,
    };
    let edit = Edit::quote_scalar(&finding.at);
    Some(finding.with_safe_edit(edit))
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn warns_only_when_the_text_changes() {
        CHECK
            .on("metadata: {name: 010}")
            .warns("metadata.name", "read as `8`");
        CHECK
            .on("metadata: {name: no}")
            .warns("metadata.name", "read as `false`");
        CHECK.on("metadata: {name: 123}").passes();
        CHECK.on("metadata: {labels: {managed: True}}").passes();
    }

    #[test]
    fn shows_neither_form_of_a_password() {
        let given = CHECK.on("platform: {vsphere: {password: 0777}}");
        given.warns("platform.vsphere.password", "is read as other text");
    }
}
