//! The URL of a proxy, which may hold a password.

use super::{Endpoint, Url, UrlFault};
use crate::source::{Field, Location, Secret, Shown};

#[derive(Debug, Clone)]
pub struct ProxyUrl {
    pub at: Location,
    pub written: Secret,
    pub parsed: Result<Url, UrlFault>,
}

impl ProxyUrl {
    /// `None` if it is empty.
    pub fn new(written: Field<Secret>) -> Option<Self> {
        let text = Some(written.expose()).filter(|text| !text.is_empty())?;
        let url = Self {
            at: written.at.clone(),
            parsed: Url::parse(text),
            written: written.value.clone(),
        };
        // An excerpt can only mask the passwords that it recognises without knowing that the value is a URL.
        Some(if url.masked() == *Shown::new(text) {
            url
        } else {
            Self {
                at: url.at.concealed(),
                ..url
            }
        })
    }

    pub fn endpoint(&self) -> Option<Endpoint> {
        self.parsed.as_ref().ok()?.endpoint()
    }

    /// For the clients of OpenShift 3, which take `http://` for granted.
    pub fn lenient_endpoint(&self) -> Option<Endpoint> {
        self.lenient()?.endpoint()
    }

    /// With `http://` in front if it has no scheme.
    pub fn lenient(&self) -> Option<Url> {
        let text = self.written.expose();
        Url::parse(&format!(
            "{}{text}",
            if text.contains("://") { "" } else { "http://" }
        ))
        .ok()
    }

    /// The URL as written, less its password.
    pub fn masked(&self) -> String {
        match self.written.expose() {
            text if text.contains("://") => Shown::new(text).into(),
            text => Shown::new(&format!("x://{text}")).replacen("x://", "", 1),
        }
    }
}
