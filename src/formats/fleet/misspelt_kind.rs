//! Names an object whose `kind` is nearly one of a hub's, so that its cluster is not lost unseen.

use super::{FleetKind, unreadable};
use crate::diagnostic::prose::{self, quote};
use crate::formats::kubernetes::manifest::text_at;
use crate::formats::unusable::Unusable;
use crate::source::yaml::Node;

/// `object` is of none of the kinds that are read.
pub fn explain(object: &Node) -> Option<Unusable> {
    let written = text_at(object, "kind")?;
    let (group, _) = text_at(object, "apiVersion")?.split_once('/')?;
    let in_group = FleetKind::ALL.into_iter().filter(|it| it.group() == group);
    let meant = prose::nearest(written, in_group.map(FleetKind::name))?;
    let unusable = Unusable::new(
        format!(
            "has an object of the kind {}, which does not exist",
            quote(written)
        ),
        format!("write `kind: {meant}`"),
    );
    if FleetKind::named(meant)?.describes_cluster() {
        return Some(unusable.holding(unreadable::unread_cluster()));
    }
    Some(unusable)
}
