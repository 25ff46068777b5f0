//! Reads the clock and the proxy variables of the machine that shiftcheck runs on.

use crate::checks::InstallHost;

// These are in the order in which the installer reads them: upper case first.
const PROXY_VARIABLES: [&str; 4] = ["HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy"];
const NO_PROXY_VARIABLES: [&str; 2] = ["NO_PROXY", "no_proxy"];

pub fn from_environment() -> InstallHost {
    let proxy_variable = PROXY_VARIABLES
        .into_iter()
        .find(|name| non_empty_variable(name).is_some());
    let no_proxy = NO_PROXY_VARIABLES.into_iter().find_map(non_empty_variable);
    InstallHost {
        now: jiff::Timestamp::now().as_second(),
        proxy_variable,
        no_proxy: no_proxy.unwrap_or_default(),
    }
}

fn non_empty_variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
