//! `shiftcheck no-proxy`.

use anyhow::{Context, Result, bail};

use super::inputs::Inputs;
use super::output::Output;
use super::{Format, Status};
use crate::cluster::no_proxy::{ClientRequest, Consumer, NoProxyList, Proxies};
use crate::cluster::ocp3::{AnsibleInstall, HTTP_PROXY, HTTPS_PROXY, ListDetail, Machine};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::prose::{self, quote};
use crate::net::ProxyUrl;
use crate::output::report::no_proxy::{self as report, Lists, Target};
use crate::project::{Cluster, Plan, Project};
use crate::source::{Shown, secret};

const NO_LIST: &str = "No proxy is set, so no list is generated.";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Say which clients send a request to this URL direct, and why; may be repeated
    #[arg(long = "url", value_name = "URL")]
    urls: Vec<String>,
    /// Look at this list, in place of files
    #[arg(long, value_name = "LIST", conflicts_with = "paths")]
    value: Option<String>,
    /// The inventory host whose lists to show [default: the first master]
    #[arg(long, value_name = "NAME", conflicts_with = "value")]
    host: Option<String>,
    /// Print the passwords in the proxy URLs
    #[arg(long)]
    show_secrets: bool,
    /// How to write the lists
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let targets: Vec<_> = args
        .urls
        .iter()
        .map(|url| target(url))
        .collect::<Result<_>>()?;
    let (project, status) = if args.value.is_some() {
        (Project::default(), Status::Passed)
    } else {
        args.inputs.load_whole()?
    };
    let all = match (&args.value, &args.host) {
        (Some(value), _) => vec![Lists {
            lists: vec![NoProxyList::verbatim(
                Consumer::Value,
                &secret::mask_list(value),
                "--value",
            )],
            ..Lists::default()
        }],
        (_, Some(name)) => machines_named(&project, name)?
            .into_iter()
            .map(|machine| args.of_install(machine.install, Some(machine)))
            .collect(),
        _ => project
            .clusters
            .iter()
            .map(|cluster| match &cluster.plan {
                Plan::Ocp4(ocp4) => args.of_cluster(ocp4),
                Plan::Ocp3(install) => args.of_install(install, install.machines().next()),
            })
            .collect(),
    };
    let text = match args.format {
        Format::Text => report::text(&all, &targets, output.palette()),
        Format::Json => report::json(&all, &targets)?,
    };
    output.write(&text, &project.input_files)?;
    Ok(status)
}

impl Args {
    fn show(&self, url: &ProxyUrl) -> String {
        if self.show_secrets {
            url.written.expose().to_owned()
        } else {
            url.masked()
        }
    }

    fn setting(&self, url: &ProxyUrl) -> String {
        format!("{}: {}", url.at.key(), self.show(url))
    }

    fn of_cluster<'a>(&self, cluster: &'a Ocp4Cluster) -> Lists<'a> {
        let lists = Vec::from_iter(
            Consumer::OF_4
                .into_iter()
                .filter_map(|consumer| NoProxyList::of(cluster, consumer)),
        );
        let urls = cluster
            .config
            .proxy
            .iter()
            .flat_map(|proxy| proxy.urls())
            .map(|url| self.setting(url));
        let unread = cluster
            .config
            .unread()
            .next()
            .map(|_| "Some values could not be read; run `shiftcheck check`.");
        let preamble = urls
            .chain(
                [NO_LIST]
                    .into_iter()
                    .chain(unread)
                    .filter(|_| lists.is_empty())
                    .map(str::to_owned),
            )
            .collect();
        Lists {
            cluster: Some(cluster.identity()),
            preamble,
            lists,
            stand_in: Some(unproxied(Consumer::Cluster)),
            ..Lists::default()
        }
    }

    fn of_install<'a>(&self, install: &'a AnsibleInstall, machine: Option<Machine>) -> Lists<'a> {
        let nothing = |why: &str| Lists {
            cluster: Some(install.identity()),
            preamble: vec![why.to_owned()],
            ..Lists::default()
        };
        let machine = match machine {
            _ if install.is_scale_up => {
                return nothing(
                    "This adds workers to OpenShift 4. They take the cluster's own proxy settings, and none from here.",
                );
            }
            None => {
                return nothing(
                    "No host is in a group that the installer knows, so no list is generated.",
                );
            }
            Some(machine) => machine,
        };
        let (host, lists) = (machine.host.shown_name(), machine.lists(ListDetail::Whole));
        let urls = [HTTP_PROXY, HTTPS_PROXY]
            .into_iter()
            .filter_map(|name| machine.proxy_url(name))
            .map(|url| self.setting(&url));
        let none = lists.is_empty().then(|| {
            if install.inventory.sealed.is_empty() {
                NO_LIST
            } else {
                "No proxy is set outside the encrypted files."
            }
            .to_owned()
        });
        let first = install.first_master().filter(|_| machine.is_master());
        Lists {
            cluster: Some(install.identity()),
            preamble: [format!("host: {host}")]
                .into_iter()
                .chain(urls)
                .chain(none)
                .collect(),
            host: Some(host),
            lists,
            stand_in: Some(unproxied(Consumer::Docker)),
            chain: first
                .map(|master| master.broker_chain(|url| self.show(url)))
                .unwrap_or_default(),
        }
    }
}

fn unproxied(consumer: Consumer) -> NoProxyList {
    NoProxyList {
        proxies: Some(Proxies::default()),
        ..NoProxyList::verbatim(consumer, "", "")
    }
}

fn machines_named<'a>(project: &'a Project, name: &str) -> Result<Vec<Machine<'a>>> {
    let all = || {
        project
            .clusters
            .iter()
            .filter_map(Cluster::ocp3)
            .flat_map(AnsibleInstall::machines)
    };
    let found = Vec::from_iter(all().filter(|machine| machine.host.name == name));
    if found.is_empty() {
        bail!(
            "--host {} is not a host that an inventory installs; those are: {}",
            quote(name),
            prose::and(all().map(|machine| machine.host.shown_name()))
        );
    }
    Ok(found)
}

fn target(url: &str) -> Result<Target> {
    let shown = String::from(Shown::new(url));
    let request = ClientRequest::parse(url)
        .with_context(|| format!("--url {} is not an http or https URL", quote(&shown)))?;
    Ok((shown, request))
}
