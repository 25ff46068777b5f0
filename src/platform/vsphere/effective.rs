//! Joins the flat and the newer form of `platform.vsphere`, as the installer does before it
//! validates them. Every value keeps the place at which the user wrote it.

use super::install_config::{FailureDomain, Placement, VCenter, VSpherePlatform};
use crate::checks::unless_assisted_service;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::InstallConfig;
use crate::source::Field;

/// The last release that requires the flat fields. Later ones convert them.
const FLAT_FORM_REQUIRED_UNTIL: Release = Release(4, 12);
/// The first release whose agent-based installer looks at vCenters and failure domains.
const AGENT_VALIDATES_SINCE: Release = Release(4, 15);
/// The name of the failure domain that the installer makes of the flat fields.
pub const GENERATED_DOMAIN_NAME: &str = "generated-failure-domain";

pub struct EffectiveVSphere<'a> {
    pub config: &'a InstallConfig,
    pub release: Release,
    pub written: &'a VSpherePlatform,
    /// `failureDomains`, with what they inherit from the flat fields.
    pub domains: Vec<FailureDomain>,
    /// What stands in for `failureDomains` if there are none.
    pub flat_domain: Option<Placement>,
}

impl<'a> EffectiveVSphere<'a> {
    /// Returns `None` on any other platform.
    pub fn of(cluster: &'a Ocp4Cluster) -> Option<Self> {
        let config = &cluster.config;
        let written = config.platform.vsphere()?;
        let mut effective = Self {
            config,
            release: cluster.release(),
            written,
            domains: Vec::new(),
            flat_domain: None,
        };
        for domain in written.failure_domains.iter() {
            let mut domain = domain.clone();
            effective.inherit_flat_fields(&mut domain.placement);
            effective.domains.push(domain);
        }
        if effective.is_unset(&written.failure_domains) && !effective.requires_flat_fields() {
            let mut placement = written.flat_placement.clone();
            if let Some(vcenter) = written.vcenters.first() {
                placement.server = vcenter.server.clone();
            }
            effective.flat_domain = Some(placement);
        }
        Some(effective)
    }

    pub fn requires_flat_fields(&self) -> bool {
        self.release <= FLAT_FORM_REQUIRED_UNTIL
    }

    /// Whether the only vCenter is the one of the flat fields.
    pub fn uses_flat_vcenter(&self) -> bool {
        self.is_unset(&self.written.vcenters)
    }

    pub fn vcenters(&self) -> &'a [VCenter] {
        if self.uses_flat_vcenter() {
            std::slice::from_ref(&self.written.flat_vcenter)
        } else {
            &self.written.vcenters
        }
    }

    /// The placement of each failure domain, in either form.
    pub fn placements(&self) -> impl Iterator<Item = &Placement> {
        let listed = self.domains.iter().map(|domain| &domain.placement);
        listed.chain(&self.flat_domain)
    }

    /// The installer takes `vCenter` without `cluster` and `network` for an old config for
    /// user-provisioned machines, and then asks for no cluster or network in any failure domain.
    pub fn may_omit_cluster_and_network(&self) -> bool {
        let flat = &self.written.flat_placement;
        let lacks_cluster = flat.compute_cluster.is_empty();
        self.may_be_set(&flat.server) && lacks_cluster && flat.networks.is_empty()
    }

    /// Whether none of the flat fields `vCenter`, `username` and `password` is set, and `vcenters`
    /// is not either.
    pub fn names_no_vcenter(&self) -> bool {
        let flat = &self.written.flat_vcenter;
        self.uses_flat_vcenter()
            && !self.may_be_set(&flat.server)
            && !self.may_be_set(&flat.user)
            && flat.password.expose().is_empty()
    }

    /// Whether no flat field says where the machines go, and `failureDomains` does not either.
    pub fn names_no_placement(&self) -> bool {
        self.flat_domain.as_ref().is_some_and(|flat| {
            !self.may_be_set(&flat.datacenter)
                && !self.may_be_set(&flat.compute_cluster)
                && !self.may_be_set(&flat.datastore)
        })
    }

    /// Marks findings about the vCenters, unless an agent-based install gets them too. It does if
    /// the first vCenter has all of its fields.
    pub fn for_vcenters(&self, findings: Vec<Finding>) -> Vec<Finding> {
        let is_first_complete = self.vcenters().first().is_some_and(|vcenter| {
            !vcenter.server.is_empty()
                && !vcenter.user.is_empty()
                && !vcenter.password.expose().is_empty()
                && !vcenter.datacenters.is_empty()
        });
        let agent_validates = self.release >= AGENT_VALIDATES_SINCE && is_first_complete;
        if agent_validates || self.requires_flat_fields() {
            return findings;
        }
        unless_assisted_service(findings)
    }

    /// Marks findings about the failure domains, unless an agent-based install gets them too. It
    /// does if the user listed the domains.
    pub fn for_domains(&self, findings: Vec<Finding>) -> Vec<Finding> {
        let first_domain = self.domains.first();
        let is_listed = first_domain.is_some_and(|domain| !domain.name.is(GENERATED_DOMAIN_NAME));
        let agent_validates = self.release >= AGENT_VALIDATES_SINCE && is_listed;
        if agent_validates || self.requires_flat_fields() {
            return findings;
        }
        unless_assisted_service(findings)
    }

    fn inherit_flat_fields(&self, placement: &mut Placement) {
        let flat = &self.written.flat_placement;
        if self.written.vcenters.is_empty() || self.requires_flat_fields() {
            self.inherit(&mut placement.server, &flat.server);
            self.inherit(&mut placement.datacenter, &flat.datacenter);
        }
        let lacks_networks = self.is_unset(&placement.networks);
        if self.requires_flat_fields() && lacks_networks && !self.is_unset(&flat.networks) {
            placement.networks = flat.networks.clone();
        }
    }

    /// If both fields are empty, the domain's own stays, as that is the place to fill in.
    fn inherit(&self, field: &mut Field<String>, flat: &Field<String>) {
        if !self.may_be_set(field) && self.may_be_set(flat) {
            *field = flat.clone();
        }
    }

    fn may_be_set(&self, field: &Field<String>) -> bool {
        !field.is_empty() || !self.config.knows(&field.at.path)
    }

    fn is_unset<T>(&self, list: &Field<Vec<T>>) -> bool {
        list.is_empty() && self.config.knows(&list.at.path)
    }
}
