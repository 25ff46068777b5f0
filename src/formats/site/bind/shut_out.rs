//! A setting of named.conf that turns a client away.

use crate::source::Location;

/// A setting that keeps a client from getting an answer.
#[derive(Debug, Clone)]
pub struct ShutOut {
    pub at: Location,
    /// A clause that says what the setting does.
    pub cause: String,
    /// What to write instead.
    pub help: String,
    /// It shuts out every other machine, so it does not matter where the client is.
    pub is_for_everyone: bool,
}
