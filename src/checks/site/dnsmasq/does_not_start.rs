use crate::checks::site::refusal_finding;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::site::SiteServers;

pub const CHECK: Check = Check {
    id: "dnsmasq-does-not-start",
    summary: "A line stops dnsmasq from starting",
    explanation: "\
dnsmasq exits at the first line that it cannot take, and then answers neither DNS nor DHCP. Such lines are an unknown option,
a bad address, a second `port` or `cache-size`, an alias that is given twice or in a loop, two `dhcp-host` lines with one address,
and a byte order mark. A line that some versions take is a warning. Run `dnsmasq --test` on the server after each change.",
    run: Run::Servers(run),
};

fn run(servers: &SiteServers) -> Vec<Finding> {
    let mut findings = Vec::new();
    for dnsmasq in &servers.dns.dnsmasq {
        for refusal in &dnsmasq.remarks.refusals {
            findings.push(refusal_finding(refusal, "dnsmasq does not start"));
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    fn on(text: &str) -> Given {
        CHECK.on("").with_file("dnsmasq.conf", text)
    }

    #[test]
    fn reports_a_value_that_dnsmasq_refuses() {
        for (text, path, expected) in [
            ("address=/a.x/lb.x", "address", "valid IP address"),
            ("address=/a.x/10.0.0.05", "address", "valid IP address"),
            ("address=/a.x/10.0.0.5#lb", "address", "valid IP address"),
            ("address=/a.x/10.0.0.5\u{a0}", "address", "no-break space"),
            ("server=10.0.0.2,10.0.0.3", "server", "one server's"),
            ("listen-address=eth0", "listen-address", "`interface=`"),
            ("host-record=a.x 10.0.0.5", "host-record", "no comma"),
            ("dhcp-host=52:54:00:00:00:2O,a", "dhcp-host", "MAC address"),
            ("dhcp-option", "dhcp-option", "has no value"),
            ("expand-hosts=yes", "expand-hosts", "takes no value"),
            ("auth-zone=a.x", "auth-zone", "`auth-server`"),
            ("port=70000", "port", "not a port"),
        ] {
            on(text).errs(path, expected);
        }
    }

    #[test]
    fn reports_a_line_that_is_no_option() {
        on("adress=/a.x/10.0.0.5").errs("option", "write `address=VALUE`");
        on("address /a.x/10.0.0.5").errs("option", "write `address=VALUE`");
        on("--no-hosts").errs("option", "write `no-hosts`");
        on("; the API").errs("option", "start a comment with `#`");
        on("\u{feff}# DNS").errs("encoding", "byte order mark");
    }

    #[test]
    fn reports_the_second_of_two_lines_that_conflict() {
        on("cache-size=0\ncache-size=9").errs("cache-size", "dnsmasq.conf:1");
        on("cname=a.x,b.x\ncname=A.x,c.x").errs("cname a.x", "two `cname` entries");
        on("cname=a.x,b.x\ncname=b.x,a.x").errs("cname a.x", "back to itself");
        on("dhcp-host=a,10.0.0.5\ndhcp-host=b,10.0.0.5").errs("dhcp-host", "10.0.0.5");
    }

    #[test]
    fn a_line_that_another_version_may_take_is_a_warning() {
        on("quantum-resolver=on").warns("option", "on some versions");
        on("local=prod.example").warns("local", "needs both slashes");
    }

    #[test]
    fn takes_the_lines_of_a_working_server() {
        on(
            "user=dnsmasq\r\n\tinterface = eth0 # inside\nlog-queries=extra\nlog-dhcp\n\
            server=10.0.0.2#5353\nserver=fe80::1%eth0\nserver=/a.x/10.0.0.2@eth0\nserver=/b.x/#\n\
            dhcp-host=id:a:b:c:d:x,01-52:54:00:00:*:*,[::21],12h\ndomain=a.x,eth0\n\
            pxe-service=x86PC,\"Boot #1, \\\"now\",pxelinux\ndhcp-option=option:router,10.0.0.1",
        )
        .passes();
    }

    #[test]
    fn shows_no_secret_of_a_damaged_line() {
        for text in [
            "txt-record=key.x,\"hunter2",
            "txt-recrod=key.x,hunter2",
            "txt-record key.x,hunter2",
            "hunter2",
            "address=/a.x/10.0.0.5 txt-record=key.x,hunter2",
        ] {
            let findings = on(text).findings();
            let excerpt = findings[0].at.excerpt();
            let shown = format!("{findings:?} {excerpt:?}");
            assert!(!shown.contains("hunter2"), "{shown}");
        }
    }
}
