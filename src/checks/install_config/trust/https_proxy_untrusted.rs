use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::unknown::TRUST_BUNDLE;
use crate::net::ProxyUrl;

pub const CHECK: Check = Check {
    id: "https-proxy-untrusted",
    summary: "An `https://` proxy has no trust bundle, or is on a port that speaks plain HTTP",
    explanation: "\
`httpsProxy: https://...` means TLS to the proxy itself. Its certificate must chain to a public root or to
`additionalTrustBundle`, and nothing checks that before machines boot. More often the scheme is a mistake: a proxy that
carries HTTPS is still addressed as `http://`.

A port speaks TLS or plain HTTP, and not both. So if `httpProxy` has the same host and port with `http://`, one of the two
fails, with or without a bundle.",
    run: Run::InstallConfig(run),
};

/// The subject of the finding that there is no trust bundle.
pub const NO_BUNDLE: &str = "no-bundle";

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    // The assisted service takes no such proxy at all, which `proxy-url` reports.
    if cluster.method().uses_assisted_service() {
        return Vec::new();
    }
    let config = &cluster.config;
    let Some(tls_url) = config.tls_proxy() else {
        return Vec::new();
    };
    if let Some(plain_url) = plain_url_of_same_port(cluster, tls_url) {
        let message = "`httpsProxy` asks for TLS to the proxy itself, on the port that `httpProxy` \
                       uses for plain HTTP. A port speaks one or the other, so every pull will \
                       probably fail";
        let help = "write `http://` in both, unless the proxy speaks TLS; if it does, give each \
                    its own port";
        let finding = Finding::warning(&tls_url.at, message, help);
        return vec![finding.related(&plain_url.at, "the same port, without TLS")];
    }
    if config.trust_bundle.is_some() || !config.knows(TRUST_BUNDLE) {
        return Vec::new();
    }
    let message = "`https://` means TLS to the proxy itself, and there is no trust bundle to \
                   verify it with, so every pull will probably fail";
    let help = "write `http://` unless the proxy speaks TLS; if it does, add its CA to \
                `additionalTrustBundle`";
    vec![Finding::warning(&tls_url.at, message, help).about(NO_BUNDLE)]
}

/// `httpProxy`, if it uses plain HTTP on the same host and port as `tls_url`.
fn plain_url_of_same_port<'a>(
    cluster: &'a Ocp4Cluster,
    tls_url: &ProxyUrl,
) -> Option<&'a ProxyUrl> {
    let proxy = cluster.config.proxy.as_ref()?;
    let plain_url = proxy.http.as_ref()?;
    let plain = plain_url.endpoint()?;
    let tls = tls_url.endpoint()?;
    if !plain.tls && plain.host == tls.host && plain.port == tls.port {
        Some(plain_url)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::{CA, Given, bundle};

    fn with_https_port(port: u16, trust: &str) -> Given {
        CHECK.on(&format!(
            "proxy: {{httpProxy: 'http://P:3128', httpsProxy: 'https://p:{port}'}}\n{trust}"
        ))
    }

    #[test]
    fn needs_a_bundle() {
        let proxy = "proxy: {httpsProxy: 'https://p:3129'}\n";
        CHECK.on(proxy).warns("proxy.httpsProxy", "no trust bundle");
        CHECK.on(&format!("{proxy}{}", bundle(CA))).passes();
    }

    #[test]
    fn one_port_cannot_serve_both_tls_and_plain_http() {
        with_https_port(3128, "").warns("proxy.httpsProxy", "one or the other");
        with_https_port(3128, &bundle(CA)).warns("proxy.httpsProxy", "one or the other");
        with_https_port(3129, &bundle(CA)).passes();
    }
}
