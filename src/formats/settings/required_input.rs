//! The inputs that `require` and `--require` can ask for.

/// A part of the site against which a cluster must have been checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum RequiredInput {
    Firewall,
    Dns,
    Balancer,
    Proxy,
}

impl RequiredInput {
    pub const ALL: [Self; 4] = [Self::Firewall, Self::Dns, Self::Balancer, Self::Proxy];

    pub fn name(self) -> &'static str {
        match self {
            Self::Firewall => "firewall",
            Self::Dns => "dns",
            Self::Balancer => "balancer",
            Self::Proxy => "proxy",
        }
    }

    pub(super) fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|input| input.name() == name)
    }
}
