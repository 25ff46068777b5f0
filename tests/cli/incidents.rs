//! Public reports of failed installs, each beside its corrected twin.

use crate::rig::{PROXY, Rig, incident, testdata, working};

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

fn changed(from: &str, to: &str) -> Rig {
    Rig::of(working("none").replace(from, to))
}

fn mirrored_with(certificate: &str) -> Rig {
    let pem = testdata(&format!("certificates/{certificate}.pem")).replace('\n', "\n  ");
    Rig::of(format!(
        "{}{MIRROR}additionalTrustBundle: |\n  {pem}",
        working("none")
    ))
}

#[test]
fn p02_master_outside_every_range() {
    let site = |rig: Rig| {
        rig.file(
            "shiftcheck.yaml",
            "site: {hosts: {master1: {ip: 10.9.0.11}}}",
        )
    };
    let gist = [
        "10.9.0.11",
        "outside machineNetwork",
        "domain entries do not cover",
    ];
    incident(
        INTERNAL,
        &gist,
        "",
        site(proxied("none", ".corp.example")),
        site(proxied("none", ".corp.example,10.9.0.0/24")),
    );
}

#[test]
fn p03_node_subnet_and_oauth_route() {
    let site = |rig: Rig| {
        rig.file(
            "shiftcheck.yaml",
            "site: {subnets: {control-plane: 192.168.20.0/24}}",
        )
    };
    let value =
        ".apps.prod.corp.example,api.prod.corp.example,vcenter.corp.example,192.168.20.0/24";
    incident(
        INTERNAL,
        &["OAuth", &format!("noProxy: \"{value}\"")],
        "",
        site(proxied("vsphere", "")),
        site(proxied("vsphere", value)),
    );
}

#[test]
fn p04_blanks_around_commas() {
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
fn p05_credentials_with_no_scheme() {
    let gist = ["`httpProxy` has no scheme", "`http://me:***@proxy:3128`"];
    incident(
        "proxy-url",
        &gist,
        "",
        proxy_url("me:hunter2@proxy:3128"),
        proxy_url("http://me:hunter2@proxy:3128"),
    );
}

#[test]
fn p06_percent_escape_before_the_fix() {
    let gist = ["percent escape", "drop the proxy setting at boot"];
    incident(
        "proxy-credentials",
        &gist,
        "--release 4.14",
        proxy_url("http://me:a%21@proxy:3128"),
        proxy_url("http://me:a1@proxy:3128"),
    );
}

#[test]
fn p07_bundle_without_a_ca() {
    incident(
        "trust-bundle-without-ca",
        &["not a CA", "issuing CA"],
        "",
        mirrored_with("leaf"),
        mirrored_with("ca"),
    );
}

#[test]
fn p09_mirror_without_a_bundle() {
    incident(
        "mirror-untrusted",
        &["no trust bundle", "publicly trusted"],
        "",
        Rig::of(working("none") + MIRROR),
        mirrored_with("ca"),
    );
}

#[test]
fn p10_apps_domain() {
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
fn p11_external_api_name() {
    let gist = ["api.prod.corp.example", "only api-int is bypassed"];
    incident(
        INTERNAL,
        &gist,
        "",
        proxied("none", ".apps.prod.corp.example"),
        proxied("none", ".prod.corp.example"),
    );
}

#[test]
fn p12_install_hosts_own_proxy() {
    let shell =
        || Rig::of(working("baremetal")).variable("http_proxy", "http://me:hunter2@proxy:3128");
    let gist = [
        "this shell",
        "172.22.0.0/24",
        "install-config does not control this",
    ];
    incident(
        "install-host-proxy",
        &gist,
        "",
        shell(),
        shell().variable("NO_PROXY", "172.22.0.0/24"),
    );
}

#[test]
fn n01_pods_on_the_join_subnet() {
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
fn n02_machine_network_in_use() {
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
fn n04_bare_cidr_and_the_bad_fix_for_it() {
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
fn n05_host_bits() {
    incident(
        "invalid-cidr",
        &["host bits", "`192.168.0.0/20`"],
        "",
        changed("10.0/24", "10.0/20"),
        changed("10.0/24", "16.0/20"),
    );
}

#[test]
fn n06_digits_in_the_last_label() {
    incident(
        "base-domain",
        &["digits", "4.10"],
        "--release 4.10",
        changed("corp.example", "corp.lab1"),
        changed("corp.example", "lab1.corp"),
    );
}
