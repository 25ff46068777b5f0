//! The one way out to a cloud: bounded in time and size, retried, and to a single origin.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use reqwest::{Client, RequestBuilder, StatusCode, Url, header, redirect};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::source::Secret;

const MOST_CALLS: usize = 1000;
const MOST_BYTES: usize = 64 << 20;
const LONGEST_RUN: Duration = Duration::from_secs(600);
const LONGEST_WAIT: Duration = Duration::from_secs(90);
const RETRIES: u32 = 3;
/// The doubling waits then add up to over a minute, after which GCP has refilled its quota.
const RETRIES_WHEN_LIMITED: u32 = 7;

#[derive(Debug, Clone)]
pub enum Failure {
    Denied(String),
    NotFound(String),
    Other(String),
}

#[derive(Debug)]
pub struct Api {
    client: Client,
    pub base: Url,
    token: Option<Secret>,
    timeout: Duration,
    start: Instant,
    calls: AtomicUsize,
    bytes: AtomicUsize,
}

struct Reply {
    status: StatusCode,
    retry_after: Option<Duration>,
    body: Vec<u8>,
}

/// An address to which a credential may go.
pub fn address(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).map_err(|_| "expected a URL such as https://host")?;
    let is_local = url
        .host_str()
        .is_some_and(|host| crate::net::Host::new(host.trim_matches(['[', ']'])).is_loopback());
    match url.scheme() {
        _ if !url.username().is_empty() || url.password().is_some() => {
            Err("the URL must hold no user or password")
        }
        "https" => Ok(url),
        "http" if is_local => Ok(url),
        _ => Err("a credential goes only over https, or to this machine"),
    }
}

impl Api {
    pub fn new(base: Url, token: Option<Secret>, timeout: Duration) -> Result<Self> {
        let builder = Client::builder()
            .redirect(redirect::Policy::none())
            .timeout(timeout);
        // A proxy would see the token of a plain request.
        let builder = if base.scheme() == "http" {
            builder.no_proxy().tls_certs_only([])
        } else {
            builder
        };
        let client = builder
            .user_agent(concat!("shiftcheck/", env!("CARGO_PKG_VERSION")))
            .build()?;
        Ok(Self {
            client,
            base,
            token,
            timeout,
            start: Instant::now(),
            calls: 0.into(),
            bytes: 0.into(),
        })
    }

    pub async fn get(&self, url: &Url) -> Result<Vec<u8>, Failure> {
        if url.origin() != self.base.origin() {
            let origin = url.origin().ascii_serialization();
            return Err(Failure::Other(format!(
                "the reply leads on to {origin}, where the token must not go"
            )));
        }
        let token = self.token.as_ref().map_or("", Secret::expose);
        self.send(|| self.client.get(url.clone()).bearer_auth(token), &[token])
            .await
    }

    pub async fn post(&self, form: &[(&str, &str)]) -> Result<Vec<u8>, Failure> {
        let secrets = form
            .iter()
            .filter(|(key, _)| ["assertion", "client_secret", "refresh_token"].contains(key));
        self.send(
            || self.client.post(self.base.clone()).form(form),
            &Vec::from_iter(secrets.map(|(_, value)| *value)),
        )
        .await
    }

    async fn send(
        &self,
        request: impl Fn() -> RequestBuilder,
        secrets: &[&str],
    ) -> Result<Vec<u8>, Failure> {
        let mut retries = 0;
        loop {
            let (failure, allowed, asked) = match self.attempt(request()).await? {
                Ok(reply) if reply.status.is_success() => return Ok(reply.body),
                Ok(reply) => (reply.failure(secrets), reply.retries(), reply.retry_after),
                Err(error) if error.is_timeout() => (
                    Failure::Other(format!("no whole answer came in {:?}", self.timeout)),
                    0,
                    None,
                ),
                Err(error) => (
                    Failure::Other(format!("{:#}", anyhow::Error::from(error.without_url()))),
                    RETRIES,
                    None,
                ),
            };
            let wait = asked.unwrap_or(Duration::from_millis(500 << retries));
            if retries >= allowed {
                return Err(failure);
            } else if wait > LONGEST_WAIT {
                return Err(Failure::Other(format!(
                    "{failure}; it asks for a wait of {} s",
                    wait.as_secs()
                )));
            }
            tokio::time::sleep(wait).await;
            retries += 1;
        }
    }

