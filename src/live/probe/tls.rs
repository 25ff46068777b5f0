//! TLS with a node's trust, and a refusal that names the issuer.

use std::io;
use std::sync::Arc;

use anyhow::Result;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::client::WebPkiServerVerifier;
use tokio_rustls::rustls::client::danger::{
    HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier,
};
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject};
use tokio_rustls::rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, OtherError, RootCertStore,
    SignatureScheme,
};

use super::exchange::Stream;
use crate::diagnostic::prose::quote;
use crate::live::probe::plan::Trust;
use crate::net::Host;

pub struct Connector(TlsConnector);

pub enum Refusal {
    UnknownIssuer(String),
    Certificate(String),
    NotTls,
    Io(io::Error),
}

impl Connector {
    pub fn new(trust: Trust) -> Result<Self> {
        let (mut roots, mut pinned) = (RootCertStore::empty(), Vec::new());
        match trust {
            // This host's store would hide the very fault: it often has the proxy's CA, and a new node does not.
            Trust::Bundle(pem) => {
                roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned());
                pinned.extend(CertificateDer::pem_slice_iter(pem.as_bytes()).flatten());
            }
            Trust::ThisHost => pinned = rustls_native_certs::load_native_certs().certs,
        }
        roots.add_parsable_certificates(pinned.iter().cloned());
        let provider = Arc::new(tokio_rustls::rustls::crypto::aws_lc_rs::default_provider());
        let standard =
            WebPkiServerVerifier::builder_with_provider(roots.into(), Arc::clone(&provider))
                .build()?;
        let verifier = Arc::new(Verifier { standard, pinned });
        let config = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(verifier)
            .with_no_client_auth();
        Ok(Self(Arc::new(config).into()))
    }

    pub async fn connect(&self, stream: Stream, host: &Host) -> io::Result<Stream> {
        let name = ServerName::try_from(host.to_string().trim_matches(['[', ']']).to_owned())
            .map_err(io::Error::other)?;
        Ok(Box::new(self.0.connect(name, stream).await?))
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        match error.get_ref().and_then(|inner| inner.downcast_ref()) {
            Some(Error::Other(issuer)) => Self::UnknownIssuer(issuer.to_string()),
            Some(Error::InvalidCertificate(fault)) => Self::Certificate(fault.to_string()),
            Some(Error::InvalidMessage(_)) => Self::NotTls,
            _ => Self::Io(error),
        }
    }
}

/// Verifies as Go does, and says who signed what it refuses.
#[derive(Debug)]
struct Verifier {
    standard: Arc<WebPkiServerVerifier>,
    pinned: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Err(error) = self
            .standard
            .verify_server_cert(leaf, chain, name, ocsp, now)
        else {
            return Ok(ServerCertVerified::assertion());
        };
        // Another fault is a CA's certificate that serves as a server's, as a mirror's self-signed one often does.
        let is_unknown = matches!(
            error,
            Error::InvalidCertificate(
                CertificateError::UnknownIssuer
                    | CertificateError::BadSignature
                    | CertificateError::Other(_)
            )
        );
        match x509_parser::parse_x509_certificate(leaf) {
            Ok((_, parsed)) if is_unknown && self.pinned.contains(leaf) => {
                tokio_rustls::rustls::client::verify_server_name(&leaf.try_into()?, name)?;
                parsed
                    .validity()
                    .is_valid()
                    .then(ServerCertVerified::assertion)
                    .ok_or(CertificateError::Expired.into())
            }
            Ok((_, parsed)) if is_unknown => {
                let why = format!(
                    "the certificate was issued by {}, which the cluster does not trust",
                    quote(&parsed.issuer().to_string())
                );
                Err(Error::Other(OtherError(Arc::new(io::Error::other(why)))))
            }
            _ => Err(error),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.standard.verify_tls12_signature(message, leaf, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.standard.verify_tls13_signature(message, leaf, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.standard.supported_verify_schemes()
    }
}
