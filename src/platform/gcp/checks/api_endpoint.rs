use crate::checks::field_rules::{https_endpoint, required, unique};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::platform::gcp::GcpPlatform;

pub const CHECK: Check = Check {
    id: "gcp-api-endpoint",
    summary: "A custom endpoint for Google's APIs is incomplete, or conflicts with a setting",
    explanation: "\
From 4.21, `endpoint` names a Private Service Connect endpoint. It needs a `name`, and cannot be used with
`userProvisionedDNS: Enabled`.

4.19 and 4.20 have `serviceEndpoints` instead. Each entry names another service, and its `url` has a host and the scheme
`https` or no scheme.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(gcp) = cluster.config.platform.gcp() else {
        return Vec::new();
    };
    let mut findings = check_private_endpoint(gcp);
    findings.extend(check_service_endpoints(gcp));
    findings
}

fn check_private_endpoint(gcp: &GcpPlatform) -> Vec<Finding> {
    let Some(endpoint) = &gcp.endpoint else {
        return Vec::new();
    };
    let help = "write the name of the Private Service Connect endpoint";
    let mut findings = Vec::from_iter(required(&endpoint.name, help));
    if gcp.user_provisioned_dns.is("Enabled") {
        let message = "`userProvisionedDNS: Enabled` cannot be used with `endpoint`";
        let help = "remove one of the two";
        let finding = Finding::rejected(&gcp.user_provisioned_dns.at, message, help);
        findings.push(finding.related(&endpoint.at, "the endpoint"));
    }
    findings
}

fn check_service_endpoints(gcp: &GcpPlatform) -> Vec<Finding> {
    let names = gcp.service_endpoints.iter().map(|endpoint| &endpoint.name);
    let mut findings = unique(names, "service", "keep one endpoint for it");
    for endpoint in gcp.service_endpoints.iter() {
        let help = "name the service, such as `Compute`";
        findings.extend(required(&endpoint.name, help));
        findings.extend(https_endpoint(&endpoint.url));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    fn with_fields(fields: &str, release: &str) -> Given {
        let config = format!("platform: {{gcp: {{{fields}}}}}");
        CHECK.on(&config).at(release)
    }

    #[test]
    fn an_endpoint_needs_a_name_and_the_installers_dns() {
        with_fields("endpoint: {name: psc}", "4.21").passes();
        with_fields("endpoint: {}", "4.21").rejects("platform.gcp.endpoint.name", "required");
        with_fields("endpoint: {name: psc}, userProvisionedDNS: Enabled", "4.21")
            .rejects("platform.gcp.userProvisionedDNS", "cannot be used");
    }

    #[test]
    fn a_service_endpoint_uses_https_and_may_have_a_path() {
        let fields = "serviceEndpoints: [{name: Storage, url: 'https://storage.example/v1'}]";
        with_fields(fields, "4.19").passes();
        with_fields(&fields.replace("https", "http"), "4.19")
            .rejects("platform.gcp.serviceEndpoints[0].url", "`https`");
    }
}
