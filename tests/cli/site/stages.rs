//! How `flows`, `trace`, the HTML report and `--require` show the site's stages.

use serde_json::json;

use super::working_site;
use crate::rig::{NONE, Rig, assert_has, column, item_with, items, message_and_help, testdata};
use crate::support::azure;

const ALL_REQUIRED: &str = "--require dns,balancer,proxy";

fn only(names: &[&str]) -> Rig {
    let mut rig = Rig::with_config(testdata("site/fixed/install-config.yaml"));
    for name in names {
        rig = rig.file(name, testdata(&format!("site/fixed/{name}")));
    }
    rig
}

fn only_dns() -> Rig {
    only(&["named.conf", "corp.example.zone", "192.168.10.zone"])
}

#[test]
fn the_working_site_satisfies_every_requirement() {
    let command = format!("check {ALL_REQUIRED} --fail-on unchecked");

    working_site().run(&command).assert_code(0);
}

#[test]
fn each_requirement_needs_its_own_files() {
    let findings = only(&["haproxy.cfg"]).findings(ALL_REQUIRED);

    let errors = findings.iter().filter(|each| each["severity"] == "error");
    let messages: Vec<_> = errors.map(message_and_help).collect();
    assert_eq!(messages.len(), 2, "{messages:?}");
    assert_has(
        &messages.concat(),
        &["supply named.conf", "supply squid.conf"],
    );
}

#[test]
fn dns_files_that_do_not_cover_the_cluster_do_not_satisfy_the_requirement() {
    let rig = only(&[]).file("dnsmasq.conf", "address=/other.example/10.0.0.1\n");

    assert_eq!(rig.faults(""), NONE);
    assert_eq!(rig.fault_rules("--require dns"), ["required-check"]);
}

#[test]
fn outside_names_are_not_required_of_the_sites_dns() {
    let proxy = "proxy:\n  httpProxy: http://proxy.corp.example:3128\n  \
                 httpsProxy: http://proxy.corp.example:3128\n  noProxy: .prod.corp.example\n";
    let rig = only_dns().edit("install-config.yaml", proxy, "");

    rig.run("check --require dns").assert_code(0);
}

#[test]
fn flows_names_the_stage_and_the_line() {
    let report = working_site().json("flows");

    for (id, stage, file) in [
        ("ignition", "balancer", "haproxy.cfg:"),
        ("release-images", "proxy-rules", "squid.conf:"),
    ] {
        let flow = item_with(&report["flows"], "id", id);
        assert_eq!(flow["verdict"], "allow");
        assert_eq!(flow["stage"], stage);
        assert_has(&flow["line"].to_string(), &[file]);
    }
    let etcd = item_with(&report["flows"], "id", "etcd");
    assert_eq!(etcd["verdict"], "unchecked");
}

#[test]
fn a_name_that_resolves_does_not_make_a_flow_allowed() {
    let report = only_dns().json("flows");

    for flow in items(&report["flows"]) {
        assert_eq!(flow["verdict"], "unchecked", "{flow}");
    }
}

#[test]
fn trace_follows_a_route_through_dns_and_the_balancer() {
    let command = "trace --from compute --to shop.apps.prod.corp.example --protocol https";

    let report = working_site().json(command);

    let steps = &report["steps"];
    assert_eq!(column(steps, "stage"), ["dns", "proxy", "balancer"]);
    assert_eq!(steps[0]["addresses"], json!(["192.168.10.6"]));
    let members = json!(["192.168.10.31:443", "192.168.10.32:443"]);
    assert_eq!(steps[2]["members"], members);
    assert_eq!(report["verdict"], "allow");
}

#[test]
fn trace_finds_the_balancer_by_its_address() {
    let command = "trace --from 10.1.0.9 --to 192.168.10.5 --protocol tcp --port 22623";

    let report = working_site().json(command);

    let step = item_with(&report["steps"], "stage", "balancer");
    assert_eq!(step["verdict"], "deny");
}

#[test]
fn trace_asks_the_proxys_own_rules() {
    let rig = working_site();
    let trace = |host| {
        rig.json(&format!(
            "trace --from compute --to {host} --protocol https"
        ))
    };

    assert_eq!(trace("quay.io")["verdict"], "allow");
    let denied = trace("github.com");
    assert_eq!(denied["verdict"], "deny");
    let stages = column(&denied["steps"], "stage");
    assert_eq!(stages, ["dns", "proxy", "proxy-rules"]);
}

#[test]
fn a_proxy_is_judged_beside_a_clouds_firewall() {
    let proxy = "proxy: {httpsProxy: 'http://10.10.1.200:3128', noProxy: .corp.example}\n";
    let rig = azure::working_cluster()
        .append("install-config.yaml", proxy)
        .file("squid.conf", "http_port 3128\nhttp_access deny all\n");

    let report = rig.json("trace --from compute --to quay.io --protocol https");

    let steps = &report["steps"];
    assert_eq!(item_with(steps, "stage", "proxy-rules")["verdict"], "deny");
    assert_eq!(
        item_with(steps, "stage", "azure-firewall")["verdict"],
        "allow"
    );
    assert_eq!(report["verdict"], "deny");
    rig.run("check").assert_code(1);
}

#[test]
fn the_picture_has_a_box_for_each_server_that_was_read() {
    let labels = [">load balancer</text>", ">DNS</text>", ">proxy</text>"];

    assert_has(&working_site().run("check --format html").stdout, &labels);
}

#[test]
fn a_placeholder_for_the_domain_raises_no_false_alarm() {
    let rig = working_site().edit(
        "install-config.yaml",
        "baseDomain: corp.example",
        "baseDomain: ${DOMAIN}",
    );

    assert_eq!(rig.faults("--templates"), NONE);
    rig.run("check --templates --require dns").assert_code(1);
}
