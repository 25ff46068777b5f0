//! Public reports of failed installs, each beside its corrected twin.

use crate::rig::{CONFIG, PROXY, Rig, incident, testdata, text, working};

const INTERNAL: &str = "proxied-internal-destination";
const MIRROR: &str = "imageDigestSources:\n- source: quay.io/openshift-release-dev\n  mirrors: [mirror.corp.example/ocp]\n";

fn proxied(platform: &str, no_proxy: &str) -> Rig {
    Rig::of(format!(
        "{}{PROXY}  noProxy: '{no_proxy}'\n",
        working(platform)
    ))
}

fn proxy_url(url: &str) -> Rig {
    Rig::of(format!(
        "{}proxy: {{httpProxy: '{url}', httpsProxy: '{url}'}}\n",
        working("aws")
    ))
}

pub fn changed(from: &str, to: &str) -> Rig {
    Rig::of(working("none").replace(from, to))
}

/// A working install-config that pulls from a mirror, and has the credentials for it.
fn mirrored() -> String {
    working("none").replace("\"quay.io\"", "\"mirror.corp.example\"") + MIRROR
}

fn mirrored_with(certificate: &str) -> Rig {
    let pem = testdata(&format!("certificates/{certificate}.pem")).replace('\n', "\n  ");
    Rig::of(format!("{}additionalTrustBundle: |\n  {pem}", mirrored()))
}

fn with_further_machine_network(rig: Rig, cidr: &str) -> Rig {
    let list = "  machineNetwork:\n";
    let longer_list = format!("{list}  - cidr: {cidr}\n");
    let config = rig.read(CONFIG).replace(list, &longer_list);
    rig.file(CONFIG, config)
}

fn rules_reported(rig: &Rig) -> Vec<String> {
    let findings = rig.findings("");
    findings
        .iter()
        .map(|finding| text(&finding["rule"]).to_owned())
        .collect()
}

#[test]
fn a_master_outside_every_no_proxy_range_is_proxied() {
    let settings = "site: {hosts: {master1: {ip: 10.9.0.11}}}";
    let cluster = |no_proxy| proxied("none", no_proxy).file("shiftcheck.yaml", settings);
    let phrases = [
        "10.9.0.11",
        "outside machineNetwork",
        "domain entries do not cover",
    ];
    let fixed = with_further_machine_network(cluster(".corp.example"), "10.9.0.0/24");
    incident(INTERNAL, &phrases, "", cluster(".corp.example"), fixed);

    // The range in `noProxy` ends the proxying too, but leaves the machine network wrong.
    let listed = cluster(".corp.example,10.9.0.0/24");
    assert_eq!(rules_reported(&listed), ["nodes-outside-machine-network"]);
}

#[test]
fn the_suggested_no_proxy_covers_the_node_subnet_and_the_oauth_route() {
    let settings = "site: {subnets: {control-plane: 192.168.20.0/24}}";
    let cluster = |no_proxy| proxied("vsphere", no_proxy).file("shiftcheck.yaml", settings);
    let suggested =
        ".apps.prod.corp.example,api.prod.corp.example,vcenter.corp.example,192.168.20.0/24";
    let phrases = ["OAuth", &format!("noProxy: \"{suggested}\"")];
    let fixed = with_further_machine_network(cluster(suggested), "192.168.20.0/24");
    incident(INTERNAL, &phrases, "", cluster(""), fixed);

    // The suggestion alone ends the proxying, but leaves the machine network wrong.
    assert!(!rules_reported(&cluster(suggested)).contains(&INTERNAL.to_owned()));
}

#[test]
fn spaces_around_the_commas_of_no_proxy_are_reported() {
    let broken = proxied("aws", "a.example , b.example");
    assert_eq!(
        broken.findings("")[0]["location"]["column"],
        "  noProxy: 'a.example ".len()
    );
    incident(
        "no-proxy-syntax",
        &["space", "\"a.example,b.example\""],
        "",
        broken,
        proxied("aws", "a.example,b.example"),
    );
}

#[test]
fn a_proxy_url_with_credentials_and_no_scheme_is_reported() {
    let phrases = ["`httpProxy` has no scheme", "`http://me:***@proxy:3128`"];
    incident(
        "proxy-url",
        &phrases,
        "",
        proxy_url("me:hunter2@proxy:3128"),
        proxy_url("http://me:hunter2@proxy:3128"),
    );
}

