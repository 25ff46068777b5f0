//! The kinds of gap that are about a file, and need no cluster.

use super::GapKind;

pub(super) const FILE_KINDS: &[&GapKind] = &[
    &FILE,
    &UNREAD_FILE,
    &PROPOSAL,
    &EXPORT_WITHOUT_CLUSTER,
    &SERVER_WITHOUT_CLUSTER,
    &MIRROR_WITHOUT_CLUSTER,
    &UNDECIDED_LINE,
];

pub const FILE: GapKind = GapKind::new(
    "file",
    "A file was not read",
    "\
The file is malformed, could not be opened, is past a size limit, or is an install-config in a
folder that `.gitignore` lists. Nothing in it was checked. Correct the file, or name it on the
command line.",
);

pub const UNREAD_FILE: GapKind = GapKind::new(
    "unread-file",
    "A file bears on the install, and could not be used",
    "\
It may be source code, an export that is empty or that git ignores, a backup, an encrypted
install-config, or of a kind that shiftcheck has no reader for. Each entry gives the reason and the
next step. If the file has no bearing on the install, put it under `exclude` in shiftcheck.yaml.",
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

pub const SERVER_WITHOUT_CLUSTER: GapKind = GapKind::new(
    "server-without-cluster",
    "A DNS server, load balancer or proxy is not linked to any cluster",
    "\
Its files were checked by themselves, and no flow was followed through them. Put them in or below the
install-config's folder, list them under `inputs` in shiftcheck.yaml, or name them on the command line.",
);

pub const MIRROR_WITHOUT_CLUSTER: GapKind = GapKind::new(
    "mirror-without-cluster",
    "A file of oc-mirror's is not linked to any cluster",
    "\
No install-config was compared with it. An ImageSetConfiguration was still checked by itself. Put the file in or below
the install-config's folder, list it under `inputs` in shiftcheck.yaml, or name it on the command line.",
);

pub const UNDECIDED_LINE: GapKind = GapKind::new(
    "undecided-line",
    "A line of a DNS server, load balancer or proxy could not be followed",
    "\
It includes a file that was not supplied, or uses a construct that shiftcheck does not model. Whatever
it might decide is `unknown`. Includes are looked for only among the given paths.",
);
