//! A ClusterDeployment that has Hive run the installer on an install-config.

use crate::formats::install_config::PlatformKind;
use crate::formats::kubernetes::manifest::Object;
use crate::formats::template::holds_placeholder_or_bare_name;
use crate::source::{Cursor, Decoder, Field, KeyCase, Location, Shown};

/// The platforms for which Hive compares the ClusterDeployment with the install-config.
const COMPARED_PLATFORMS: [PlatformKind; 5] = [
    PlatformKind::Aws,
    PlatformKind::Gcp,
    PlatformKind::Azure,
    PlatformKind::VSphere,
    PlatformKind::Nutanix,
];

/// A value is `None` if it is absent, empty or a placeholder.
#[derive(Debug, Clone)]
pub struct ClusterDeployment {
    pub at: Location,
    pub cluster_name: Option<Field<String>>,
    pub base_domain: Option<Field<String>>,
    /// It is set only for a platform that Hive compares.
    pub platform: Option<DeployedPlatform>,
    /// The name of the install-config's Secret. A placeholder is kept, as the Secret may repeat it.
    pub config_secret: String,
    /// The name of the pull secret's Secret, in the same way.
    pub pull_secret: String,
    /// `provisioning.releaseImage`, in the same way. It wins over the image set.
    pub release_image: Field<String>,
    /// The name of the ClusterImageSet, in the same way.
    pub image_set: String,
    /// Where `clusterInstallRef` is, if it is set.
    pub cluster_install_ref: Option<Location>,
    /// `spec.installed`: the cluster exists already.
    pub is_installed: Field<bool>,
}

#[derive(Debug, Clone)]
pub struct DeployedPlatform {
    pub kind: Field<PlatformKind>,
    pub region: Option<Field<String>>,
    pub prism_address: Option<Field<String>>,
    pub prism_port: Option<Field<i64>>,
}

impl ClusterDeployment {
    /// Returns `None` if the object names no install-config.
    pub fn read(object: &Object) -> Option<Self> {
        let config_secret = object.text("spec.provisioning.installConfigSecretRef.name")?;
        let decoder = Decoder::new(&object.file, KeyCase::Exact);
        let root = decoder.root(&object.node);
        let spec = root.get("spec");
        let provisioning = spec.get("provisioning");
        Some(Self {
            at: root.at.clone(),
            cluster_name: known_text(&spec.get("clusterName")),
            base_domain: known_text(&spec.get("baseDomain")),
            platform: DeployedPlatform::read(&spec.get("platform")),
            config_secret: Shown::new(config_secret).into(),
            pull_secret: spec.get("pullSecretRef").get("name").text().value,
            release_image: provisioning.get("releaseImage").text(),
            image_set: provisioning.get("imageSetRef").get("name").text().value,
            cluster_install_ref: spec.get("clusterInstallRef").place_if_present(),
            is_installed: spec.get("installed").flag(),
        })
    }
}

impl DeployedPlatform {
    fn read(mapping: &Cursor) -> Option<Self> {
        let mut kinds = COMPARED_PLATFORMS.into_iter();
        let kind = kinds.find(|kind| mapping.get(kind.name()).exists())?;
        let block = mapping.get(kind.name());
        let prism = block.get("prismCentral");
        Some(Self {
            kind: block.field(kind),
            region: known_text(&block.get("region")),
            prism_address: known_text(&prism.get("address")),
            prism_port: prism.get("port").int(),
        })
    }
}

fn known_text(cursor: &Cursor) -> Option<Field<String>> {
    let written = cursor.written()?;
    if written.is_empty() || holds_placeholder_or_bare_name(written) {
        return None;
    }
    Some(cursor.text())
}
