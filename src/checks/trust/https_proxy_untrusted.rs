use crate::checks::{Check, Run};
use crate::cluster::Cluster;
use crate::finding::Finding;

pub const CHECK: Check = Check {
    id: "https-proxy-untrusted",
    summary: "An `https://` proxy has no trust bundle",
    explanation: "\
`httpsProxy: https://...` means TLS to the proxy itself. Its certificate must chain to a public root or to
`additionalTrustBundle`, and nothing checks that before machines boot. More often the scheme is a slip: a proxy that
carries HTTPS is still addressed as `http://`.",
    run: Run::Cluster(run),
};

fn run(cluster: &Cluster) -> Vec<Finding> {
    let url = cluster.config.tls_proxy().filter(|_| cluster.config.trust_bundle.is_none());
    let message = "`https://` means TLS to the proxy itself, and there is no trust bundle to verify it with, so every pull will probably fail";
    url.map(|url| {
        Finding::warning(
            &url.at,
            message,
            "write `http://` unless the proxy speaks TLS; if it does, add its CA to `additionalTrustBundle`",
        )
    })
    .into_iter()
    .collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::{CA, bundle};

    #[test]
    fn needs_a_bundle() {
        let proxy = "proxy: {httpsProxy: 'https://p:3129'}\n";
        CHECK.on(proxy).warns("proxy.httpsProxy", "no trust bundle");
        CHECK.on(&format!("{proxy}{}", bundle(CA))).passes();
    }
}
