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

On 3.11 either also breaks the broker's chain. The installer defines both variables for the broker, and while one of them is
empty, the broker passes nothing on to its action pods.",
    run: Run::Install(run),
};

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    super::representatives(install)
        .into_iter()
        .filter_map(of_machine)
        .chain(left_out(install))
        .collect()
}

fn left_out(install: &AnsibleInstall) -> Option<Finding> {
    let with = install.machines().find(|machine| machine.has_proxy())?;
    let without = install
        .group("nodes")
        .find(|node| node.lacks(HTTP_PROXY) && node.lacks(HTTPS_PROXY) && !node.is_stray())?;
    let message = format!(
        "{} has a proxy, but the node {} has neither URL",
        quote(&with.host.shown_name()),
        quote(&without.host.shown_name())
    );
    Some(
        Finding::warning(
            with.defined(HTTP_PROXY).or(with.defined(HTTPS_PROXY))?,
            message,
            "move them to `[OSEv3:vars]`, or set them to nothing for the hosts that need none",
        )
        .about("node-without-proxy"),
    )
}

fn of_machine(machine: Machine) -> Option<Finding> {
    let (set, unset, effect) = match [HTTP_PROXY, HTTPS_PROXY].map(|name| machine.has_value(name)) {
        [true, false] => (
            HTTP_PROXY,
            HTTPS_PROXY,
            "images are pulled without the proxy",
        ),
        [false, true] => (
            HTTPS_PROXY,
            HTTP_PROXY,
            "the node service gets no proxy settings",
        ),
        _ => return None,
    };
    let cuts_chain = machine
        .install
        .first_master()
        .is_some_and(|master| master.installs_broker() && !master.broker_passes_on());
    let broker = if cuts_chain {
        ", and the 3.11 broker passes no proxy variable to APB pods"
    } else {
        ""
    };
    let finding = Finding::warning(
        &machine.at(set),
        format!("only `{set}` is set, so {effect}{broker}"),
        format!("set `{unset}` too, usually to the same URL"),
    )
    .about("only-one-url");
    machine
        .install
        .inventory
        .sealed
        .is_empty()
        .then_some(finding)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::PROXIED;

    #[test]
    fn says_what_goes_without() {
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
}
