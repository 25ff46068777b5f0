//! shiftcheck says, before a machine is booted, whether an OpenShift install will come up.
//!
//! Data moves one way, and a module uses none of a group below its own. See `docs/architecture.md`.

// Base
mod escape;
mod finding;
mod net;
mod prose;
mod release;
mod role;
mod source;
mod threads;

// Read
mod config;
mod htpasswd;
mod install_config;
mod install_dir;
mod inventory;
mod manifest;
mod objects;
mod snapshot;
mod terraform;
mod workloads;

// Model
mod azure;
mod cluster;
mod firewall;
mod gcp;
mod identity;
mod ocp3;
mod proxy;
mod workspace;

// Judge
mod checks;
mod flows;

// Act
mod cli;
mod day1;
mod fix;
#[cfg(feature = "live")]
mod live;
#[cfg(feature = "live")]
mod probing;
mod report;

#[cfg(test)]
mod properties;
#[cfg(test)]
mod terraform_attributes;
#[cfg(test)]
mod testing;

/// A quarter of a large run is spent in the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
