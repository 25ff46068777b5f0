//! Works out which of a hub's objects belong together, and makes a cluster of each group.

mod assisted;
mod groups;
mod kustomize;
mod nearby;
mod objects;
mod plans;
mod selection;

pub use objects::{FleetObjects, FoundObject};
