//! URLs as Go's `url.ParseRequestURI` reads them. WHATWG parsers accept and refuse different things.

use super::{Endpoint, Host};
use crate::source::Secret;

#[derive(Debug, Clone, Default)]
pub struct Url {
    /// In lower case.
    pub scheme: String,
    /// User and password, still percent-encoded.
    pub userinfo: Option<Secret>,
    /// Without brackets. Go accepts an empty one.
    pub host: String,
    /// Digits, which Go does not hold to any range.
    pub port: String,
    pub bracketed: bool,
    /// An `@` stands after the host: a `/` or `?` in a password has ended the authority early.
    pub cut_short: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UrlFault {
    ControlCharacter,
    NoScheme,
    Credentials,
    Host,
    Port,
    Escape,
}

impl Url {
    pub fn parse(text: &str) -> Result<Self, UrlFault> {
        if text.contains(|c: char| c.is_ascii_control()) {
            return Err(UrlFault::ControlCharacter);
        }
        let (scheme, rest) = text
            .split_once(':')
            .filter(|(scheme, _)| is_scheme(scheme))
            .ok_or(UrlFault::NoScheme)?;
        let mut url = Self {
            scheme: scheme.to_ascii_lowercase(),
            ..Self::default()
        };
        let Some(rest) = rest.strip_prefix("//") else {
            return Ok(url);
        };

        let (authority, tail) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        url.cut_short = tail.contains('@');
        let host = match authority.rsplit_once('@') {
            Some((userinfo, host)) => {
                let allowed =
                    |c: char| c.is_ascii_alphanumeric() || "-._:~!$&'()*+,;=%@".contains(c);
                if !userinfo.chars().all(allowed) || escapes(userinfo).is_none() {
                    return Err(UrlFault::Credentials);
                }
                url.userinfo = Some(Secret::new(userinfo));
                host
            }
            None => authority,
        };
        url.set_host(host).map_err(|fault| {
            if url.cut_short {
                UrlFault::Credentials
            } else {
                fault
            }
        })?;
        escapes(tail.split('?').next().unwrap_or_default()).ok_or(UrlFault::Escape)?;
        Ok(url)
    }

    /// What a person types as the address of a page. With no scheme, `https` is meant.
    pub fn of_request(text: &str) -> Option<Self> {
        let text = text.split('#').next()?;
        Self::parse(&if text.contains("://") {
            text.to_owned()
        } else {
            format!("https://{text}")
        })
        .ok()
    }

    fn set_host(&mut self, text: &str) -> Result<(), UrlFault> {
        self.bracketed = text.starts_with('[');
        let (host, port) = match text.strip_prefix('[') {
            Some(rest) => match rest.rsplit_once(']').ok_or(UrlFault::Host)? {
                (host, "") => (host, ""),
                (host, port) => (host, port.strip_prefix(':').ok_or(UrlFault::Port)?),
            },
            None => text.rsplit_once(':').unwrap_or((text, "")),
        };
        if !port.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(UrlFault::Port);
        }
        let allowed = |c: char| {
            !c.is_ascii() || c.is_ascii_alphanumeric() || "-._~!$&'()*+,;=:[]<>\"%".contains(c)
        };
        let needed = |byte: &u8| !byte.is_ascii() || *byte == b'%';
        if !host.chars().all(allowed)
            || !escapes(host).is_some_and(|bytes| bytes.iter().all(needed))
        {
            return Err(UrlFault::Host);
        }
        (self.host, self.port) = (host.to_owned(), port.to_owned());
        Ok(())
    }

    /// What a client would connect to, if the URL is of any use.
    pub fn endpoint(&self) -> Option<Endpoint> {
        let (tls, usual) = match self.scheme.as_str() {
            "http" => (false, 80),
            "https" => (true, 443),
            _ => return None,
        };
        let port = if self.port.is_empty() {
            usual
        } else {
            self.port.parse().ok().filter(|&port| port > 0)?
        };
        let host = Host::parse(&self.host).filter(|_| self.bracketed == self.host.contains(':'))?;
        (!self.cut_short).then_some(Endpoint { host, port, tls })
    }
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
}

/// The byte behind each `%XX`, or `None` if one is malformed.
fn escapes(text: &str) -> Option<Vec<u8>> {
    let byte = |after: &str| {
        u8::from_str_radix(after.get(..2).filter(|hex| !hex.starts_with('+'))?, 16).ok()
    };
    text.split('%').skip(1).map(byte).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_credentials_at_the_last_at_sign() {
        let url = Url::parse("HTTP://me:p@ss@[2001:db8::1]:3128/x?y").unwrap();
        assert_eq!(url.userinfo.as_ref().unwrap().expose(), "me:p@ss");
        assert_eq!(
            url.endpoint(),
            Some(Endpoint {
                host: Host::new("2001:db8::1"),
                port: 3128,
                tls: false
            })
        );
    }

    #[test]
    fn accepts_urls_that_lead_nowhere() {
        for text in [
            "http://",
            "http:proxy",
            "http://proxy:0",
            "http://proxy:99999",
            "http://u:123/x@h",
            "proxy:3128",
        ] {
            assert_eq!(Url::parse(text).unwrap().endpoint(), None, "{text}");
        }
    }

    #[test]
    fn names_the_fault() {
        for (text, fault) in [
            ("192.0.2.1:3128", UrlFault::NoScheme),
            ("http://p:3128\n", UrlFault::ControlCharacter),
            ("http://u:a#b@p", UrlFault::Credentials),
            ("http://u:a/b@p", UrlFault::Credentials),
            ("http://u:50%@p", UrlFault::Credentials),
            ("http://my%20p", UrlFault::Host),
            ("http://[::1", UrlFault::Host),
            ("http://p:3128#x", UrlFault::Port),
            ("http://p/%zz", UrlFault::Escape),
        ] {
            assert_eq!(Url::parse(text).unwrap_err(), fault, "{text}");
        }
    }
}
