//! What to ask the owners of a proxy or a firewall for.

pub mod squid;
