//! The configurations that `fix` prints for the site's own servers.

pub mod bind;
mod binding;
pub mod dnsmasq;
mod front_addresses;
pub mod haproxy;
mod machines;
mod members;
mod names;
mod open_points;
mod records;
pub mod squid;

/// What `fix` prints.
#[derive(Default)]
pub struct Fix {
    pub text: String,
    /// What the text does not cure, or an address that it lacks. Each line says what to do.
    pub still_to_do: Vec<String>,
    /// Nothing could be written for one of the clusters.
    pub lacks_a_cluster: bool,
}
