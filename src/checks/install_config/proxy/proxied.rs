//! The proxy settings that the same checks judge for both installers.

use crate::cluster::ocp3::Machine;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::formats::kubernetes::workloads::Container;
use crate::net::ProxyUrl;
use crate::source::{Field, secret};

pub struct ProxySettings<'a> {
    pub urls: Vec<ProxyUrl>,
    pub lists: Vec<Field<String>>,
    /// `None` for an inventory, whose installer looks at none of this.
    pub cluster: Option<&'a Ocp4Cluster>,
}

impl<'a> ProxySettings<'a> {
    pub fn of_cluster(cluster: &'a Ocp4Cluster) -> Self {
        let proxy = cluster.config.proxy.as_ref();
        Self {
            urls: proxy
                .iter()
                .flat_map(|proxy| proxy.urls())
                .cloned()
                .collect(),
            lists: Vec::from_iter(proxy.map(|proxy| proxy.no_proxy.clone())),
            cluster: Some(cluster),
        }
    }

    pub fn of_container(container: &Container) -> Self {
        Self {
            urls: ["HTTP_PROXY", "HTTPS_PROXY"]
                .into_iter()
                .filter_map(|name| ProxyUrl::new(container.value(name)?))
                .collect(),
            lists: Vec::from_iter(
                container
                    .value("NO_PROXY")
                    .map(|list| list.map(|list| secret::mask_list(list.expose()))),
            ),
            cluster: None,
        }
    }

    pub fn of_machine(machine: Machine) -> Self {
        let names = |kind| {
            ["", "builddefaults_", "builddefaults_git_"]
                .map(|scope| format!("openshift_{scope}{kind}_proxy"))
        };
        Self {
            urls: ["http", "https"]
                .into_iter()
                .flat_map(names)
                .filter_map(|name| machine.proxy_url(&name))
                .collect(),
            lists: names("no")
                .iter()
                .filter_map(|name| machine.text(name))
                .collect(),
            cluster: None,
        }
    }
}
