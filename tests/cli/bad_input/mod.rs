//! A broken or oversized input gets a clear answer, and never a crash or a hang.

mod limits;
mod malformed_files;
