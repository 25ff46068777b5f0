//! `fix --as squid` prints the hosts that the proxy must allow.

use anyhow::{Result, bail};

use crate::diagnostic::{gap, prose};
use crate::flows::{self, Flow, Route};
use crate::output::site::{Fix, squid};
use crate::project::{Cluster, Installer, Project};

pub fn allow_list(project: &Project) -> Result<Fix> {
    let mut required_flows = Vec::new();
    let mut gaps = Vec::new();
    let mut left_out = Vec::new();
    for cluster in &project.clusters {
        let (its_flows, its_gaps) = match &cluster.installer {
            Installer::Ocp4(ocp4) => (
                flows::required(ocp4, ocp4.release())?,
                flows::catalogue_gaps(ocp4),
            ),
            Installer::Ocp3(install) => {
                (flows::ocp3::required(install), flows::ocp3::gaps(install))
            }
        };
        if !uses_proxy(&its_flows) && !knows_proxy(cluster) {
            left_out.push(cluster.identity().id);
        }
        required_flows.extend(its_flows);
        gaps.extend(its_gaps);
    }
    if !left_out.is_empty() {
        let why = format!(
            "it is not known what goes through a proxy for {}; `shiftcheck check` says which \
             values are not known",
            prose::and(left_out)
        );
        if !uses_proxy(&required_flows) {
            bail!(why);
        }
        gaps.push(gap::UNREAD_VALUES.because(why));
    }
    Ok(Fix {
        text: squid::allow_list(&required_flows, &gaps),
        left_open: Vec::new(),
    })
}

fn uses_proxy(flows: &[Flow]) -> bool {
    flows.iter().any(|flow| flow.route == Route::Proxy)
}

/// Whether the files show for certain which proxy the cluster has, if any.
fn knows_proxy(cluster: &Cluster) -> bool {
    match &cluster.installer {
        Installer::Ocp4(ocp4) => ocp4.config.knows("proxy"),
        Installer::Ocp3(install) => install.knows_proxy(),
    }
}