    /// The outer error is a limit; the inner one may pass.
    async fn attempt(&self, request: RequestBuilder) -> Result<reqwest::Result<Reply>, Failure> {
        let limit = |what: String| Err(Failure::Other(format!("a snapshot is limited to {what}")));
        if self.calls.fetch_add(1, Ordering::Relaxed) >= MOST_CALLS {
            return limit(format!("{MOST_CALLS} calls, and the pages did not end"));
        } else if self.start.elapsed() > LONGEST_RUN {
            return limit(format!("{} s", LONGEST_RUN.as_secs()));
        }
        let read = async {
            let mut response = request.send().await?;
            let retry_after = response
                .headers()
                .get(header::RETRY_AFTER)
                .and_then(|value| delay(value.to_str().ok()?));
            let mut reply = Reply {
                status: response.status(),
                retry_after,
                body: Vec::new(),
            };
            while let Some(chunk) = response.chunk().await? {
                if self.bytes.fetch_add(chunk.len(), Ordering::Relaxed) > MOST_BYTES {
                    return Ok(None);
                }
                reply.body.extend_from_slice(&chunk);
            }
            Ok(Some(reply))
        };
        read.await
            .transpose()
            .map_or_else(|| limit(format!("{} MB of replies", MOST_BYTES >> 20)), Ok)
    }
}

impl Reply {
    fn retries(&self) -> u32 {
        let is_quota = || {
            String::from_utf8_lossy(&self.body)
                .to_ascii_lowercase()
                .replace('_', "")
                .contains("ratelimitexceeded")
        };
        match self.status.as_u16() {
            429 => RETRIES_WHEN_LIMITED,
            403 if is_quota() => RETRIES_WHEN_LIMITED,
            408 | 500 | 502..=504 => RETRIES,
            _ => 0,
        }
    }

    fn failure(&self, secrets: &[&str]) -> Failure {
        let body: Value = serde_json::from_slice(&self.body).unwrap_or_default();
        let said = [
            &body["error"]["message"],
            &body["error_description"],
            &body["Message"],
            &body["error"],
        ];
        let said = said
            .into_iter()
            .find_map(Value::as_str)
            .map_or(String::new(), |text| format!(": {text}"));
        let said = secrets
            .iter()
            .filter(|secret| !secret.is_empty())
            .fold(said, |text, secret| text.replace(secret, "***"));
        let text = format!(
            "the answer was {}{:.400}",
            self.status,
            said.lines()
                .next()
                .unwrap_or_default()
                .trim_end_matches('.')
        );
        match self.status.as_u16() {
            401 => Failure::Other(format!("{text}; the credential is wrong or has expired")),
            403 if self.retries() == 0 => Failure::Denied(text),
            404 => Failure::NotFound(text),
            _ => Failure::Other(text),
        }
    }
}

/// `Retry-After` is a number of seconds, or a date.
fn delay(text: &str) -> Option<Duration> {
    let until = || {
        jiff::fmt::rfc2822::DateTimeParser::new()
            .parse_timestamp(text)
            .ok()
    };
    let left = |moment: jiff::Timestamp| {
        moment
            .duration_since(jiff::Timestamp::now())
            .try_into()
            .unwrap_or_default()
    };
    text.trim()
        .parse()
        .ok()
        .map(Duration::from_secs)
        .or_else(|| until().map(left))
}

/// The parser's own message may quote the reply, which may hold a token.
pub fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Failure> {
    serde_json::from_slice(body)
        .map_err(|_| Failure::Other("the reply is not the JSON that the API sends".to_owned()))
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Self::Denied(text) | Self::NotFound(text) | Self::Other(text)) = self;
        f.write_str(text)
    }
}

impl std::error::Error for Failure {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_goes_over_tls_or_stays_here() {
        assert!(
            [
                "https://api.example",
                "http://127.0.0.1:1",
                "http://[::1]:1"
            ]
            .iter()
            .all(|text| address(text).is_ok())
        );
        assert!(
            [
                "http://api.example",
                "http://192.0.2.1",
                "https://a:b@api.example"
            ]
            .iter()
            .all(|text| address(text).is_err())
        );
    }

    #[test]
    fn a_delay_is_seconds_or_a_date() {
        assert_eq!(delay("3"), Some(Duration::from_secs(3)));
        assert_eq!(delay("Wed, 21 Oct 2015 07:28:00 GMT"), Some(Duration::ZERO));
        assert!(delay("Fri, 01 Jan 2100 00:00:00 GMT").unwrap() > LONGEST_WAIT);
    }
}
