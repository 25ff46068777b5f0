//! What can be wrong with a user's name.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameFault {
    /// It cannot stand in an htpasswd file, for any reader.
    Unwritable(&'static str),
    RefusedByOpenShift(&'static str),
    Unwise(&'static str),
}

impl NameFault {
    pub fn of(name: &str) -> Option<Self> {
        let faults = [
            (name.is_empty(), Self::Unwritable("is empty")),
            (name.contains(':'), Self::Unwritable("holds a `:`")),
            (
                name.contains(char::is_control),
                Self::Unwritable("holds a line break or another control character"),
            ),
            (
                name.len() > 255,
                Self::Unwritable("is longer than 255 bytes"),
            ),
            (
                name.trim() != name,
                Self::Unwritable("has a space at its start or end"),
            ),
            (
                name.starts_with('#'),
                Self::Unwritable(
                    "starts with `#`, which makes a comment for some readers and not for others",
                ),
            ),
            (
                name.contains('%'),
                Self::RefusedByOpenShift("holds a `%`, which OpenShift refuses"),
            ),
            (
                [".", "..", "~"].contains(&name),
                Self::RefusedByOpenShift("is one that OpenShift reserves"),
            ),
            (
                name.contains('/'),
                Self::Unwise(
                    "holds a `/`, so OpenShift encodes it, and role bindings to the plain name miss",
                ),
            ),
            (
                name == "kubeadmin",
                Self::Unwise("is also that of OpenShift's bootstrap user"),
            ),
        ];
        faults
            .into_iter()
            .find_map(|(holds, fault)| holds.then_some(fault))
    }

    pub fn cause(self) -> &'static str {
        let (Self::Unwritable(cause) | Self::RefusedByOpenShift(cause) | Self::Unwise(cause)) =
            self;
        cause
    }
}
