//! The API server accepts every object that `manifests` writes.

use super::api_server::ApiServer;
use crate::rig::{Rig, files_below};
use crate::support::day1::{
    cluster_that_trusts_a_proxy, cluster_with_egress_rules, install_directory_with_users,
};

/// A kind that OpenShift has and Kubernetes lacks.
struct OpenShiftKind {
    kind: &'static str,
    plural: &'static str,
    api_version: &'static str,
    scope: &'static str,
}

const OPENSHIFT_KINDS: [OpenShiftKind; 5] = [
    OpenShiftKind {
        kind: "OAuth",
        plural: "oauths",
        api_version: "config.openshift.io/v1",
        scope: "Cluster",
    },
    OpenShiftKind {
        kind: "Proxy",
        plural: "proxies",
        api_version: "config.openshift.io/v1",
        scope: "Cluster",
    },
    OpenShiftKind {
        kind: "Machine",
        plural: "machines",
        api_version: "machine.openshift.io/v1beta1",
        scope: "Namespaced",
    },
    OpenShiftKind {
        kind: "MachineSet",
        plural: "machinesets",
        api_version: "machine.openshift.io/v1beta1",
        scope: "Namespaced",
    },
    OpenShiftKind {
        kind: "ControlPlaneMachineSet",
        plural: "controlplanemachinesets",
        api_version: "machine.openshift.io/v1",
        scope: "Namespaced",
    },
];

impl OpenShiftKind {
    /// OpenShift's own definition, if `OPENSHIFT_CRDS` names the folder that has it.
    fn definition(&self) -> String {
        let Ok(folder) = std::env::var("OPENSHIFT_CRDS") else {
            return self.definition_that_takes_any_fields();
        };
        std::fs::read_to_string(format!("{folder}/{}.crd.yaml", self.plural)).unwrap()
    }

    fn definition_that_takes_any_fields(&self) -> String {
        let kind = self.kind;
        let plural = self.plural;
        let scope = self.scope;
        let (group, version) = self.api_version.split_once('/').unwrap();
        format!(
            "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: {plural}.{group}}}
spec:
  group: {group}
  scope: {scope}
  names: {{kind: {kind}, plural: {plural}}}
  versions:
  - name: {version}
    served: true
    storage: true
    schema:
      openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}
"
        )
    }
}

fn server_with_openshift_kinds() -> ApiServer {
    let server = ApiServer::start();
    for kind in OPENSHIFT_KINDS {
        server.define(&kind.definition());
    }
    server.kubectl("create namespace openshift-config");
    server.kubectl("create namespace openshift-machine-api");
    server
}

/// Runs `manifests`, and returns each object that is then in the install directory.
fn objects_after_manifests(rig: &Rig, arguments: &str) -> Vec<String> {
    let run = rig.run(&format!("manifests --dir install {arguments}"));
    run.assert_code(0);

    let mut files = files_below(&rig.path("install"));
    // The installer uses these itself, and never sends them to the cluster.
    files.retain(|name, _| !name.starts_with("cluster-api"));
    files.into_values().collect()
}

#[track_caller]
fn assert_accepted(server: &ApiServer, objects: &[String]) {
    for object in objects {
        if object.contains("kind: CustomResourceDefinition") {
            server.define(object);
        } else {
            server.kubectl_with_input("create --dry-run=server --validate=strict -f -", object);
        }
    }
}

#[test]
#[ignore = "needs kube-apiserver and etcd; run ci/e2e"]
fn the_server_accepts_every_object() {
    let server = server_with_openshift_kinds();

    // A new tag makes `manifests` write each machine manifest again.
    let stored_config = "install/manifests/cluster-config.yaml";
    let rig = install_directory_with_users().edit(stored_config, "tags: [", "tags: [new, ");
    let login_and_machines = objects_after_manifests(&rig, "users.yaml --admin audit@corp.example");
    assert_eq!(login_and_machines.len(), 8);
    assert_accepted(&server, &login_and_machines);

    let proxy_and_bundle = objects_after_manifests(&cluster_that_trusts_a_proxy(), "");
    assert_eq!(proxy_and_bundle.len(), 2);
    assert_accepted(&server, &proxy_and_bundle);

    let definition_and_rules = objects_after_manifests(&cluster_with_egress_rules(), "");
    assert_eq!(definition_and_rules.len(), 2);
    assert_accepted(&server, &definition_and_rules);
}
