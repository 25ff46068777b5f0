use crate::checks::{Check, Run};
use crate::cluster::Cluster;
use crate::finding::{Finding, Severity};
use crate::install_config::ProxyUrl;
use crate::release::Release;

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

The last is a warning up to 4.15, since which patch releases have the fix is not confirmed.",
    run: Run::Cluster(run),
};

const PERCENT_FIXED: Release = Release(4, 16);

fn run(cluster: &Cluster) -> Vec<Finding> {
    let urls = cluster.config.proxy.iter().flat_map(|proxy| proxy.urls());
    urls.filter_map(|url| fragility(url, cluster)).collect()
}

fn fragility(url: &ProxyUrl, cluster: &Cluster) -> Option<Finding> {
    let credentials = url.parsed.as_ref().ok()?.userinfo.as_ref()?.expose();
    let holds = |what: &str| format!("the credentials in `{}` hold {what}", url.at.key());
    let escape = |code: &str| match cluster.release() >= PERCENT_FIXED {
        true => format!("write it as `{code}`"),
        false => format!("use credentials of letters and digits only; `{code}` is safe only from {PERCENT_FIXED}"),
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
    let message =
        holds("a percent escape; releases without the escaping fix of April 2024 drop the proxy setting at boot");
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
        let with = |credentials| CHECK.on(&format!("proxy: {{httpProxy: 'http://{credentials}@proxy:3128'}}"));
        with("me:pa$s").warns("proxy.httpProxy", "%24");
        with("me@corp:pass").warns("proxy.httpProxy", "%40");
        with("me:pa%24s").at("4.15").warns("proxy.httpProxy", "percent escape");
        with("me:pa%24s").passes();
    }
}
