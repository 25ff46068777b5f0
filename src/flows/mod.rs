//! The connections that a cluster needs, and what is decided on their way.
//!
//! A flow is followed in these steps:
//!
//! 1. [`required()`] lists a cluster's [`Flow`]s, from `catalogue.yaml` and the user's own files.
//! 2. `routing` decides which of them go through the proxy.
//! 3. A [`Connection`] turns the two ends of a flow into addresses.
//! 4. Each [`Network`], which a platform supplies, gives a [`Step`] for each [`Stage`] that the
//!    connection passes. Together the steps are the flow's [`FlowPath`].
//! 5. [`site`] adds the steps at the site's own DNS, proxy and load balancer.
//! 6. [`FlowResults`] holds the outcome of every flow, for the checks and the reports.
//!
//! A [`Trace`] takes steps 2 to 5 for one connection that the user describes. [`ocp3`] lists the
//! flows of OpenShift 3.

mod agent;
mod catalogue;
pub mod connection;
mod counts;
mod flow;
mod gaps;
mod near_miss;
mod network;
pub mod ocp3;
mod path;
pub mod proposal;
mod request;
mod request_only;
mod required;
mod results;
mod routing;
pub mod rule_names;
pub mod site;
mod site_services;
pub mod stage;
mod step;
mod trace;
mod uncertain;

pub use connection::{ANY_VM, Connection, Vm};
pub use counts::FlowCounts;
pub use flow::{Balancer, Flow, FlowKey, Need, Peer, Route};
pub use gaps::{catalogue_gaps, snapshot_gaps, unknown_flow_gaps};
pub use near_miss::{Miss, NearMiss, PassedOver, describe_tags};
pub use network::{
    DenialNotes, ExportStatus, FirewallAtStage, Firewalls, Network, Networks, OlderNetwork,
    find_network,
};
pub use path::FlowPath;
pub use request::TraceRequest;
pub use request_only::only_for_request;
pub use required::{BOOTSTRAP_IGNITION, CLOUD_API, required};
pub use results::{Denial, FlowResult, FlowResults};
pub use stage::{Stage, StageKind};
pub use step::{Evaluation, Step, deciding_step};
pub use trace::Trace;
pub use uncertain::{FlowSettings, UncertainFlows};
