use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "proxy-without-url",
    summary: "The `proxy` block has no proxy in it",
    explanation: "\
A `proxy` block, even an empty `{}`, needs `httpProxy` or `httpsProxy`. A misspelt key such as `http_proxy` is dropped,
and leaves the block empty. Add the URLs, or remove the block.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(proxy) = &cluster.config.proxy else {
        return Vec::new();
    };
    if proxy.http.is_some() || proxy.https.is_some() {
        return Vec::new();
    }
    // A URL of the wrong type is not missing, and `wrong-type` reports it.
    if cluster.config.unread().any(is_proxy_url) {
        return Vec::new();
    }
    let finding = Finding::rejected(
        &proxy.at,
        "`proxy` has neither `httpProxy` nor `httpsProxy`",
        "set both, or remove the block",
    );
    vec![finding.whatever_the_values()]
}

fn is_proxy_url(at: &Location) -> bool {
    at.is_under("proxy.httpProxy") || at.is_under("proxy.httpsProxy")
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn a_block_needs_a_url_but_a_null_proxy_is_allowed() {
        CHECK
            .on("proxy: {httpProxy: '', noProxy: a}")
            .rejects("proxy", "neither");
        CHECK.on("proxy:").passes();
    }
}
