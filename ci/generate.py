"""Writes the benchmark's inputs: generate.py TESTDATA FOLDER. They are seeded, so every run has the same."""

import json
import random
import shutil
import sys
from pathlib import Path

testdata, folder = map(Path, sys.argv[1:])
PORTS = ["22", "53", "80", "443", "1433", "3306", "5432", "6443", "8080", "8000-8999", "10250", "30000-32767"]


def write(name, content):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(content if isinstance(content, str) else json.dumps(content, indent=2))


def stored(name):
    return (testdata / name).read_text()


def some(make, most=3):
    return sorted({make() for _ in range(random.randint(1, most))})


def cidr():
    """Mostly subnets and hosts, some of which the occasional wide range covers."""
    length = random.choices([16, 20, 24, 28, 32], [2, 8, 50, 15, 25])[0]
    address = (10 << 24 | random.getrandbits(24)) >> (32 - length) << (32 - length)
    return ".".join(map(str, address.to_bytes(4, "big"))) + f"/{length}"


def port():
    return random.choice(PORTS)


def gcp(count):
    random.seed(count)
    export = json.loads(stored("gcp/fixed/firewall.json"))
    for number in range(count - len(export["firewalls"])):
        is_ingress = random.random() < 0.8
        export["firewalls"].append({
            "kind": "compute#firewall",
            "name": f"rule-{number}",
            "network": export["firewalls"][0]["network"],
            "direction": "INGRESS" if is_ingress else "EGRESS",
            "priority": random.randrange(100, 5000, 10),
            "allowed" if random.random() < 0.85 else "denied": [{"IPProtocol": random.choice(["tcp", "tcp", "udp"]), "ports": some(port)}],
            "sourceRanges" if is_ingress else "destinationRanges": some(cidr),
            **({"targetTags": some(lambda: f"app-{random.randrange(count // 10)}", 2)} if random.random() < 0.9 else {}),
        })
    return export


def azure_rule(number, is_network, count):
    rule = {"name": f"rule-{number}", "sourceAddresses": some(cidr)}
    if is_network:
        return rule | {"ruleType": "NetworkRule", "ipProtocols": [random.choice(["TCP", "TCP", "UDP", "Any"])],
                       "destinationAddresses": some(cidr), "destinationPorts": some(port)}
    name = lambda: f"{random.choice(['*', 'api', 'www', 'cdn'])}.site{random.randrange(count // 4)}.example"
    return rule | {"ruleType": "ApplicationRule", "protocols": [{"protocolType": "Https", "port": 443}], "targetFqdns": some(name)}


