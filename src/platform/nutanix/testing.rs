//! A working `platform.nutanix` for the unit tests.

pub const CENTRAL: &str =
    "{endpoint: {address: pc.example, port: 9440}, username: me, password: s3cr3t}";
pub const ELEMENT: &str = "{uuid: pe1, endpoint: {address: pe.example, port: 9440}}";

/// An install-config whose `platform.nutanix` works, and has these further fields.
pub fn working(fields: &str) -> String {
    format!(
        "platform: {{nutanix: {{prismCentral: {CENTRAL}, prismElements: [{ELEMENT}], \
         subnetUUIDs: [subnet1], {fields}}}}}"
    )
}
