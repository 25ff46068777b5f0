//! openshift-ansible inventories, from the command line.

use crate::rig::{Rig, assert_has, column, incident, testdata, text};

/// The working inventory, with `lines` at the end of `[OSEv3:vars]`.
pub fn with(lines: &str) -> Rig {
    Rig::new().file("hosts", format!("{}{lines}\n", testdata("working/hosts")))
}

fn placed(rig: Rig) -> Rig {
    rig.file(
        "shiftcheck.yaml",
        "site: {hosts: {master1.corp.example: {fqdn: master1.corp.example, ip: 192.168.10.11}}}",
    )
}

fn list_of(rig: &Rig, consumer: &str) -> serde_json::Value {
    rig.json("no-proxy")["lists"]
        .as_array()
        .unwrap()
        .iter()
        .find(|list| list["consumer"] == consumer)
        .unwrap()
        .clone()
}

#[test]
fn a_working_inventory_passes_however_it_was_saved() {
    let clean = testdata("working/hosts");
    for saved in [
        clean.clone(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', " \n"),
        clean.trim_end().to_owned(),
    ] {
        assert_eq!(Rig::new().file("hosts", saved).findings("").len(), 0);
    }
    assert_has(
        &Rig::new()
            .file("hosts", format!("\u{feff}{clean}"))
            .run("check")
            .stdout,
        &["byte order mark"],
    );
}

#[test]
fn the_masters_address_joins_no_proxy_once_it_is_known() {
    assert_eq!(list_of(&with(""), "master")["exact"], false);
    assert!(column(&with("").json("check")["not_checked"], "what").contains(&"host-facts"));
    assert_has(
        text(&list_of(&placed(with("openshift_release=3.9")), "master")["value"]),
        &["192.168.10.11"],
    );
}

#[test]
fn a_range_in_no_proxy_is_reported_because_docker_ignores_it() {
    incident(
        "no-proxy-ignored-entry",
        &["docker", "exact names or addresses"],
        "",
        with("openshift_no_proxy=172.30.0.0/16"),
        with("openshift_no_proxy=172.30.5.9"),
    );
}

#[test]
fn the_registry_must_bypass_the_proxy_for_the_first_service_address() {
    let registry = |list| {
        with(&format!(
            "openshift_portal_net=10.90.0.0/16\nopenshift_hosted_registry_env_vars={{'NO_PROXY': '{list}'}}"
        ))
    };
    incident(
        "proxied-cluster-traffic",
        &["`10.90.0.1` from registry"],
        "",
        registry("10.90.0.0/16"),
        registry("10.90.0.1"),
    );
}

#[test]
fn health_probes_to_the_masters_address_must_bypass_the_proxy() {
    let own = "openshift_generate_no_proxy_hosts=false\nopenshift_no_proxy=.corp.example";
    incident(
        "proxied-cluster-traffic",
        &["`192.168.10.11` from node: health probes"],
        "",
        placed(with(own)),
        placed(with(&format!("{own},192.168.10.0/24"))),
    );
}

#[test]
fn a_directory_account_in_the_proxy_url_is_reported() {
    let user = |name| {
        with(&format!(
            "openshift_http_proxy=http://{name}:pw@proxy.corp.example:3128"
        ))
    };
    incident(
        "proxy-credentials",
        &["Docker, git and npm"],
        "",
        user("me@corp"),
        user("me"),
    );
    incident(
        "proxy-credentials",
        &["Docker, git and npm"],
        "",
        user("CORP%5Cme"),
        user("me"),
    );
    incident("proxy-url", &["%5C"], "", user("CORP\\me"), user("me"));
}

#[test]
fn the_metadata_address_must_be_listed_by_hand_on_3_9() {
    let aws = "openshift_cloudprovider_kind=aws\nopenshift_clusterid=prod";
    incident(
        "proxied-cluster-traffic",
        &["169.254.169.254", "proxy's machine"],
        "--release 3.9",
        with(aws),
        with(&format!("{aws}\nopenshift_no_proxy=169.254.169.254")),
    );
    assert_eq!(with(aws).faults(""), [""; 0]);
}

#[test]
fn two_no_proxy_entries_without_a_comma_are_reported() {
    incident(
        "no-proxy-dead-entry",
        &["is a comma missing?"],
        "",
        with("openshift_no_proxy=192.168.10.11master1.corp.example"),
        with("openshift_no_proxy=192.168.10.11,master1.corp.example"),
    );
}

#[test]
fn the_brokers_no_proxy_needs_the_default_namespace() {
    let broker = testdata("inventory/broken/asb.yaml");
    let fixed = with("").file("asb.yaml", broker.replace(".svc,", ".svc,.default,"));
    incident(
        "broker-deployment",
        &["lacks `.default`,"],
        "",
        with("").file("asb.yaml", broker),
        fixed,
    );
}

#[test]
fn an_htpasswd_provider_cannot_choose_its_path_on_3_10() {
    let provider = "openshift_master_identity_providers=[{'name': 'a', 'login': True, 'kind': 'HTPasswdPasswordIdentityProvider', 'filename': '/etc/origin/htpasswd'}]";
    incident(
        "identity-provider",
        &["/etc/origin/master/htpasswd"],
        "--release 3.10",
        with(provider),
        with(""),
    );
}

#[test]
fn the_chain_ends_where_it_breaks() {
    let sizes = |rig: Rig| {
        Vec::from_iter(
            rig.json("no-proxy")["chain"]
                .as_array()
                .unwrap()
                .iter()
                .map(|hop| hop["variables"].as_object().unwrap().len()),
        )
    };
    assert_eq!(
        sizes(with("").file("main.yml", testdata("inventory/broken/provision.yml"))),
        [3, 3, 6, 3]
    );
    assert_eq!(sizes(with("openshift_https_proxy=")), [3, 3, 0, 0]);
    assert_eq!(sizes(with("openshift_no_proxy=*.corp.example")), [3, 0]);
}

#[test]
fn what_cannot_be_known_is_not_checked_and_never_run() {
    let rig = with("openshift_no_proxy={{ lookup('pipe', 'touch ran') }}");
    let report = rig.json("check");
    assert_has(
        &column(&report["not_checked"], "why").concat(),
        &["`openshift_no_proxy` is not known"],
    );
    assert!(report["findings"].as_array().unwrap().is_empty() && !rig.path("ran").exists());
}

#[test]
fn a_skipped_file_is_a_finding() {
    let rig = Rig::new()
        .file("prod/hosts", testdata("working/hosts"))
        .file(
            "prod/proxy.ini",
            "[OSEv3:vars]\nopenshift_no_proxy=.corp.example\n",
        );
    assert_eq!(rig.faults("prod"), ["skipped-file@1"]);
}

#[test]
fn a_folder_is_read_as_ansible_reads_it() {
    let split = with("")
        .file("more", "[masters]\nmaster2.corp.example\n")
        .file(
            "sub/proxy",
            "[OSEv3:vars]\nopenshift_no_proxy=*.corp.example\n",
        );
    assert_has(
        &split.faults("").concat(),
        &["master-settings", "broker-manifest"],
    );
    let alone = Rig::new()
        .file(
            "hosts.ini",
            testdata("working/hosts") + "openshift_hostname=x",
        )
        .file("ansible.cfg", "[defaults]\nlog_path=openshift_install.log");
    assert_has(&alone.faults("").concat(), &["removed-variable"]);
}

#[test]
fn bad_input_gets_its_line() {
    let line = testdata("working/hosts").lines().count();
    let doubling = String::from_iter(
        (0..60).map(|level| format!("v{level}={{{{ v{0} }}}}{{{{ v{0} }}}}\n", level + 1)),
    );
    for (lines, offset) in [
        ("[masters:children]\nOSEv3".to_owned(), 2),
        ("[nodes]\nn[1:1000000000]".to_owned(), 2),
        (format!("v={}", "[".repeat(100_000)), 1),
        (doubling + "v60=x", 1),
    ] {
        let run = with(&lines).run("check");
        assert_ne!(run.code, 0);
        assert_has(
            &(run.stdout + &run.stderr),
            &[&format!("hosts:{}", line + offset)],
        );
    }
}

#[test]
fn secrets_stay_masked() {
    let rig = with(
        "openshift_http_proxy=http://me:hunter2@x@proxy:3128\nopenshift_https_proxy=me:hunter2@proxy:3128\noreg_auth_password=hunter2 # old\n\
        openshift_master_htpasswd_users={'admin': 'hunter2'}\n[nodes]\nn9 ansible_password=hunter2 openshift_hostname=n9\nansible_become_pass=hunter2\n[all:vars]\nadminpass=hunter2\n\"bindPassword\":\"hunter2\",\"dn\":\"cn=hunter2\"\nj=[{'name': 'GIT_PASSWORD', 'value': 'hunter2'}]",
    );
    for command in [
        "check",
        "check --format json",
        "inventory hosts",
        "no-proxy --url https://a.example",
        "no-proxy --format json",
        "flows",
        "fix --as squid",
    ] {
        let run = rig.run(command);
        assert!(
            !run.stdout.is_empty() && !(run.stdout + &run.stderr).contains("hunter2"),
            "{command}"
        );
    }
}

#[test]
fn the_proxy_must_let_the_brokers_registries_through() {
    assert_has(
        &with("").run("fix --as squid --release 3.9").stdout,
        &["registry.access.redhat.com", "access.redhat.com"],
    );
    assert_has(
        &with("").run("flows").stdout,
        &["registry.redhat.io", "broker"],
    );
}
