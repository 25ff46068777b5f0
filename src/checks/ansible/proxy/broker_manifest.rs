use crate::checks::{Check, Run};
use crate::cluster::no_proxy::corrections::correct_list;
use crate::cluster::no_proxy::{Consumer, NoProxyList, repaired, split};
use crate::cluster::ocp3::{AnsibleInstall, ListDetail, NO_PROXY, V3_10};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::source::{Field, Location};

pub const CHECK: Check = Check {
    id: "broker-manifest",
    summary: "An entry of `openshift_no_proxy` breaks the broker's manifest",
    explanation: "\
3.10 and 3.11 write the sorted list into the broker's YAML without quotes. Sorting moves an entry that starts with `*`, or the
empty one that a stray comma makes, to the front, where it makes the manifest invalid. The install then fails at one of its
last steps. A ` #` starts a comment there, and cuts off the rest of the list, with the `.default` at its end.",
    run: Run::Ocp3Inventory(run),
};

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    match check_manifest(install) {
        Some(finding) => vec![finding.since(V3_10)],
        None => Vec::new(),
    }
}

fn check_manifest(install: &AnsibleInstall) -> Option<Finding> {
    let master = install.master_or_stand_in()?;
    let list = master.list(Consumer::Broker, ListDetail::Brief)?;
    let value = master.text(NO_PROXY)?;
    if master.breaks_broker_manifest() {
        let finding = describe_first_entry(&list, &value)?;
        Some(finding.with_correction(correct_list(&value)))
    } else {
        check_cut_short(&list, &value)
    }
}

/// Points at the entry of the user's `value` that was sorted to the front of `list`.
fn describe_first_entry(list: &NoProxyList, value: &Field<String>) -> Option<Finding> {
    let first = list.entries.first()?.text.trim();
    let Some(entry) = split(value).find(|entry| entry.text == first) else {
        return Some(invalid_manifest(&value.at, "an entry", value));
    };
    if first.is_empty() {
        // The comma is just before the empty entry, or just after it at the start of the value.
        let comma = entry.range.start.saturating_sub(1);
        let at = value.at.within(value, comma..comma + 1);
        return Some(invalid_manifest(&at, "a stray comma", value));
    }
    let at = value.at.within(value, entry.range);
    Some(invalid_manifest(&at, &quote(first), value))
}

fn invalid_manifest(at: &Location, cause: &str, value: &str) -> Finding {
    let message = format!(
        "{cause} in `{NO_PROXY}` makes the broker's manifest invalid YAML, so the install fails \
         near its end"
    );
    Finding::error(at, message, help(value))
}

/// The installer appends `.default` last, so a list that ends otherwise was cut by a comment.
fn check_cut_short(list: &NoProxyList, value: &Field<String>) -> Option<Finding> {
    let last = list.entries.last()?;
    if last.text == ".default" {
        return None;
    }
    Some(Finding::error(
        &value.at,
        format!("the ` #` in `{NO_PROXY}` cuts the broker's list short, so it loses `.default`"),
        help(value),
    ))
}

fn help(value: &str) -> String {
    let without_comment = match value.split_once(" #") {
        Some((before, _)) => before,
        None => value,
    };
    match repaired(without_comment).as_str() {
        "" | "*" => format!("remove `{NO_PROXY}`; to use no proxy, remove the proxy URLs too"),
        corrected => format!("write `{NO_PROXY}={corrected}`"),
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::PROXIED;

    const NAME: &str = "openshift_no_proxy";

    #[test]
    fn reports_entries_that_break_unquoted_yaml() {
        let with = |value| CHECK.on_inventory(&format!("{PROXIED}{NAME}={value}"));
        with("a.example.org,*.example.com").errs(NAME, "=a.example.org,.example.com`");
        with(".example.com,").errs(NAME, "stray comma");
        with("'a.example.org #old'").errs(NAME, "loses `.default`");
        with(".example.com, a.example.org").passes();
        with("*.example.com").at("3.9").passes();
        with("*.example.com\nansible_service_broker_install=false").passes();
    }
}
