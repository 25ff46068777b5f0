//! The `proxy` block.

use crate::diagnostic::prose;
use crate::net::{Endpoint, ProxyUrl};
use crate::source::{Cursor, Field, Location, secret};

#[derive(Debug)]
pub struct Proxy {
    pub at: Location,
    pub http: Option<ProxyUrl>,
    pub https: Option<ProxyUrl>,
    pub no_proxy: Field<String>,
    /// The value of a misspelt `noProxy` key, which the installer drops.
    pub misspelt_no_proxy: String,
}

impl Proxy {
    pub(super) fn read(block: &Cursor) -> Option<Self> {
        let [http, https] =
            ["httpProxy", "httpsProxy"].map(|key| ProxyUrl::new(block.get(key).secret()));
        let is_misspelt = |key: &str| {
            !key.eq_ignore_ascii_case("noProxy") && prose::nearest(key, ["noProxy"]).is_some()
        };
        let entries = if block.is_mapping() {
            block.entries()
        } else {
            Vec::new()
        };
        let misspelt = entries
            .iter()
            .find(|(key, _)| is_misspelt(key))
            .and_then(|(_, value)| value.written());
        let misspelt_no_proxy = secret::mask_list(misspelt.unwrap_or_default());
        let proxy = Self {
            at: block.at.clone(),
            http,
            https,
            no_proxy: block.get("noProxy").comma_list(),
            misspelt_no_proxy,
        };
        block.close(&[]);
        block.exists().then_some(proxy)
    }

    pub fn urls(&self) -> impl Iterator<Item = &ProxyUrl> {
        self.http.iter().chain(&self.https)
    }

    /// The proxy that a request to `target` would use, noProxy aside. Neither stands in for the other.
    pub fn serving(&self, target: &Endpoint) -> Option<&ProxyUrl> {
        if target.tls {
            self.https.as_ref()
        } else {
            self.http.as_ref()
        }
    }
}
