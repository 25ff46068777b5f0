//! Install-configs for the tests, in the region `eu-west-1`.

pub fn platform(fields: &str) -> String {
    format!("platform: {{aws: {{region: eu-west-1, {fields}}}}}\n")
}

pub fn worker(fields: &str) -> String {
    worker_with_platform(fields, "")
}

pub fn worker_with_platform(fields: &str, platform_fields: &str) -> String {
    let pool = format!("compute: [{{name: worker, platform: {{aws: {{{fields}}}}}}}]\n");
    pool + &platform(platform_fields)
}
