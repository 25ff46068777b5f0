//! Mistakes in an install-config from public reports of failed installs, each with its correction.

mod networks;
mod proxy;
mod trust_bundles;
