use crate::checks::{Check, Run};
use crate::cluster::no_proxy::{Bypass, GoMatcher};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::net::{Endpoint, Host};

pub const CHECK: Check = Check {
    id: "proxy-bypassed",
    summary: "`noProxy` sends the release images around the proxy",
    explanation: r#"With `noProxy: "*"`, or an entry that covers quay.io, nodes pull the release directly. That is right only where they
have direct access to the internet, which is unusual at a site with a proxy."#,
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(proxy) = &config.proxy else {
        return Vec::new();
    };
    // In these two cases, `noProxy` has no say in how the release is pulled.
    if proxy.https.is_none() || config.mirrors.cover_components() {
        return Vec::new();
    }

    if !config.knows_mirrors() {
        return Vec::new();
    }

    let quay = Endpoint::https(Host::new("quay.io"));
    let Some(Bypass::Entry(entry)) = GoMatcher::new(&proxy.no_proxy).bypass(&quay) else {
        return Vec::new();
    };
    let message = format!(
        "{} in `noProxy` makes nodes pull the release from quay.io without the proxy",
        quote(&entry)
    );
    let help = "remove the entry, unless the nodes have direct access";
    vec![Finding::note(&proxy.no_proxy.at, message, help)]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::PROXY;

    #[test]
    fn notes_that_a_wildcard_bypasses_the_proxy_for_quay() {
        CHECK
            .on(&format!("{PROXY}  noProxy: '*'"))
            .notes("proxy.noProxy", "quay.io");
        CHECK.on(&format!("{PROXY}  noProxy: example.com")).passes();
    }
}
