//! `shiftcheck no-proxy` shows each generated NO_PROXY list, and which URLs it exempts.

use anyhow::{Context, Result, bail};

use super::inputs::{Inputs, LoadedInputs};
use super::output::Output;
use super::{Status, TextOrJson};
use crate::cluster::no_proxy::{ClientRequest, Consumer, NoProxyList, Proxies};
use crate::cluster::ocp3::{AnsibleInstall, HTTP_PROXY, HTTPS_PROXY, ListDetail, Machine};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::prose::{self, quote};
use crate::net::ProxyUrl;
use crate::output::report::no_proxy::{self as report, ClusterLists, RequestedUrl};
use crate::project::{Cluster, Installer, Project};
use crate::source::{Shown, secret};

const NO_PROXY_SET: &str = "No proxy is set, so no list is generated.";
const ONLY_INFRA_ENV_HAS_PROXY: &str = "The cluster itself has no proxy, and so no list.";
const INFRA_ENV_HAS_NO_PROXY: &str = "The InfraEnv has no proxy, so there is no discovery list.";
const NO_PROXY_OUTSIDE_VAULT: &str = "No proxy is set outside the encrypted files.";
const UNREAD_VALUES: &str = "Some values could not be read; run `shiftcheck check`.";
const NO_INSTALLED_HOST: &str =
    "No host is in a group that the installer knows, so no list is generated.";
const SCALE_UP: &str = "This adds workers to OpenShift 4. They take the cluster's own proxy \
                        settings, and none from here.";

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
    format: TextOrJson,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let mut targets = Vec::new();
    for url in &args.urls {
        targets.push(parse_target(url)?);
    }
    // With `--value`, no file is read.
    let LoadedInputs {
        project,
        load_status,
    } = if args.value.is_some() {
        LoadedInputs {
            project: Project::default(),
            load_status: Status::Passed,
        }
    } else {
        args.inputs.load_requiring_cluster()?
    };

    let lists = args.requested_lists(&project)?;
    let text = match args.format {
        TextOrJson::Text => report::text(&lists, &targets, output.palette()),
        TextOrJson::Json => report::json(&lists, &targets)?,
    };
    output.write(&text, &project.input_files)?;
    Ok(load_status)
}

