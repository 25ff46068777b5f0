use crate::checks::{Check, Run};
use crate::diagnostic::prose::{self, quote};
use crate::diagnostic::{Finding, Severity};
use crate::firewall::Verdict;
use crate::net::Names;
use crate::platform::gcp::OnGcp;
use crate::platform::gcp::checks::on_gcp;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "gcp-unused-tag",
    summary: "No rule or route names a network tag",
    explanation: "\
A tag in the install-config does nothing unless a firewall rule or a route names it. That is a warning when flows of
the VMs that carry it are denied, and a note otherwise.",
    run: Run::PlatformNetwork(|results| on_gcp(results, run)),
};

fn run(
    on @ &OnGcp {
        results,
        deployment,
        ..
    }: &OnGcp,
) -> Vec<Finding> {
    let Some(vpc) = deployment
        .supplied
        .vpc
        .as_ref()
        .filter(|vpc| vpc.unread.is_empty())
    else {
        return Vec::new();
    };
    let named = on.named_tags();
    let finding = |tag: &Field<String>| {
        let carried = Names::exactly([tag.as_str()]);
        let mut denials = results
            .blocked()
            .flat_map(|result| result.steps())
            .filter(|step| step.verdict == Verdict::Deny);
        let hurts = denials.any(|step| {
            step.evaluation
                .as_ref()
                .is_some_and(|evaluation| evaluation.query.packets.target.covers(&carried))
        });
        let known = if named.is_empty() {
            "its rules name no tags".to_owned()
        } else {
            format!(
                "its rules name {}",
                prose::and(named.keys().map(|name| quote(name)))
            )
        };
        let message = format!(
            "no rule of network {} names the tag {}",
            quote(&vpc.id.name),
            quote(tag)
        );
        Finding::new(
            if hurts {
                Severity::Warning
            } else {
                Severity::Note
            },
            &tag.at,
            message,
            format!("have rules made for it, or use another tag; {known}"),
        )
    };
    let misspelt: Vec<_> = super::tag_near_miss::pairs(on)
        .into_iter()
        .map(|(tag, ..)| &tag.value)
        .collect();
    on.user_tags()
        .filter(|tag| !named.contains_key(tag.as_str()) && !misspelt.contains(&&tag.value))
        .map(finding)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::{OPEN, TAGGED};

    #[test]
    fn is_a_warning_only_where_flows_are_denied() {
        CHECK
            .on(TAGGED)
            .rules(&["a allow all to=cp"])
            .warns("compute[0].platform.gcp.tags[0]", "its rules name `cp`");
        CHECK
            .on(TAGGED)
            .rules(&["a allow all to=cp", OPEN])
            .notes("compute[0].platform.gcp.tags[0]", "`worker`");
        CHECK.on(TAGGED).passes();
    }
}
