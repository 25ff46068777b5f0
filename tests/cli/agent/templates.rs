//! An agent-config that is still to be filled in.

use super::{AGENT, AGENT_CONFIG, WRONG_ROLE, cluster, with_wrong_role};
use crate::rig::{CONFIG, NONE, assert_has, item_with, text};

const JINJA: &str = "\
apiVersion: v1beta1
kind: AgentConfig
metadata:
  name: {{ cluster_name }}
rendezvousIP: {{ nodes[0].ip }}
{% if ntp is defined %}
additionalNTPSources: {{ ntp | to_json }}
{% endif %}
hosts:
{% for node in nodes %}
- hostname: {{ node.name }}
  role: {{ node.role }}
  interfaces:
  - name: eno1
    macAddress: {{ node.mac }}
  networkConfig:
    interfaces:
    - name: eno1
      ipv4:
        enabled: true
        address:
        - ip: {{ node.ip }}
          prefix-length: {{ prefix }}
{% endfor %}
";

#[test]
fn a_template_is_one_error_or_with_the_flag_one_gap() {
    let with_variables = AGENT_CONFIG
        .replace("192.168.10.10", "RENDEZVOUS_IP")
        .replace("52:54:00:00:00:0a", "${MAC}");
    for template in [JINJA, &with_variables] {
        let rig = cluster(template);

        assert_eq!(rig.fault_rules(""), ["unrendered-placeholder"]);
        assert_eq!(rig.faults("--templates"), NONE);
        let report = rig.json("check --templates");
        let gap = item_with(&report["not_checked"], "what", "placeholder");
        assert_has(text(&gap["why"]), &[AGENT, "rendezvousIP"]);
    }
}

#[test]
fn what_is_certain_in_a_template_is_checked() {
    let rig = cluster(with_wrong_role().replace("node-0", "{{ name }}"));

    assert_eq!(rig.faults("--templates"), WRONG_ROLE);
}

#[test]
fn a_placeholder_silences_nothing_in_the_other_file() {
    let rig = cluster(AGENT_CONFIG.replace("v1beta1", "v1"));
    let rig = rig.edit(CONFIG, "apiVersion: v1", "apiVersion: ${VERSION}");
    assert_eq!(rig.fault_rules("--templates"), ["agent-config-value"]);

    let rig = cluster(AGENT_CONFIG.replace("v1beta1", "${VERSION}"));
    let rig = rig.edit(CONFIG, "apiVersion: v1", "apiVersion: v2");
    assert_eq!(rig.fault_rules("--templates"), ["api-version"]);
}
