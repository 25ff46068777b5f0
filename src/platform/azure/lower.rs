//! Turns a firewall rule's terms into the packets that it must and may match.

use super::exports::id::find;
use super::exports::policy::{Features, Sku};
use super::exports::rule_spec::{Address, RuleSpec, RuleType};
use super::resources::AzureResources;
use crate::diagnostic::prose::quote;
use crate::firewall::Packets;
use crate::net::{Addresses, Names, Services};
use crate::source::{Doubts, Listed};

/// The hosts of every storage account, in each cloud. The plain `Storage` tag is sure to hold them.
pub(super) const BLOB_HOSTS: [&str; 4] = [
    "*.blob.core.windows.net",
    "*.blob.core.usgovcloudapi.net",
    "*.blob.core.chinacloudapi.cn",
    "*.blob.core.cloudapi.de",
];

/// One side of a rule: what it surely takes in, and what it may besides.
#[derive(Default)]
pub(super) struct Reach {
    pub must: Vec<Packets>,
    pub may: Vec<Packets>,
}

fn at(addresses: Addresses, is_source: bool) -> Packets {
    if is_source {
        Packets {
            source: addresses,
            ..Packets::all()
        }
    } else {
        Packets {
            destination: addresses,
            ..Packets::all()
        }
    }
}

fn named(host: Names) -> Packets {
    Packets {
        host,
        ..at(Addresses::ipv4(), false)
    }
}

impl Reach {
    pub fn of(
        resources: &AzureResources,
        list: &Listed<Address>,
        is_source: bool,
        doubts: &mut Doubts,
    ) -> Self {
        let (mut reach, mut ranges, mut labels, mut is_open) =
            (Self::default(), Vec::new(), Vec::new(), list.open);
        for address in &list.known {
            match address {
                Address::Range(range) => ranges.push(range),
                Address::Label(label) => labels.push(label),
                Address::Group(id) => {
                    let group = find(&resources.ip_groups, id);
                    ranges.extend(group.map(|group| &group.addresses));
                    let doubt = match group {
                        None => format!(
                            "the IP group {} was not supplied; export it with `az network ip-group list`",
                            quote(id.name())
                        ),
                        Some(group) if group.doubts.is_empty() => continue,
                        Some(group) => {
                            format!("in the IP group {}, {}", quote(id.name()), group.doubts)
                        }
                    };
                    doubts.0.push(doubt);
                    is_open = true;
                }
                Address::Tag(tag) if Address::is_nsg_tag(tag) => {}
                Address::Tag(tag) => {
                    if tag.eq_ignore_ascii_case("Storage") && !is_source {
                        reach.must.push(named(Names::matching(BLOB_HOSTS)));
                    }
                    match resources.service_tag(tag) {
                        Some(known) => ranges.push(known),
                        None => {
                            doubts.0.push(format!("the addresses of the service tag {} are not known; add `az network list-service-tags --location REGION`", quote(tag)));
                            reach.may.push(at(Addresses::public(), is_source));
                        }
                    }
                }
            }
        }
        reach
            .must
            .extend((!ranges.is_empty()).then(|| at(Addresses::union(ranges), is_source)));
        reach.must.extend((!labels.is_empty()).then(|| Packets {
            sender: Names::exactly(labels),
            ..at(Addresses::ipv4(), true)
        }));
        reach.may.dedup();
        if is_open {
            reach.may = vec![Packets::all()];
        }
        reach
    }

    /// The must-set and the may-set of a rule from this side to `to`. One that is not `sure` has no must-set.
    pub fn toward(
        &self,
        to: &Self,
        services: &Services,
        any_service: bool,
        is_sure: bool,
        doubts: &Doubts,
    ) -> (Vec<Packets>, Vec<Packets>) {
        let boxes =
            |from: &mut dyn Iterator<Item = &Packets>, to: &[&Packets], services: &Services| {
                let pairs = from.flat_map(|from| to.iter().map(move |to| (from, to)));
                let joined = pairs.map(|(from, to)| Packets {
                    services: services.clone(),
                    source: from.source.clone(),
                    sender: from.sender.clone(),
                    ..Packets::clone(to)
                });
                joined
                    .filter(|packets| !packets.is_empty())
                    .collect::<Vec<_>>()
            };
        let must = if is_sure {
            boxes(&mut self.must.iter(), &Vec::from_iter(&to.must), services)
        } else {
            Vec::new()
        };
        if doubts.is_empty() && is_sure {
            return (must, Vec::new());
        }
        let services = if any_service {
            &Services::all()
        } else {
            services
        };
        (
            must,
            boxes(
                &mut self.must.iter().chain(&self.may),
                &Vec::from_iter(to.must.iter().chain(&to.may)),
                services,
            ),
        )
    }
}

