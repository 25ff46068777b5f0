//! A place on a connection's way at which it can be stopped. Each platform declares its own.

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stage {
    /// Stages are ordered by this, so it must stay the first field.
    pub kind: StageKind,
    /// Never changes, because JSON reports hold it.
    pub id: &'static str,
    /// What decides when no rule does.
    pub default_rule: &'static str,
    /// How a finding says that no rule allows some flows, where naming the default is not clear.
    pub no_rule_allows: Option<&'static str>,
    /// The usual advice for a flow that this stage denies.
    pub help: &'static str,
    /// Its rules choose machines by their tags, so reports show the tags that a machine has.
    pub selects_by_tag: bool,
}

/// In the order in which a packet meets them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum StageKind {
    Proxy,
    /// A filter at the sender.
    Egress,
    Route,
    /// A firewall that the route leads to.
    Firewall,
    /// A filter at the receiver.
    Ingress,
}

/// The choice between the proxy and a direct connection. The proxy's own rules are never read.
pub const PROXY: Stage = Stage {
    kind: StageKind::Proxy,
    id: "proxy",
    default_rule: "the proxy",
    no_rule_allows: None,
    help: "`shiftcheck fix --as squid` prints what the proxy must allow",
    selects_by_tag: false,
};