impl Args {
    /// The list in `--value`, or those of `--host`, or else those of every cluster.
    fn requested_lists<'a>(&self, project: &'a Project) -> Result<Vec<ClusterLists<'a>>> {
        if let Some(value) = &self.value {
            let list = NoProxyList::verbatim(Consumer::Value, &secret::mask_list(value), "--value");
            return Ok(vec![ClusterLists {
                lists: vec![list],
                ..ClusterLists::default()
            }]);
        }
        let mut lists = Vec::new();
        if let Some(name) = &self.host {
            for machine in machines_named(project, name)? {
                lists.push(self.ocp3_lists(machine.install, Some(machine)));
            }
            return Ok(lists);
        }
        for cluster in &project.clusters {
            lists.push(match &cluster.installer {
                Installer::Ocp4(ocp4) => self.ocp4_lists(ocp4),
                Installer::Ocp3(install) => self.ocp3_lists(install, install.machines().next()),
            });
        }
        Ok(lists)
    }

    fn ocp4_lists<'a>(&self, cluster: &'a Ocp4Cluster) -> ClusterLists<'a> {
        let lists: Vec<_> = Consumer::OCP4
            .into_iter()
            .filter_map(|consumer| NoProxyList::of(cluster, consumer))
            .collect();

        let mut preamble = Vec::new();
        if let Some(proxy) = &cluster.config.proxy {
            for url in proxy.urls() {
                preamble.push(self.proxy_setting_line(url));
            }
        }
        if let Some(infra_env) = cluster.infra_env() {
            for url in infra_env.proxy.iter().flat_map(|proxy| proxy.urls()) {
                preamble.push(format!("the InfraEnv's {}", self.proxy_setting_line(url)));
            }
            match (&infra_env.proxy, &cluster.config.proxy) {
                (Some(_), None) => preamble.push(ONLY_INFRA_ENV_HAS_PROXY.to_owned()),
                (None, Some(_)) => preamble.push(INFRA_ENV_HAS_NO_PROXY.to_owned()),
                _ => {}
            }
        }
        if lists.is_empty() {
            preamble.push(NO_PROXY_SET.to_owned());
            if cluster.config.unread().next().is_some() {
                preamble.push(UNREAD_VALUES.to_owned());
            }
        }
        ClusterLists {
            cluster: Some(cluster.identity()),
            preamble,
            lists,
            stand_in: Some(list_without_proxy(Consumer::Cluster)),
            ..ClusterLists::default()
        }
    }

    /// The lists of one host of an inventory. `machine` is `None` if the inventory installs none.
    fn ocp3_lists<'a>(
        &self,
        install: &'a AnsibleInstall,
        machine: Option<Machine>,
    ) -> ClusterLists<'a> {
        if install.is_scale_up {
            return no_lists(install, SCALE_UP);
        }
        let Some(machine) = machine else {
            return no_lists(install, NO_INSTALLED_HOST);
        };
        let host = machine.host.shown_name();
        let lists = machine.lists(ListDetail::Whole);

        let mut preamble = vec![format!("host: {host}")];
        for variable in [HTTP_PROXY, HTTPS_PROXY] {
            if let Some(url) = machine.proxy_url(variable) {
                preamble.push(self.proxy_setting_line(&url));
            }
        }
        if lists.is_empty() {
            let has_vault_files = !install.inventory.encrypted_files.is_empty();
            let reason = if has_vault_files {
                NO_PROXY_OUTSIDE_VAULT
            } else {
                NO_PROXY_SET
            };
            preamble.push(reason.to_owned());
        }
        // The brokers get their variables from the first master, whichever master is shown.
        let broker_chain = match install.first_master() {
            Some(first) if machine.is_master() => first.broker_chain(|url| self.printable_url(url)),
            _ => Vec::new(),
        };
        ClusterLists {
            cluster: Some(install.identity()),
            preamble,
            host: Some(host),
            lists,
            stand_in: Some(list_without_proxy(Consumer::Docker)),
            chain: broker_chain,
        }
    }

    /// A line such as `httpProxy: http://proxy.corp.example:3128`.
    fn proxy_setting_line(&self, url: &ProxyUrl) -> String {
        format!("{}: {}", url.at.key(), self.printable_url(url))
    }

    /// The URL with its password masked, unless `--show-secrets` is given.
    fn printable_url(&self, url: &ProxyUrl) -> String {
        if self.show_secrets {
            url.written.expose().to_owned()
        } else {
            url.masked()
        }
    }
}

/// A section of the report that only says why the inventory has no lists.
fn no_lists<'a>(install: &'a AnsibleInstall, reason: &str) -> ClusterLists<'a> {
    ClusterLists {
        cluster: Some(install.identity()),
        preamble: vec![reason.to_owned()],
        ..ClusterLists::default()
    }
}

/// An empty list with no proxy. It answers `--url` for a cluster that generates no list.
fn list_without_proxy(consumer: Consumer) -> NoProxyList {
    NoProxyList {
        proxies: Some(Proxies::default()),
        ..NoProxyList::verbatim(consumer, "", "")
    }
}

/// The hosts of this name, in every inventory. It fails if there is none.
fn machines_named<'a>(project: &'a Project, name: &str) -> Result<Vec<Machine<'a>>> {
    let found: Vec<_> = all_machines(project)
        .filter(|machine| machine.host.name == name)
        .collect();
    if found.is_empty() {
        let known_names = all_machines(project).map(|machine| machine.host.shown_name());
        bail!(
            "--host {} is not a host that an inventory installs; the hosts are: {}",
            quote(name),
            prose::and(known_names)
        );
    }
    Ok(found)
}

fn all_machines(project: &Project) -> impl Iterator<Item = Machine<'_>> {
    let installs = project.clusters.iter().filter_map(Cluster::ocp3);
    installs.flat_map(AnsibleInstall::machines)
}

/// Parses the value of one `--url`.
fn parse_target(url: &str) -> Result<RequestedUrl> {
    let printable_url = String::from(Shown::new(url));
    let request = ClientRequest::parse(url).with_context(|| {
        format!(
            "--url {} is not an http or https URL",
            quote(&printable_url)
        )
    })?;
    Ok((printable_url, request))
}
