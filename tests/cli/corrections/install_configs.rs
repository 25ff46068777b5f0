//! What is corrected in an install-config, and what is left to the user.

use super::{assert_corrects, assert_leaves_alone};
use crate::rig::{CONFIG, PROXY, Rig, working_config};

const NETWORKING: &str = "networking:\n  machineNetwork:\n  - cidr: 192.168.10.0/24\n";

/// Each case is the text before and after `--fix`, at the end of an install-config that has no
/// `networking`.
const SAFE: &[(&str, &str)] = &[
    ("pubilsh: External\n", "publish: External\n"),
    ("publish: 'external'  # c\n", "publish: 'External'  # c\n"),
    ("\"fisp\": 'no'\n", "\"fips\": false\n"),
    ("fips: \"True\"\n", "fips: true\n"),
    (
        "capabilities: {baselineCapabilitySet: vcurrent, additionalEnabledCapabilities: console}\n",
        "capabilities: {baselineCapabilitySet: vCurrent, additionalEnabledCapabilities: [Console]}\n",
    ),
    (
        "networking:\n  machineCIDR: '10.1.0.0/16'  # c\n  serviceCIDR: 172.30.0.0/16\n",
        "networking:\n  machineNetwork:\n  - cidr: '10.1.0.0/16'  # c\n  serviceNetwork:\n  - 172.30.0.0/16\n",
    ),
    (
        "networking: {machineCIDR: 10.1.0.0/16, type: OVNKubernets}\n",
        "networking: {machineNetwork: [{cidr: 10.1.0.0/16}], networkType: OVNKubernetes}\n",
    ),
    (
        "networking:\n  clusterNetworks:\n  - cidr: 10.128.0.0/14\n    hostSubnetLength: 9\n",
        "networking:\n  clusterNetwork:\n  - cidr: 10.128.0.0/14\n    hostPrefix: 23\n",
    ),
    (
        "networking:\n  machineCIDR: 10.1.0.0/16  # c\n  machineNetwork: [{cidr: 10.1.0.0/16}]\n",
        "networking:\n  # c\n  machineNetwork: [{cidr: 10.1.0.0/16}]\n",
    ),
    (
        "networking:\n  machineNetwork:\n  - 10.1.0.0/16\n  serviceNetwork:\n  - cidr: 172.30.0.0/16\n",
        "networking:\n  machineNetwork:\n  - cidr: 10.1.0.0/16\n  serviceNetwork:\n  - 172.30.0.0/16\n",
    ),
    (
        "networking: {machineNetwork: [10.1.0.0/16], serviceNetwork: [{cidr: 172.30.0.0/16}]}\n",
        "networking: {machineNetwork: [{cidr: 10.1.0.0/16}], serviceNetwork: [172.30.0.0/16]}\n",
    ),
    // Two or four spaces would both parse, but only `networking` takes the key.
    (
        "networking:\n  machineNetwork:\n  - cidr: 10.1.0.0/16\n\tnetworkType: OVNKubernetes\n",
        "networking:\n  machineNetwork:\n  - cidr: 10.1.0.0/16\n  networkType: OVNKubernetes\n",
    ),
    (
        "networking:\n\t\n\t# c\n\tserviceNetwork:\n\t-\t172.30.0.0/16\n",
        "networking:\n\n  # c\n  serviceNetwork:\n  - 172.30.0.0/16\n",
    ),
    (
        "imageContentSources: [{source: quay.io/a, mirrors: mirror.corp.example/a}]\n",
        "imageDigestSources: [{source: quay.io/a, mirrors: [mirror.corp.example/a]}]\n",
    ),
];

