//! Works out which of a hub's objects belong together, and makes a cluster of each group.

pub mod hive;
mod nearest;
mod assisted;
mod groups;
mod kustomize;
mod nearby;
mod objects;
mod plans;
mod selection;

pub use objects::{FleetObjects, FoundObject};
