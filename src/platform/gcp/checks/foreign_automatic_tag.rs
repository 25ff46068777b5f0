use std::collections::BTreeMap;

use crate::checks::{Check, Run};
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Finding, Severity};
use crate::platform::gcp::OnGcp;
use crate::platform::gcp::automatic_id;
use crate::platform::gcp::checks::on_gcp;
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "gcp-foreign-automatic-tag",
    summary: "A rule names the automatic tag of another install",
    explanation: "\
Automatic tags such as `demo-x7k2p-worker` hold an infra ID that is drawn anew for each install. A rule that names one
was left by an earlier install, or copied from one, and will not match the new VMs. It is a warning if flows are denied.

If the ID is this cluster's own, supply its manifests, its `metadata.json` or its instances, and the rules count.",
    run: Run::PlatformNetwork(|results| on_gcp(results, run)),
};

fn run(
    on @ &OnGcp {
        results,
        cluster,
        deployment,
        ..
    }: &OnGcp,
) -> Vec<Finding> {
    let (carried, mut by_install) = (deployment.tags(), BTreeMap::new());
    for (tag, at) in on
        .named_tags()
        .into_iter()
        .filter(|(tag, _)| !carried.contains(tag))
    {
        let id =
            automatic_id(&cluster.config.name, tag).filter(|&id| id != deployment.supplied.id());
        if let Some(id) = id.filter(|id| {
            ["", "-master", "-control-plane", "-worker", "-bootstrap"].contains(&&tag[id.len()..])
        }) {
            by_install.entry(id).or_insert((tag, at));
        }
    }
    let severity = if results.blocked().next().is_some() {
        Severity::Warning
    } else {
        Severity::Note
    };
    let finding = |(id, (tag, at)): (&str, (&str, &Location))| {
        let message = format!(
            "this rule names {}, an automatic tag of the install {}, which a new install's VMs will not carry",
            quote(tag),
            quote(id)
        );
        Finding::new(
            severity,
            at,
            message,
            "write the rules on user tags; if that install is this one, add its metadata.json or manifests",
        )
    };
    by_install.into_iter().map(finding).collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::SHARED;

    #[test]
    fn the_infra_id_decides_whose_it_is() {
        let given = || {
            CHECK
                .on(SHARED)
                .rules(&["old allow all to=demo-x7k2p-worker"])
        };
        given().warns("old", "`demo-x7k2p`");
        given()
            .beside("metadata.json", r#"{"infraID": "demo-x7k2p"}"#)
            .passes();
    }
}