def azure(count):
    random.seed(count)
    groups = json.loads(stored("azure/fixed/groups.json"))
    for number in range(count // 50):
        groups[number % len(groups)]["ruleCollections"].append({
            "name": f"collection-{number}",
            "priority": 1000 + number,
            "ruleCollectionType": "FirewallPolicyFilterRuleCollection",
            "action": {"type": "Allow" if random.random() < 0.85 else "Deny"},
            "rules": [azure_rule(each, number % 4 < 2, count) for each in range(50)],
        })
    return groups


write("one/install-config.yaml", stored("proxy/broken/install-config.yaml"))
for count in 2000, 20000:
    nodes = "".join(f"n{number}.corp.example openshift_node_group_name=node-config-compute\n" for number in range(count))
    write(f"hosts-{count}/hosts", stored("inventory/fixed/hosts").replace("[nodes]\n", "[nodes]\n" + nodes))
    write(f"azure-{count}/groups.json", azure(count))
    for name in "install-config.yaml", "network.json", "policy.json":
        write(f"azure-{count}/{name}", stored(f"azure/fixed/{name}"))
for count in 5000, 50000:
    write(f"gcp-{count}/firewall.json", gcp(count))
    write(f"gcp-{count}/install-config.yaml", stored("gcp/fixed/install-config.yaml"))
for count in 100, 1000:
    write(f"fleet-{count}/firewall.json", gcp(500))
    for number in range(count):
        write(f"fleet-{count}/c{number}/install-config.yaml", stored("gcp/fixed/install-config.yaml").replace("name: prod", f"name: c{number}"))
for count in 100, 1000:
    for name in (testdata / "aws/fixed").glob("*.json"):
        write(f"aws-{count}/{name.name}", name.read_text())
    for number in range(count):
        write(f"aws-{count}/c{number}/install-config.yaml", stored("aws/fixed/install-config.yaml").replace("name: prod", f"name: c{number}"))
for name in "gcp-5000", "gcp-50000", "fleet-100", "fleet-1000", "fragments":
    write(f"{name}/shiftcheck.yaml", stored("gcp/shiftcheck.yaml"))
write("shiftcheck.yaml", 'release: "4.19"\n')

# A change that gives every hundredth cluster a tag that no rule allows.
for side in "old", "new":
    shutil.copytree(folder / "fleet-1000", folder / "change" / side)
for number in range(0, 1000, 100):
    config = folder / f"change/new/c{number}/install-config.yaml"
    config.write_text(config.read_text().replace("ocp-worker", "ocp-compute"))

# A ZTP repository, with all its sites in one folder.
for count in 100, 1000:
    write(f"instances-{count}/image-set.yaml", stored("fleet/fixed/image-set.yaml"))
    for number in range(count):
        site = stored("fleet/fixed/edge1.yaml").replace("edge1", f"edge{number}")
        site = site.replace("10.130.4.", f"10.{number >> 8}.{number & 255}.")
        site = site.replace(":00:01", f":{number >> 8:02x}:{number & 255:02x}")
        write(f"instances-{count}/edge{number}.yaml", site)

# The shape of a checkout of openshift-ansible 3.11: 2,473 files, and 46 links to its roles.
task = "- name: Create the ConfigMap\n  oc_obj:\n    kind: ConfigMap\n    name: '{{ openshift_name }}'\n  when: openshift_enabled | bool\n"
role_files = "tasks/main.yml", "defaults/main.yml", "templates/object.yaml.j2", "files/service", "library/module.py"
write("linked/inventory/hosts", stored("inventory/fixed/hosts"))
for number in range(1900):
    write(f"linked/roles/role-{number // 5}/{role_files[number % 5]}", task * 20)
for number in range(572):
    write(f"linked/playbooks/play-{number % 46}/private/step-{number}.yml", task * 20)
for number in range(46):
    link = folder / f"linked/playbooks/play-{number}/private/roles"
    link.unlink(missing_ok=True)
    link.symlink_to("../../../roles")

# The working site, with a large zone or a large list of domains.
for count in 10_000, 100_000:
    for name in (testdata / "site/fixed").iterdir():
        write(f"zone-{count}/{name.name}", name.read_text())
        write(f"domains-{count}/{name.name}", name.read_text())
    records = "".join(f"host-{n} IN A 10.{n >> 16}.{n >> 8 & 255}.{n & 255}\n" for n in range(count))
    write(f"zone-{count}/corp.example.zone", stored("site/fixed/corp.example.zone") + records)
    write(f"domains-{count}/allowed.txt", "".join(f"{'.' * (n % 2)}site-{n}.zone-{n % 97}.example\n" for n in range(count)))
    listed = 'acl openshift dstdomain "/etc/squid/allowed.txt"\nhttp_access deny !Safe_ports'
    write(f"domains-{count}/squid.conf", stored("site/fixed/squid.conf").replace("http_access deny !Safe_ports", listed))

# Past each limit.
bare = {"name": "a", "network": "n", "direction": "INGRESS", "allowed": [{"IPProtocol": "all"}]}
write("past/size/install-config.yaml", "#" * (65 << 20))
write("past/nesting/install-config.yaml", "a: " + "[" * 10_000_000)
write("past/aliases/install-config.yaml", "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)))
write("past/yaml-values/install-config.yaml", "a:\n" + "- b\n" * 10_000_000)
write("past/json-values/firewall.json", '[{"kind": "compute#firewall"}' + ',{"a":[1]}' * 6_000_000 + "]")
write("past/rules/firewall.json", json.dumps([bare] * 280_000))
write("past/hosts/hosts", "[OSEv3:children]\nnodes\n[nodes]\nn[0:99999]-[0:99999]\n")
write("past/generate/corp.zone", "$ORIGIN corp.example.\n@ 1h IN SOA ns admin 1 1 1 1 1\n$GENERATE 0-2000000000 h$ A 10.0.0.1\n")

# Stripes along each axis in turn, which cut one another into as many pieces as can be.
export = gcp(0)
for number in range(6000):
    stripe = {"name": f"stripe-{number}", "network": export["firewalls"][0]["network"], "direction": "INGRESS", "priority": number // 10}
    hosts = [f"10.0.{random.randrange(256)}.{random.randrange(256)}" for _ in range(20)]
    ports = {"ports": [str(random.randrange(1, 33000)) for _ in range(20)]} if number % 3 == 0 else {}
    export["firewalls"].append(stripe | {
        "allowed" if number % 2 else "denied": [{"IPProtocol": "tcp"} | ports],
        "sourceRanges": hosts if number % 3 == 1 else ["0.0.0.0/0"],
        "destinationRanges": hosts if number % 3 == 2 else ["0.0.0.0/0"],
    })
write("fragments/firewall.json", export)
write("fragments/install-config.yaml", stored("gcp/fixed/install-config.yaml"))
