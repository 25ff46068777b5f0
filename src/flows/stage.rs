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
    Dns,
    Proxy,
    /// A filter at the sender.
    Egress,
    Route,
    /// A firewall that the route leads to.
    Firewall,
    Balancer,
    /// A filter at the receiver.
    Ingress,
}

/// The choice between the proxy and a direct connection.
pub const PROXY: Stage = Stage {
    kind: StageKind::Proxy,
    id: "proxy",
    default_rule: "the proxy",
    no_rule_allows: None,
    help: "`shiftcheck fix --as squid` prints what the proxy must allow",
    selects_by_tag: false,
};

/// The stages of the site's own servers.
pub const OF_SITE: [&Stage; 3] = [&DNS, &PROXY_RULES, &BALANCER];

pub const DNS: Stage = Stage {
    kind: StageKind::Dns,
    id: "dns",
    default_rule: "the site's DNS",
    no_rule_allows: None,
    help: "`shiftcheck fix --as bind` and `--as dnsmasq` print the records",
    selects_by_tag: false,
};

pub const PROXY_RULES: Stage = Stage {
    id: "proxy-rules",
    default_rule: "the proxy's own rules",
    ..PROXY
};

pub const BALANCER: Stage = Stage {
    kind: StageKind::Balancer,
    id: "balancer",
    default_rule: "the load balancer",
    no_rule_allows: None,
    help: "`shiftcheck fix --as haproxy` prints a complete configuration",
    selects_by_tag: false,
};
