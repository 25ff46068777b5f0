//! The arguments of `generate` and `watch` that say which Kubernetes cluster to read.

use anyhow::Result;

use super::non_empty_path;
use crate::live::kubernetes::Kubernetes;

#[derive(clap::Args)]
pub struct ClusterOptions {
    /// The kubeconfig to use [default: the pod's service account]
    #[arg(long, env = "KUBE_CONFIG", value_name = "FILE")]
    kubeconfig: Option<String>,
    /// Read this namespace only [default: all]
    #[arg(long, short)]
    namespace: Option<String>,
}

impl ClusterOptions {
    pub async fn connect(&self) -> Result<Kubernetes> {
        let kubeconfig = non_empty_path(self.kubeconfig.as_deref());
        let namespace = self.namespace.clone().filter(|name| !name.is_empty());
        Kubernetes::connect(kubeconfig.as_deref(), namespace).await
    }
}
