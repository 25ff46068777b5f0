//! Gets the head of an HTTP response, and works out whether the proxy or the host sent it.

use std::io;

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::Socket;
use crate::diagnostic::prose;
use crate::live::probe::plan::{ProbeAnswer, ProbeOutcome};

const MAX_HEAD_BYTES: usize = 64 * 1024;
const MAX_HEADERS: usize = 200;
/// How the `Server` header starts on the pages of web filters that give no other sign.
const WEB_FILTER_SERVERS: [&str; 5] = ["zscaler", "bluecoat", "tinyproxy", "mwg", "fortiproxy"];

/// The status and the headers of an HTTP response.
pub struct ResponseHead {
    pub status: u16,
    headers: Vec<ResponseHeader>,
}

struct ResponseHeader {
    /// The name is in lower case.
    name: String,
    value: String,
}

/// Sends a request with no body, and reads the head of the response.
///
/// `request` is the method and its target, such as `GET /`. Each line of `extra_headers` ends in
/// CRLF.
pub async fn send_request(
    socket: &mut Socket,
    request: &str,
    host: &str,
    extra_headers: &str,
) -> io::Result<ResponseHead> {
    let text = format!(
        "{request} HTTP/1.1\r\nHost: {host}\r\nUser-Agent: shiftcheck\r\n{extra_headers}\r\n"
    );
    socket.write_all(text.as_bytes()).await?;
    socket.flush().await?;

    let bytes = read_head(socket).await?;
    ResponseHead::parse(&bytes)
        .ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, "the server does not speak HTTP"))
}

/// Reads one byte at a time, because a tunnel starts right after the head.
async fn read_head(socket: &mut Socket) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    loop {
        bytes.push(socket.read_u8().await?);
        let is_complete = bytes.ends_with(b"\n\r\n") || bytes.ends_with(b"\n\n");
        let may_be_http = bytes.starts_with(b"HTTP/") || b"HTTP/".starts_with(&bytes);
        if is_complete || !may_be_http || bytes.len() >= MAX_HEAD_BYTES {
            return Ok(bytes);
        }
    }
}

impl ResponseHead {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let mut header_slots = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut response = httparse::Response::new(&mut header_slots);
        if response.parse(bytes).ok()?.is_partial() {
            return None;
        }

        let mut headers = Vec::new();
        for header in response.headers.iter() {
            headers.push(ResponseHeader {
                name: header.name.to_ascii_lowercase(),
                value: String::from_utf8_lossy(header.value).into_owned(),
            });
        }
        let status = response.code?;
        Some(Self { status, headers })
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Interprets the response to a `GET`, which may come from the proxy or from the host.
    /// `outcome_if_denied` is what a refusal by the proxy means at this step.
    pub fn to_answer(&self, outcome_if_denied: ProbeOutcome) -> ProbeAnswer {
        if self.is_failure_from_proxy() {
            return self.to_proxy_failure(outcome_if_denied);
        }
        let outcome = match self.status {
            502..=504 => ProbeOutcome::UpstreamDown,
            _ => ProbeOutcome::Reachable,
        };
        outcome.because(format!("the answer was {}", self.status))
    }

    fn is_failure_from_proxy(&self) -> bool {
        match self.status {
            407 => true,
            300.. => self.proxy_error_code().is_some() || self.is_from_web_filter(),
            _ => false,
        }
    }

    fn is_from_web_filter(&self) -> bool {
        let Some(server) = self.header("server") else {
            return false;
        };
        let server = server.to_ascii_lowercase();
        WEB_FILTER_SERVERS
            .iter()
            .any(|name| server.starts_with(name))
    }

    /// Interprets an unsuccessful response that is known to come from the proxy.
    pub fn to_proxy_failure(&self, outcome_if_denied: ProbeOutcome) -> ProbeAnswer {
        let mut why = format!("the proxy answered {}", self.status);
        if let Some(code) = self.proxy_error_code() {
            why.push_str(&format!(" ({code:.60})"));
        }
        match self.status {
            407 => {
                if let Some(schemes) = self.schemes_offered_without_basic() {
                    why.push_str(&format!(", and offers only {:.60}", prose::and(schemes)));
                }
                ProbeOutcome::AuthenticationRequired.because(why)
            }
            500.. => ProbeOutcome::UpstreamDown.because(why),
            _ => outcome_if_denied.because(why),
        }
    }

    /// The authentication schemes that the proxy offers, if it names some and Basic is not among
    /// them. A cluster speaks only Basic.
    fn schemes_offered_without_basic(&self) -> Option<Vec<&str>> {
        let mut schemes = Vec::new();
        for header in &self.headers {
            if header.name != "proxy-authenticate" {
                continue;
            }
            let scheme = header.value.split(' ').next().unwrap_or_default();
            if scheme.eq_ignore_ascii_case("basic") {
                return None;
            }
            schemes.push(scheme);
        }
        if schemes.is_empty() {
            return None;
        }
        Some(schemes)
    }

    /// The error code in Squid's header, or in the `Proxy-Status` header of RFC 9209.
    fn proxy_error_code(&self) -> Option<&str> {
        let error = match self.header("x-squid-error") {
            Some(error) => error,
            None => {
                let (_, error) = self.header("proxy-status")?.split_once("error=")?;
                error
            }
        };
        error.split([' ', ';', ',']).next()
    }

    fn header(&self, name: &str) -> Option<&str> {
        let header = self.headers.iter().find(|header| header.name == name)?;
        Some(&header.value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The outcome of a `GET` in a tunnel. `head` is the response from its status code on.
    fn outcome_of(head: &str) -> ProbeOutcome {
        let text = format!("HTTP/1.1 {head}\r\n\r\n");
        let response = ResponseHead::parse(text.as_bytes()).unwrap();
        response.to_answer(ProbeOutcome::DeniedInTunnel).outcome
    }

    #[test]
    fn a_refusal_by_the_host_shows_that_it_is_reachable() {
        for head in ["403 Forbidden\r\nVia: 1.1 squid", "401 Unauthorized"] {
            assert_eq!(outcome_of(head), ProbeOutcome::Reachable, "{head}");
        }
    }

    #[test]
    fn a_refusal_with_a_proxys_header_is_a_denial() {
        for head in [
            "403 Forbidden\r\nX-Squid-Error: ERR_ACCESS_DENIED 0",
            "403 Forbidden\r\nProxy-Status: edge; error=http_request_denied",
            "307 Moved\r\nServer: Zscaler/6.2",
        ] {
            assert_eq!(outcome_of(head), ProbeOutcome::DeniedInTunnel, "{head}");
        }
    }

    #[test]
    fn a_server_error_from_the_proxy_means_that_the_host_is_down() {
        let head = "500 Oops\r\nX-Squid-Error: ERR_CANNOT_FORWARD 0";
        assert_eq!(outcome_of(head), ProbeOutcome::UpstreamDown);
    }

    #[test]
    fn a_407_means_that_the_proxy_wants_a_password() {
        assert_eq!(outcome_of("407 Who"), ProbeOutcome::AuthenticationRequired);
    }
}
