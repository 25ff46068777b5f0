//! Reads install-config.yaml as `openshift-install` does: it decodes the file, converts deprecated
//! fields and applies defaults.
//!
//! Nothing is judged here. Values that the installer would refuse are kept, so that the checks can
//! point at them.

mod locate;
mod mirrors;
mod networking;
mod placeholder;
mod platform;
mod pools;
mod premises;
mod proxy;
pub mod pull_secret;
pub mod ssh_key;
pub mod trust_bundle;

pub use locate::{
    FILE_NAME, Wrapper, has_installers_name, looks_like, read_by_content, read_by_name,
};
pub use mirrors::{Mirrors, Repository};
pub use networking::{CidrList, ConfiguredNetwork, Networking, Plugin};
pub use placeholder::is_template;
pub use platform::{Cloud, PlatformBlock, PlatformKind};
pub use pools::Pool;
pub use proxy::Proxy;
use trust_bundle::TrustBundle;

use crate::net::ProxyUrl;
use crate::source::{Cursor, DecodeIssue, Field, Location, Secret};

/// One install-config. A string that is not set is empty.
#[derive(Debug)]
pub struct InstallConfig {
    /// What holds the install-config in its file.
    pub container: Wrapper,
    pub api_version: Field<String>,
    pub name: Field<String>,
    pub base_domain: Field<String>,
    pub pull_secret: Field<Secret>,
    pub ssh_key: Field<Secret>,
    pub fips: Field<bool>,
    pub platform: PlatformBlock,
    pub networking: Networking,
    pub proxy: Option<Proxy>,
    /// `additionalTrustBundle`, unless it is empty.
    pub trust_bundle: Option<Field<TrustBundle>>,
    /// `additionalTrustBundlePolicy`.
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
    pub operator_publishing: Option<Field<PublishingStrategy>>,
    pub credentials_mode: Field<String>,
    pub cpu_partitioning: Field<String>,
    pub feature_set: Field<String>,
    pub feature_gates: Field<Vec<Field<String>>>,
    /// Where the `capabilities` block is, if there is one.
    pub capabilities: Option<Location>,
    /// Template variables that were never filled in.
    pub placeholders: Vec<Location>,
    /// Unknown keys, wrong types and whatever else was odd in decoding.
    pub decode_issues: Vec<DecodeIssue>,
    /// Where a second YAML document starts, which the installer never reads.
    pub extra_document: Option<Location>,
}

/// `operatorPublishingStrategy`: whether each load balancer is `Internal` or `External`.
#[derive(Debug)]
pub struct PublishingStrategy {
    pub apiserver: Field<String>,
    pub ingress: Field<String>,
}

/// The keys of `metadata` that the installer accepts, and that no check needs.
const UNUSED_METADATA_KEYS: [&str; 6] = [
    "namespace",
    "labels",
    "annotations",
    "creationTimestamp",
    "generateName",
    "uid",
];

impl InstallConfig {
    fn read(root: &Cursor, container: Wrapper) -> Self {
        let platform = PlatformBlock::read(&root.get("platform"));
        let metadata = root.get("metadata");
        let arbiter = root.get("arbiter");
        let capabilities = root.get("capabilities");
        let trust_bundle = root.get("additionalTrustBundle").secret();
        let publishing_strategy = root.get("operatorPublishingStrategy");
        let feature_gates = root.get("featureGates");
        let bootstrap_in_place = root.get("bootstrapInPlace");
        let compute = root.get("compute");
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
            trust_bundle: TrustBundle::read(trust_bundle),
            trust_policy: root.get("additionalTrustBundlePolicy").text(),
            mirrors: Mirrors::read(root),
            control_plane: Pool::read_control_plane(&root.get("controlPlane")),
            arbiter: Pool::read_arbiter(&arbiter),
            compute: Pool::read_compute(&compute),
            empty_compute: compute.is_empty_list().then(|| compute.at.clone()),
            bootstrap_in_place: bootstrap_in_place.exists(),
            publish: root.get("publish").text(),
            operator_publishing: read_publishing_strategy(&publishing_strategy),
            credentials_mode: root.get("credentialsMode").text(),
            cpu_partitioning: root.get("cpuPartitioningMode").text(),
            feature_set: root.get("featureSet").text(),
            feature_gates: feature_gates.field(feature_gates.texts()),
            capabilities: capabilities.exists().then(|| capabilities.at.clone()),
            platform,
            placeholders: placeholder::find(root),
            decode_issues: Vec::new(),
            extra_document: None,
        };