/// The same, at the end of the `proxy` block.
const SAFE_IN_PROXY: &[(&str, &str)] = &[
    ("\tnoProxy: *.a.example\n", "  noProxy: \".a.example\"\n"),
    (
        "  noProxy: *\nnetworking:\n\tnetworkType: OVNKubernetes\n",
        "  noProxy: \"*\"\nnetworking:\n  networkType: OVNKubernetes\n",
    ),
    (
        "  noProxy: a.example, my_host\n",
        "  noProxy: a.example,my_host\n",
    ),
    (
        "  noProxy: a.example , b.example:5000\n",
        "  noProxy: a.example,b.example:5000\n",
    ),
    ("  noProxy: *\n", "  noProxy: \"*\"\n"),
    (
        "  noProxy: *.A.example  # c\n",
        "  noProxy: \".a.example\"  # c\n",
    ),
    (
        "  noProxy: a.example;b.example,\n",
        "  noProxy: a.example,b.example\n",
    ),
    (
        "  noProxy: >\n    a.example,\n    b.example\n",
        "  noProxy: \"a.example,b.example\"\n",
    ),
    (
        "  noProxy:\n  - a.example\n  - b.example\n",
        "  noProxy: \"a.example,b.example\"\n",
    ),
    (
        "\tNO_PROXY: 'a.example, b.example'\n",
        "  noProxy: 'a.example,b.example'\n",
    ),
];

const UNSAFE: &[(&str, &str)] = &[
    (
        "sshKeys: [ssh-ed25519 AAAA]\n",
        "sshKey: [ssh-ed25519 AAAA]\n",
    ),
    ("fisp: maybe\n", "fips: maybe\n"),
    (
        "networking: {machineNetworks: [a]}\n",
        "networking: {machineNetwork: [a]}\n",
    ),
    ("_fips: true\n", "fips: true\n"),
    ("xfips: true\n", "fips: true\n"),
    ("x-fips: true\n", "fips: true\n"),
    ("fips_: true\n", "fips: true\n"),
    ("fipsX: true\n", "fips: true\n"),
    ("_fisp: true\n", "fips: true\n"),
    ("publish: Eternal\n", "publish: External\n"),
    (
        "capabilits: {baselineCapabilitySet: vCurrent}\n",
        "capabilities: {baselineCapabilitySet: vCurrent}\n",
    ),
    (
        "networking: {serviceNetwork: [172.30.0.1/16]}\n",
        "networking: {serviceNetwork: [172.30.0.0/16]}\n",
    ),
    (
        "networking:\n  type: OpenShiftSDN\n  networkType: OVNKubernetes\n",
        "networking:\n  networkType: OVNKubernetes\n",
    ),
];

/// Each has a finding, and more than one thing can have been meant, or the text is shared.
const UNCLEAR: &[&str] = &[
    "featureSet: CustomNoUpgrade\nfeatureGates: A=true;B=true\n",
    "publish: External\npubilsh: Internal\n",
    "pubilsh: External\npublsh: Internal\n",
    "publish: Enternal\n",
    "proxy: {httpxProxy: 'http://p.example:1'}\n",
    "proxy: {httpProxy: 'http:/p.example:1'}\n",
    "proxy: {httpProxy: 'http://p.example:1', noProxy: 'a.example,my_host'}\n",
    "proxy:\n  httpProxy: http://p.example:1\n  noProxy:\n  - a.example  # c\n  - b.example\n",
    "proxy: {httpProxy: &url 'p.example:1', httpsProxy: *url}\n",
    "fips: 'maybe'\n",
    "networking: {clusterNetworkMTU: '01400'}\n",
    "networking: {serviceNetwork: '172.30.0.0/16, fd02::/112'}\n",
    "networking: {machineCIDR: 10.1.0.0/16, machineNetwork: []}\n",
];

fn config_ending_with(text: &str) -> Rig {
    let config = working_config("gcp");
    assert!(config.contains(NETWORKING));
    Rig::with_config(config.replace(NETWORKING, "") + text)
}

#[test]
fn certain_cures_are_applied() {
    for (before, after) in SAFE {
        let rig = config_ending_with(before);
        assert_corrects(&rig, "--release 4.19", CONFIG, before, after);
    }
    for (before, after) in SAFE_IN_PROXY {
        let rig = config_ending_with(&format!("{PROXY}{before}"));
        assert_corrects(&rig, "--release 4.19", CONFIG, before, after);
    }
}

#[test]
fn guesses_need_unsafe_fixes() {
    for (before, after) in UNSAFE {
        let rig = config_ending_with(before);
        assert_leaves_alone(&rig, "");
        assert_corrects(&rig, "--unsafe-fixes", CONFIG, before, after);
    }
}

