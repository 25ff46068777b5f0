use super::blocked::{self, Group};
use crate::checks::site::SiteTarget;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::site::proxy::{Denial, MissKind, Status};

pub const CHECK: Check = Check {
    id: "squid-login-required",
    summary: "Squid asks for a login that the cluster does not have",
    explanation: "\
As soon as Squid reaches a `proxy_auth` ACL, it answers 407 to a request without a login, whatever the line's action. So
`allow users` above `allow nodes` stops a cluster that has no login, and the other order does not.

The cluster sends the user in its proxy URL, as in `http://USER:PASSWORD@proxy.corp.example:3128`. Squid puts that name in lower
case before it compares it, unless `casesensitive` is on. The password is not checked; `shiftcheck probe` does that.

A proxy with only `ntlm`, `negotiate` or `digest` makes a warning, as a cluster probably sends only Basic logins.",
    run: Run::Site(run),
};

fn run(target: &SiteTarget) -> Vec<Finding> {
    let proxies = &target.site.servers.proxies;
    if !proxies
        .iter()
        .any(|squid| squid.config.acls.iter().any(|acl| acl.needs_login))
    {
        return Vec::new();
    }
    let all = blocked::all(target);
    let groups = blocked::harmful_by_line(&all, Denial::is_about_login);
    groups.iter().map(of_line).collect()
}

fn of_line(group: &Group) -> Finding {
    let denial = &group.first.denial;
    let setting = group.first.url_at.key();
    let mut misses = group.near_misses();
    // A line for other clients or other hosts was not meant for the cluster.
    misses.retain(|miss| miss.kind.is_mistake() || miss.kind == MissKind::User);

    let with_login = match denial.refused().map(|refused| refused.status) {
        Some(Status::NoLogin) => format!("put a login in `{setting}`, as `http://USER:PASSWORD@…`"),
        Some(Status::NoBasicScheme) => "add `auth_param basic program …`".to_owned(),
        _ => format!("put the login of a listed user in `{setting}`"),
    };
    let finding = match misses.first() {
        Some(miss) => group.finding(&miss.at, format!("{}, or {with_login}", miss.cure)),
        None => {
            let help = format!("{with_login}, or allow these hosts for the nodes above this line");
            group.finding(&denial.at, help)
        }
    };
    // The URL is not shown, because its user name may be a token.
    let url_at = group.first.url_at.clone().without_excerpt();
    blocked::explain(finding, &misses).related(&url_at, "the proxy's URL")
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{LOGINS, config};
    use super::CHECK;
    use crate::testing::Given;

    fn with_login(userinfo: &str, lines: &str) -> Given {
        let config = config().replace("http://", &format!("http://{userinfo}@"));
        CHECK.on_squid_with(&config, &format!("{LOGINS}{lines}"))
    }

    #[test]
    fn a_cluster_without_a_login_gets_407() {
        let lines = "http_access allow users";
        let given = CHECK.on_squid(&format!("{LOGINS}{lines}"));
        given.errs(lines, "407");
        with_login("svc:secret", lines).passes();
    }

    #[test]
    fn the_nodes_must_be_allowed_before_the_users() {
        let acls = format!("{LOGINS}acl nodes src 192.168.10.0/24\n");
        let nodes = "http_access allow nodes";
        let users = "http_access allow users";
        CHECK.on_squid(&format!("{acls}{nodes}\n{users}")).passes();
        let given = CHECK.on_squid(&format!("{acls}{users}\n{nodes}"));
        given.errs(nodes, "move `http_access allow nodes` above");
    }

    #[test]
    fn the_user_is_decoded_and_put_in_lower_case() {
        let lines = "acl svc proxy_auth svc@corp\nhttp_access allow svc";
        with_login("SVC%40corp:secret", lines).passes();
        with_login("other:secret", lines).errs("acl svc", "does not list the login's user");
    }

    #[test]
    fn a_proxy_without_the_basic_scheme_is_a_warning() {
        let config = config().replace("http://", "http://svc:secret@");
        let lines = LOGINS.replace("basic", "ntlm") + "http_access allow users";
        let given = CHECK.on_squid_with(&config, &lines);
        given.warns("http_access allow users", "Basic");
    }
}
