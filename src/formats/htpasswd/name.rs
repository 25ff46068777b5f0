//! What can be wrong with a username.

const MAX_NAME_BYTES: usize = 255;
const RESERVED_NAMES: [&str; 3] = [".", "..", "~"];

/// A problem with a username. Each variant holds the end of a sentence about the name, such as
/// "is empty".
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameFault {
    /// The name cannot stand in an htpasswd file, whichever program reads it.
    Unwritable(&'static str),
    /// The name can be written, but OpenShift will not let the user log in.
    RefusedByOpenShift(&'static str),
    /// The name works, but is likely to cause trouble.
    Unwise(&'static str),
}

impl NameFault {
    /// The most serious problem with `name`, if it has any.
    pub fn of(name: &str) -> Option<Self> {
        if let Some(cause) = why_unwritable(name) {
            return Some(Self::Unwritable(cause));
        }
        if let Some(cause) = why_openshift_refuses(name) {
            return Some(Self::RefusedByOpenShift(cause));
        }
        why_unwise(name).map(Self::Unwise)
    }

    pub fn cause(self) -> &'static str {
        match self {
            Self::Unwritable(cause) | Self::RefusedByOpenShift(cause) | Self::Unwise(cause) => {
                cause
            }
        }
    }
}

fn why_unwritable(name: &str) -> Option<&'static str> {
    if name.is_empty() {
        Some("is empty")
    } else if name.contains(':') {
        Some("holds a `:`")
    } else if name.contains(char::is_control) {
        Some("holds a line break or another control character")
    } else if name.len() > MAX_NAME_BYTES {
        Some("is longer than 255 bytes")
    } else if name.trim() != name {
        Some("has a space at its start or end")
    } else if name.starts_with('#') {
        Some("starts with `#`, which makes a comment for some readers and not for others")
    } else {
        None
    }
}

fn why_openshift_refuses(name: &str) -> Option<&'static str> {
    if name.contains('%') {
        Some("holds a `%`, which OpenShift refuses")
    } else if RESERVED_NAMES.contains(&name) {
        Some("is one that OpenShift reserves")
    } else {
        None
    }
}

fn why_unwise(name: &str) -> Option<&'static str> {
    if name.contains('/') {
        Some(
            "holds a `/`, so OpenShift encodes it, and role bindings to the plain name do not match",
        )
    } else if name == "kubeadmin" {
        Some("is also the name of OpenShift's bootstrap user")
    } else {
        None
    }
}
