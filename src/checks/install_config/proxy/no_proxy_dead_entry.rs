use std::collections::HashSet;

use crate::checks::{Check, ProxySettings, Run};
use crate::cluster::no_proxy::{WrittenEntry, split};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "no-proxy-dead-entry",
    summary: "A `noProxy` entry is valid, but matches nothing",
    explanation: "\
Anything made of digits, letters, dots and dashes passes the installer as a host name.

| Entry | Trouble | Write |
|---|---|---|
| `192.0.2.1-192.0.2.9`, `192.168.`, `192.0.2.999` | Read as a name | a CIDR |
| `10.0.0.5master1.example.com` | A comma is missing | two entries |
| `example.com.` | Matches only URLs written with the final dot | `example.com` |

In an inventory, which nothing validates, so are URLs, and entries set apart by spaces or semicolons.",
    run: Run::Proxy(run),
};

fn run(proxied: &ProxySettings) -> Vec<Finding> {
    proxied
        .lists
        .iter()
        .flat_map(|list| of_list(list, proxied.cluster.is_some()))
        .collect()
}

/// An entry that is garbled has a finding of its own where the installer `is_strict`.
fn of_list(value: &Field<String>, is_strict: bool) -> Vec<Finding> {
    let listed: HashSet<_> = split(value).map(|entry| entry.text).collect();
    // Beside its bare form, a name with a final dot is there on purpose.
    let is_twin = |entry: &WrittenEntry| {
        entry
            .text
            .strip_suffix('.')
            .is_some_and(|bare| listed.contains(bare))
    };
    let finding = |entry: WrittenEntry| {
        let (why, meant) = entry
            .futility()
            .filter(|_| !is_twin(&entry))
            .or_else(|| entry.garbling().filter(|_| !is_strict))?;
        let help = meant.map_or("write an address or a CIDR".to_owned(), |meant| {
            format!("write `{meant}`")
        });
        Some(
            Finding::warning(
                &value.at.within(value, entry.range),
                format!(
                    "{} in `{}` bypasses nothing: it {why}",
                    quote(entry.text),
                    value.at.key()
                ),
                help,
            )
            .about(entry.text),
        )
    };
    split(value).filter_map(finding).take(1000).collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::PROXY;

    #[test]
    fn says_what_to_write() {
        let with = |value| CHECK.on(&format!("{PROXY}  noProxy: {value}"));
        with("a.example,192.0.2.0-192.0.2.255").warns("proxy.noProxy", "`192.0.2.0/24`");
        with("10.0.0.5master1.example.com").warns("proxy.noProxy", "is a comma missing?");
        with("example.com,example.com.").passes();
    }
}
