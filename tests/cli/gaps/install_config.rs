//! Inputs for the gaps of an install-config and the files beside it.

use super::Example;
use crate::incidents::changed;
use crate::manifests;
use crate::rig::{Rig, working};

const NO_PLATFORM: &str = "  none: {}\n";

pub fn example(id: &str) -> Option<Example> {
    if let Some(platform) = id.strip_prefix("platform-") {
        return Some(Example::check(with_unvalidated_fields(platform)));
    }
    Some(match id {
        "file" => Example::check(Rig::of("metadata: [")),
        "placeholder" => Example::of("check --templates", changed("prod", "${NAME}")),
        "unread-values" => Example::check(changed("replicas: 3", "replicas: three")),
        "further-findings" => {
            let unknown_keys: String = (0..101).map(|n| format!("note{n}: x\n")).collect();
            Example::check(with(&unknown_keys))
        }
        "release" => Example::of("check --release 4.99", with("")),
        "pull-secret" => Example::check(manifests::directory()),
        "manifests" => Example::check(manifests::directory()),
        "fips-host" => Example::check(with("fips: true\n")),
        "capabilities" => Example::check(with("capabilities: {baselineCapabilitySet: None}\n")),
        "passwords" => {
            let entry = "admin:{SHA}w0mcJylzCn+AfvuGdqkty2+KP48=\n";
            Example::of("htpasswd verify", Rig::new().file("htpasswd", entry))
        }
        "network-plugin" => {
            let rig = changed("networking:\n", "networking:\n  networkType: Cilium\n");
            Example::of("flows", rig)
        }
        "cloud-endpoints" => Example::of("flows", with_unvalidated_fields("openstack")),
        _ => return None,
    })
}

/// The working install-config, with `lines` at its end.
fn with(lines: &str) -> Rig {
    Rig::of(working("none") + lines)
}

fn with_unvalidated_fields(platform: &str) -> Rig {
    let config = match platform {
        "gcp" => working("gcp").replace(
            "  gcp:\n",
            "  gcp:\n    defaultMachinePlatform: {type: n2-standard-4}\n",
        ),
        "azure" => working("azure").replace(
            "  azure:\n",
            "  azure:\n    defaultMachinePlatform: {type: Standard_D8s_v3}\n",
        ),
        _ => working("none").replace(NO_PLATFORM, &format!("  {platform}: {{}}\n")),
    };
    Rig::of(config)
}
