use crate::checks::{Check, Run};
use crate::cluster::no_proxy::{Consumer, repaired, split};
use crate::cluster::ocp3::{AnsibleInstall, ListDetail, Machine, NO_PROXY, V3_10};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;

pub const CHECK: Check = Check {
    id: "broker-manifest",
    summary: "An entry of the list breaks the broker's manifest",
    explanation: "\
3.10 and 3.11 write the sorted list into the broker's YAML without quotes. Sorting moves an entry that starts with `*`, or the
empty one that a stray comma makes, to the front, where it makes the manifest invalid. The install then fails at one of its
last steps. A ` #` starts a comment there, and cuts off the rest of the list, with the `.default` at its end.",
    run: Run::Install(run),
};

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    Vec::from_iter(
        install
            .first_master()
            .and_then(of_master)
            .map(|finding| finding.since(V3_10)),
    )
}

fn of_master(master: Machine) -> Option<Finding> {
    let (list, value) = (
        master.list(Consumer::Broker, ListDetail::Brief)?,
        master.text(NO_PROXY)?,
    );
    let help = match repaired(value.split(" #").next()?).as_str() {
        "" | "*" => format!("remove `{NO_PROXY}`; to use no proxy, remove the proxy URLs too"),
        mended => format!("write `{NO_PROXY}={mended}`"),
    };
    if !master.breaks_broker() {
        let is_cut = list.entries.last()?.text != ".default";
        return is_cut.then(|| {
            Finding::error(
                &value.at,
                format!(
                    "the ` #` in `{NO_PROXY}` cuts the broker's list short, so it loses `.default`"
                ),
                help,
            )
        });
    }
    let first = list.entries.first()?.text.trim();
    let entry = split(&value).find(|entry| entry.text == first);
    let (at, what) = match entry {
        Some(entry) if first.is_empty() => (
            value.at.within(
                &value,
                entry.range.start.saturating_sub(1)..entry.range.start.max(1),
            ),
            "a stray comma".to_owned(),
        ),
        Some(entry) => (value.at.within(&value, entry.range), quote(first)),
        None => (value.at.clone(), "an entry".to_owned()),
    };
    Some(Finding::error(
        &at,
        format!(
            "{what} in `{NO_PROXY}` makes the broker's manifest invalid YAML, so the install fails near its end"
        ),
        help,
    ))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::PROXIED;

    const NAME: &str = "openshift_no_proxy";

    #[test]
    fn finds_what_yaml_trips_on() {
        let with = |value| CHECK.on_inventory(&format!("{PROXIED}{NAME}={value}"));
        with("a.example.org,*.example.com").errs(NAME, "=a.example.org,.example.com`");
        with(".example.com,").errs(NAME, "stray comma");
        with("'a.example.org #old'").errs(NAME, "loses `.default`");
        with(".example.com, a.example.org").passes();
        with("*.example.com").at("3.9").passes();
        with("*.example.com\nansible_service_broker_install=false").passes();
    }
}