#[test]
fn a_percent_escape_in_the_proxy_password_is_reported_on_4_14() {
    let phrases = ["percent escape", "drop the proxy setting at boot"];
    incident(
        "proxy-credentials",
        &phrases,
        "--release 4.14",
        proxy_url("http://me:a%21@proxy:3128"),
        proxy_url("http://me:a1@proxy:3128"),
    );
}

#[test]
fn a_trust_bundle_without_a_ca_is_reported() {
    incident(
        "trust-bundle-without-ca",
        &["not a CA", "issuing CA"],
        "",
        mirrored_with("leaf"),
        mirrored_with("ca"),
    );
}

#[test]
fn a_mirror_without_a_trust_bundle_is_reported() {
    incident(
        "mirror-untrusted",
        &["no trust bundle", "publicly trusted"],
        "",
        Rig::of(mirrored()),
        mirrored_with("ca"),
    );
}

#[test]
fn the_apps_domain_must_be_in_no_proxy() {
    let api = "api.prod.corp.example";
    incident(
        INTERNAL,
        &["*.apps.prod.corp.example", "is trusted"],
        "",
        proxied("aws", api),
        proxied("aws", &format!("{api},.apps.prod.corp.example")),
    );
}

#[test]
fn the_external_api_name_must_be_in_no_proxy() {
    let phrases = ["api.prod.corp.example", "only api-int is bypassed"];
    incident(
        INTERNAL,
        &phrases,
        "",
        proxied("none", ".apps.prod.corp.example"),
        proxied("none", ".prod.corp.example"),
    );
}

#[test]
fn the_install_hosts_proxy_must_bypass_the_provisioning_network() {
    let shell =
        || Rig::of(working("baremetal")).variable("http_proxy", "http://me:hunter2@proxy:3128");
    let phrases = [
        "this shell",
        "172.22.0.0/24",
        "install-config does not control this",
    ];
    incident(
        "install-host-proxy",
        &phrases,
        "",
        shell(),
        shell().variable("NO_PROXY", "172.22.0.0/24"),
    );
}

#[test]
fn a_pod_network_on_the_ovn_join_subnet_is_reported() {
    let pods = |cidr| {
        changed(
            "networking:\n",
            &format!("networking:\n  clusterNetwork: [{{cidr: {cidr}, hostPrefix: 23}}]\n"),
        )
    };
    incident(
        "reserved-network",
        &["OVN-Kubernetes reserves", "another join subnet"],
        "",
        pods("100.64.0.0/14"),
        pods("100.68.0.0/14"),
    );
}

#[test]
fn a_machine_network_that_the_site_already_uses_is_reported() {
    let site = |cidr| {
        Rig::of(working("none")).file(
            "shiftcheck.yaml",
            format!("site: {{networks: {{external: {cidr}}}}}"),
        )
    };
    incident(
        "site-overlap",
        &["machineNetwork", "already in use"],
        "",
        site("192.168.0.0/16"),
        site("192.168.0.0/24"),
    );
}

#[test]
fn a_machine_network_without_its_cidr_key_is_reported() {
    let fixed = || Rig::of(working("none"));
    incident(
        "wrong-type",
        &["machineNetwork:\n- cidr: 192.168.10.0/24"],
        "",
        changed("- cidr: ", "- "),
        fixed(),
    );
    incident(
        "unknown-key",
        &["not a field", "`machineNetwork`?"],
        "",
        changed("machineNetwork", "machineNetworkCIDR"),
        fixed(),
    );
}

#[test]
fn a_cidr_with_host_bits_is_reported() {
    incident(
        "invalid-cidr",
        &["host bits", "`192.168.0.0/20`"],
        "",
        changed("10.0/24", "10.0/20"),
        changed("10.0/24", "16.0/20"),
    );
}

#[test]
fn digits_in_the_last_label_of_the_base_domain_are_reported_on_4_10() {
    incident(
        "base-domain",
        &["digits", "4.10"],
        "--release 4.10",
        changed("corp.example", "corp.lab1"),
        changed("corp.example", "lab1.corp"),
    );
}
