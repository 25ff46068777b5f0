use crate::checks::{Check, Run};
use crate::cluster::ocp3::AnsibleInstall;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::inventory::Misreading;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "skipped-file",
    summary: "Ansible skips a file of the inventory",
    explanation: "\
In an inventory that is a directory, Ansible 2.9 skips files with certain extensions, including `.ini` and `.cfg`.
In `group_vars` and `host_vars` it reads only the first of `name`, `name.yml`, `name.yaml` and `name.json`.
It also skips a file that does not parse, with only a warning, if other files list the hosts.
The variables in a skipped file have no effect.",
    run: Run::Inventory(run),
};

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    let misreadings = &install.inventory.misreadings;
    misreadings.iter().filter_map(describe).collect()
}

fn describe(misreading: &Field<Misreading>) -> Option<Finding> {
    match &misreading.value {
        Misreading::SkippedFile => Some(Finding::warning(
            &misreading.at,
            "Ansible skips this file because of its extension",
            "rename it, or pass it with a separate `-i`",
        )),
        Misreading::HiddenBy(other_file) => {
            let other_file = quote(other_file);
            Some(Finding::warning(
                &misreading.at,
                format!("Ansible skips this file because it reads {other_file} first"),
                "merge the two files",
            ))
        }
        Misreading::UnparsedFile { cause, help } => Some(Finding::warning(
            &misreading.at,
            format!("Ansible skips this file because {cause}"),
            help,
        )),
        // `inventory-misread` reports the others.
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn does_not_report_a_misread_value() {
        CHECK.on_inventory("openshift_release=3.10").passes();
    }
}
