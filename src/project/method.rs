//! Works out how a cluster is installed.

use std::path::Path;

use crate::cluster::method::{Method, MethodChoice};
use crate::formats::install_config::Wrapper;

/// What the agent-based installer reads from its folder, and what it leaves there.
const AGENT_FILES: [&str; 4] = [
    "agent-config.yaml",
    "cluster-manifests",
    "rendezvousIP",
    "boot-artifacts",
];

/// `folder` holds the install-config, and is `None` for standard input.
pub fn choose(
    flag: Option<Method>,
    setting: Option<Method>,
    container: &Wrapper,
    folder: Option<&Path>,
) -> MethodChoice {
    if let Some(method) = flag {
        return MethodChoice::Flag(method);
    }
    if let Some(method) = setting {
        return MethodChoice::Config(method);
    }
    if let Wrapper::Secret(_) = container {
        return MethodChoice::Inferred {
            method: Method::Hive,
            sign: "the install-config is in a Secret".to_owned(),
        };
    }
    match folder.and_then(agent_file_in) {
        Some(name) => MethodChoice::Inferred {
            method: Method::Agent,
            sign: format!("{name} is beside it"),
        },
        None => MethodChoice::Assumed,
    }
}

fn agent_file_in(folder: &Path) -> Option<&'static str> {
    let mut names = AGENT_FILES.into_iter();
    names.find(|name| folder.join(name).exists())
}
