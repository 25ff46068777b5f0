//! How Squid decides a request.
//!
//! | Module | Answers |
//! |---|---|
//! | `matcher`, `acl_types` | Whether an ACL matches, and which rules of a list may therefore act |
//! | `access`, `bump`, `parents` | What `http_access`, `ssl_bump` and `never_direct` do |
//! | `outcome` | What becomes of a request, all in all |
//! | `near_miss`, `acl_miss` | Which line was meant to admit a request that is denied |
//! | `listener` | Which Squid a proxy's URL leads to, and whether its port fits |
//! | `proxied_flow`, `senders` | What a cluster's flow looks like to the proxy. The checks and the steps ask this |

mod access;
mod acl_miss;
mod acl_types;
mod bump;
mod denial;
mod ineffective_wording;
mod listener;
mod matcher;
mod near_miss;
mod outcome;
mod parents;
mod proxied_flow;
mod request;
mod restriction;
mod senders;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use denial::{Cause, Denial, Status};
pub use ineffective_wording::describe_ineffective;
pub use listener::{Listener, PortFault};
pub use near_miss::{MissKind, NearMiss};
pub use outcome::{Outcome, Passage};
pub use proxied_flow::{ProxiedFlow, squids_of, trust_bundle_is_lacking};
pub use request::{Destination, Request, Unseen};

use crate::formats::site::squid::Config;
use crate::formats::site::{Includes, NotLoaded, Remarks};
use crate::source::{File, Location};

#[derive(Debug)]
pub struct Squid {
    pub config: Config,
    pub remarks: Remarks,
    /// The start of the main file, for a finding about a line that is not there.
    pub at: Location,
}

impl Squid {
    pub fn load(file: &Arc<File>, includes: &mut Includes) -> Result<Self, NotLoaded> {
        let (config, remarks) = Config::read(file, includes)?;
        let at = Location::new(file, 0..0).named("http_access");
        Ok(Self {
            config,
            remarks,
            at: at.without_excerpt(),
        })
    }

    /// A copy into which lines can be pasted, to see what they would do.
    pub fn copy(&self) -> Self {
        Self {
            config: self.config.clone(),
            remarks: Remarks::default(),
            at: self.at.clone(),
        }
    }

    /// Whether some version of Squid runs with this configuration.
    pub fn may_start(&self) -> bool {
        self.remarks.certain_refusal().is_none()
    }
}
