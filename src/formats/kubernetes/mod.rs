//! Kubernetes objects in YAML or JSON files.

pub mod install_dir;
pub mod manifest;
pub mod workloads;
