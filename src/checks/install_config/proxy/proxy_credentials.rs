use crate::checks::{Check, ProxySettings, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::{Finding, Severity};
use crate::net::ProxyUrl;

pub const CHECK: Check = Check {
    id: "proxy-credentials",
    summary: "The proxy's credentials will not reach it intact",
    explanation: "\
These pass the installer, and are garbled on the way to the proxy:

| In the user or password | What happens | Write |
|---|---|---|
| raw `$` | The bootstrap machine's login shells expand it | `%24` |
| raw `@` | Go copes; curl and wget refuse the URL | `%40` |
| any `%XX` | Installers from before April 2024 hand it to systemd unescaped, and the setting is dropped at boot | a newer release, or plain credentials |

The last is a warning up to 4.15, since which patch releases have the fix is not confirmed.

In an inventory, a raw `@` is a warning, and a directory account with `%40` or `%5C` in its name is a note.",
    run: Run::Proxy(run),
};

const PERCENT_FIXED: Release = Release(4, 16);

fn run(proxied: &ProxySettings) -> Vec<Finding> {
    proxied
        .urls
        .iter()
        .filter_map(|url| {
            proxied
                .cluster
                .map_or_else(|| reserved(url), |cluster| fragility(url, cluster))
        })
        .collect()
}

fn reserved(url: &ProxyUrl) -> Option<Finding> {
    let credentials = url.parsed.as_ref().ok()?.userinfo.as_ref()?.expose();
    let user = credentials.split(':').next()?.to_ascii_uppercase();
    let (severity, what) = match credentials.contains('@') {
        true => (
            Severity::Warning,
            "a raw `@`, for which curl and wget refuse the URL",
        ),
        false if user.contains("%40") || user.contains("%5C") => {
            (Severity::Note, "a user name with an escaped `@` or `\\`")
        }
        false => return None,
    };
    let help = "prefer an account without such characters, which Docker, git and npm each treat differently; failing that, `@` is `%40`";
    Some(Finding::new(
        severity,
        &url.at,
        format!("the credentials in `{}` hold {what}", url.at.key()),
        help,
    ))
}

fn fragility(url: &ProxyUrl, cluster: &Ocp4Cluster) -> Option<Finding> {
    let credentials = url.parsed.as_ref().ok()?.userinfo.as_ref()?.expose();
    let holds = |what: &str| format!("the credentials in `{}` hold {what}", url.at.key());
    let escape = |code: &str| match cluster.release() >= PERCENT_FIXED {
        true => format!("write it as `{code}`"),
        false => format!(
            "use credentials of letters and digits only; `{code}` is safe only from {PERCENT_FIXED}"
        ),
    };
    if credentials.contains('$') {
        return Some(Finding::warning(
            &url.at,
            holds("a raw `$`, which the bootstrap machine's login shells expand"),
            escape("%24"),
        ));
    }
    if credentials.contains('@') {
        return Some(Finding::warning(
            &url.at,
            holds("a raw `@`, for which curl and wget refuse the URL"),
            escape("%40"),
        ));
    }
    let severity = match cluster.target.named() {
        Some(release) if release >= PERCENT_FIXED => return None,
        Some(_) => Severity::Warning,
        None => Severity::Note,
    };
    let message = holds(
        "a percent escape; releases without the escaping fix of April 2024 drop the proxy setting at boot",
    );
    credentials.contains('%').then(|| {
        Finding::new(
            severity,
            &url.at,
            message,
            format!("use {PERCENT_FIXED} or later, or credentials of letters and digits only"),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    #[test]
    fn finds_fragile_characters() {
        let with = |credentials| {
            CHECK.on(&format!(
                "proxy: {{httpProxy: 'http://{credentials}@proxy:3128'}}"
            ))
        };
        with("me:pa$s").warns("proxy.httpProxy", "%24");
        with("me@corp:pass").warns("proxy.httpProxy", "%40");
        with("me:pa%24s")
            .at("4.15")
            .warns("proxy.httpProxy", "percent escape");
        with("me:pa%24s").passes();
    }
}
