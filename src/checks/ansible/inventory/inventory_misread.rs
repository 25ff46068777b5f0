use crate::checks::{Check, Run};
use crate::cluster::ocp3::AnsibleInstall;
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Correction, Finding, Safety, Severity};
use crate::formats::inventory::{Inventory, Misreading};
use crate::source::edit::Edit;
use crate::source::{Field, Location};

pub const CHECK: Check = Check {
    id: "inventory-misread",
    summary: "Ansible reads something other than what the line says",
    explanation: "\
Ansible gives no error in any of these cases.

| Written | Read as | Write |
|---|---|---|
| `openshift_release=3.10` | the number 3.1 | `\"3.10\"`, and `'\"3.10\"'` on a host's line |
| `password=a#b` on a host's line | `a` | the value in quotes |
| `name=value # comment` under `[group:vars]` | a value that ends in the comment | the comment on its own line |
| `DOMAIN\\user` on a host's line | `DOMAINuser` | the value in single quotes |
| `name=value` among hosts | a host of that name | the line under `[group:vars]` |
| a byte order mark | a host, or part of a host's name | the file as UTF-8 without one |
| `node[9:1]` | no host | the lower bound first |

It is an error where it changes the hosts, the release, a proxy URL or a secret, and otherwise a warning.",
    run: Run::Inventory(run),
};

/// How the name of a variable ends that holds a version.
const VERSION_ENDINGS: [&str; 3] = ["_release", "_version", "_tag"];

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    let inventory = &install.inventory;
    inventory
        .misreadings
        .iter()
        .filter_map(|misreading| describe(inventory, misreading))
        .collect()
}

fn describe(inventory: &Inventory, misreading: &Field<Misreading>) -> Option<Finding> {
    let at = &misreading.at;
    let name = quote(&at.path);
    let is_secret = inventory.is_secret(&at.path);
    let must_be_exact =
        is_secret || at.path.ends_with("_proxy") || at.path.ends_with("openshift_release");
    let changed_value_severity = if must_be_exact {
        Severity::Error
    } else {
        Severity::Warning
    };

    let finding = match &misreading.value {
        Misreading::PhantomHost => Finding::error(
            at,
            "the file starts with a byte order mark, which Ansible reads as a host name",
            "save it as UTF-8 without a BOM",
        )
        .about("byte-order-mark"),
        Misreading::AssignmentAsHost => Finding::error(
            at,
            "this `name=value` is in a list of hosts, so Ansible reads it as a host and sets no \
             variable",
            "move it under `[OSEv3:vars]`, or after a host's name",
        )
        .about("assignment-as-host"),
        Misreading::PlaceholderAsHost => Finding::error(
            at,
            "this placeholder was never filled in, and Ansible takes it for a host name",
            "render the template, and check the result",
        )
        .about("placeholder-as-host"),
        Misreading::EmptyRange => Finding::warning(
            at,
            "this range runs backwards, so it adds no host",
            "write the lower bound first",
        )
        .about("empty-range"),
        Misreading::ColonInName => Finding::warning(
            at,
            "everything before the first `=` is taken for the variable's name, colon included",
            "write `name=value`, all on one line; neither `name: value` nor a wrapped value works",
        )
        .about("colon-in-name"),
        Misreading::UnknownKey => Finding::warning(
            at,
            "a group has only `hosts`, `vars` and `children`, so Ansible skips this key",
            "move it under one of those keys",
        )
        .about("unknown-key"),
        Misreading::CutAtHash => Finding::new(
            changed_value_severity,
            at,
            format!("Ansible cuts the value of {name} off at its `#`"),
            "put the value in quotes; in a URL, write `%23`",
        )
        .about("cut-at-hash"),
        Misreading::CommentKept => Finding::new(
            changed_value_severity,
            at,
            format!("the comment becomes part of the value of {name}"),
            "move the comment to a line of its own",
        )
        .about("comment-kept"),
        Misreading::LostBackslash => Finding::new(
            changed_value_severity,
            at,
            format!("Ansible drops a backslash from the value of {name}"),
            "put the value in single quotes; in a URL, write `%5C`",
        )
        .about("lost-backslash"),
        // The digits of a secret must not be printed.
        Misreading::NumberChanged { on_host_line, .. } if is_secret => Finding::new(
            changed_value_severity,
            at,
            format!("Ansible reads {name} as a number, which loses or changes digits"),
            "put the value in quotes",
        )
        .about("number-changed")
        .with_safe_edit(quote_number(at, *on_host_line)),
        Misreading::NumberChanged {
            written,
            read,
            on_host_line,
        } => {
            let message = format!("Ansible reads {written} in {name} as the number {read}");
            let help = if *on_host_line {
                format!("write `'\"{written}\"'`; a host's line loses one pair of quotes")
            } else {
                format!("write `\"{written}\"`")
            };
            let edit = quote_number(at, *on_host_line);
            Finding::new(changed_value_severity, at, message, help)
                .about(written)
                .with_correction(Correction::new(safety_of_quoting(&at.path), edit))
        }
        // `skipped-file` reports these.
        Misreading::SkippedFile | Misreading::HiddenBy(_) | Misreading::UnparsedFile { .. } => {
            return None;
        }
    };
    Some(finding)
}

/// Unless the variable holds a version, `0644` or `1.50` may be meant as a number.
fn safety_of_quoting(variable: &str) -> Safety {
    if VERSION_ENDINGS.iter().any(|end| variable.ends_with(end)) {
        Safety::Safe
    } else {
        Safety::Unsafe
    }
}

fn quote_number(at: &Location, on_host_line: bool) -> Option<Edit> {
    if on_host_line {
        Edit::quote_scalar_twice(at)
    } else {
        Edit::quote_scalar(at)
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn says_what_ansible_reads_in_place_of_the_value() {
        CHECK
            .on_inventory("openshift_release=3.10")
            .errs("openshift_release", "the number 3.1 / write `\"3.10\"`");
        CHECK.on_inventory("openshift_release=\"3.10\"").passes();
        CHECK
            .on_inventory("[lb]\nlb1 ansible_password=a#b")
            .errs("ansible_password", "cuts");
        CHECK
            .on_inventory("ansible_user=root # for now")
            .warns("ansible_user", "comment");
    }
}
