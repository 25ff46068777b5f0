//! Reads the `proxy` block.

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
    pub fn read(block: &Cursor) -> Option<Self> {
        if !block.exists() {
            return None;
        }
        let http = ProxyUrl::new(block.get("httpProxy").secret());
        let https = ProxyUrl::new(block.get("httpsProxy").secret());
        let misspelt_no_proxy = secret::mask_list(misspelt_no_proxy(block).unwrap_or_default());
        let no_proxy = block.get("noProxy").comma_list();
        Some(Self {
            at: block.at.clone(),
            http,
            https,
            no_proxy,
            misspelt_no_proxy,
        })
    }

    /// `httpProxy` and `httpsProxy`, as far as they are set.
    pub fn urls(&self) -> impl Iterator<Item = &ProxyUrl> {
        self.http.iter().chain(&self.https)
    }

    /// The proxy that a request to `target` uses, unless `noProxy` exempts it. Neither proxy is a
    /// fallback for the other.
    pub fn for_endpoint(&self, target: &Endpoint) -> Option<&ProxyUrl> {
        if target.tls {
            self.https.as_ref()
        } else {
            self.http.as_ref()
        }
    }
}

/// The value of the first key that is nearly `noProxy`. It is not masked.
fn misspelt_no_proxy<'a>(block: &Cursor<'a>) -> Option<&'a str> {
    if !block.is_mapping() {
        return None;
    }
    for (key, value) in block.entries() {
        if !key.eq_ignore_ascii_case("noProxy") && prose::nearest(&key, ["noProxy"]).is_some() {
            return value.written();
        }
    }
    None
}