        // No check needs these values. They are read so that a wrong type is reported.
        capabilities.get("baselineCapabilitySet").text();
        capabilities.get("additionalEnabledCapabilities").texts();
        bootstrap_in_place.get("installationDisk").text();

        publishing_strategy.expect_no_other_keys(&[]);
        capabilities.expect_no_other_keys(&[]);
        bootstrap_in_place.expect_no_other_keys(&[]);
        metadata.expect_no_other_keys(&UNUSED_METADATA_KEYS);
        root.expect_no_other_keys(&["kind", "osImageStream"]);
        config
    }

    /// `<name>.<baseDomain>`, without a trailing dot.
    pub fn cluster_domain(&self) -> String {
        let base_domain = self
            .base_domain
            .strip_suffix('.')
            .unwrap_or(&self.base_domain);
        format!("{}.{base_domain}", self.name)
    }

    /// Whether `publish` is `Internal`. Any letter case counts, so that a wrong case gives one
    /// finding and the rest of the file is judged as it was meant.
    pub fn is_internal(&self) -> bool {
        self.publish.eq_ignore_ascii_case("Internal")
    }

    /// Whether the API's load balancer is internal.
    pub fn has_internal_api(&self) -> bool {
        let strategy = self.mixed_strategy();
        self.is_internal() || strategy.is_some_and(|strategy| strategy.apiserver.is("Internal"))
    }

    /// Whether the routers' load balancer is internal.
    pub fn has_internal_ingress(&self) -> bool {
        let strategy = self.mixed_strategy();
        self.is_internal() || strategy.is_some_and(|strategy| strategy.ingress.is("Internal"))
    }

    /// `operatorPublishingStrategy`, which counts only with `publish: Mixed`.
    fn mixed_strategy(&self) -> Option<&PublishingStrategy> {
        if !self.publish.is("Mixed") {
            return None;
        }
        self.operator_publishing.as_deref()
    }

    /// `httpsProxy`, if the proxy itself is reached over TLS.
    pub fn tls_proxy(&self) -> Option<&ProxyUrl> {
        let proxy = self.proxy.as_ref()?;
        let url = proxy.https.as_ref()?;
        let endpoint = url.endpoint()?;
        if endpoint.tls { Some(url) } else { None }
    }

    /// Whether pods trust `additionalTrustBundle`, and not only the nodes.
    pub fn trusts_bundle_in_pods(&self) -> bool {
        self.proxy.is_some() || self.trust_policy.is("Always")
    }

    /// The control plane, the arbiter and the compute pools, in that order.
    pub fn pools(&self) -> impl Iterator<Item = &Pool> {
        std::iter::once(&self.control_plane)
            .chain(&self.arbiter)
            .chain(&self.compute)
    }

    pub fn node_count(&self) -> u128 {
        self.pools().map(Pool::size).sum()
    }

    /// The settings whose value is not known, because it has the wrong type, does not parse, or is
    /// a placeholder.
    pub fn unread(&self) -> impl Iterator<Item = &Location> {
        let undecoded = self.decode_issues.iter().filter_map(undecoded_location);
        undecoded.chain(&self.placeholders)
    }

    /// Whether the value at `at` is one of [`Self::unread`].
    pub fn is_unread(&self, at: &Location) -> bool {
        self.unread().any(|unread| unread.path == at.path)
    }
}

fn read_publishing_strategy(block: &Cursor) -> Option<Field<PublishingStrategy>> {
    // The keys are asked for even if the block is absent, so that a misplaced one can be told
    // where it belongs.
    let apiserver = block.get("apiserver").text();
    let ingress = block.get("ingress").text();
    if !block.exists() {
        return None;
    }
    Some(block.field(PublishingStrategy { apiserver, ingress }))
}

fn undecoded_location(issue: &DecodeIssue) -> Option<&Location> {
    match issue {
        DecodeIssue::WrongType { at, .. } | DecodeIssue::Unparsed { at, .. } => Some(at),
        _ => None,
    }
}
