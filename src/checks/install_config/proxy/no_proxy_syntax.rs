use crate::checks::{Check, Run};
use crate::cluster::no_proxy::{repaired, split};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};

pub const CHECK: Check = Check {
    id: "no-proxy-syntax",
    summary: "`noProxy` is not a comma-separated list of names, addresses and CIDRs",
    explanation: "\
`noProxy` is exactly `*`, or entries joined by commas with no spaces. An entry is an address, a CIDR, or a lower-case
name with at most a dot at each end. Wildcards, ports, schemes, brackets and empty entries are refused, though other
tools take them: write `.example.com` for `*.example.com`, and `10.0.0.0/8` for `10.*`.

A tab or a line break around an entry passes the installer, which then writes it into every node's environment. That
is a warning. It comes from YAML's `|` and `>` blocks.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(value) = cluster
        .config
        .proxy
        .as_ref()
        .and_then(|proxy| proxy.no_proxy.given())
        .filter(|value| !value.is("*"))
    else {
        return Vec::new();
    };
    let mut help = format!("write\nnoProxy: \"{}\"", repaired(value));
    let lost: Vec<_> = split(value)
        .filter(|entry| !entry.text.is_empty() && repaired(entry.text).is_empty())
        .collect();
    if !lost.is_empty() {
        help += &format!(
            "\nand add what you meant by {}",
            prose::and(lost.iter().map(|entry| quote(entry.text)))
        );
    }
    let mut faults: Vec<_> = split(value)
        .filter_map(|entry| {
            let fault = entry.fault()?;
            let text = if entry.text.is_empty() {
                "a stray comma makes an empty entry".to_owned()
            } else {
                format!("{} {fault}", quote(entry.text))
            };
            Some((entry.range, text))
        })
        .collect();
    if let Some(blank) = value.find(' ') {
        faults.insert(0, (blank..blank + 1, "it contains a space".to_owned()));
    }
    if let Some((first, _)) = faults.first() {
        let message = format!(
            "`noProxy` is malformed: {}",
            prose::and(faults.iter().map(|(_, text)| text))
        );
        vec![Finding::rejected(
            &value.at.within(value, first.clone()),
            message,
            help,
        )]
    } else if value.contains(char::is_whitespace) {
        vec![Finding::warning(
            &value.at,
            "`noProxy` holds a tab or a line break, which is written into every node's proxy settings",
            help,
        )]
    } else {
        Vec::new()
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::PROXY;

    #[test]
    fn one_finding_with_the_corrected_value() {
        let given = CHECK.on(&format!(
            "{PROXY}  noProxy: a.example,*.b.example,c.example:8443,"
        ));
        given.rejects(
            "proxy.noProxy",
            "noProxy: \"a.example,.b.example,c.example\"",
        );
        assert_eq!(given.findings()[0].at.position(), (4, 22));
    }

    #[test]
    fn names_what_it_cannot_mend() {
        CHECK
            .on(&format!("{PROXY}  noProxy: a.example,10.0.0.1/33"))
            .rejects("proxy.noProxy", "meant by `10.0.0.1/33`");
    }

    #[test]
    fn a_block_scalar_leaves_a_line_break() {
        CHECK
            .on(&format!("{PROXY}  noProxy: |\n    a.example"))
            .warns("proxy.noProxy", "line break");
    }
}
