//! The part of a fleet's page that leads to its clusters. Those that passed are folded.

use std::collections::HashMap;

use maud::{Markup, html};

use super::{FlowDetails, cluster_section, table};
use crate::checks::CheckResults;
use crate::diagnostic::prose::{count, printable};
use crate::output::report::fleet::table::{ClustersByResult, ListedCluster};

pub fn overview(clusters: &ClustersByResult, results: &CheckResults) -> Markup {
    html! {
        (table(&clusters.table(&results.unread_clusters)))
        @if clusters.folds_passing_clusters() {
            details {
                summary { "The " (count(clusters.passed.len(), "cluster")) " that passed" }
                (table(&clusters.table_of_passing()))
            }
        }
    }
}

pub fn open_sections(
    clusters: &[ListedCluster],
    details_by_cluster: &HashMap<&str, &FlowDetails>,
) -> Markup {
    html! {
        @for cluster in clusters {
            div id=(cluster.anchor) { (section(cluster, details_by_cluster)) }
        }
    }
}

pub fn folded_sections(
    clusters: &[ListedCluster],
    details_by_cluster: &HashMap<&str, &FlowDetails>,
) -> Markup {
    html! {
        @if !clusters.is_empty() {
            h2 { "Clusters that passed" }
        }
        @for cluster in clusters {
            details id=(cluster.anchor) {
                summary { (printable(cluster.identity.id)) }
                (section(cluster, details_by_cluster))
            }
        }
    }
}

fn section(cluster: &ListedCluster, details_by_cluster: &HashMap<&str, &FlowDetails>) -> Markup {
    let details = details_by_cluster.get(cluster.identity.id).copied();
    cluster_section(cluster.identity, &cluster.part.report, details)
}
