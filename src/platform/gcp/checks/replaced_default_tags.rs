use crate::checks::{Check, Run};
use crate::cluster::role::Role;
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Finding, Severity};
use crate::platform::gcp::OnGcp;
use crate::platform::gcp::checks::on_gcp;
use crate::platform::gcp::user_tags;

pub const CHECK: Check = Check {
    id: "gcp-replaced-default-tags",
    summary: "A pool's tags replace the default ones",
    explanation: "\
A pool's `tags` replaces `defaultMachinePlatform.tags`; the two are never merged. When both pools have a list, a default
tag reaches no VM, and rules that name it do nothing. That is a warning, unless the supplied rules do not name it.

`tags: []` replaces the default too, but is dropped when the installer writes the config out, and may then inherit.",
    run: Run::PlatformNetwork(|results| on_gcp(results, run)),
};

fn run(
    on @ &OnGcp {
        cluster,
        gcp,
        deployment,
        ..
    }: &OnGcp,
) -> Vec<Finding> {
    let lists = [Role::ControlPlane, Role::Compute].map(|role| user_tags(cluster, gcp, role));
    let emptied = lists.iter().filter(|list| list.is_empty() && !gcp.defaults.tags.is_empty()).map(|list| {
        let message =
            "`tags: []` leaves this pool with no user tags, but may turn into the default between installer commands";
        Finding::warning(&list.at, message, "remove it to inherit the default, or list the pool's tags")
    });
    let named = on.named_tags();
    let unreached = gcp
        .defaults
        .tags
        .iter()
        .filter(|tag| lists.iter().all(|list| list.iter().all(|own| own.value != tag.value)))
        .map(|tag| {
            let is_idle = deployment.supplied.vpc.is_some() && !named.contains_key(tag.as_str());
            let message = format!(
                "the default tag {} reaches no VM, because each pool's own list replaces the default",
                quote(tag)
            );
            let finding = Finding::new(
                if is_idle { Severity::Note } else { Severity::Warning },
                &tag.at,
                message,
                "add it to each pool's `tags`, or remove it",
            );
            lists.iter().fold(finding, |finding, list| finding.related(&list.at, "replaces it"))
        });
    emptied.chain(unreached).collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::{OPEN, SHARED, TAGGED};

    const PATH: &str = "platform.gcp.defaultMachinePlatform.tags[0]";

    fn with_default(config: &str) -> crate::testing::Given {
        CHECK.on(&config.replace("region", "defaultMachinePlatform: {tags: [ocp]}, region"))
    }

    #[test]
    fn a_default_that_reaches_no_vm() {
        with_default(TAGGED).warns(PATH, "reaches no VM");
        with_default(TAGGED)
            .rules(&[OPEN])
            .notes(PATH, "reaches no VM");
        with_default(SHARED).passes();
    }

    #[test]
    fn an_empty_list() {
        with_default(&format!(
            "{SHARED}controlPlane: {{platform: {{gcp: {{tags: []}}}}}}"
        ))
        .warns("controlPlane.platform.gcp.tags", "may turn");
    }
}
