//! `fix --as haproxy`, `bind` and `dnsmasq` print a server's configuration for one cluster.

use anyhow::{Result, bail};

use crate::diagnostic::prose;
use crate::output::site::Fix;
use crate::project::Project;
use crate::site::ClusterSite;

pub fn configuration(project: &Project, write: fn(&ClusterSite) -> Result<Fix>) -> Result<Fix> {
    let [cluster] = project.clusters.as_slice() else {
        let ids = project.clusters.iter().map(|each| each.identity().id);
        bail!("{} were found; name the one to configure", prose::and(ids));
    };
    write(&cluster.site())
}
