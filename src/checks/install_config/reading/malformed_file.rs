use super::syntax_corrections::correction_of;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::formats::MeantAs;
use crate::project::MalformedFile;

pub const CHECK: Check = Check {
    id: "malformed-file",
    summary: "A file cannot be read at all",
    explanation: "\
The file is empty, is not text, is not valid YAML or JSON, or is an inventory that Ansible cannot \
parse. Nothing in it is checked. The finding gives the
position and the nearest key, and no excerpt, because the broken line may be a secret.

A common cause is an unquoted `noProxy: *`, in which `*` starts a YAML alias. Write \
`noProxy: \"*\"`.

Another is a tab. The installer refuses one in a line's indentation, on a blank line, before a \
comment that has its own line, and after a dash, although other YAML tools accept some of these.",
    run: Run::MalformedFile(run),
};

fn run(file: &MalformedFile) -> Finding {
    let error = &file.fault;
    let message = format!("{} cannot be read: {}", error.at.file.name, error.cause);
    let mut help = error.help.clone();
    if file.is_template {
        help += "; or run `shiftcheck check --templates`, which lists it as not checked";
    }
    let finding = Finding {
        installer_rejects: matches!(file.meant_as, MeantAs::InstallConfig | MeantAs::AgentConfig),
        ..Finding::error(&error.at, message, help)
    };
    finding.with_correction(correction_of(file))
}
