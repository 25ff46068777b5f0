//! What the installer makes of the proxy settings for the Ansible broker.

use super::{HTTP_PROXY, HTTPS_PROXY, ListDetail, Machine, V3_9, V3_11};
use crate::cluster::no_proxy::{Consumer, NoProxyList};
use crate::source::{File, yaml};

/// What becomes of a list that 3.10 and 3.11 write into the broker's manifest without quotes.
#[derive(Debug, PartialEq, Eq)]
pub enum BrokerManifest {
    Invalid,
    /// The manifest is valid, and YAML reads this value from it.
    Valid(String),
}

impl BrokerManifest {
    pub fn of(list: &NoProxyList) -> Self {
        match read_unquoted(&list.value()) {
            Some(value) => Self::Valid(value),
            None => Self::Invalid,
        }
    }

    /// `list` as the broker receives it, without what YAML takes for indentation or a comment.
    pub(super) fn read_back(mut list: NoProxyList) -> NoProxyList {
        if let Self::Valid(value) = Self::of(&list) {
            list.entries.truncate(value.split(',').count());
            for (entry, text) in list.entries.iter_mut().zip(value.split(',')) {
                entry.text = text.to_owned();
            }
        }
        list
    }
}

/// The text that YAML reads where `value` is written without quotes, if it reads any.
fn read_unquoted(value: &str) -> Option<String> {
    let manifest = format!("value: {value}\n");
    let file = File::read("", manifest.as_bytes()).ok()?;
    let stream = yaml::parse(&file);
    if stream.fault.is_some() {
        return None;
    }
    let node = stream.documents.first()?.get("value")?;
    node.text().map(str::to_owned)
}

impl Machine<'_> {
    pub fn installs_broker(self) -> bool {
        self.flag("openshift_enable_service_catalog", true) != Some(false)
            && self.flag("ansible_service_broker_install", true) != Some(false)
    }

    /// Whether the broker passes the proxy variables on to its action pods. The installer defines
    /// both URLs for it, and the broker of 3.11 passes nothing on if one of them is empty.
    pub fn broker_forwards_proxy(self) -> bool {
        self.release() < V3_11 || (self.has_value(HTTP_PROXY) && self.has_value(HTTPS_PROXY))
    }

    /// Whether the list makes the broker's manifest invalid. Ask this of the first master.
    pub fn breaks_broker_manifest(self) -> bool {
        self.release() > V3_9
            && self
                .list(Consumer::Broker, ListDetail::Brief)
                .is_some_and(|list| BrokerManifest::of(&list) == BrokerManifest::Invalid)
    }
}
