//! `shiftcheck trace`.

use anyhow::{Result, bail};
use ipnet::IpNet;

use super::inputs::Inputs;
use super::output::Output;
use super::{Format, Status};
use crate::diagnostic::prose;
use crate::firewall::Verdict;
use crate::flows::{Trace, TraceRequest, Vm};
use crate::net::{Application, Protocol, parse_range};
use crate::output::report::trace as report;
use crate::project::Project;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub inputs: Inputs,
    /// bootstrap, control-plane, compute, proxy, an address or a CIDR
    #[arg(long, value_name = "A", required_unless_present = "from_labels")]
    from: Option<String>,
    /// As --from, or a host name
    #[arg(long, value_name = "B")]
    to: String,
    /// https, http, tcp, udp, icmp, esp or an IP protocol's number
    #[arg(long, value_name = "P", value_parser = protocol)]
    protocol: (Protocol, Application),
    /// The destination port [default: 443 for https, 80 for http]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The address of the host that --to names
    #[arg(long, value_name = "ADDRESS", value_parser = |text: &str| parse_range(text).ok_or("not an address"))]
    to_ip: Option<IpNet>,
    /// Azure: the sender is a node with these labels
    #[arg(long, value_name = "KEY=VALUE,…", value_delimiter = ',', value_parser = label)]
    from_labels: Vec<String>,
    /// GCP: the sender is a VM with these network tags; may be empty
    #[arg(long, value_name = "TAG,…")]
    from_tags: Option<String>,
    /// GCP: the receiver is a VM with these network tags; may be empty
    #[arg(long, value_name = "TAG,…")]
    to_tags: Option<String>,
    /// GCP: the sender's service account
    #[arg(long, value_name = "EMAIL")]
    from_account: Option<String>,
    /// GCP: the receiver's service account
    #[arg(long, value_name = "EMAIL")]
    to_account: Option<String>,
    /// GCP: which of an export's networks, when no install-config says
    #[arg(long, value_name = "NAME")]
    network: Option<String>,
    /// How to write the steps
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let (project, status) = args.inputs.load_sound()?;
    let request = TraceRequest {
        from: args.from.clone(),
        to: args.to.clone(),
        protocol: args.protocol.0,
        application: args.protocol.1,
        port: args.port,
        to_ip: args.to_ip,
        labels: args.from_labels.clone(),
        from_vm: vm(args.from_tags.as_deref(), args.from_account.as_deref()),
        to_vm: vm(args.to_tags.as_deref(), args.to_account.as_deref()),
        network: args.network.clone(),
    };
    let trace = follow(&project, &request)?;
    let text = match args.format {
        Format::Text => report::text(&trace, output.palette()),
        Format::Json => report::json(&trace)?,
    };
    output.write(&text, &project.input_files)?;
    Ok(status.max(if trace.path.verdict() == Verdict::Allow {
        Status::Passed
    } else {
        Status::Findings
    }))
}

fn follow<'a>(project: &'a Project, request: &TraceRequest) -> Result<Trace<'a>> {
    let clusters: Vec<_> = project.ocp4_clusters().collect();
    match clusters.as_slice() {
        [] => {
            let unassigned = &project.unassigned;
            let mut trace =
                Trace::through_exports(&unassigned.firewalls, &unassigned.settings.site, request)?;
            trace.is_what_if = unassigned.exports.iter().any(|export| export.is_proposal);
            Ok(trace)
        }
        [(cluster, ocp4)] => Trace::through_cluster(ocp4, &cluster.networks, request),
        several => {
            let ids = several.iter().map(|(_, ocp4)| &ocp4.id);
            bail!("{} were found; name the one to trace", prose::and(ids))
        }
    }
}

fn protocol(text: &str) -> Result<(Protocol, Application), &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "https" => Ok((Protocol::TCP, Application::Https)),
        "http" => Ok((Protocol::TCP, Application::Http)),
        "mssql" => Ok((Protocol::TCP, Application::Mssql)),
        other => Ok((other.parse()?, Application::Other)),
    }
}

fn label(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned())
        .filter(|text| text.contains('='))
        .ok_or("write KEY=VALUE; the value may be empty")
}

fn vm(tags: Option<&str>, account: Option<&str>) -> Option<Vm> {
    let listed = tags
        .unwrap_or_default()
        .split(',')
        .map(str::trim)
        .filter(|tag| !tag.is_empty());
    tags.or(account).map(|_| Vm {
        tags: listed.map(str::to_owned).collect(),
        account: account.map(str::to_owned),
    })
}
