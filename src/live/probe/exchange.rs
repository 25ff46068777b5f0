//! One request, step by step, so that the step which fails can be named.

use std::io;
use std::time::Duration;

use base64::prelude::*;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;

use super::head::Head;
use super::tls::{Connector, Refusal};
use crate::live::probe::plan::{ProbeAnswer, ProbeOutcome, ProbeTarget, Proxy};
use crate::net::Endpoint;

pub trait Io: AsyncRead + AsyncWrite + Unpin {}
impl<T: AsyncRead + AsyncWrite + Unpin> Io for T {}
pub type Stream = Box<dyn Io>;

pub struct Prober {
    pub tls: Connector,
    /// For each step.
    pub timeout: Duration,
}

impl Prober {
    pub async fn answer(&self, target: &ProbeTarget) -> ProbeAnswer {
        let (Ok(answer) | Err(answer)) =
            self.request(&target.endpoint, target.proxy.as_ref()).await;
        match answer.outcome {
            ProbeOutcome::UpstreamDown if target.is_own() => ProbeOutcome::NotUpYet
                .because("the proxy lets it through; the install brings it up"),
            _ => answer,
        }
    }

    /// Whether the proxy asks for a password for this target.
    pub async fn is_guarded(&self, target: &ProbeTarget) -> bool {
        let anonymous = target.proxy.clone().map(|proxy| Proxy {
            userinfo: None,
            ..proxy
        });
        let (Ok(answer) | Err(answer)) = self.request(&target.endpoint, anonymous.as_ref()).await;
        answer.outcome == ProbeOutcome::AuthenticationRequired
    }

    async fn request(
        &self,
        target: &Endpoint,
        proxy: Option<&Proxy>,
    ) -> Result<ProbeAnswer, ProbeAnswer> {
        let down = |error: io::Error| ProbeOutcome::UpstreamDown.because(error.to_string());
        let mut stream = match proxy {
            None => self.connect(target).await.map_err(down)?,
            Some(proxy) if !target.tls => {
                let (_, head) = self
                    .ask(proxy, &format!("GET http://{}/", authority(target)), target)
                    .await?;
                return Ok(head.of_request(ProbeOutcome::Denied));
            }
            Some(proxy) => {
                let (stream, head) = self
                    .ask(proxy, &format!("CONNECT {}", authority(target)), target)
                    .await?;
                head.of_connect().map_or(Ok(stream), Err)?
            }
        };
        if target.tls {
            stream = self
                .secure(stream, target)
                .await
                .map_err(|refusal| match refusal {
                    Refusal::UnknownIssuer(why) => ProbeOutcome::Intercepted.because(why),
                    Refusal::Certificate(why) => ProbeOutcome::BadCertificate.because(why),
                    Refusal::NotTls => {
                        ProbeOutcome::UpstreamDown.because("what answers does not speak TLS")
                    }
                    Refusal::Io(error) if proxy.is_none() => down(error),
                    Refusal::Io(error) if error.kind() == io::ErrorKind::TimedOut => {
                        ProbeOutcome::NoAnswer.because(format!("in the TLS handshake, {error}"))
                    }
                    Refusal::Io(_) => ProbeOutcome::Denied
                        .because("the tunnel was closed once TLS named the host, as a filter does"),
                })?;
        }
        // Behind a proxy that intercepts, a tunnel and a handshake prove nothing.
        let head = self
            .in_time(Head::ask(&mut stream, "GET /", &host_header(target), ""))
            .await
            .map_err(down)?;
        Ok(head.of_request(if target.tls {
            ProbeOutcome::DeniedInTunnel
        } else {
            ProbeOutcome::Denied
        }))
    }

    /// Sends one request to the proxy itself.
    async fn ask(
        &self,
        proxy: &Proxy,
        request: &str,
        target: &Endpoint,
    ) -> Result<(Stream, Head), ProbeAnswer> {
        let (at, name) = (&proxy.endpoint, authority(&proxy.endpoint));
        let unreachable =
            |error: io::Error| ProbeOutcome::ProxyUnreachable.because(format!("{name}: {error}"));
        let mut stream = self.connect(at).await.map_err(unreachable)?;
        if at.tls {
            stream = self
                .secure(stream, at)
                .await
                .map_err(|refusal| match refusal {
                    Refusal::UnknownIssuer(why) | Refusal::Certificate(why) => {
                        ProbeOutcome::ProxyUntrusted.because(format!("{name}: {why}"))
                    }
                    Refusal::NotTls => ProbeOutcome::WrongProxyScheme
                        .because(format!("{name} does not speak TLS, so write `http://`")),
                    Refusal::Io(error) => unreachable(error),
                })?;
        }
        let head = self
            .in_time(Head::ask(
                &mut stream,
                request,
                &authority(target),
                &authorization(proxy),
            ))
            .await;
        if !at.tls
            && head.as_ref().map_or(true, |head| head.status == 400)
            && self.speaks_tls(at).await
        {
            return Err(ProbeOutcome::WrongProxyScheme
                .because(format!("{name} speaks TLS, so write `https://`")));
        }
        match head {
            Ok(head) => Ok((stream, head)),
            // A proxy answers only once it has tried the host, which a firewall may be dropping.
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                Err(ProbeOutcome::NoAnswer.because(error.to_string()))
            }
            Err(error) if error.kind() == io::ErrorKind::InvalidData => Err(unreachable(error)),
            Err(_) => {
                Err(ProbeOutcome::Denied
                    .because("the proxy closed the connection without an answer"))
            }
        }
    }

    async fn speaks_tls(&self, at: &Endpoint) -> bool {
        let Ok(stream) = self.connect(at).await else {
            return false;
        };
        !matches!(
            self.secure(stream, at).await,
            Err(Refusal::NotTls | Refusal::Io(_))
        )
    }

    async fn connect(&self, at: &Endpoint) -> io::Result<Stream> {
        Ok(Box::new(
            self.in_time(TcpStream::connect(authority(at))).await?,
        ))
    }

    async fn secure(&self, stream: Stream, at: &Endpoint) -> Result<Stream, Refusal> {
        self.in_time(self.tls.connect(stream, &at.host))
            .await
            .map_err(Refusal::from)
    }

    async fn in_time<T>(&self, step: impl Future<Output = io::Result<T>>) -> io::Result<T> {
        let late = |_| {
            io::Error::new(
                io::ErrorKind::TimedOut,
                format!("no answer came in {:?}", self.timeout),
            )
        };
        tokio::time::timeout(self.timeout, step)
            .await
            .map_err(late)?
    }
}

fn authority(at: &Endpoint) -> String {
    let host = at.host.to_string();
    if host.contains(':') && !host.starts_with('[') {
        format!("[{host}]:{}", at.port)
    } else {
        format!("{host}:{}", at.port)
    }
}

fn host_header(at: &Endpoint) -> String {
    let whole = authority(at);
    whole
        .strip_suffix(if at.tls { ":443" } else { ":80" })
        .unwrap_or(&whole)
        .to_owned()
}

fn authorization(proxy: &Proxy) -> String {
    proxy.userinfo.as_ref().map_or(String::new(), |userinfo| {
        let pair = format!(
            "{}{}",
            userinfo.expose(),
            if userinfo.expose().contains(':') {
                ""
            } else {
                ":"
            }
        );
        format!(
            "Proxy-Authorization: Basic {}\r\n",
            BASE64_STANDARD.encode(Vec::from_iter(percent_encoding::percent_decode_str(&pair)))
        )
    })
}
