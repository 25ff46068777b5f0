use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "single-proxy",
    summary: "Only one of `httpProxy` and `httpsProxy` is set",
    explanation: "\
Neither URL is a fallback for the other. With only `httpProxy`, all HTTPS goes direct, image pulls included, and the
install stalls if the proxy is the only route to the internet. With only `httpsProxy`, plain HTTP goes direct; an install needs
almost none, so that is a note. Set both, usually to the same URL.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(proxy) = &cluster.config.proxy else {
        return Vec::new();
    };
    if proxy
        .urls()
        .any(|url| cluster.config.is_conditional(&url.at))
    {
        return Vec::new();
    }
    let finding = match (&proxy.http, &proxy.https) {
        (Some(http), None) => Finding::warning(
            &http.at.named("proxy.httpsProxy"),
            "`httpsProxy` is not set, so HTTPS goes direct, image pulls included",
            "add `httpsProxy`, usually with the same URL",
        ),
        (None, Some(https)) => Finding::note(
            &https.at.named("proxy.httpProxy"),
            "`httpProxy` is not set, so plain HTTP goes direct",
            "add `httpProxy`, with the proxy's `http://` URL",
        ),
        _ => return Vec::new(),
    };
    vec![finding]
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn names_the_missing_url() {
        CHECK
            .on("proxy: {httpProxy: 'http://p:1'}")
            .warns("proxy.httpsProxy", "image pulls");
        CHECK
            .on("proxy: {httpsProxy: 'http://p:1'}")
            .notes("proxy.httpProxy", "plain HTTP");
        CHECK.on(crate::testing::PROXY).passes();
    }
}
