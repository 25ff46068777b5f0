use super::scope;
use crate::checks::{Check, Run};
use crate::cluster::hosts::HostSource;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::Pool;
use crate::platform::baremetal::BareMetalPlatform;
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "agent-ignored-setting",
    summary: "An agent-based install ignores a setting of the install-config",
    explanation: "\
`agent create image` prints a warning for these, and builds the image without them:

- `hyperthreading: Disabled`, and a pool's `platform` block.
- `bootstrapInPlace` and `credentialsMode`.
- Bare metal's `externalBridge`, `provisioningBridge` and `bootMode`.
- `platform.baremetal.hosts`, if agent-config.yaml lists hosts too.

Each gets a note, which says where to make the setting if it is needed.",
    run: Run::InstallConfig(|cluster| scope::if_agent_based(cluster, run)),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let mut findings = Vec::new();
    for pool in config.pools() {
        findings.extend(check_pool(pool));
    }
    if let Some(at) = &config.bootstrap_in_place {
        let help = "remove it, and choose the disk with the host's `rootDeviceHints` in \
                    agent-config.yaml";
        findings.push(ignored(at, help));
    }
    if let Some(mode) = config.credentials_mode.if_set() {
        findings.push(ignored(&mode.at, "remove it"));
    }
    if let Some(platform) = config.platform.baremetal() {
        findings.extend(check_bare_metal(platform, cluster));
    }
    findings
}

fn check_pool(pool: &Pool) -> Vec<Finding> {
    let mut findings = Vec::new();
    if pool.hyperthreading.is("Disabled") {
        let help = "turn it off in the hosts' firmware, or add the kernel argument `nosmt` in a \
                    MachineConfig";
        findings.push(ignored(&pool.hyperthreading.at, help));
    }
    if !pool.platforms.is_empty() {
        let help = "remove it; the machines are those that you boot from the image";
        findings.push(ignored(&pool.platforms.at, help));
    }
    findings
}

fn check_bare_metal(platform: &BareMetalPlatform, cluster: &Ocp4Cluster) -> Vec<Finding> {
    let mut findings = Vec::new();
    for bridge in &platform.bootstrap.bridges {
        if !bridge.is_empty() {
            findings.push(ignored(
                &bridge.at,
                "remove it; there is no bootstrap machine",
            ));
        }
    }
    if let Some(agent_config) = &cluster.agent_config
        && cluster.host_source == HostSource::AgentConfig
        && !platform.hosts.is_empty()
    {
        let message = "these hosts are ignored, because the agent-config lists hosts too";
        let finding = Finding::note(&platform.hosts.at, message, "list the hosts in one file")
            .related(&agent_config.hosts.at, "these are used");
        findings.push(finding.whatever_the_values());
        return findings;
    }
    for host in platform.hosts.iter() {
        if !host.boot_mode.is_empty() && !host.boot_mode.is("UEFI") {
            findings.push(ignored(
                &host.boot_mode.at,
                "set the mode in the host's firmware",
            ));
        }
    }
    findings
}

fn ignored(at: &Location, help: &str) -> Finding {
    let message = format!("an agent-based install ignores `{}`", at.path);
    Finding::note(at, message, help).whatever_the_values()
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{bare_metal_host, hosts};
    use super::CHECK;
    use crate::cluster::method::Method;

    #[test]
    fn each_ignored_setting_gets_a_note() {
        for (setting, path) in [
            (
                "controlPlane: {hyperthreading: Disabled}",
                "controlPlane.hyperthreading",
            ),
            (
                "controlPlane: {platform: {vsphere: {cpus: 8}}}",
                "controlPlane.platform",
            ),
            (
                "bootstrapInPlace: {installationDisk: /dev/sda}",
                "bootstrapInPlace",
            ),
            ("credentialsMode: Manual", "credentialsMode"),
            (
                "platform: {baremetal: {externalBridge: br0}}",
                "platform.baremetal.externalBridge",
            ),
            (
                &bare_metal_host("bootMode: legacy"),
                "platform.baremetal.hosts[0].bootMode",
            ),
        ] {
            CHECK.on(setting).passes();
            CHECK.on(setting).by(Method::Agent).notes(path, "ignores");
        }
    }

    #[test]
    fn the_defaults_that_the_manual_writes_out_get_none() {
        let pool = "controlPlane: {hyperthreading: Enabled, platform: {}}";
        CHECK.on(pool).by(Method::Agent).passes();
    }

    #[test]
    fn hosts_in_both_files_get_one_note() {
        CHECK
            .on(&bare_metal_host("bootMode: legacy"))
            .with_agent_config(&hosts(&[""]))
            .notes("platform.baremetal.hosts", "one file");
    }
}
