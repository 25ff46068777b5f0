//! The ways in which Ansible reads something else than was meant, and says nothing or little.

#[derive(Debug, Clone, PartialEq)]
pub enum Misreading {
    /// A byte order mark became a host, or part of one's name.
    PhantomHost,
    /// `name=value` stands among hosts.
    AssignmentAsHost,
    /// `${name}` or `<name>` stands among hosts.
    PlaceholderAsHost,
    EmptyRange,
    /// `name: a=b` in a section of variables.
    ColonInName,
    CutAtHash,
    CommentKept,
    LostBackslash,
    /// A number that does not print as it was written, and is on a host line or not.
    NumberChanged {
        written: String,
        read: String,
        on_host_line: bool,
    },
    /// A key of a YAML group other than `hosts`, `vars` and `children`.
    UnknownKey,
    /// A file that is passed over for the ending of its name.
    SkippedFile,
    /// A file of variables that is passed over for the one named.
    HiddenBy(String),
}

impl Misreading {
    /// For `3.10`, and for `0123` read as octal.
    pub(super) fn of_number(
        written: &str,
        value: &super::Value,
        on_host_line: bool,
    ) -> Option<Self> {
        let is_changed = match value {
            super::Value::Float(_) => {
                written.ends_with('0')
                    && written
                        .bytes()
                        .all(|byte| byte == b'.' || byte.is_ascii_digit())
            }
            super::Value::Int(_) => {
                written.starts_with('0') && written.bytes().all(|byte| byte.is_ascii_digit())
            }
            _ => false,
        };
        let read = is_changed
            .then(|| value.to_string())
            .filter(|read| read != written)?;
        Some(Self::NumberChanged {
            written: written.to_owned(),
            read,
            on_host_line,
        })
    }
}
