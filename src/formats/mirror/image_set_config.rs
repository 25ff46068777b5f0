//! An ImageSetConfiguration, as far as it says which releases oc-mirror copies.

use std::sync::Arc;

use super::Version;
use crate::formats::template::holds_placeholder_or_bare_name;
use crate::source::yaml::Node;
use crate::source::{Cursor, DecodeIssue, Decoder, Field, File, KeyCase, Location};

pub(super) const KIND: &str = "ImageSetConfiguration";

/// The keys of `mirror` that hold no release. Their contents are not read.
const OTHER_CONTENT: [&str; 5] = [
    "operators",
    "additionalImages",
    "helm",
    "blockedImages",
    "samples",
];

#[derive(Debug)]
pub struct ImageSetConfig {
    pub at: Location,
    /// Its `apiVersion` is that of oc-mirror v2. Any other file may be for either version.
    pub is_for_v2: bool,
    pub has_mirror_key: bool,
    /// Where `storageConfig` is, which only v1 has.
    pub storage_config: Option<Location>,
    pub channels: Vec<Channel>,
    /// `mirror.platform.release`, which names one release image.
    pub release_image: Option<Field<String>>,
    /// It is `None` if the file chooses the architectures in another way.
    pub architectures: Option<Field<Vec<String>>>,
    /// The places of the placeholders under `mirror`, other than in `OTHER_CONTENT`.
    pub placeholders: Vec<Location>,
    pub decode_issues: Vec<DecodeIssue>,
}

#[derive(Debug)]
pub struct Channel {
    pub name: Field<String>,
    pub is_okd: bool,
    pub min_version: Option<Field<Version>>,
    pub max_version: Option<Field<Version>>,
    /// `full`: all of the channel, unless a version limits it.
    pub is_full: bool,
}

impl ImageSetConfig {
    pub(super) fn read(file: &Arc<File>, node: &Node) -> Self {
        let decoder = Decoder::new(file, KeyCase::Any);
        let root = decoder.root(node);
        let is_for_v2 = root.get("apiVersion").text().ends_with("/v2alpha1");
        let storage_config = root.get("storageConfig");
        let mirror = root.get("mirror");
        root.expect_no_other_keys(&["kind", "archiveSize"]);

        let platform = mirror.get("platform");
        mirror.expect_no_other_keys(&OTHER_CONTENT);

        let channels = platform.get("channels").list(Channel::read).value;
        let release_image = platform.get("release").text().if_set().cloned();
        let mut architectures = Some(read_architectures(&platform.get("architectures")));
        if platform.get("platforms").exists() || release_image.is_some() {
            architectures = None;
        }
        platform.get("graph").flag();
        platform.get("kubeVirtContainer").flag();
        platform.expect_no_other_keys(&[]);

        let mut placeholders = Vec::new();
        let holder = if mirror.is_mapping() {
            &platform
        } else {
            &mirror
        };
        holder.walk(&mut |cursor| {
            let written = cursor.written().unwrap_or_default();
            if holds_placeholder_or_bare_name(written) {
                placeholders.push(cursor.at.clone());
            }
        });
        Self {
            at: root.at.clone(),
            is_for_v2,
            has_mirror_key: root.has_key("mirror"),
            storage_config: root
                .has_key("storageConfig")
                .then(|| storage_config.key_at()),
            channels,
            release_image,
            architectures,
            placeholders,
            decode_issues: root.take_issues(),
        }
    }

    /// Where the file first asks for a release of OpenShift, if it does.
    pub fn first_release(&self) -> Option<&Location> {
        let channel = self.channels.iter().find(|channel| !channel.is_okd);
        let of_channel = channel.map(|channel| &channel.name.at);
        of_channel.or(self.release_image.as_ref().map(|image| &image.at))
    }

    /// Whether all that it says of releases was read, is final, and makes sense.
    pub fn is_certain(&self) -> bool {
        let has_reversed_range = self.channels.iter().any(Channel::has_reversed_range);
        self.placeholders.is_empty() && self.decode_issues.is_empty() && !has_reversed_range
    }
}

fn read_architectures(list: &Cursor) -> Field<Vec<String>> {
    let mut architectures = list.list(|item| item.text().value);
    if architectures.is_empty() {
        architectures.value.push("amd64".to_owned());
    }
    architectures
}

impl Channel {
    fn read(block: &Cursor) -> Self {
        let channel = Self {
            name: block.get("name").text(),
            is_okd: block.get("type").text().is("okd"),
            min_version: read_version(&block.get("minVersion")),
            max_version: read_version(&block.get("maxVersion")),
            is_full: *block.get("full").flag(),
        };
        block.get("shortestPath").flag();
        block.expect_no_other_keys(&[]);
        channel
    }

    pub fn has_reversed_range(&self) -> bool {
        match (&self.min_version, &self.max_version) {
            (Some(min), Some(max)) => min.value > max.value,
            _ => false,
        }
    }

    /// Whether oc-mirror copies only the newest release that the channel has on the day of the run.
    pub fn gives_newest_only(&self) -> bool {
        !self.is_full && self.min_version.is_none() && self.max_version.is_none()
    }
}

fn read_version(cursor: &Cursor) -> Option<Field<Version>> {
    if cursor.written() == Some("") {
        return None;
    }
    cursor.parsed("a full version such as `4.19.5`", Version::parse)
}
