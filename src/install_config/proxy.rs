//! The `proxy` block.

use crate::net::{Endpoint, Url, UrlFault};
use crate::source::{Cursor, Field, Location, Secret, secret};

#[derive(Debug)]
pub struct Proxy {
    pub at: Location,
    pub http: Option<ProxyUrl>,
    pub https: Option<ProxyUrl>,
    pub no_proxy: Field<String>,
}

#[derive(Debug)]
pub struct ProxyUrl {
    pub at: Location,
    pub written: Secret,
    pub parsed: Result<Url, UrlFault>,
}

impl Proxy {
    pub(super) fn read(block: &Cursor) -> Option<Self> {
        let [http, https] = ["httpProxy", "httpsProxy"].map(|key| ProxyUrl::new(block.get(key).secret()));
        let proxy = Self { at: block.at.clone(), http, https, no_proxy: block.get("noProxy").text() };
        block.close(&[]);
        block.exists().then_some(proxy)
    }

    pub fn urls(&self) -> impl Iterator<Item = &ProxyUrl> {
        self.http.iter().chain(&self.https)
    }

    /// The proxy that a request to `target` would use, noProxy aside. Neither stands in for the other.
    pub fn serving(&self, target: &Endpoint) -> Option<&ProxyUrl> {
        if target.tls { self.https.as_ref() } else { self.http.as_ref() }
    }
}

impl ProxyUrl {
    fn new(written: Field<Secret>) -> Option<Self> {
        let text = Some(written.expose()).filter(|text| !text.is_empty())?;
        let url = Self { at: written.at.clone(), parsed: Url::parse(text), written: written.value.clone() };
        // An excerpt can only mask the passwords that it recognises without knowing that the value is a URL.
        Some(if url.masked() == secret::mask(text) { url } else { Self { at: url.at.concealed(), ..url } })
    }

    pub fn endpoint(&self) -> Option<Endpoint> {
        self.parsed.as_ref().ok()?.endpoint()
    }

    /// The URL as written, less its password.
    pub fn masked(&self) -> String {
        match self.written.expose() {
            text if text.contains("://") => secret::mask(text).into_owned(),
            text => secret::mask(&format!("x://{text}")).replacen("x://", "", 1),
        }
    }
}
