//! `openshift.common.no_proxy`: one host's value, which grows during a first install.

use super::{HTTP_PROXY, HTTPS_PROXY, ListDetail, Machine, NO_PROXY, V3_10};
use crate::cluster::no_proxy::{Consumer, NoProxyList};
use crate::diagnostic::prose;

const GENERATE: &str = "openshift_generate_no_proxy_hosts";
const CLUSTER_NAME: &str = "openshift_master_cluster_hostname";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Initialised,
    Configured,
    ControlPlane,
}

#[derive(Default)]
struct Gathered {
    entries: Vec<(String, String)>,
    /// The hosts whose names, and whose addresses, are not known.
    nameless: Vec<String>,
    unplaced: Vec<String>,
}

impl Gathered {
    fn add(&mut self, text: impl ToString, origin: &str) {
        self.entries.push((text.to_string(), origin.to_owned()));
    }

    fn add_name(&mut self, machine: Machine, origin: &str) {
        self.nameless.extend(
            machine
                .known_name()
                .is_none()
                .then(|| machine.host.shown_name()),
        );
        self.add(machine.name(), origin);
    }

    fn add_address(&mut self, machine: Machine, origin: &str) {
        match machine.address() {
            Some(address) => self.add(address, origin),
            None => self.unplaced.push(machine.host.shown_name()),
        }
    }
}

impl Machine<'_> {
    /// Whether the cluster's host names are added. A proxy variable that is empty is enough.
    pub fn lists_hosts(self) -> bool {
        self.flag(GENERATE, true) != Some(false)
            && [HTTP_PROXY, HTTPS_PROXY]
                .iter()
                .any(|name| self.defined(name).is_some())
    }

    /// `None` if no proxy variable has a value.
    pub(super) fn generated(
        self,
        consumer: Consumer,
        stage: Stage,
        reach: ListDetail,
    ) -> Option<NoProxyList> {
        [HTTP_PROXY, HTTPS_PROXY, NO_PROXY]
            .into_iter()
            .find(|name| self.has_value(name))?;
        let (install, is_recent, mut gathered) =
            (self.install, self.release() >= V3_10, Gathered::default());
        [".cluster.local", ".svc"]
            .into_iter()
            .chain(is_recent.then_some("169.254.169.254"))
            .for_each(|text| gathered.add(text, "always added"));
        self.first_service_address()
            .into_iter()
            .for_each(|address| gathered.add(address, "first service address"));
        gathered.add_name(self, "host name");
        if self.lists_hosts() {
            let groups = ["masters", "etcd"]
                .into_iter()
                .chain((reach == ListDetail::Whole).then_some("nodes"));
            let hosts = groups.flat_map(|group| {
                if group == "etcd" {
                    install.group(group).collect()
                } else {
                    Vec::from_iter(install.being_installed(group))
                }
            });
            hosts.for_each(|machine| gathered.add_name(machine, "host name"));
            install
                .being_installed("masters")
                .filter(|_| is_recent)
                .for_each(|master| gathered.add_address(master, "master's address"));
        }
        let adds_cluster_name = is_recent && stage >= Stage::Configured;
        if let Some(name) = self.text(CLUSTER_NAME).filter(|_| adds_cluster_name) {
            gathered.add(name, CLUSTER_NAME);
        }
        if stage == Stage::ControlPlane {
            install
                .group("etcd")
                .for_each(|member| gathered.add_address(member, "etcd's address"));
        }
        self.text(NO_PROXY)
            .iter()
            .flat_map(|value| value.split(','))
            .for_each(|text| gathered.add(text, NO_PROXY));

        let [nameless, unplaced] = [gathered.nameless, gathered.unplaced]
            .map(|hosts| prose::and(std::collections::BTreeSet::from_iter(hosts)));
        let unknown = [HTTP_PROXY, HTTPS_PROXY, NO_PROXY, GENERATE]
            .into_iter()
            .chain(adds_cluster_name.then_some(CLUSTER_NAME));
        let assumed = [
            (!nameless.is_empty())
                .then(|| format!("the inventory name is taken for the host name of {nameless}")),
            (!unplaced.is_empty())
                .then(|| format!("the address of {unplaced} is not known, and is left out")),
            self.first_service_address().is_none().then(|| {
                "the service network is not known, and its first address is left out".to_owned()
            }),
            (!install.inventory.sealed.is_empty()).then(|| {
                format!(
                    "{} may set further variables",
                    prose::and(&install.inventory.sealed)
                )
            }),
        ];
        let assumed = assumed
            .into_iter()
            .flatten()
            .chain(unknown.filter_map(|name| self.doubt(name)))
            .collect();
        Some(NoProxyList {
            assumed,
            ..NoProxyList::sorted(consumer, gathered.entries)
        })
    }

    /// A value that cannot be known is taken to be there.
    pub fn has_value(self, name: &str) -> bool {
        self.defined(name).is_some() && self.get(name).is_none_or(|value| !value.is_blank())
    }

    pub(super) fn doubt(self, name: &str) -> Option<String> {
        self.is_unknown(name)
            .then(|| format!("the value of `{name}` is not known"))
    }
}
