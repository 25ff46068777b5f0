//! Works out which of a hub's objects belong together, and makes a cluster of each group.

pub mod hive;
mod nearest;
mod objects;

pub use objects::{FleetObjects, FoundObject};
