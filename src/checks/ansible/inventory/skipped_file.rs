use crate::checks::{Check, Run};
use crate::cluster::ocp3::AnsibleInstall;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::inventory::Misreading;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "skipped-file",
    summary: "Ansible passes over a file of the inventory",
    explanation: "\
In an inventory that is a directory, Ansible 2.9 skips files by the ending of their names, `.ini` and `.cfg` among them.
In `group_vars` and `host_vars` it reads only the first of `name`, `name.yml`, `name.yaml` and `name.json`.
What a skipped file sets is not set.",
    run: Run::Inventory(run),
};

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    let finding = |misreading: &Field<Misreading>| {
        let (why, help) = match &misreading.value {
            Misreading::SkippedFile => (
                "for the ending of its name".to_owned(),
                "rename it, or name it with its own `-i`",
            ),
            Misreading::HiddenBy(other) => (
                format!("because it reads {} first", quote(other)),
                "merge the two files",
            ),
            _ => return None,
        };
        Some(Finding::warning(
            &misreading.at,
            format!("Ansible skips this file {why}"),
            help,
        ))
    };
    install
        .inventory
        .misreadings
        .iter()
        .filter_map(finding)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn leaves_the_other_quirks_to_their_rule() {
        CHECK.on_inventory("openshift_release=3.10").passes();
    }
}
