use super::proxy_samples;
use crate::checks::ansible::assuming_default;
use crate::checks::{Check, Run};
use crate::cluster::ocp3::{AnsibleInstall, HTTP_PROXY, HTTPS_PROXY, Machine};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;

pub const CHECK: Check = Check {
    id: "one-proxy-url",
    summary: "Only one proxy URL is set, or only for some hosts",
    explanation: "\
The installer never copies one URL to the other. With `openshift_http_proxy` alone, images are pulled directly, since
registries speak HTTPS. With `openshift_https_proxy` alone, the node service is given no proxy setting at all.

On 3.11 either also leaves the broker's pods without a proxy. The installer defines both variables for the broker, and while one of them is
empty, the broker passes nothing on to its action pods.",
    run: Run::Ocp3Inventory(run),
};

/// One of the two proxy URLs is set, and the other is not.
struct SingleProxyUrl {
    set: &'static str,
    unset: &'static str,
    effect: &'static str,
}

const ONLY_HTTP: SingleProxyUrl = SingleProxyUrl {
    set: HTTP_PROXY,
    unset: HTTPS_PROXY,
    effect: "images are pulled without the proxy",
};
const ONLY_HTTPS: SingleProxyUrl = SingleProxyUrl {
    set: HTTPS_PROXY,
    unset: HTTP_PROXY,
    effect: "the node service gets no proxy settings",
};

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    let mut findings: Vec<Finding> = proxy_samples(install)
        .into_iter()
        .filter_map(check_both_urls)
        .collect();
    if let Some(finding) = check_every_node_has_proxy(install) {
        findings.push(finding);
    }
    findings
}

fn check_both_urls(machine: Machine) -> Option<Finding> {
    // An encrypted file may set the other URL.
    if machine.install.inventory.has_hidden_variables() {
        return None;
    }
    let has_http = machine.has_value(HTTP_PROXY);
    if has_http == machine.has_value(HTTPS_PROXY) {
        return None;
    }
    let SingleProxyUrl { set, unset, effect } = if has_http { ONLY_HTTP } else { ONLY_HTTPS };
    machine.surely_defined(set)?;

    let mut message = format!("only `{set}` is set, so {effect}");
    if let Some(master) = machine.install.master_or_stand_in()
        && master.installs_broker()
        && !master.broker_forwards_proxy()
    {
        message += ", and the 3.11 broker passes no proxy variable to APB pods";
    }
    let help = format!("set `{unset}` too, usually to the same URL");
    let finding = Finding::warning(&machine.at(set), message, help).about("only-one-url");
    Some(assuming_default(machine, unset, finding))
}

fn check_every_node_has_proxy(install: &AnsibleInstall) -> Option<Finding> {
    let with_proxy = install.machines().find(|machine| machine.has_proxy())?;
    // A node outside `OSEv3` lacks every variable, which `inventory-groups` reports.
    let without_proxy = install.group("nodes").find(|node| {
        node.lacks(HTTP_PROXY)
            && node.lacks(HTTPS_PROXY)
            && !node.is_outside_osev3()
            && node.is_listed_in_full()
    })?;
    let at = with_proxy
        .surely_defined(HTTP_PROXY)
        .or(with_proxy.surely_defined(HTTPS_PROXY))?;
    let message = format!(
        "{} has a proxy, but the node {} has neither URL",
        quote(&with_proxy.host.shown_name()),
        quote(&without_proxy.host.shown_name())
    );
    let help = "move them to `[OSEv3:vars]`, or set them to an empty value for the hosts that need no proxy";
    Some(Finding::warning(at, message, help).about("node-without-proxy"))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::PROXIED;

    #[test]
    fn says_what_is_left_without_a_proxy() {
        CHECK
            .on_inventory(&format!("[masters:vars]\n{PROXIED}"))
            .warns("openshift_http_proxy", "`n1.example.com`");
        CHECK.on_inventory(PROXIED).passes();
        CHECK
            .on_inventory("openshift_http_proxy=http://p:3128")
            .warns("openshift_http_proxy", "APB pods");
        CHECK
            .on_inventory("openshift_https_proxy=http://p:3128")
            .at("3.10")
            .warns("openshift_https_proxy", "no proxy settings /");
    }

    #[test]
    fn reports_both_problems_of_one_variable() {
        let given = CHECK.on_inventory("[masters:vars]\nopenshift_http_proxy=http://p:3128");
        assert_eq!(given.findings().len(), 2);
    }
}
