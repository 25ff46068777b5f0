//! The part of `ip-family` that says where a dual-stack list may start with IPv6.

use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::{CidrList, PlatformKind};

/// How a platform came to accept IPv6 first.
struct Ipv6First {
    /// The first release that accepts it for certain.
    since: Release,
    /// The release before that, if it may accept it too, and why that is in doubt.
    in_doubt: Option<(Release, &'static str)>,
}

impl Ipv6First {
    /// Returns `None` if the platform needs IPv4 first in every release.
    fn on(platform: PlatformKind) -> Option<Self> {
        let rule = match platform {
            PlatformKind::BareMetal => Self {
                since: Release(4, 13),
                in_doubt: None,
            },
            PlatformKind::VSphere => Self {
                since: Release(4, 14),
                in_doubt: None,
            },
            PlatformKind::OpenStack | PlatformKind::PowerVc => Self {
                since: Release(4, 15),
                in_doubt: Some((Release(4, 14), "4.14 may refuse")),
            },
            PlatformKind::None | PlatformKind::External => Self {
                since: Release(4, 20),
                in_doubt: Some((
                    Release(4, 19),
                    "4.19 accepts only in its updates since October 2025",
                )),
            },
            _ => return None,
        };
        Some(rule)
    }
}

/// Judges a dual-stack list that starts with IPv6.
pub fn check_ipv6_first(
    list: &CidrList,
    platform: PlatformKind,
    release: Release,
) -> Option<Finding> {
    let key = list.at.key();
    let mut help = "swap the entries".to_owned();
    if let Some(rule) = Ipv6First::on(platform) {
        if release >= rule.since {
            return None;
        }
        if let Some((doubtful_release, doubt)) = rule.in_doubt
            && release == doubtful_release
        {
            let message = format!("`{key}` lists IPv6 first, which on platform {platform} {doubt}");
            let help = "use a recent installer, or swap the entries";
            return Some(Finding::warning(&list.at, message, help));
        }
        help += &format!("; IPv6 may come first from {}", rule.since);
    }
    let message = format!("on platform {platform}, `{key}` must list IPv4 first");
    Some(Finding::rejected(&list.at, message, help))
}

#[cfg(test)]
mod tests {
    use super::super::ip_family::CHECK;
    use crate::testing::Given;

    const PATH: &str = "networking.serviceNetwork";

    fn ipv6_first_on(platform: &str) -> Given {
        CHECK.on(&format!(
            "platform: {{{platform}: {{}}}}
networking:
  machineNetwork: [{{cidr: 10.0.0.0/16}}, {{cidr: 'fd00::/64'}}]
  clusterNetwork: [{{cidr: 10.128.0.0/14}}, {{cidr: 'fd01::/48'}}]
  serviceNetwork: ['fd02::/112', 172.30.0.0/16]"
        ))
    }

    #[test]
    fn each_platform_has_its_first_release() {
        for (platform, refusing, accepting) in [
            ("baremetal", "4.12", "4.13"),
            ("vsphere", "4.13", "4.14"),
            ("openstack", "4.13", "4.15"),
            ("none", "4.18", "4.20"),
            ("external", "4.18", "4.20"),
        ] {
            ipv6_first_on(platform)
                .at(refusing)
                .rejects(PATH, accepting);
            ipv6_first_on(platform).at(accepting).passes();
        }
        ipv6_first_on("nutanix")
            .at("4.22")
            .rejects(PATH, "IPv4 first");
    }

    #[test]
    fn a_release_in_doubt_gets_a_warning() {
        ipv6_first_on("none").at("4.19").warns(PATH, "October 2025");
        ipv6_first_on("openstack")
            .at("4.14")
            .warns(PATH, "may refuse");
    }
}
