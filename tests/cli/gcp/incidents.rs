//! Each test has the cause of a failed install that was reported in public.

use super::*;

/// The rules use the automatic tag of 4.17, and the master's manifest has `automatic_tag`.
fn with_machine_tag(automatic_tag: &str) -> Rig {
    let machine = format!(
        "\
apiVersion: machine.openshift.io/v1beta1
kind: Machine
metadata:
  name: prod-x7k2p-master-0
  namespace: openshift-machine-api
spec:
  providerSpec:
    value:
      kind: GCPMachineProviderSpec
      tags: [ocp-control-plane, {automatic_tag}]
"
    );
    let rig = example("fixed").file("machine.yaml", machine);
    rig.edit(
        EXPORT,
        r#""ocp-control-plane""#,
        r#""prod-x7k2p-control-plane""#,
    )
}

#[test]
fn a_rule_for_a_tag_that_the_machines_lack_blocks_ignition() {
    let phrases = [
        "Ignition",
        "targets `prod-x7k2p-control-plane`",
        "control-plane VMs carry",
        "`prod-x7k2p-master`",
    ];
    let broken = with_machine_tag("prod-x7k2p-master");
    let fixed = with_machine_tag("prod-x7k2p-control-plane");
    assert_reported_until_fixed("blocked-flow", &phrases, "", broken, fixed);
}

/// The working example, with routes that are open to the internet.
fn public_cluster(health_check_ranges: &[&str]) -> Rig {
    let mut rules = working_rules();
    for rule in &mut rules {
        if rule["name"] == "ocp-routes" {
            rule["sourceRanges"] = json!(["0.0.0.0/0"]);
        } else if rule["name"] == "ocp-health-checks" {
            rule["sourceRanges"] = json!(health_check_ranges);
        }
    }
    let rig = with_export(json!({"firewalls": rules}));
    rig.edit(CONFIG, "publish: Internal", "publish: External")
}

#[test]
fn a_public_cluster_needs_the_external_health_check_ranges() {
    let internal_ranges = ["35.191.0.0/16", "130.211.0.0/22"];
    let external_ranges = ["209.85.152.0/22", "209.85.204.0/22"];
    let broken = public_cluster(&internal_ranges);
    let fixed = public_cluster(&[internal_ranges, external_ranges].concat());

    let phrases = ["209.85.152.0/22 and 209.85.204.0/22"];
    assert_reported_until_fixed("blocked-flow", &phrases, "", broken, fixed);
}

fn calico_cluster() -> Rig {
    let networking = "networking:\n  networkType: Calico";
    example("fixed").edit(CONFIG, "networking:", networking)
}

#[test]
fn calico_needs_its_own_ports_between_the_nodes() {
    let udp = r#"{"IPProtocol": "udp""#;
    let ipip = json!({"IPProtocol": "4"});
    let bgp_and_typha = json!({"IPProtocol": "tcp", "ports": ["179", "5473"]});
    let services = format!("{ipip}, {bgp_and_typha}, {udp}");
    let fixed = calico_cluster().edit(EXPORT, udp, &services);

    let phrases = ["ipip", "tcp 179,5473"];
    assert_reported_until_fixed("blocked-flow", &phrases, "", calico_cluster(), fixed);
}

#[test]
fn a_shared_vpc_must_say_who_creates_the_firewall_rules() {
    let config = testdata("gcp/fixed/install-config.yaml");
    let unmanaged = "network: shared\n    firewallRulesManagement: Unmanaged";
    let broken = Rig::with_config(&config);
    let fixed = Rig::with_config(&config).edit(CONFIG, "network: shared", unmanaged);

    let phrases = ["firewallRulesManagement", "host project's rules"];
    assert_reported_until_fixed(
        "gcp-firewall-owner",
        &phrases,
        "--release 4.21",
        broken,
        fixed,
    );
}
