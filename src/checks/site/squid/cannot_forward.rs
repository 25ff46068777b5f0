use super::blocked::{self, Group};
use crate::checks::site::SiteTarget;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::site::proxy::{Cause, Denial, Squid};

pub const CHECK: Check = Check {
    id: "squid-cannot-forward",
    summary: "Squid allows a request of the cluster, and then does not pass it on",
    explanation: "\
After `http_access` has allowed a request, Squid still stops it in three cases:

- An `ssl_bump terminate` line matches, and closes the connection.
- `ssl_bump` is to open the connection, and the port has no `tls-cert` to sign with.
- `never_direct` forbids a direct connection, and no `cache_peer` of the type `parent` may take the request. `always_direct`
  comes before `never_direct`.

The rules of a parent proxy are not checked.",
    run: Run::Site(run),
};

fn run(target: &SiteTarget) -> Vec<Finding> {
    if !target.site.servers.proxies.iter().any(|it| may_stop(it)) {
        return Vec::new();
    }
    let all = blocked::all(target);
    let groups = blocked::harmful_by_line(&all, |denial| help_for(denial).is_some());
    groups.iter().filter_map(of_line).collect()
}

fn may_stop(squid: &Squid) -> bool {
    !squid.config.ssl_bump.is_empty() || !squid.config.never_direct.is_empty()
}

fn of_line(group: &Group) -> Option<Finding> {
    let denial = &group.first.denial;
    Some(group.finding(&denial.at, help_for(denial)?))
}

fn help_for(denial: &Denial) -> Option<&'static str> {
    match denial.cause {
        Cause::Terminated => Some("add these hosts to an `ssl_bump splice` line above this one"),
        Cause::NoCertificate => Some("add `tls-cert=FILE` with a CA, or remove `ssl-bump`"),
        Cause::NoParent => Some(
            "add a `cache_peer` of the type `parent` that `cache_peer_access` permits for these \
             hosts, or an `always_direct allow` line for them",
        ),
        Cause::Rules(_) | Cause::Untrusted => None,
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{HOSTS, config};
    use super::CHECK;

    const NEVER_DIRECT: &str = "never_direct allow all";

    #[test]
    fn never_direct_needs_a_parent_that_takes_the_request() {
        let with = |lines: &str| {
            CHECK.on_squid(&format!(
                "{HOSTS}http_access allow all\n{NEVER_DIRECT}\n{lines}"
            ))
        };
        let parent = "cache_peer up.corp.example parent 8080 0 name=up";
        with("").errs(NEVER_DIRECT, "no parent proxy");
        with(parent).passes();
        with("always_direct allow hosts").passes();
        with(&format!("{parent}\ncache_peer_access up deny hosts")).errs(NEVER_DIRECT, "quay.io");
    }

    #[test]
    fn terminate_closes_the_connection() {
        let squid_conf = "http_port 3128 ssl-bump tls-cert=ca.pem\nhttp_access allow all\n\
                          acl first at_step SslBump1\nssl_bump peek first\nssl_bump terminate all";
        let given = CHECK.on(&config()).with_file("squid.conf", squid_conf);
        given.errs("ssl_bump terminate all", "closes the connection");
    }
}
