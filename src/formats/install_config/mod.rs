//! install-config.yaml, read as `openshift-install` reads it: decoded, converted and given its defaults.
//!
//! Nothing is judged here. Values that the installer would refuse are kept, for the checks to point at.

mod locate;
mod mirrors;
mod networking;
mod placeholder;
mod platform;
mod pools;
mod proxy;
pub mod pull_secret;
pub mod ssh_key;
pub mod trust_bundle;

use crate::net::ProxyUrl;
pub use locate::{
    FILE_NAME, Wrapper, has_installers_name, looks_like, read_by_content, read_by_name,
};
pub use mirrors::{Mirrors, Repository};
pub use networking::{ConfiguredNetwork, Networking, Networks, Plugin};
pub use placeholder::is_template;
pub use platform::{Cloud, Platform, PlatformKind};
pub use pools::Pool;
pub use proxy::Proxy;
use trust_bundle::TrustBundle;

use crate::source::{Cursor, DecodeIssue, Field, Location, Secret};

#[derive(Debug)]
pub struct InstallConfig {
    pub container: Wrapper,
    pub api_version: Field<String>,
    pub name: Field<String>,
    pub base_domain: Field<String>,
    pub pull_secret: Field<Secret>,
    pub ssh_key: Field<Secret>,
    pub fips: Field<bool>,
    pub platform: Platform,
    pub networking: Networking,
    pub proxy: Option<Proxy>,
    pub trust_bundle: Option<Field<TrustBundle>>,
    pub trust_policy: Field<String>,
    pub mirrors: Mirrors,
    pub control_plane: Pool,
    pub arbiter: Option<Pool>,
    /// Always holds a pool named `worker`.
    pub compute: Vec<Pool>,
    /// Where `compute` is written as an empty list.
    pub empty_compute: Option<Location>,
    pub bootstrap_in_place: bool,
    pub publish: Field<String>,
    pub operator_publishing: Option<Field<[Field<String>; 2]>>,
    pub credentials_mode: Field<String>,
    pub cpu_partitioning: Field<String>,
    pub feature_set: Field<String>,
    pub feature_gates: Field<Vec<Field<String>>>,
    pub capabilities: Option<Location>,
    /// Template variables that were never filled in.
    pub placeholders: Vec<Location>,
    pub decode_issues: Vec<DecodeIssue>,
    /// Where a second YAML document starts, which the installer never reads.
    pub extra_document: Option<Location>,
}

impl InstallConfig {
    fn read(root: &Cursor, container: Wrapper) -> Self {
        let platform = Platform::read(&root.get("platform"));
        let (metadata, arbiter, capabilities) = (
            root.get("metadata"),
            root.get("arbiter"),
            root.get("capabilities"),
        );
        let (bundle, strategy) = (
            root.get("additionalTrustBundle").secret(),
            root.get("operatorPublishingStrategy"),
        );
        let [gates, in_place, compute] =
            ["featureGates", "bootstrapInPlace", "compute"].map(|key| root.get(key));
        let config = Self {
            container,
            api_version: root.get("apiVersion").text(),
            name: metadata.get("name").text(),
            base_domain: root.get("baseDomain").text(),
            pull_secret: root.get("pullSecret").secret(),
            ssh_key: root.get("sshKey").secret(),
            fips: root.get("fips").flag(),
            networking: Networking::read(&root.get("networking"), platform.kind),
            proxy: Proxy::read(&root.get("proxy")),
            trust_bundle: TrustBundle::read(bundle),
            trust_policy: root.get("additionalTrustBundlePolicy").text(),
            mirrors: Mirrors::read(root),
            control_plane: Pool::control_plane(&root.get("controlPlane")),
            arbiter: arbiter.exists().then(|| Pool::read(&arbiter)),
            compute: Pool::compute(&compute),
            empty_compute: compute.is_empty_list().then(|| compute.at.clone()),
            bootstrap_in_place: in_place.exists(),
            publish: root.get("publish").text(),
            operator_publishing: Some(
                strategy.field(["apiserver", "ingress"].map(|part| strategy.get(part).text())),
            )
            .filter(|_| strategy.exists()),
            credentials_mode: root.get("credentialsMode").text(),
            cpu_partitioning: root.get("cpuPartitioningMode").text(),
            feature_set: root.get("featureSet").text(),
            feature_gates: gates.field(gates.texts()),
            capabilities: capabilities.exists().then(|| capabilities.at.clone()),
            platform,
            placeholders: placeholder::find(root),
            decode_issues: Vec::new(),
            extra_document: None,
        };
        capabilities.get("baselineCapabilitySet").text();
        capabilities.get("additionalEnabledCapabilities").texts();
        in_place.get("installationDisk").text();
        for mapping in [strategy, capabilities, in_place] {
            mapping.close(&[]);
        }
        metadata.close(&[
            "namespace",
            "labels",
            "annotations",
            "creationTimestamp",
            "generateName",
            "uid",
        ]);
        root.close(&["kind", "osImageStream"]);
        config
    }

    /// `<name>.<baseDomain>`, without a trailing dot.
    pub fn cluster_domain(&self) -> String {
        format!(
            "{}.{}",
            self.name,
            self.base_domain
                .strip_suffix('.')
                .unwrap_or(&self.base_domain)
        )
    }

    /// In any letter case: a slip there is one finding, and the rest is judged as it was meant.
    pub fn is_internal(&self) -> bool {
        self.publish.eq_ignore_ascii_case("Internal")
    }

    /// Whether the routers, or else the API, are behind an internal balancer.
    pub fn is_private(&self, routers: bool) -> bool {
        let is_mixed = |parts: &Field<[Field<String>; 2]>| {
            self.publish.is("Mixed") && parts[usize::from(routers)].is("Internal")
        };
        self.is_internal() || self.operator_publishing.as_ref().is_some_and(is_mixed)
    }

    /// The proxy, if it is itself reached over TLS.
    pub fn tls_proxy(&self) -> Option<&ProxyUrl> {
        self.proxy
            .as_ref()?
            .https
            .as_ref()
            .filter(|url| url.endpoint().is_some_and(|at| at.tls))
    }

    pub fn trusts_bundle_in_pods(&self) -> bool {
        self.proxy.is_some() || self.trust_policy.is("Always")
    }

    pub fn pools(&self) -> impl Iterator<Item = &Pool> {
        std::iter::once(&self.control_plane)
            .chain(&self.arbiter)
            .chain(&self.compute)
    }

    pub fn node_count(&self) -> u128 {
        self.pools().map(Pool::size).sum()
    }

    /// The places whose value is not known: it has the wrong type, does not parse, or is a placeholder.
    pub fn unread(&self) -> impl Iterator<Item = &Location> {
        let refused = self.decode_issues.iter().filter_map(|issue| match issue {
            DecodeIssue::WrongType { at, .. } | DecodeIssue::Unparsed { at, .. } => Some(at),
            _ => None,
        });
        refused.chain(&self.placeholders)
    }

    /// Whether the value at `at` is one of [`Self::unread`].
    pub fn is_unread(&self, at: &Location) -> bool {
        self.unread().any(|unread| unread.path == at.path)
    }
}
