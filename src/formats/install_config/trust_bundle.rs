//! `additionalTrustBundle`, cut into blocks as Go's `encoding/pem` cuts it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use x509_parser::prelude::{FromDer, X509Certificate, X509Version};

use crate::source::{Field, Location, Secret};

const BEGIN: &str = "-----BEGIN ";

#[derive(Debug)]
pub struct TrustBundle {
    pub text: Secret,
    /// Each points at its BEGIN line.
    pub blocks: Vec<Field<Block>>,
    /// What follows the last well-formed block, which the installer refuses.
    pub trailing: Option<Trailing>,
}

#[derive(Debug)]
pub enum Block {
    Certificate(Certificate),
    PrivateKey,
    NotCertificate,
    /// Bad base64 or no END line. Go passes over such a block.
    Broken,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Trailing {
    BlankLines,
    /// A BEGIN that is indented, or shares its line with the rest.
    MisplacedBegin,
    Text,
}

#[derive(Debug)]
pub struct Certificate {
    pub subject: String,
    /// Labelled `CERTIFICATE` and free of headers; the cluster ignores any other block.
    pub well_labelled: bool,
    pub is_ca: bool,
    pub is_v3: bool,
    pub negative_serial: bool,
    pub not_before: Moment,
    pub not_after: Moment,
}

#[derive(Debug)]
pub struct Moment {
    pub unix: i64,
    pub date: String,
}

impl TrustBundle {
    /// The text is taken as a secret, since a private key is sometimes pasted along with a certificate.
    pub(super) fn read(written: Field<Secret>) -> Option<Field<Self>> {
        let text = Some(written.expose()).filter(|text| !text.is_empty())?;
        let starts: Vec<_> = text
            .match_indices(BEGIN)
            .map(|(i, _)| i)
            .filter(|&i| i == 0 || text[..i].ends_with('\n'))
            .collect();
        let lines = written.at.lines_with(BEGIN);
        let place = |i: usize| -> &Location {
            lines
                .get(i)
                .filter(|_| lines.len() == starts.len())
                .unwrap_or(&written.at)
        };
        let (mut blocks, mut consumed) = (Vec::new(), 0);
        for (i, &start) in starts.iter().enumerate() {
            let section = &text[start..starts.get(i + 1).copied().unwrap_or(text.len())];
            let block = decode(section).inspect(|(_, length)| consumed = start + length);
            blocks.push(Field::new(
                block.map_or(Block::Broken, |(block, _)| block),
                place(i).clone(),
            ));
        }
        let trailing = match &text[consumed..] {
            "" => None,
            rest if rest.trim().is_empty() && consumed > 0 => Some(Trailing::BlankLines),
            rest if rest.lines().any(|line| {
                line.contains(BEGIN) && label(line).is_none_or(|label| label.contains('-'))
            }) =>
            {
                Some(Trailing::MisplacedBegin)
            }
            _ => Some(Trailing::Text),
        };
        Some(Field::new(
            Self {
                text: written.value.clone(),
                blocks,
                trailing,
            },
            written.at.clone(),
        ))
    }

    pub fn certificates(&self) -> impl Iterator<Item = (&Location, &Certificate)> {
        self.blocks.iter().filter_map(|block| match &block.value {
            Block::Certificate(certificate) => Some((&block.at, certificate)),
            _ => None,
        })
    }
}

fn label(line: &str) -> Option<&str> {
    line.trim_end().strip_prefix(BEGIN)?.strip_suffix("-----")
}

/// The block at the start of `section`, and its length up to and with the END line's newline.
fn decode(section: &str) -> Option<(Block, usize)> {
    let (first, rest) = section.split_once('\n')?;
    let label = label(first)?;
    let (body, after) = rest.split_once(&format!("\n-----END {label}-----"))?;
    let line_end = after.split_inclusive('\n').next().unwrap_or_default();
    let has_headers = body.contains(':');
    let encoded: String = body
        .lines()
        .skip_while(|line| line.contains(':'))
        .flat_map(str::split_ascii_whitespace)
        .collect();
    let der = BASE64_STANDARD
        .decode(encoded)
        .ok()
        .filter(|_| line_end.trim().is_empty())?;
    let block = match X509Certificate::from_der(&der) {
        Ok(([], certificate)) => Block::Certificate(Certificate::of(
            &certificate,
            label == "CERTIFICATE" && !has_headers,
        )),
        _ if label.contains("PRIVATE KEY") => Block::PrivateKey,
        _ => Block::NotCertificate,
    };
    Some((block, section.len() - after.len() + line_end.len()))
}

impl Certificate {
    fn of(parsed: &X509Certificate, well_labelled: bool) -> Self {
        let moment = |time: x509_parser::time::ASN1Time| Moment {
            unix: time.timestamp(),
            date: time.to_datetime().date().to_string(),
        };
        Self {
            subject: parsed.subject().to_string(),
            well_labelled,
            is_ca: parsed.is_ca(),
            is_v3: parsed.version() == X509Version::V3,
            negative_serial: parsed
                .raw_serial()
                .first()
                .is_some_and(|&byte| byte >= 0x80),
            not_before: moment(parsed.validity().not_before),
            not_after: moment(parsed.validity().not_after),
        }
    }
}
