//! The HTTP client through which every call to a cloud goes. It limits time and size, retries, and
//! talks to a single origin.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use reqwest::{Client, RequestBuilder, Url, redirect};

use super::error::ApiError;
use super::reply::{ApiReply, MAX_RETRY_WAIT, RETRIES};
use crate::net::Host;
use crate::source::Secret;

const MAX_CALLS: usize = 1000;
const MAX_TOTAL_MEGABYTES: usize = 64;
const MAX_TOTAL_BYTES: usize = MAX_TOTAL_MEGABYTES * 1024 * 1024;
const MAX_TOTAL_TIME: Duration = Duration::from_secs(600);
/// The wait doubles with each further retry.
const FIRST_RETRY_WAIT: Duration = Duration::from_millis(500);
/// The fields of a token request that must not appear in an error.
const SECRET_FORM_FIELDS: [&str; 3] = ["assertion", "client_secret", "refresh_token"];

/// A client for one API or token service. Its limits apply to all of its calls together.
#[derive(Debug)]
pub struct CloudApi {
    client: Client,
    pub endpoint: Url,
    /// The bearer token. A client for a token service has none.
    token: Option<Secret>,
    /// How long one call may take.
    timeout: Duration,
    started_at: Instant,
    calls_made: AtomicUsize,
    bytes_received: AtomicUsize,
}

/// A call that failed, and whether and when it may be repeated.
struct FailedCall {
    error: ApiError,
    max_retries: u32,
    /// How long the server asks its client to wait.
    retry_after: Option<Duration>,
}

/// Parses a URL, and refuses it unless a credential can safely be sent there.
pub fn address(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).map_err(|_| "expected a URL such as https://host")?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err("the URL must hold no user or password");
    }
    match url.scheme() {
        "https" => Ok(url),
        "http" if is_loopback(&url) => Ok(url),
        _ => Err("a credential goes only over https, or to this machine"),
    }
}

fn is_loopback(url: &Url) -> bool {
    url.host_str()
        .is_some_and(|host| Host::new(host.trim_matches(['[', ']'])).is_loopback())
}

impl CloudApi {
    pub fn new(endpoint: Url, token: Option<Secret>, timeout: Duration) -> Result<Self> {
        let mut builder = Client::builder()
            .redirect(redirect::Policy::none())
            .timeout(timeout)
            .user_agent(concat!("shiftcheck/", env!("CARGO_PKG_VERSION")));
        // A proxy would see the token of an unencrypted request.
        if endpoint.scheme() == "http" {
            builder = builder.no_proxy().tls_certs_only([]);
        }
        Ok(Self {
            client: builder.build()?,
            endpoint,
            token,
            timeout,
            started_at: Instant::now(),
            calls_made: AtomicUsize::new(0),
            bytes_received: AtomicUsize::new(0),
        })
    }

    /// Returns the body at `url`, which must have the endpoint's origin.
    pub async fn get(&self, url: &Url) -> Result<Vec<u8>, ApiError> {
        if url.origin() != self.endpoint.origin() {
            let origin = url.origin().ascii_serialization();
            return Err(ApiError::Other(format!(
                "the reply points to {origin}, where the token must not be sent"
            )));
        }
        let token = self.token.as_ref().map_or("", Secret::expose);
        let request = || self.client.get(url.clone()).bearer_auth(token);
        self.send_with_retries(request, &[token]).await
    }

    /// Posts `form` to the endpoint, and returns the body of the reply.
    pub async fn post(&self, form: &[(&str, &str)]) -> Result<Vec<u8>, ApiError> {
        let mut secrets = Vec::new();
        for (field, value) in form {
            if SECRET_FORM_FIELDS.contains(field) {
                secrets.push(*value);
            }
        }
        let request = || self.client.post(self.endpoint.clone()).form(form);
        self.send_with_retries(request, &secrets).await
    }

