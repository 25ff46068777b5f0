use crate::checks::{Check, Run, unless_assisted_service};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::net::Url;
use crate::source::{Field, Secret};

pub const CHECK: Check = Check {
    id: "baremetal-os-image",
    summary: "An OS image's URL is invalid, or lacks its checksum",
    explanation: "\
`bootstrapOSImage` and `clusterOSImage` are `http` or `https` URLs with a `sha256` parameter of 64 characters, as in
`https://mirror.example/rhcos.qcow2.gz?sha256=…`.

`create manifests` passes any other value, and `create cluster` stops on it. It also stops if the server does not have
the image, which is not checked here. This does not apply to an agent-based install.",
    run: Run::InstallConfig(run),
};

const CHECKSUM_LENGTH: usize = 64;

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(platform) = cluster.config.platform.baremetal() else {
        return Vec::new();
    };
    let findings = platform.os_images.iter().filter_map(check_image).collect();
    unless_assisted_service(findings)
}

fn check_image(image: &Field<Secret>) -> Option<Finding> {
    let text = image.expose();
    if text.is_empty() {
        return None;
    }
    let key = image.at.key();
    let is_web_url =
        Url::parse(text).is_ok_and(|url| url.scheme == "http" || url.scheme == "https");
    if !is_web_url {
        let message = format!("`{key}` is not an http or https URL");
        let help = "serve the image from a web server, and write \
                    `https://mirror.example/rhcos.qcow2.gz?sha256=CHECKSUM`";
        return Some(Finding::rejected(&image.at, message, help));
    }

    let message = match checksum(text).map(str::len) {
        Some(CHECKSUM_LENGTH) => return None,
        Some(length) => format!("the `sha256` of `{key}` has a length of {length}"),
        None => format!("`{key}` has no `sha256` parameter"),
    };
    let help = format!(
        "end the URL with `?sha256=` and the image's checksum of {CHECKSUM_LENGTH} characters"
    );
    Some(Finding::rejected(&image.at, message, help))
}

fn checksum(url: &str) -> Option<&str> {
    let (_, query) = url.split_once('?')?;
    let mut parameters = query.split('&');
    parameters.find_map(|parameter| parameter.strip_prefix("sha256="))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::platform::baremetal::testing::{path, platform};

    #[test]
    fn an_image_is_a_web_url_with_a_checksum() {
        let image = |url: &str| CHECK.on(&platform(&format!("clusterOSImage: '{url}'")));
        let checksum = "a".repeat(64);
        let at = path("clusterOSImage");
        image(&format!(
            "http://img.example:8080/a.gz?token=1&sha256={checksum}"
        ))
        .passes();
        image(&format!("file:///a.gz?sha256={checksum}")).rejects(&at, "not an http");
        image("https://img.example/a.gz").rejects(&at, "no `sha256`");
        image("https://img.example/a.gz?sha256=abc").rejects(&at, "length of 3");
        image("https://img.example/a.gz").by(Method::Agent).passes();
    }
}
