use crate::checks::{Check, Run};
use crate::cluster::ocp3::{AnsibleInstall, V3_10, V3_11};
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "removed-variable",
    summary: "A variable that the release no longer takes is set",
    explanation: "\
From 3.10 the installer stops if one of about ninety old variables is so much as defined, `openshift_hostname` among them,
and from 3.11 `openshift_node_labels`. The finding names the successor. No release takes the three `openshift_master_extension*`
variables.

3.11 ignores `openshift_ip` without a word, from 3.11.116.",
    run: Run::Install(run),
};

const REMOVED: &str = include_str!("removed_variables.txt");
const EXTENSIONS: [&str; 3] = [
    "openshift_master_extension_scripts",
    "openshift_master_extension_stylesheets",
    "openshift_master_extensions",
];

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    let release = install.release().to_string();
    // One finding for a variable, though it may be on every host's line.
    let first = |name: &str| {
        install
            .inventory
            .names
            .contains(name)
            .then(|| install.machines().find_map(|machine| machine.defined(name)))?
    };
    let removed = REMOVED.lines().filter_map(|line| {
        let [name, releases, successor] = *Vec::from_iter(line.split(' ')) else {
            return None;
        };
        let at = first(name).filter(|_| releases.contains(&release))?;
        let help = if successor == "-" {
            "remove it everywhere".to_owned()
        } else {
            format!("use `{successor}` in its place, everywhere")
        };
        Some(
            Finding::rejected(at, format!("{release} refuses `{name}`"), help).since(
                if releases.contains("3.10") {
                    V3_10
                } else {
                    V3_11
                },
            ),
        )
    });
    let extensions = EXTENSIONS.into_iter().filter_map(|name| {
        Some(Finding::rejected(
            first(name)?,
            format!("{release} refuses `{name}`"),
            "remove it; the web console loads its extensions from URLs",
        ))
    });
    let ignored = first("openshift_ip").map(|at| {
        Finding::warning(
            at,
            "`openshift_ip` is ignored from 3.11.116, and the address of the default route is used",
            "remove it, and see that the default route leaves by the interface that you meant",
        )
        .since(V3_11)
    });
    removed.chain(extensions).chain(ignored).collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn follows_the_release() {
        let labels = || CHECK.on_inventory("openshift_node_labels={'region': 'infra'}");
        labels().rejects("openshift_node_labels", "openshift_node_groups");
        labels().at("3.10").passes();
        labels().at("").finds(
            crate::diagnostic::Severity::Warning,
            true,
            "openshift_node_labels",
            "3.11 was assumed",
        );
        CHECK
            .on_inventory("openshift_web_console_prefix=x")
            .at("3.10")
            .rejects("openshift_web_console_prefix", "_image");
        CHECK
            .on_inventory("openshift_web_console_prefix=x")
            .passes();
    }
}
