use crate::checks::{Check, Run};
use crate::cluster::role::Role;
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Finding, Severity};
use crate::platform::gcp::OnGcp;
use crate::platform::gcp::checks::on_gcp;
use crate::platform::gcp::user_tags;

pub const CHECK: Check = Check {
    id: "gcp-user-tags-as-network-tags",
    summary: "`userTags` or `userLabels` is taken for network tags",
    explanation:
        "\
`userTags` are resource-manager tags, and `userLabels` are labels. VPC rules see neither. It is a warning when a rule
names the key or value of one as a tag that no VM has, and a note when there are `userTags` and no network tags at all.",
    run: Run::PlatformNetwork(|results| on_gcp(results, run)),
};

const HELP: &str = "put network tags in `platform.gcp.defaultMachinePlatform.tags`, or in each pool's `platform.gcp.tags`";

fn run(
    on @ &OnGcp {
        cluster,
        gcp,
        deployment,
        ..
    }: &OnGcp,
) -> Vec<Finding> {
    let (named, carried) = (on.named_tags(), deployment.tags());
    let words = [&gcp.user_tags, &gcp.user_labels]
        .into_iter()
        .flat_map(|list| list.iter().flatten().map(move |word| (list.at.key(), word)));
    let mistaken = words.filter(|(_, word)| !carried.contains(word.as_str())).filter_map(|(key, word)| {
        let at = named.get(word.as_str())?;
        let message = format!(
            "a firewall rule names the network tag {}, but `{key}` are not network tags, so no VM gets it",
            quote(word)
        );
        let severity =
            if key == "userTags" || on.results.blocked().next().is_some() { Severity::Warning } else { Severity::Note };
        Some(Finding::new(severity, &word.at, message, HELP).related(at, "names it"))
    });
    let mut findings: Vec<_> = mistaken.collect();
    if findings.is_empty()
        && !gcp.user_tags.is_empty()
        && Role::ALL
            .iter()
            .all(|&role| user_tags(cluster, gcp, role).is_empty())
    {
        findings.push(Finding::note(
            &gcp.user_tags.at,
            "`userTags` are not network tags, so VPC firewall rules never see them",
            format!("if that was the aim, {HELP}"),
        ));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::SHARED;

    #[test]
    fn a_rule_that_names_one_makes_it_a_warning() {
        let given = || {
            CHECK.on(&SHARED.replace(
                "region",
                "userTags: [{parentID: '1', key: fw, value: ocp}], region",
            ))
        };
        given().notes("platform.gcp.userTags", "not network tags");
        given()
            .rules(&["a allow all to=ocp"])
            .warns("platform.gcp.userTags[0].value", "no VM gets it");
    }
}
