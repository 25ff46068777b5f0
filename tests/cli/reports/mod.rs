//! The formats of the reports, and where they are written.

mod destinations;
mod escaping;
mod formats;
mod hostile;
mod other_programs;
mod protected_files;
