//! The head of an HTTP reply, and whether the proxy or the origin sent it.

use std::io;

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::exchange::Stream;
use crate::live::probe::plan::{ProbeAnswer, ProbeOutcome};

const LONGEST: usize = 64 << 10;
/// How the `Server` header starts on the pages of filters that give no other sign.
const FILTERS: [&str; 5] = ["zscaler", "bluecoat", "tinyproxy", "mwg", "fortiproxy"];

pub struct Head {
    pub status: u16,
    /// With the names in lower case.
    headers: Vec<(String, String)>,
}

impl Head {
    /// Reads no byte past the head, as a tunnel starts there.
    pub async fn ask(
        stream: &mut Stream,
        request: &str,
        host: &str,
        headers: &str,
    ) -> io::Result<Self> {
        stream
            .write_all(
                format!(
                    "{request} HTTP/1.1\r\nHost: {host}\r\nUser-Agent: shiftcheck\r\n{headers}\r\n"
                )
                .as_bytes(),
            )
            .await?;
        stream.flush().await?;
        let mut bytes = Vec::new();
        while !bytes.ends_with(b"\n\r\n")
            && !bytes.ends_with(b"\n\n")
            && bytes.len() < LONGEST
            && bytes.iter().zip(b"HTTP/").all(|(a, b)| a == b)
        {
            bytes.push(stream.read_u8().await?);
        }
        Self::parse(&bytes).ok_or_else(|| {
            io::Error::new(
                io::ErrorKind::InvalidData,
                "what answers does not speak HTTP",
            )
        })
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let mut room = [httparse::EMPTY_HEADER; 200];
        let mut reply = httparse::Response::new(&mut room);
        reply
            .parse(bytes)
            .ok()
            .filter(httparse::Status::is_complete)?;
        let headers = reply.headers.iter().map(|each| {
            (
                each.name.to_ascii_lowercase(),
                String::from_utf8_lossy(each.value).into_owned(),
            )
        });
        Some(Self {
            status: reply.code?,
            headers: headers.collect(),
        })
    }

    /// `None` if the tunnel is open.
    pub fn of_connect(&self) -> Option<ProbeAnswer> {
        (!(200..300).contains(&self.status)).then(|| self.of_proxy(ProbeOutcome::Denied))
    }

    /// `denial` is what a refusal by the proxy means at this step.
    pub fn of_request(&self, denial: ProbeOutcome) -> ProbeAnswer {
        let is_filter = self.header("server").is_some_and(|server| {
            FILTERS
                .iter()
                .any(|name| server.to_ascii_lowercase().starts_with(name))
        });
        match self.status {
            407 => self.of_proxy(denial),
            300.. if self.proxy_error().is_some() || is_filter => self.of_proxy(denial),
            502..=504 => {
                ProbeOutcome::UpstreamDown.because(format!("the answer was {}", self.status))
            }
            status => ProbeOutcome::Reachable.because(format!("the answer was {status}")),
        }
    }

    fn of_proxy(&self, denial: ProbeOutcome) -> ProbeAnswer {
        let said = format!(
            "the proxy answered {}{}",
            self.status,
            self.proxy_error()
                .map_or(String::new(), |error| format!(" ({error:.60})"))
        );
        let schemes = self
            .headers
            .iter()
            .filter(|(name, _)| name == "proxy-authenticate")
            .filter_map(|(_, value)| value.split(' ').next());
        match self.status {
            407 if schemes.clone().count() > 0
                && schemes
                    .clone()
                    .all(|scheme| !scheme.eq_ignore_ascii_case("basic")) =>
            {
                ProbeOutcome::AuthenticationRequired.because(format!(
                    "{said}, and offers only {:.60}",
                    crate::diagnostic::prose::and(schemes)
                ))
            }
            407 => ProbeOutcome::AuthenticationRequired.because(said),
            500.. => ProbeOutcome::UpstreamDown.because(said),
            _ => denial.because(said),
        }
    }

    /// Squid's own header, or that of RFC 9209.
    fn proxy_error(&self) -> Option<&str> {
        let text = self
            .header("x-squid-error")
            .or_else(|| Some(self.header("proxy-status")?.split_once("error=")?.1))?;
        text.split([' ', ';', ',']).next()
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(own, _)| own == name)
            .map(|(_, value)| value.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_proxys_own_mark_makes_a_403_a_denial() {
        let cases = [
            ("403 Forbidden\r\nVia: 1.1 squid", ProbeOutcome::Reachable),
            ("401 Unauthorized", ProbeOutcome::Reachable),
            (
                "403 Forbidden\r\nX-Squid-Error: ERR_ACCESS_DENIED 0",
                ProbeOutcome::DeniedInTunnel,
            ),
            (
                "403 Forbidden\r\nProxy-Status: edge; error=http_request_denied",
                ProbeOutcome::DeniedInTunnel,
            ),
            (
                "307 Moved\r\nServer: Zscaler/6.2",
                ProbeOutcome::DeniedInTunnel,
            ),
            (
                "500 Oops\r\nX-Squid-Error: ERR_CANNOT_FORWARD 0",
                ProbeOutcome::UpstreamDown,
            ),
            ("407 Who", ProbeOutcome::AuthenticationRequired),
        ];
        for (head, outcome) in cases {
            let reply = Head::parse(format!("HTTP/1.1 {head}\r\n\r\n").as_bytes()).unwrap();
            assert_eq!(
                reply.of_request(ProbeOutcome::DeniedInTunnel).outcome,
                outcome,
                "{head}"
            );
        }
    }
}
