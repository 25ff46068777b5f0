use crate::checks::field_rules::{RequiredKeys, host_name_or_address};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::InstallConfig;
use crate::platform::vsphere::effective::EffectiveVSphere;
use crate::platform::vsphere::install_config::VCenter;

pub const CHECK: Check = Check {
    id: "vsphere-vcenter",
    summary: "A vCenter is missing, incomplete or not a host name",
    explanation: "\
Each entry of `vcenters` needs `server`, `user`, `password` and `datacenters`. The server is an IP address or a name in
lower case, with no scheme and no port. Until 4.16 there can be only one entry.

From 4.13, a config without `vcenters` gets one from the deprecated fields `vCenter`, `username` and `password`.

An agent-based install needs no vCenter. From 4.15 it follows these rules if its first vCenter has all four fields.",
    run: Run::InstallConfig(run),
};

const SEVERAL_VCENTERS_SINCE: Release = Release(4, 17);

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(vsphere) = EffectiveVSphere::of(cluster) else {
        return Vec::new();
    };
    // `vsphere-flat-fields` has the rules for the flat fields of 4.12.
    if vsphere.requires_flat_fields() && vsphere.uses_flat_vcenter() {
        return Vec::new();
    }
    if vsphere.names_no_vcenter() {
        return vsphere.for_vcenters(vec![no_vcenter(&vsphere)]);
    }

    let mut findings = Vec::new();
    let listed = &vsphere.written.vcenters;
    if listed.len() > 1 && vsphere.release < SEVERAL_VCENTERS_SINCE {
        let message = format!("{} supports only one vCenter", vsphere.release);
        let help = "keep one entry, or install 4.18 or later";
        findings.push(Finding::rejected(&listed.at, message, help).whatever_the_values());
    }
    for vcenter in vsphere.vcenters() {
        let mut required = required_login(vsphere.config, vcenter);
        // The flat vCenter gets the datacenters of the failure domains, which are checked there.
        if !vsphere.uses_flat_vcenter() {
            let wanted = "a list of the datacenters that the cluster uses, such as `[dc1]`";
            required.list(&vcenter.datacenters, wanted);
        }
        findings.extend(required.finding("this vCenter"));
        findings.extend(vcenter.server.if_set().and_then(host_name_or_address));
    }
    vsphere.for_vcenters(findings)
}

/// Asks for the server, the user and the password, in either form.
pub(super) fn required_login<'a>(
    config: &'a InstallConfig,
    vcenter: &'a VCenter,
) -> RequiredKeys<'a> {
    let mut required = RequiredKeys::of(config, &vcenter.at);
    required.text(&vcenter.server, "the vCenter's host name or IP address");
    // The installer blanks the credentials in the copy that it stores.
    if !config.is_stored_copy() {
        let wanted = "the account to install with, such as `installer@vsphere.local`";
        required.text(&vcenter.user, wanted);
        required.secret(&vcenter.password, "the password of the vCenter account");
    }
    required
}

fn no_vcenter(vsphere: &EffectiveVSphere) -> Finding {
    let at = &vsphere.written.vcenters.at;
    let mut message = "`platform.vsphere` names no vCenter".to_owned();
    let mut help =
        "add `vcenters`, with an entry that has `server`, `user`, `password` and `datacenters`"
            .to_owned();
    if vsphere.names_no_placement() {
        message += " and no failure domain";
        help += "\n";
        help += super::failure_domain::HOW_TO_ADD;
    }
    Finding::rejected(at, message, help)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::platform::vsphere::testing::{FLAT, VCENTERS, vsphere, working};
    use crate::testing::given;

    #[test]
    fn either_form_names_a_vcenter() {
        CHECK.on(&working("")).passes();
        CHECK.on(&vsphere(FLAT)).passes();
        CHECK
            .on(&vsphere(&FLAT.replace("password: s3cr3t, ", "")))
            .rejects("platform.vsphere.password", "has no `password`");
    }

    #[test]
    fn an_empty_block_is_one_finding() {
        let mut findings = given(&vsphere("")).findings();
        findings.retain(|finding| finding.rule.starts_with("vsphere-"));
        assert_eq!(findings.len(), 1);
        CHECK
            .on(&vsphere(""))
            .rejects("platform.vsphere.vcenters", "and no failure domain");
        CHECK.on(&vsphere("")).by(Method::Agent).passes();
    }

    #[test]
    fn the_missing_fields_of_an_entry_are_one_finding() {
        let config = vsphere("vcenters: [{server: vc.example}]");
        CHECK.on(&config).rejects(
            "platform.vsphere.vcenters[0].user",
            "has no `user`, `password` or `datacenters`",
        );
        CHECK.on(&config).by(Method::Agent).passes();
    }

    #[test]
    fn a_list_that_cannot_be_read_is_not_missing() {
        CHECK.on(&vsphere("vcenters: vc.example")).passes();
    }

    #[test]
    fn the_server_is_a_bare_name_in_lower_case() {
        let path = "platform.vsphere.vcenters[0].server";
        for server in ["VC.example", "'vc.example:443'", "'https://vc.example'"] {
            let config = vsphere(&VCENTERS.replace("vc.example", server));
            CHECK.on(&config).rejects(path, "not a host name");
            let agent_based = || CHECK.on(&config).by(Method::Agent);
            agent_based().at("4.15").rejects(path, "not a host name");
            agent_based().at("4.14").passes();
        }
    }

    #[test]
    fn a_second_vcenter_needs_4_17() {
        let second = "}, {server: vc2.example, user: me, password: s3cr3t, datacenters: [dc2]}]";
        let config = vsphere(&VCENTERS.replace("}]", second));
        CHECK
            .on(&config)
            .at("4.16")
            .rejects("platform.vsphere.vcenters", "only one vCenter");
        CHECK.on(&config).at("4.17").passes();
    }
}
