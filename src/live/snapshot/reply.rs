//! Interprets a reply from a cloud's API: what it holds, and whether and when to ask again.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::{Response, StatusCode, header};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::error::ApiError;

/// How often a call is repeated after an error that may pass.
pub const RETRIES: u32 = 3;
/// With this many retries the doubling waits add up to over a minute, after which GCP has refilled
/// its quota.
const RETRIES_WHEN_RATE_LIMITED: u32 = 7;
/// The longest `Retry-After` that is worth waiting for.
pub const MAX_RETRY_WAIT: Duration = Duration::from_secs(90);

pub struct ApiReply {
    pub status: StatusCode,
    /// How long the server asks its client to wait.
    pub retry_after: Option<Duration>,
    pub body: Vec<u8>,
}

impl ApiReply {
    /// The status and headers of `response`, with the body still to be read.
    pub fn without_body(response: &Response) -> Self {
        let header = response.headers().get(header::RETRY_AFTER);
        let retry_after = header.and_then(|value| parse_retry_after(value.to_str().ok()?));
        Self {
            status: response.status(),
            retry_after,
            body: Vec::new(),
        }
    }

    /// How often a call that gets this reply may be repeated.
    pub fn max_retries(&self) -> u32 {
        match self.status.as_u16() {
            429 => RETRIES_WHEN_RATE_LIMITED,
            403 if self.mentions_rate_limit() => RETRIES_WHEN_RATE_LIMITED,
            408 | 500 | 502..=504 => RETRIES,
            _ => 0,
        }
    }

    fn mentions_rate_limit(&self) -> bool {
        let body = String::from_utf8_lossy(&self.body).to_ascii_lowercase();
        body.replace('_', "").contains("ratelimitexceeded")
    }

    /// The error that an unsuccessful reply stands for, with each of `secrets` masked.
    pub fn to_error(&self, secrets: &[&str]) -> ApiError {
        let detail = self.error_detail(secrets);
        let message = format!("the answer was {}{detail:.400}", self.status);
        match self.status.as_u16() {
            401 => ApiError::Other(format!("{message}; the credential is wrong or has expired")),
            403 if !self.mentions_rate_limit() => ApiError::Denied(message),
            404 => ApiError::NotFound(message),
            _ => ApiError::Other(message),
        }
    }

    /// A colon and the first line of the server's message. It is empty if there is no message.
    fn error_detail(&self, secrets: &[&str]) -> String {
        let body: Value = serde_json::from_slice(&self.body).unwrap_or_default();
        let message_fields = [
            &body["error"]["message"],
            &body["error_description"],
            &body["Message"],
            &body["error"],
        ];
        let Some(message) = message_fields.into_iter().find_map(Value::as_str) else {
            return String::new();
        };

        let mut detail = format!(": {message}");
        for secret in secrets {
            if !secret.is_empty() {
                detail = detail.replace(secret, "***");
            }
        }
        let first_line = detail.lines().next().unwrap_or_default();
        first_line.trim_end_matches('.').to_owned()
    }
}

/// `Retry-After` is a number of seconds, or a date. A date in the past means no wait.
fn parse_retry_after(text: &str) -> Option<Duration> {
    if let Ok(seconds) = text.trim().parse() {
        return Some(Duration::from_secs(seconds));
    }
    let retry_at = DateTimeParser::new().parse_timestamp(text).ok()?;
    let remaining = retry_at.duration_since(Timestamp::now());
    Some(remaining.try_into().unwrap_or_default())
}

/// The parser's message is dropped, because it may quote the reply, which may hold a token.
pub fn parse_json<T: DeserializeOwned>(body: &[u8]) -> Result<T, ApiError> {
    serde_json::from_slice(body)
        .map_err(|_| ApiError::Other("the reply is not the JSON that the API sends".to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_a_number_of_seconds_or_a_date() {
        assert_eq!(parse_retry_after("3"), Some(Duration::from_secs(3)));

        let past = parse_retry_after("Wed, 21 Oct 2015 07:28:00 GMT");
        assert_eq!(past, Some(Duration::ZERO));

        let far_future = parse_retry_after("Fri, 01 Jan 2100 00:00:00 GMT");
        assert!(far_future.unwrap() > MAX_RETRY_WAIT);
    }
}
