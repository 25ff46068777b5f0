use std::collections::BTreeSet;

use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::platform::gcp::OnGcp;
use crate::platform::gcp::View;
use crate::platform::gcp::checks::on_gcp;

pub const CHECK: Check = Check {
    id: "gcp-export-mismatch",
    summary: "An export holds no rule for the cluster's network",
    explanation: "\
Only the rules of the cluster's own network count, and in a shared VPC those are in the host project. A list of the
right project that has none for this network is taken at its word, with a note, and only GCP's implied rules apply. An
export of another project or network is a warning, and is not used.",
    run: Run::PlatformNetwork(|results| on_gcp(results, run)),
};

fn run(
    &OnGcp {
        gcp, deployment, ..
    }: &OnGcp,
) -> Vec<Finding> {
    let (supplied, network) = (&deployment.supplied, &deployment.supplied.network);
    let listings = || {
        supplied
            .exports
            .iter()
            .filter(|export| export.view.is_some_and(|view| view != View::Proposal))
    };
    let is_own = |rule: &crate::platform::gcp::VpcRule| {
        rule.network.as_ref().is_none_or(|own| own.may_be(network))
    };
    if listings().next().is_none() || listings().any(|export| export.rules.iter().any(is_own)) {
        return Vec::new();
    }
    let files = prose::and(listings().map(|export| &export.file.name));
    let others: BTreeSet<_> = listings()
        .flat_map(|export| export.named_networks())
        .filter(|other| !other.may_be(network))
        .collect();
    let only = if others.is_empty() {
        String::new()
    } else {
        format!(", only for {}", prose::and(&others))
    };
    let message = format!("{files} holds no rule for network {network}{only}");
    let meant = prose::nearest(
        &network.name,
        others.iter().map(|other| other.name.as_str()),
    )
    .filter(|&name| name != network.name);
    vec![match meant {
        _ if gcp.network.is_empty() && others.is_empty() => return Vec::new(),
        _ if gcp.network.is_empty() => Finding::note(
            &gcp.at,
            format!("the installer creates a new network, so no VPC rule in {files} applies"),
            "to use an existing one, set `network` and both subnets",
        ),
        Some(meant) => Finding::warning(
            &gcp.network.at,
            message,
            format!("did you mean {}?", quote(meant)),
        ),
        None if supplied.vpc.is_none() => Finding::warning(
            &gcp.network.at,
            message,
            format!(
                "export this network's rules, from project {}",
                quote(gcp.host_project())
            ),
        ),
        None => Finding::note(
            &gcp.network.at,
            message,
            "if the network does have rules, export them; it was judged as having none",
        ),
    }]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::{OPEN, SHARED};

    const PATH: &str = "platform.gcp.network";

    #[test]
    fn tells_an_empty_network_from_the_wrong_export() {
        CHECK
            .on(SHARED)
            .rules(&[])
            .notes(PATH, "holds no rule for network `vpc`");
        CHECK
            .on(&SHARED.replace("host", "other"))
            .rules(&[OPEN])
            .warns(PATH, "only for `vpc` of project `host`");
        CHECK
            .on(&SHARED.replace("vpc", "v-pc"))
            .rules(&[OPEN])
            .warns(PATH, "did you mean `vpc`?");
        CHECK.on(SHARED).rules(&[OPEN]).passes();
    }
}
