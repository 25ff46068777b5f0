//! The kinds of gap that are about a whole file.

use super::GapKind;

pub(super) const FILE_KINDS: &[&GapKind] = &[&FILE, &PROPOSAL, &EXPORT_WITHOUT_CLUSTER];

pub const FILE: GapKind = GapKind::new(
    "file",
    "A file was not read",
    "\
The file is malformed, could not be opened, is past a size limit, or is an install-config in a
folder that `.gitignore` lists. Nothing in it was checked. Correct the file, or name it on the
command line.",
);

pub const PROPOSAL: GapKind = GapKind::new(
    "proposal",
    "A proposal was found and not used",
    "\
The output of `shiftcheck fix --as json` is not deployed, so it counts only when it is named on
the command line.",
);

pub const EXPORT_WITHOUT_CLUSTER: GapKind = GapKind::new(
    "export-without-cluster",
    "An export is not linked to any cluster",
    "\
Its rules were checked by themselves, and no flow was checked against them. Put it beside the
install-config, list it under `inputs` in shiftcheck.yaml, or name both on the command line.",
);
