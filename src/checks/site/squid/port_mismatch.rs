use std::collections::BTreeSet;

use crate::checks::site::SiteTarget;
use crate::checks::{Check, Run};
use crate::diagnostic::{Finding, Severity};
use crate::flows::Need;
use crate::site::proxy::{Listener, PortFault, ProxiedFlow};

pub const CHECK: Check = Check {
    id: "squid-port-mismatch",
    summary: "Squid does not serve the port or the scheme of the cluster's proxy URL",
    explanation: "\
The port in the proxy's URL must be an `http_port` with no mode. One with `intercept`, `tproxy` or `accel` does not serve a client
that names the proxy. An `http_port` carries HTTPS too, and is addressed as `http://`. An `https_port` is TLS to the proxy itself,
and is addressed as `https://`.

A port that Squid does not open at all, or only on another address, is a warning, because NAT or a container's port mapping may
lead there. In that case, put this rule under `ignore`.",
    run: Run::Site(run),
};

fn run(target: &SiteTarget) -> Vec<Finding> {
    let mut flows = target.flows.clone();
    flows.sort_by_key(|flow| flow.need);
    let mut seen = BTreeSet::new();
    let mut findings = Vec::new();
    for flow in flows {
        if seen.insert(&flow.proxy)
            && let Some(proxied) = ProxiedFlow::of(target.site, flow)
            && let Some(listener) = proxied.listeners.iter().find(|it| it.squid.may_start())
        {
            findings.extend(check_port(&proxied, listener));
        }
    }
    findings
}

fn check_port(proxied: &ProxiedFlow, listener: &Listener) -> Option<Finding> {
    let fault = listener.fault?;
    let number = proxied.proxy.port;
    let help = match fault {
        PortFault::MayBeInInclude => return None,
        PortFault::OnlyLoopback => format!("write `http_port {number}` in squid.conf"),
        PortFault::ExpectsTls => "write `https://` in the URL, or use an `http_port`".to_owned(),
        PortFault::ExpectsPlainHttp => "write `http://` in the URL, also for HTTPS".to_owned(),
        PortFault::NotForProxyClients => {
            "put an `http_port` with no mode in the URL, and add one if there is none".to_owned()
        }
        PortFault::AtOtherAddress => format!(
            "write `http_port {number}` in squid.conf, or correct the URL or its name's record, \
             unless NAT leads from one address to the other"
        ),
        PortFault::NotOpened => format!(
            "correct the port in the URL, or add `http_port {number}`, unless NAT or a \
             container's port mapping leads from one port to the other"
        ),
    };
    let (severity, verb) = match proxied.flow.need {
        Need::Required if fault.is_certain() => (Severity::Error, "will"),
        Need::Required | Need::Degraded => (Severity::Warning, "will probably"),
        Need::Optional => (Severity::Note, "will probably"),
    };
    let message = format!(
        "{}, so every request through `{}` {verb} fail",
        listener.describe(fault, number),
        proxied.url.at.key()
    );
    let mut url_at = proxied.url.at.clone();
    if proxied.request.user.is_some() {
        // The user name may be a token.
        url_at = url_at.without_excerpt();
    }
    let finding = Finding::new(severity, &url_at, message, help);
    Some(finding.related(listener.port_line(), "Squid's port"))
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::config;
    use super::CHECK;
    use crate::testing::Given;

    const URL: &str = "proxy.httpsProxy";

    fn with_ports(config: &str, ports: &str) -> Given {
        let squid_conf = format!("{ports}\nhttp_access allow all\n");
        CHECK.on(config).with_file("squid.conf", &squid_conf)
    }

    #[test]
    fn the_port_must_be_a_forward_proxys() {
        let with = |ports| with_ports(&config(), ports);
        with("http_port 3129 intercept\nhttp_port [::]:3128").passes();
        with("http_port 3128 intercept\nhttp_port 3129").errs(URL, "intercepted traffic");
        with("http_port 3128 accel").errs(URL, "reverse proxy");
        with("http_port 127.0.0.1:3128").errs(URL, "loopback");
    }

    #[test]
    fn the_scheme_must_be_the_ports() {
        let tls_port = "https_port 3128 tls-cert=proxy.pem";
        let tls_config = config().replace("http://", "https://");
        with_ports(&config(), tls_port).errs(URL, "speaks TLS");
        with_ports(&tls_config, "http_port 3128").errs(URL, "write `http://`");
        with_ports(&tls_config, tls_port).passes();
    }

    #[test]
    fn another_port_may_be_mapped_or_included() {
        with_ports(&config(), "http_port 8080").warns(URL, "listens on 8080, and not on 3128");
        with_ports(&config(), "http_port 8080\ninclude ports.conf").passes();
    }

    #[test]
    fn a_cluster_without_a_proxy_needs_no_port() {
        with_ports("", "http_port 8080").passes();
    }

    #[test]
    fn the_port_must_be_open_on_the_address_of_the_url() {
        let with = |ports| {
            let settings = "site: {addresses: {proxy.corp.example: [10.0.0.3]}}";
            with_ports(&config(), ports).with(settings)
        };
        with("http_port 10.0.0.4:3128").warns(URL, "another address");
        with("http_port 10.0.0.4:3128\nhttp_port 10.0.0.3:3128").passes();
        with("http_port 0.0.0.0:3128").passes();
    }
}