impl RuleSpec {
    /// Each feature that it uses and that `features` rule out.
    pub fn lacks(&self, features: Features) -> Vec<String> {
        let has_names = self.kind == Some(RuleType::Network)
            && self
                .hosts
                .known
                .iter()
                .any(|host| self.host_fault(host).is_none());
        let uses = [
            (has_names, "host names in a network rule", Sku::Standard),
            (self.has_categories, "web categories", Sku::Standard),
            (!self.urls.is_unset(), "URL filtering", Sku::Premium),
            (self.terminates_tls, "TLS inspection", Sku::Premium),
        ];
        let beyond = uses.into_iter().filter_map(|(is_used, what, least)| {
            features
                .sku
                .filter(|&sku| is_used && sku < least)
                .map(|sku| format!("{what} needs the {least:?} SKU, and this one is {sku:?}"))
        });
        let is_unresolved =
            has_names && features.dns_proxy == Some(false) && features.sku != Some(Sku::Basic);
        beyond
            .chain(is_unresolved.then(|| {
                "host names in a network rule need the DNS proxy, which is off".to_owned()
            }))
            .collect()
    }

    /// `doubts` comes with the reasons why the whole rule may not apply, and leaves with all the reasons.
    pub(super) fn matches(
        &self,
        resources: &AzureResources,
        features: Features,
        doubts: &mut Doubts,
    ) -> (Vec<Packets>, Vec<Packets>) {
        doubts.0.extend(self.lacks(features));
        let is_application = self.kind == Some(RuleType::Application);
        if is_application && !self.destinations.is_unset() {
            doubts.0.push(
                "the effect of `destinationAddresses` in an application rule is not confirmed"
                    .to_owned(),
            );
        }
        let is_sure = doubts.is_empty();
        doubts.0.extend(self.doubts.0.iter().cloned());
        if self.kind.is_none() {
            return (Vec::new(), vec![Packets::all()]);
        }

        let from = Reach::of(resources, &self.sources, true, doubts);
        let mut to = if is_application {
            Reach::default()
        } else {
            Reach::of(resources, &self.destinations, false, doubts)
        };
        let hosts = Names::matching(
            self.hosts
                .known
                .iter()
                .filter(|host| self.host_fault(host).is_none()),
        );
        let mut may = |is_so: bool, hosts: &dyn Fn() -> Names, why: &str| {
            to.may.extend(is_so.then(|| named(hosts())));
            doubts
                .0
                .extend(Some(why.to_owned()).filter(|why| is_so && !why.is_empty()));
        };
        let any = || Names::matching(["*"]);
        may(
            self.hosts.open
                || self.urls.open
                || (is_application && !self.destinations.is_unset() && hosts.is_empty()),
            &any,
            "",
        );
        may(
            self.has_fqdn_tags,
            &any,
            "the hosts of an FQDN tag are Microsoft's to choose",
        );
        may(
            self.has_categories,
            &any,
            "a host's web category is Microsoft's to choose",
        );
        let url_hosts = || {
            Names::matching(
                self.urls
                    .known
                    .iter()
                    .filter_map(|url| url.split('/').next()),
            )
        };
        may(
            !self.urls.known.is_empty(),
            &url_hosts,
            "it depends on the URL's path",
        );
        may(
            !is_application && (self.hosts.open || !hosts.is_empty()),
            &Names::nameless,
            "it matches whatever addresses its host names have",
        );
        to.must.push(named(hosts));
        from.toward(
            &to,
            &Services::union(&self.services.known),
            self.services.open,
            is_sure,
            doubts,
        )
    }
}
