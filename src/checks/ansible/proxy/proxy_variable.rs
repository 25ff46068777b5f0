use crate::checks::{Check, Run};
use crate::cluster::ocp3::{AnsibleInstall, HTTP_PROXY, HTTPS_PROXY, Machine, NO_PROXY};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{nearest, quote};
use crate::formats::inventory::Value;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "proxy-variable",
    summary: "A proxy variable is misspelt, or has a value that the installer misreads",
    explanation: "\
The installer reads `openshift_http_proxy`, `openshift_https_proxy` and `openshift_no_proxy`. Ansible has no unknown variables,
so any other spelling is silently nothing.

`openshift_generate_no_proxy_hosts` is true for `true`, `yes`, `on` and `1`. It is false for `y`, and a word that is not a truth
value crashes the fact module.",
    run: Run::Install(run),
};

const GENERATE: &str = "openshift_generate_no_proxy_hosts";
const KNOWN: [&str; 4] = [HTTP_PROXY, HTTPS_PROXY, NO_PROXY, GENERATE];

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    let inventory = &install.inventory;
    let referenced = inventory.referenced_names();
    let misspelt = |(name, value): (&String, &Field<Value>)| {
        let meant = meant(name)
            .filter(|meant| !inventory.names.contains(*meant) && !referenced.contains(name))?;
        Some(Finding::warning(
            &value.at,
            format!("the installer does not read {}", quote(name)),
            format!("did you mean `{meant}`?"),
        ))
    };
    let switches = super::representatives(install)
        .into_iter()
        .filter_map(switch);
    inventory
        .definitions()
        .filter_map(misspelt)
        .chain(switches)
        .collect()
}

fn meant(name: &str) -> Option<&'static str> {
    // Cheap, as it runs for every variable of every host.
    if !name.contains(['x', 'X']) || KNOWN.contains(&name) {
        return None;
    }
    let name = name.to_lowercase();
    let short = KNOWN.map(|known| known.trim_start_matches("openshift_"));
    let own = name
        .split_once('_')
        .filter(|(first, _)| nearest(first, ["openshift"]).is_some())
        .map_or(name.as_str(), |(_, rest)| rest);
    let found = nearest(own, short)?;
    KNOWN
        .into_iter()
        .find(|known| known.strip_prefix("openshift_") == Some(found))
}

fn switch(machine: Machine) -> Option<Finding> {
    let value = machine.text(GENERATE).filter(|_| machine.has_proxy())?;
    let help = "write `true` or `false`";
    match value.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" | "false" | "no" | "off" | "0" | "n" | "f" => None,
        "y" | "t" => Some(
            Finding::warning(
                &value.at,
                format!("{} counts as false in `{GENERATE}`", quote(&value)),
                help,
            )
            .about(crate::source::Shown::new(&value)),
        ),
        _ => Some(
            Finding::rejected(
                &value.at,
                format!("{} in `{GENERATE}` is not a truth value", quote(&value)),
                help,
            )
            .about(crate::source::Shown::new(&value)),
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::PROXIED;

    #[test]
    fn finds_what_is_never_read() {
        CHECK
            .on_inventory("openshift_noproxy=.example.com")
            .warns("openshift_noproxy", "`openshift_no_proxy`");
        CHECK
            .on_inventory("https_proxy=http://p:3128")
            .warns("https_proxy", "`openshift_https_proxy`");
        CHECK
            .on_inventory("http_proxy=http://p:3128\nopenshift_http_proxy={{ http_proxy }}")
            .passes();
        CHECK
            .on_inventory(
                "openshift_builddefaults_no_proxy=.svc\nopenshift_node_proxy_mode=iptables",
            )
            .passes();
        CHECK
            .on_inventory(&format!("{PROXIED}{}=y", super::GENERATE))
            .warns(super::GENERATE, "counts as false");
    }
}
