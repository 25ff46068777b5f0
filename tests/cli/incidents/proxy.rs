//! Mistakes in the proxy's URL and in `noProxy`.

use crate::rig::{
    CONFIG, PROXY, Rig, SETTINGS, assert_reported_until_fixed, column, working_config,
};

const PROXIED_INTERNAL: &str = "proxied-internal-destination";

fn cluster_with_no_proxy(platform: &str, no_proxy: &str) -> Rig {
    Rig::with_config(working_config(platform) + PROXY + &format!("  noProxy: '{no_proxy}'\n"))
}

fn cluster_with_proxy_url(url: &str) -> Rig {
    let proxy = format!("proxy: {{httpProxy: '{url}', httpsProxy: '{url}'}}\n");
    Rig::with_config(working_config("aws") + &proxy)
}

fn add_machine_network(rig: Rig, cidr: &str) -> Rig {
    let list = "  machineNetwork:\n";
    rig.edit(CONFIG, list, &format!("{list}  - cidr: {cidr}\n"))
}

/// One master has an address outside the machine network.
fn cluster_with_stray_master(no_proxy: &str) -> Rig {
    let settings = "site: {hosts: {master1: {ip: 10.9.0.11}}}";
    cluster_with_no_proxy("none", no_proxy).file(SETTINGS, settings)
}

#[test]
fn a_master_outside_every_no_proxy_range_is_proxied() {
    let broken = cluster_with_stray_master(".corp.example");
    let fixed = add_machine_network(cluster_with_stray_master(".corp.example"), "10.9.0.0/24");

    let phrases = [
        "10.9.0.11",
        "outside machineNetwork",
        "domain entries do not cover",
    ];
    assert_reported_until_fixed(PROXIED_INTERNAL, &phrases, "", broken, fixed);
}

#[test]
fn the_masters_range_in_no_proxy_ends_the_proxying_but_leaves_the_machine_network_wrong() {
    let report = cluster_with_stray_master(".corp.example,10.9.0.0/24").json("check");

    let rules = column(&report["findings"], "rule");
    assert_eq!(rules, ["nodes-outside-machine-network"]);
}

const SUGGESTED_NO_PROXY: &str =
    ".apps.prod.corp.example,api.prod.corp.example,vcenter.corp.example,192.168.20.0/24";

/// The control plane's subnet is outside the machine network.
fn cluster_with_stray_subnet(no_proxy: &str) -> Rig {
    let settings = "site: {subnets: {control-plane: 192.168.20.0/24}}";
    cluster_with_no_proxy("vsphere", no_proxy).file(SETTINGS, settings)
}

#[test]
fn the_suggested_no_proxy_covers_the_node_subnet_and_the_oauth_route() {
    let broken = cluster_with_stray_subnet("");
    let with_suggestion = cluster_with_stray_subnet(SUGGESTED_NO_PROXY);
    let fixed = add_machine_network(with_suggestion, "192.168.20.0/24");

    let phrases = ["OAuth", &format!("noProxy: \"{SUGGESTED_NO_PROXY}\"")];
    assert_reported_until_fixed(PROXIED_INTERNAL, &phrases, "", broken, fixed);
}

#[test]
fn the_suggested_no_proxy_ends_the_proxying_even_if_the_machine_network_stays_wrong() {
    let report = cluster_with_stray_subnet(SUGGESTED_NO_PROXY).json("check");

    assert!(!column(&report["findings"], "rule").contains(&PROXIED_INTERNAL));
}

#[test]
fn spaces_around_the_commas_of_no_proxy_are_reported_at_the_first_space() {
    let broken = cluster_with_no_proxy("aws", "a.example , b.example");
    let fixed = cluster_with_no_proxy("aws", "a.example,b.example");

    let column_of_space = "  noProxy: 'a.example ".len();
    let findings = broken.findings("");
    assert_eq!(findings[0]["location"]["column"], column_of_space);

    let phrases = ["space", "\"a.example,b.example\""];
    assert_reported_until_fixed("no-proxy-syntax", &phrases, "", broken, fixed);
}

#[test]
fn the_apps_domain_must_be_in_no_proxy() {
    let broken = cluster_with_no_proxy("aws", "api.prod.corp.example");
    let fixed = cluster_with_no_proxy("aws", "api.prod.corp.example,.apps.prod.corp.example");

    let phrases = ["*.apps.prod.corp.example", "is trusted"];
    assert_reported_until_fixed(PROXIED_INTERNAL, &phrases, "", broken, fixed);
}

#[test]
fn the_external_api_name_must_be_in_no_proxy() {
    let broken = cluster_with_no_proxy("none", ".apps.prod.corp.example");
    let fixed = cluster_with_no_proxy("none", ".prod.corp.example");

    let phrases = ["api.prod.corp.example", "only api-int is bypassed"];
    assert_reported_until_fixed(PROXIED_INTERNAL, &phrases, "", broken, fixed);
}

#[test]
fn a_proxy_url_with_credentials_and_no_scheme_is_reported() {
    let broken = cluster_with_proxy_url("me:hunter2@proxy:3128");
    let fixed = cluster_with_proxy_url("http://me:hunter2@proxy:3128");

    let phrases = ["`httpProxy` has no scheme", "`http://me:***@proxy:3128`"];
    assert_reported_until_fixed("proxy-url", &phrases, "", broken, fixed);
}

#[test]
fn a_percent_escape_in_the_proxy_password_is_reported_on_4_14() {
    let broken = cluster_with_proxy_url("http://me:a%21@proxy:3128");
    let fixed = cluster_with_proxy_url("http://me:a1@proxy:3128");

    let flags = "--release 4.14";
    let phrases = ["percent escape", "drop the proxy setting at boot"];
    assert_reported_until_fixed("proxy-credentials", &phrases, flags, broken, fixed);
}

fn bare_metal_install_from_a_proxied_shell() -> Rig {
    Rig::with_config(working_config("baremetal"))
        .variable("http_proxy", "http://me:hunter2@proxy:3128")
}

#[test]
fn the_install_hosts_proxy_must_bypass_the_provisioning_network() {
    let broken = bare_metal_install_from_a_proxied_shell();
    let fixed = bare_metal_install_from_a_proxied_shell().variable("NO_PROXY", "172.22.0.0/24");

    let phrases = [
        "this shell",
        "172.22.0.0/24",
        "install-config does not control this",
    ];
    assert_reported_until_fixed("install-host-proxy", &phrases, "", broken, fixed);
}
