//! The ways in which an OpenShift 4 cluster is installed, and which one a cluster is checked for.

use std::fmt;

/// How a cluster is installed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Method {
    /// `openshift-install create`, on infrastructure that it or you provide
    Installer,
    /// `openshift-install agent create`
    Agent,
    /// Hive, as in Advanced Cluster Management
    Hive,
    /// A hub's assisted installer. The cluster's objects show that, so nobody has to name it.
    #[value(skip)]
    Assisted,
}

impl Method {
    /// The methods that users can name.
    pub const ALL: [Self; 3] = [Self::Installer, Self::Agent, Self::Hive];

    pub fn name(self) -> &'static str {
        match self {
            Self::Installer => "installer",
            Self::Agent => "agent",
            Self::Hive => "hive",
            Self::Assisted => "assisted",
        }
    }

    /// Whether the assisted service validates the booted hosts, and has one of them act as the
    /// bootstrap machine. The agent-based installer runs that service on the rendezvous host.
    pub fn uses_assisted_service(self) -> bool {
        matches!(self, Self::Agent | Self::Assisted)
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|method| method.name() == name)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.name().fmt(f)
    }
}

/// A cluster's method, and how it is known.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum MethodChoice {
    /// From `--method`.
    Flag(Method),
    /// From shiftcheck.yaml.
    Config(Method),
    /// `sign` says what shows it, as in `agent-config.yaml is beside it`.
    Inferred { method: Method, sign: String },
    /// Nothing shows the method, so the installer's own is used.
    Assumed,
}

impl MethodChoice {
    pub fn method(&self) -> Method {
        match self {
            Self::Flag(method) | Self::Config(method) | Self::Inferred { method, .. } => *method,
            Self::Assumed => Method::Installer,
        }
    }

    /// Says, for the report, how the method was chosen.
    pub fn describe_choice(&self) -> String {
        match self {
            Self::Flag(_) => "from --method".to_owned(),
            Self::Config(_) => "from shiftcheck.yaml".to_owned(),
            Self::Inferred { sign, .. } => format!("as {sign}"),
            Self::Assumed => "assumed; set it with --method".to_owned(),
        }
    }
}

/// Prints the method together with how it was chosen.
impl fmt::Display for MethodChoice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})", self.method(), self.describe_choice())
    }
}
