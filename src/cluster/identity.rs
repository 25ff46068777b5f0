//! What reports say of a cluster, whichever installer it is for.

use crate::cluster::release::Release;

use crate::source::Shown;

#[derive(Clone)]
pub struct Identity<'a> {
    pub id: &'a str,
    /// May be empty.
    pub name: Shown,
    pub release: Release,
    /// How the release came about.
    pub origin: String,
    pub inputs: &'a [String],
    pub is_what_if: bool,

    pub installer: &'static str,
}
