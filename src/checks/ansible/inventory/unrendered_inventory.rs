use std::collections::HashSet;

use crate::checks::{Check, Run};
use crate::cluster::ocp3::AnsibleInstall;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::formats::inventory::Unfilled;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "unrendered-inventory",
    summary: "The inventory is a template that was never filled in",
    explanation: "\
A host or a variable is still `${NAME}`, `$NAME` or `<name>`, a host is `{{ name }}`, a password is a marker such as
`REDACTED`, or a line is a statement such as `{% if %}`. Ansible takes these literally, or cannot parse the file. All of them
make one finding, and the checks that need their values are skipped.
Where only the hashes of the htpasswd users are left out, it is a warning.

Render the template, and check the result: `envsubst < hosts.tpl | shiftcheck check -`. Or pass `--templates`, which lists each
such part as not checked.",
    run: Run::Inventory(run),
};

const HELP: &str = "fill in the values, and check the rendered file; or check the rest with \
                    `shiftcheck check --templates`";

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    let unfilled = &install.inventory.unfilled;
    let parts: Vec<_> = unfilled
        .iter()
        .filter(|part| part.value != Unfilled::PossibleCredential)
        .collect();
    if let Some(first) = parts.iter().find(|part| part.shows_template()) {
        let mut seen = HashSet::new();
        let names = parts.iter().map(|part| describe(part));
        let names = prose::and(names.filter(|name| seen.insert(name.clone())));
        let message = format!("this is an unrendered template: Ansible does not fill in {names}");
        return vec![Finding::error(&first.at, message, help(install))];
    }
    let Some(first) = parts.first() else {
        return Vec::new();
    };
    let message = format!(
        "a hash in {} is left out or cut short, so its user cannot log in",
        quote(&first.at.path)
    );
    vec![Finding::warning(&first.at, message, HELP)]
}

fn describe(part: &Field<Unfilled>) -> String {
    match part.value {
        Unfilled::Variable | Unfilled::Hash | Unfilled::Password | Unfilled::PossibleCredential => {
            quote(&part.at.path)
        }
        Unfilled::Member => "the names of hosts or groups".to_owned(),
        Unfilled::Block | Unfilled::Insertion => "the template's statements".to_owned(),
    }
}

/// Nothing tells Jinja on a host's line that lacks its quotes from a template's expression.
fn help(install: &AnsibleInstall) -> String {
    let unfilled = &install.inventory.unfilled;
    if unfilled.iter().any(|part| part.value != Unfilled::Variable) {
        return HELP.to_owned();
    }
    let may_lack_quotes = unfilled
        .iter()
        .any(|part| install.inventory.is_in_rewritten_file(&part.at));
    if may_lack_quotes {
        return format!(
            "{HELP}\nif Ansible is meant to expand a `{{{{ }}}}` on a host's line, put that value in quotes"
        );
    }
    HELP.to_owned()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::diagnostic::Severity;
    use crate::testing::{PROXIED, given_inventory};

    /// The rule of each error and warning, of every check.
    fn faults(lines: &str) -> Vec<&'static str> {
        let mut findings = given_inventory(lines).findings();
        findings.retain(|finding| finding.severity != Severity::Note);
        findings.iter().map(|finding| finding.rule).collect()
    }

    #[test]
    fn all_placeholders_make_one_finding() {
        CHECK
            .on_inventory("openshift_portal_net=${NET}\noreg_url=<host:port>/a\n[nodes]\n${NODE}")
            .errs("openshift_portal_net", "`oreg_url` and the names of hosts");
    }

    #[test]
    fn a_withheld_hash_alone_is_a_warning() {
        CHECK
            .on_inventory("openshift_master_htpasswd_users={'a': '$apr1$...'}")
            .warns("openshift_master_htpasswd_users", "--templates");
    }

    #[test]
    fn no_other_finding_follows_from_a_template() {
        for lines in [
            "openshift_master_api_port=${PORT}\nopenshift_master_console_port=${PORT}",
            "openshift_deployment_type=openshift-enterprise\noreg_auth_user=${USER}",
            "openshift_master_identity_providers=[{'name': 'a', 'login': ${LOGIN}}]",
            "[nodes]\n${MORE_NODES}",
            "[nodes]\n$NODE $NODE_VARIABLES",
            "[nodes]\nn2 {% if a %}openshift_node_group_name=b{% endif %}",
            "[nodes]\nnode[1:{{ count }}].example.com",
            "[nodes]\n{{ node.name }} openshift_node_group_name={{ node.group }}",
            "[nodes]\n<second node> openshift_node_group_name=node-config-infra",
            "[nodes]\n${join(\"\\n\", var.nodes[*].name)}",
            "[OSEv3:children]\n{{ more_groups }}\n[lb]\nlb1",
            "openshift_use_calico=true\n${MORE_VARIABLES}",
            "{% set a = 1 %}",
            "{% if old %}\nopenshift_hostname=a\n{% endif %}",
            "{% if a %}\nopenshift_http_proxy=http://p:3128\n{% endif %}",
            "{% if a %}\nopenshift_portal_net=10.0.0.0/8\n{% endif %}",
            "{% if a %}\n{% endif %}\nopenshift_no_proxy={{ openshift_no_proxy }}",
            "[nfs]\n{% if a %}\nm1.example.com\n{% else %}\nn1.example.com\n{% endif %}",
            "[masters]\n{% if a %}\nn1.example.com\n{% endif %}",
        ] {
            assert_eq!(faults(lines), [CHECK.id], "{lines}");
        }
    }

    #[test]
    fn what_is_certain_is_still_checked() {
        let block = "{% if a %}\nopenshift_use_crio=true\n{% endif %}";
        assert_eq!(
            faults(&format!("{block}\nopenshift_portal_net=10.0.0.0/8")),
            [CHECK.id, "sdn-overlap"]
        );
        assert_eq!(
            faults(
                &format!("{PROXIED}openshift_no_proxy=*.example.com\n[masters]\n{block}")
                    .replace("openshift_use_crio=true", "${MASTER}")
            ),
            [CHECK.id, "broker-manifest"]
        );
    }

    #[test]
    fn a_placeholder_for_the_release_spares_the_rules_of_the_newest() {
        let given = given_inventory("openshift_release=${RELEASE}\nopenshift_hostname=a").at("");
        let findings = given.findings();
        assert!(
            findings
                .iter()
                .all(|finding| finding.rule != "removed-variable")
        );
    }
}
