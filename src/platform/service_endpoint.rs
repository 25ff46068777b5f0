//! The entries of `serviceEndpoints`. A URL may hold a password, so no message repeats it.

use crate::diagnostic::Finding;
use crate::net::Url;
use crate::source::{Cursor, Field, Secret};

/// An entry of `serviceEndpoints`.
#[derive(Debug)]
pub struct ServiceEndpoint {
    pub name: Field<String>,
    pub url: Field<Secret>,
}

impl ServiceEndpoint {
    pub fn read(entry: &Cursor) -> Self {
        Self {
            name: entry.get("name").text(),
            url: entry.get("url").secret(),
        }
    }

    /// Rejects a URL that has no host, or another scheme than `https`. It may have no scheme.
    pub fn check_https_host(&self) -> Option<Finding> {
        let problem = match Url::of_request(self.url.expose()) {
            None => "is not a URL",
            Some(url) if url.host.is_empty() => "names no host",
            Some(url) if url.scheme != "https" => "does not use `https`",
            Some(_) => return None,
        };
        let message = format!("the `url` of this service endpoint {problem}");
        let help = "write `https://` and the endpoint's host name";
        Some(Finding::rejected(&self.url.at, message, help))
    }

    /// Whether anything but a `/` or a fragment follows the host and the port.
    pub fn has_path_or_query(&self) -> bool {
        let url = self.url.expose();
        let url = url.split_once('#').map_or(url, |(before, _)| before);
        let url = url.split_once("://").map_or(url, |(_, after)| after);
        let url = url.strip_suffix('/').unwrap_or(url);
        url.contains(['/', '?'])
    }
}