    /// Each of `secrets` is masked in the error, in case the server quotes it.
    async fn send_with_retries(
        &self,
        build_request: impl Fn() -> RequestBuilder,
        secrets: &[&str],
    ) -> Result<Vec<u8>, ApiError> {
        let mut retries = 0;
        loop {
            self.count_call()?;
            let failed = match self.send(build_request()).await {
                Ok(Some(reply)) if reply.status.is_success() => return Ok(reply.body),
                Ok(Some(reply)) => FailedCall::from_reply(&reply, secrets),
                Ok(None) => {
                    return Err(limit_error(&format!("{MAX_TOTAL_MEGABYTES} MB of replies")));
                }
                Err(error) => FailedCall::from_network_error(error, self.timeout),
            };
            tokio::time::sleep(failed.wait_before_retry(retries)?).await;
            retries += 1;
        }
    }

    /// Fails once the limit on calls or on time is reached.
    fn count_call(&self) -> Result<(), ApiError> {
        if self.calls_made.fetch_add(1, Ordering::Relaxed) >= MAX_CALLS {
            let limit = format!("{MAX_CALLS} calls, and the pages did not end");
            return Err(limit_error(&limit));
        }
        if self.started_at.elapsed() > MAX_TOTAL_TIME {
            return Err(limit_error(&format!("{} s", MAX_TOTAL_TIME.as_secs())));
        }
        Ok(())
    }

    /// Makes one call. Returns `None` once the limit on bytes is reached.
    async fn send(&self, request: RequestBuilder) -> reqwest::Result<Option<ApiReply>> {
        let mut response = request.send().await?;
        let mut reply = ApiReply::without_body(&response);
        while let Some(chunk) = response.chunk().await? {
            let received_before = self
                .bytes_received
                .fetch_add(chunk.len(), Ordering::Relaxed);
            if received_before > MAX_TOTAL_BYTES {
                return Ok(None);
            }
            reply.body.extend_from_slice(&chunk);
        }
        Ok(Some(reply))
    }
}

fn limit_error(limit: &str) -> ApiError {
    ApiError::Other(format!("a snapshot is limited to {limit}"))
}

impl FailedCall {
    fn from_reply(reply: &ApiReply, secrets: &[&str]) -> Self {
        Self {
            error: reply.to_error(secrets),
            max_retries: reply.max_retries(),
            retry_after: reply.retry_after,
        }
    }

    fn from_network_error(error: reqwest::Error, timeout: Duration) -> Self {
        if error.is_timeout() {
            return Self {
                error: ApiError::Other(format!("no complete answer came in {timeout:?}")),
                max_retries: 0,
                retry_after: None,
            };
        }
        let error = anyhow::Error::from(error.without_url());
        Self {
            error: ApiError::Other(format!("{error:#}")),
            max_retries: RETRIES,
            retry_after: None,
        }
    }

    /// How long to wait before the next retry, or the final error if there is to be none.
    fn wait_before_retry(self, retries_so_far: u32) -> Result<Duration, ApiError> {
        if retries_so_far >= self.max_retries {
            return Err(self.error);
        }
        let backoff = FIRST_RETRY_WAIT * 2_u32.pow(retries_so_far);
        let wait = self.retry_after.unwrap_or(backoff);
        if wait > MAX_RETRY_WAIT {
            return Err(ApiError::Other(format!(
                "{}; it asks for a wait of {} s",
                self.error,
                wait.as_secs()
            )));
        }
        Ok(wait)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_https_and_loopback_addresses() {
        for url in [
            "https://api.example",
            "http://127.0.0.1:1",
            "http://[::1]:1",
        ] {
            assert!(address(url).is_ok(), "{url}");
        }
    }

    #[test]
    fn refuses_remote_http_and_a_password_in_the_url() {
        for url in [
            "http://api.example",
            "http://192.0.2.1",
            "https://a:b@api.example",
        ] {
            assert!(address(url).is_err(), "{url}");
        }
    }
}
