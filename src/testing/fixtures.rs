//! Pieces of install-configs, inventories and manifests that many tests need.

/// The `proxy` section of an install-config.
pub const PROXY: &str = "\
proxy:
  httpProxy: http://proxy.corp.example:3128
  httpsProxy: http://proxy.corp.example:3128
";

/// The same proxy, as variables of an inventory.
pub const PROXIED: &str = "\
openshift_http_proxy=http://proxy.corp.example:3128
openshift_https_proxy=http://proxy.corp.example:3128
";

/// The `platform` section of an install-config for GCP.
pub const GCP: &str = "platform: {gcp: {projectID: demo-project, region: us-central1}}\n";

/// The certificate of a certificate authority.
pub const CA: &str = include_str!("../../testdata/certificates/ca.pem");

/// A certificate that is not an authority's.
pub const LEAF: &str = include_str!("../../testdata/certificates/leaf.pem");

/// The path and the text of the manifest in which the installer stores the install-config. It is
/// what makes a folder an install directory.
pub const STORED: (&str, &str) = (
    "manifests/cluster-config.yaml",
    "{apiVersion: v1, kind: ConfigMap, \
     metadata: {name: cluster-config-v1, namespace: kube-system}, \
     data: {install-config: 'baseDomain: example.com'}}",
);

/// The start of a Kubernetes object. `metadata` is what goes between the braces.
pub fn object(api_version: &str, kind: &str, metadata: &str) -> String {
    format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{{metadata}}}\n")
}

/// An HtpasswdUser. `password` is what goes between the braces, such as `value: secret`.
pub fn user(name: &str, password: &str) -> String {
    let header = object("flanga.io/v1", "HtpasswdUser", &format!("name: {name}"));
    format!("{header}spec: {{username: {{value: {name}}}, password: {{{password}}}}}\n")
}

/// An `additionalTrustBundle` that holds exactly `pem`.
pub fn bundle(pem: &str) -> String {
    let indented = pem.strip_suffix('\n').unwrap_or(pem).replace('\n', "\n  ");
    format!("additionalTrustBundle: |+\n  {indented}\n")
}