#[test]
fn what_is_unclear_has_no_correction() {
    for text in UNCLEAR {
        let rig = config_ending_with(text);
        let stderr = assert_leaves_alone(&rig, "--unsafe-fixes");
        assert!(
            stderr.starts_with("shiftcheck: nothing can be corrected automatically"),
            "{text}"
        );
        assert!(!rig.findings("").is_empty(), "{text}");
    }
}

#[test]
fn the_key_of_the_mirrors_follows_a_release_that_is_named() {
    let old_key = "imageContentSources";
    let new_key = "imageDigestSources";
    let mirrors = "[{source: quay.io/a, mirrors: [mirror.corp.example/a]}]";
    let rig = config_ending_with(&format!("{old_key}: {mirrors}\n"));

    assert_leaves_alone(&rig, "");
    assert_corrects(&rig, "--release 4.14", CONFIG, old_key, new_key);
    assert_corrects(&rig, "--release 4.13", CONFIG, new_key, old_key);
}

#[test]
fn names_and_secrets_get_the_case_and_the_quotes_that_they_need() {
    let pull_secret = r#"{"auths":{"quay.io":{"auth":"ZXhhbXBsZTpleGFtcGxl"}}}"#;
    for (original, before, after) in [
        ("name: prod\n", "name: Prod\n", "name: prod\n"),
        ("name: prod\n", "name: off\n", "name: \"off\"\n"),
        ("corp.example", "Corp.Example", "corp.example"),
        (
            &format!("'{pull_secret}'"),
            pull_secret,
            &format!("'{pull_secret}'"),
        ),
    ] {
        let rig = Rig::with_config(working_config("gcp")).edit(CONFIG, original, before);
        assert_corrects(&rig, "", CONFIG, before, after);
    }
}

fn config_with_proxy_url(url: &str) -> Rig {
    config_ending_with(&format!("proxy:\n  httpProxy: {url}\n  noProxy: '*'\n"))
}

#[test]
fn a_scheme_is_certain_only_before_a_host_with_a_plain_port() {
    for url in [
        "p.example",
        "10.0.0.1",
        "p.example:443",
        "p.example:8443",
        "p.example:1080",
    ] {
        let rig = config_with_proxy_url(url);
        assert_leaves_alone(&rig, "");
        let before = format!("httpProxy: {url}");
        let after = format!("httpProxy: http://{url}");
        assert_corrects(&rig, "--unsafe-fixes", CONFIG, &before, &after);
    }
    for word in ["none", "false", "'False'", "n.", "me@none"] {
        assert_leaves_alone(&config_with_proxy_url(word), "--unsafe-fixes");
    }
}

#[test]
fn the_schema_says_which_keys_take_a_list_of_strings() {
    let region = "    region:";
    let before = "    subnet: subnet-0123\n";
    let rig =
        Rig::with_config(working_config("aws")).edit(CONFIG, region, &format!("{before}{region}"));
    let after = "    subnets:\n    - subnet-0123\n";
    assert_corrects(&rig, "--release 4.18", CONFIG, before, after);
}

#[test]
fn a_tab_is_not_safely_resolved_into_a_mapping_that_takes_any_key() {
    let with_tabs = |lines: &str| {
        let tags = format!("  aws:\n    userTags:\n      team: a\n{lines}");
        Rig::with_config(working_config("aws")).edit(CONFIG, "  aws:\n", &tags)
    };
    let only_tags_take_it = with_tabs("\tvpcId: vpc-1\n");
    assert_leaves_alone(&only_tags_take_it, "");
    assert_corrects(&only_tags_take_it, "--unsafe-fixes", CONFIG, "\t", "      ");

    assert_leaves_alone(&with_tabs("\tamiID: ami-1\n"), "--unsafe-fixes");
}

#[test]
fn a_block_of_no_proxy_with_a_comment_in_it_is_left_alone() {
    let block = "  noProxy: |\n    a.example, # old, lab\n    b.example\n";
    let config = working_config("none") + PROXY + block;
    let rig = Rig::with_config(&config);

    rig.run("check --fix").assert_code(1);

    assert_eq!(rig.read(CONFIG), config);
}
