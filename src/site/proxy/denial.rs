//! Why Squid does not pass a request on.

use super::near_miss::{MissKind, NearMiss};
use crate::diagnostic::prose::quote;
use crate::source::Location;

#[derive(Debug, Clone)]
pub struct Denial {
    /// The line that decides.
    pub at: Location,
    pub cause: Cause,
}

#[derive(Debug, Clone)]
pub enum Cause {
    /// `http_access` denies it.
    Rules(Box<Refused>),
    Terminated,
    /// Squid is to open the connection, and its port has no certificate to sign with.
    NoCertificate,
    /// Squid opens the connection, and the cluster has no trust bundle.
    Untrusted,
    NoParent,
}

#[derive(Debug, Clone)]
pub struct Refused {
    /// The place of the deciding line among all lines. `None` if no line matches.
    pub order: Option<usize>,
    pub status: Status,
    /// The CONNECT passes, and the GET inside the opened connection does not.
    pub is_after_bump: bool,
    pub near_miss: Option<NearMiss>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// 403.
    Forbidden,
    /// 407, because the request has no login.
    NoLogin,
    /// 407, because Squid takes no Basic login. That a cluster sends no other is not confirmed.
    NoBasicScheme,
    /// 407, to ask for another login than the one that was sent.
    OtherLogin,
}

impl Denial {
    pub fn refused(&self) -> Option<&Refused> {
        match &self.cause {
            Cause::Rules(refused) => Some(refused),
            _ => None,
        }
    }

    pub fn near_miss(&self) -> Option<&NearMiss> {
        self.refused()?.near_miss.as_ref()
    }

    pub fn miss_kind(&self) -> Option<MissKind> {
        self.near_miss().map(|miss| miss.kind)
    }

    /// Whether the cure lies with the login, and not with a list of hosts.
    pub fn is_about_login(&self) -> bool {
        let Some(refused) = self.refused() else {
            return false;
        };
        matches!(refused.status, Status::NoLogin | Status::NoBasicScheme)
            || self.miss_kind() == Some(MissKind::User)
    }

    /// Whether it holds on every version of Squid, and rests on confirmed facts.
    pub fn is_certain(&self) -> bool {
        let status = self.refused().map(|refused| refused.status);
        status != Some(Status::NoBasicScheme)
            && self.miss_kind() != Some(MissKind::IneffectiveValueBeforeVersion7)
    }

    /// A clause that says what Squid does. It names no line number.
    pub fn summary(&self) -> String {
        let line = quote(&self.at.path);
        match &self.cause {
            Cause::Rules(refused) => refused.summary(&line),
            Cause::Terminated => format!("Squid closes the connection at {line}"),
            Cause::NoCertificate => format!(
                "Squid is to open the TLS connection, but {line} has no certificate, so it closes it"
            ),
            Cause::Untrusted => format!(
                "Squid opens the TLS connection at {line} and shows a certificate of its own, which \
                 the cluster cannot verify without `additionalTrustBundle`"
            ),
            Cause::NoParent => format!(
                "{line} forbids a direct connection and no parent proxy takes the request, so \
                 Squid answers with an error"
            ),
        }
    }
}

impl Refused {
    fn summary(&self, line: &str) -> String {
        let answer = match self.status {
            Status::Forbidden => "403",
            Status::OtherLogin => "407 to the login that is sent",
            Status::NoLogin => {
                return format!("Squid answers 407 at {line}, because the request has no login");
            }
            Status::NoBasicScheme => {
                return format!(
                    "Squid probably answers 407 at {line}, because it takes no login in the Basic \
                     scheme"
                );
            }
        };
        let mut summary = match self.order {
            Some(_) => format!("Squid answers {answer} at {line}"),
            None => format!("no `http_access` line matches, so Squid answers {answer}"),
        };
        if self.is_after_bump {
            summary += ", once it has opened the TLS connection and sees a GET";
        }
        summary
    }
}
