//! The servers whose files were supplied.

use std::net::IpAddr;
use std::sync::Arc;

use super::balancer::Haproxy;
use super::dns::{Bind, Dnsmasq, SiteDns};
use super::proxy::Squid;
use crate::formats::site::{Includes, NotLoaded, Remarks, SiteFileKind};
use crate::source::File;

/// One program with its whole configuration. The clusters of a fleet share it.
#[derive(Debug, Clone)]
pub enum Server {
    Bind(Arc<Bind>),
    Dnsmasq(Arc<Dnsmasq>),
    Haproxy(Arc<Haproxy>),
    Squid(Arc<Squid>),
}

/// The servers of one cluster, or those that belong to none.
#[derive(Debug, Clone, Default)]
pub struct SiteServers {
    pub dns: SiteDns,
    pub balancers: Vec<Arc<Haproxy>>,
    pub proxies: Vec<Arc<Squid>>,
}

impl Server {
    /// Only dnsmasq and HAProxy have `further_files`, which they read after the main one.
    pub fn load(
        kind: SiteFileKind,
        main_file: &Arc<File>,
        further_files: &[Arc<File>],
        includes: &mut Includes,
    ) -> Result<Self, NotLoaded> {
        let files = [std::slice::from_ref(main_file), further_files].concat();
        Ok(match kind {
            SiteFileKind::NamedConf => Self::Bind(Bind::load(main_file, includes)?.into()),
            SiteFileKind::Zone => Self::Bind(Bind::load_lone_zone(main_file, includes)?.into()),
            SiteFileKind::Dnsmasq => Self::Dnsmasq(Dnsmasq::load(&files, includes)?.into()),
            SiteFileKind::Haproxy => Self::Haproxy(Haproxy::load(&files, includes)?.into()),
            SiteFileKind::Squid => Self::Squid(Squid::load(main_file, includes)?.into()),
        })
    }
}

impl SiteServers {
    pub fn add(&mut self, server: &Server) {
        match server.clone() {
            Server::Bind(bind) => self.dns.bind.push(bind),
            Server::Dnsmasq(dnsmasq) => self.dns.dnsmasq.push(dnsmasq),
            Server::Haproxy(haproxy) => self.balancers.push(haproxy),
            Server::Squid(squid) => self.proxies.push(squid),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.dns.is_empty() && self.balancers.is_empty() && self.proxies.is_empty()
    }

    /// Whether a `bind` line of some balancer names this very address.
    pub fn has_balancer_at(&self, address: IpAddr, port: u16) -> bool {
        let balancers = self.balancers.iter();
        let mut bound = balancers.flat_map(|balancer| balancer.addresses_on(port));
        bound.any(|bound| bound.value == address)
    }

    /// What the readers had to say about each configuration.
    pub fn remarks(&self) -> Vec<&Remarks> {
        let mut remarks = Vec::new();
        remarks.extend(self.dns.bind.iter().map(|bind| &bind.remarks));
        remarks.extend(self.dns.dnsmasq.iter().map(|dnsmasq| &dnsmasq.remarks));
        remarks.extend(self.balancers.iter().map(|haproxy| &haproxy.remarks));
        remarks.extend(self.proxies.iter().map(|squid| &squid.remarks));
        remarks
    }
}

#[cfg(test)]
impl Server {
    /// Loads the first of these names and texts. The others are there to be included.
    pub fn of_texts(kind: SiteFileKind, texts: &[(&str, &str)]) -> Result<Self, NotLoaded> {
        use crate::formats::site::SuppliedFiles;
        use crate::source::paths;

        let files = texts.iter().map(|(name, text)| File::of(name, text));
        let files: Vec<_> = files.collect();
        let mut supplied = SuppliedFiles::of(&files);
        let main_path = paths::absolute(files[0].name.as_ref());
        let mut includes = Includes::new(&mut supplied, &main_path);
        Self::load(kind, &files[0], &[], &mut includes)
    }
}
