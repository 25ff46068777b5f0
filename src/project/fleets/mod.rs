//! Works out which of a hub's objects belong together, and makes a cluster of each group.

mod assisted;
mod groups;
pub mod hive;
mod kustomize;
mod nearby;
mod objects;
mod pending;
mod secret_sources;
mod selection;
mod unread;

pub use kustomize::Kustomizations;
pub use objects::{FleetObjects, FoundObject};
pub use secret_sources::SecretSources;
