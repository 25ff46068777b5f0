use std::collections::HashSet;

use crate::checks::{Check, Run};
use crate::cluster::method::Method;
use crate::cluster::no_proxy::split;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::source::edit::Edit;

pub const CHECK: Check = Check {
    id: "no-proxy-repeated-entry",
    summary: "`noProxy` has an entry twice, which the assisted service refuses",
    explanation: "\
From 4.19 the assisted service refuses a `noProxy` that has the same entry twice. An agent image is still built, and nothing starts
after boot. Other installs do not mind. A hub follows the rules of its own version, which the files do not give, so there it is a warning.",
    run: Run::InstallConfig(run),
};

const REFUSED_SINCE: Release = Release(4, 19);

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    Vec::from_iter(check(cluster))
}

fn check(cluster: &Ocp4Cluster) -> Option<Finding> {
    let no_proxy = &cluster.config.proxy.as_ref()?.no_proxy;
    // The service does not validate a value that has a `*` anywhere.
    if !cluster.method().uses_assisted_service() || no_proxy.contains('*') {
        return None;
    }
    let mut seen = HashSet::new();
    let mut kept = Vec::new();
    let mut first_repeat = None;
    for entry in split(no_proxy).filter(|entry| !entry.text.is_empty()) {
        if seen.insert(entry.text) {
            kept.push(entry.text);
        } else if first_repeat.is_none() {
            first_repeat = Some(entry);
        }
    }
    let repeat = first_repeat?;

    let at = no_proxy.at.within(no_proxy, repeat.range);
    let problem = format!("{} is in `{}` twice", quote(repeat.text), no_proxy.at.key());
    let help = format!("write\nnoProxy: \"{}\"", kept.join(","));
    let edit = Edit::change_value(&no_proxy.at, no_proxy, &kept.join(","));
    if cluster.method() == Method::Assisted {
        let message =
            format!("{problem}, which a hub's assisted service refuses from {REFUSED_SINCE}");
        return Some(Finding::warning(&at, message, help).with_safe_edit(edit));
    }
    let message =
        format!("{problem}, which the assisted service refuses, so the install never starts");
    let finding = Finding::error(&at, message, help).since(REFUSED_SINCE);
    Some(finding.with_safe_edit(edit))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::testing::{Given, PROXY};

    const PATH: &str = "proxy.noProxy";

    fn with_no_proxy(no_proxy: &str, method: Method) -> Given {
        CHECK
            .on(&format!("{PROXY}  noProxy: '{no_proxy}'"))
            .by(method)
    }

    #[test]
    fn it_depends_on_the_method_and_the_release() {
        let twice = |method| with_no_proxy(".a,b,.a,b", method);
        twice(Method::Agent).errs(PATH, "noProxy: \".a,b\"");
        twice(Method::Agent).at("4.18").passes();
        twice(Method::Assisted).at("4.18").warns(PATH, "from 4.19");
        twice(Method::Installer).passes();
    }

    #[test]
    fn a_leading_dot_makes_another_entry() {
        with_no_proxy(".a,a", Method::Agent).passes();
    }
}
