use crate::checks::{Check, ProxySettings, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::net::{ProxyUrl, Url, UrlFault};

pub const CHECK: Check = Check {
    id: "proxy-url",
    summary: "A proxy URL is malformed or leads nowhere",
    explanation: "\
The installer asks only that Go can parse the URL, and that its scheme is `http`, or for `httpsProxy` also `https`.
The scheme says how to talk to the proxy, not what goes through it, so most sites want `http://` in both.

It accepts URLs that cannot work: `http://` with no host, port 0 or 99999, or a password whose raw `/` turns the
user's name into the host. Those fail once machines boot. With no port, Go uses 80 or 443 and curl uses 1080.

openshift-ansible checks nothing. In an inventory a missing or foreign scheme is a warning, as only some clients fail on it.

```yaml
proxy:
  httpProxy: http://user:p%40ss@proxy.example.com:3128
  httpsProxy: http://user:p%40ss@proxy.example.com:3128
```",
    run: Run::Proxy(run),
};

const SHAPE: &str = "write `http://host:port`";
const ENCODE: &str = "percent-encode the user and password: `#` is %23, `/` is %2F, `?` is %3F, `\\` is %5C, `%` is %25, a space is %20";

fn run(proxied: &ProxySettings) -> Vec<Finding> {
    let finding = |url: &ProxyUrl| {
        let finding = url.parsed.as_ref().map_or_else(
            |fault| Some(unparsed(url, *fault)),
            |parsed| unusable(url, parsed),
        )?;
        // openshift-ansible passes anything on, and some of its consumers manage with no scheme, or with another.
        let may_work = finding.installer_rejects && url.lenient_endpoint().is_some()
            || url.written.expose().starts_with("socks");
        Some(match proxied.cluster {
            Some(_) => finding,
            None if may_work => finding.unconfirmed(),
            None => Finding {
                installer_rejects: false,
                ..finding
            },
        })
    };
    proxied.urls.iter().filter_map(finding).collect()
}

fn unparsed(url: &ProxyUrl, fault: UrlFault) -> Finding {
    let text = url.written.expose();
    let (cause, help) = match fault {
        _ if text.trim() != text => (
            "has white space or a line break around it",
            "remove it; a `|` or `>` block ends in a line break",
        ),
        UrlFault::NoScheme if !text.contains("//") => return schemeless(url),
        UrlFault::NoScheme => ("does not start with a scheme", SHAPE),
        UrlFault::ControlCharacter => (
            "holds a tab, a line break or another control character",
            SHAPE,
        ),
        UrlFault::Credentials => (
            "has a character in its credentials that a URL cannot hold",
            ENCODE,
        ),
        UrlFault::Host => ("has a character in its host that a name cannot hold", SHAPE),
        UrlFault::Port => (
            "has a port that is not a number",
            "write `http://host:port`, or `http://user:password@host:port`",
        ),
        UrlFault::Escape => ("has a `%` that two hexadecimal digits do not follow", SHAPE),
    };
    Finding::rejected(&url.at, format!("`{}` {cause}", url.at.key()), help)
}

fn schemeless(url: &ProxyUrl) -> Finding {
    let help = format!(
        "put `http://` in front: {}",
        quote(&format!("http://{}", url.masked()))
    );
    Finding::rejected(&url.at, format!("`{}` has no scheme", url.at.key()), help)
}

fn unusable(url: &ProxyUrl, parsed: &Url) -> Option<Finding> {
    let (at, key) = (&url.at, url.at.key());
    let broken = |what: &str, help| Finding::error(at, format!("`{key}` {what}"), help);
    Some(match parsed.scheme.as_str() {
        "https" if key == "httpProxy" => Finding::rejected(
            at,
            "`httpProxy` cannot be an `https://` URL",
            "write `http://`, with the proxy's plain port",
        ),
        "http" | "https" if parsed.endpoint().is_some_and(|at| at.host.is_loopback()) => {
            Finding::warning(
                at,
                format!(
                    "`{key}` is a loopback address, so every node would look for the proxy on itself"
                ),
                "write the address at which the nodes reach the proxy",
            )
        }
        "http" | "https" if parsed.endpoint().is_some() && parsed.port.is_empty() => Finding::note(
            at,
            format!("`{key}` has no port, so Go programs use 80 or 443, and curl uses 1080"),
            "add the proxy's port",
        ),
        "http" | "https" if parsed.endpoint().is_some() => return None,
        "http" | "https" if parsed.cut_short => broken(
            "has a raw `/` or `?` in its credentials, so the user's name is taken for the host",
            ENCODE,
        ),
        "http" | "https" if parsed.host.is_empty() => broken(
            "has no host; the installer accepts that, and every proxied request then fails",
            SHAPE,
        ),
        "http" | "https"
            if !parsed.port.is_empty() && !matches!(parsed.port.parse::<u16>(), Ok(1..)) =>
        {
            broken(
                "has a port outside 1 to 65535; the installer accepts that, and nothing can connect to it",
                SHAPE,
            )
        }
        "http" | "https" => broken(
            "has a host that is neither a name nor an address",
            "write `http://host:port`, with brackets around an IPv6 address only",
        ),
        _ if !url.written.expose().contains("://") => schemeless(url),
        scheme => Finding::rejected(
            at,
            format!("`{key}` cannot have the scheme {}", quote(scheme)),
            "only HTTP proxies are supported; write `http://`",
        ),
    })
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    fn with(url: &str) -> crate::testing::Given {
        CHECK.on(&format!("proxy: {{httpsProxy: '{url}'}}"))
    }

    const PATH: &str = "proxy.httpsProxy";

    #[test]
    fn finds_what_the_installer_lets_through() {
        with("http://").errs(PATH, "no host");
        with("http://proxy:99999").errs(PATH, "nothing can connect");
        with("http://u:123/x@proxy:3128").errs(PATH, "taken for the host");
        with("http://u/x:y@proxy:3128").errs(PATH, "taken for the host");
        with("http://2001:db8::1:3128").errs(PATH, "brackets");
        with("http://127.0.0.1:3128").warns(PATH, "on itself");
        with("http://proxy").notes(PATH, "no port");
        with("https://u:p%2Fx@proxy:3128/").passes();
    }

    #[test]
    fn masks_the_password_in_its_advice() {
        with("me:hunter2@proxy:3128").rejects(PATH, "`http://me:***@proxy:3128`");
        with("me:hunter2").rejects(PATH, "`http://me:***`");
    }
}
