//! Works out which of a hub's objects belong together, and makes a cluster of each group.

mod objects;

pub use objects::{FleetObjects, FoundObject};
