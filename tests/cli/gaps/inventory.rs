//! Inputs for the gaps of an openshift-ansible inventory and its workloads.

use super::Example;
use crate::inventories::with;
use crate::rig::{Rig, testdata};

const VAULT_FILE: &str = "$ANSIBLE_VAULT;1.1;AES256\n6162636465666768\n";

pub fn example(id: &str) -> Option<Example> {
    let broker = testdata("inventory/broken/asb.yaml");
    Some(match id {
        "unknown-value" => Example::check(with("openshift_no_proxy={{ lookup('env', 'LIST') }}")),
        "vault" => Example::check(with("").file("group_vars/OSEv3.yml", VAULT_FILE)),
        "no-hosts" => Example::check(inventory("[OSEv3:children]\nmasters\n\n[masters]\n")),
        "scale-up" => {
            let rig = inventory("[new_workers]\nworker1.corp.example\n");
            Example::of("check hosts", rig)
        }
        "host-facts" => Example::check(with("")),
        "installer-files" => Example::check(with("openshift_master_htpasswd_file=/root/users")),
        "inventory-flows" => Example::of("flows", with("")),
        "workload-environment" => {
            let env_from = "        envFrom: [{configMapRef: {name: proxy}}]\n";
            Example::check(with("").file("asb.yaml", broker + env_from))
        }
        "broker-list" => Example::of("check asb.yaml", Rig::new().file("asb.yaml", broker)),
        _ => return None,
    })
}

fn inventory(text: &str) -> Rig {
    Rig::new().file("hosts", text)
}
