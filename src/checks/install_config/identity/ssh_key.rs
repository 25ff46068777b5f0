use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::PlatformKind;
use crate::formats::install_config::ssh_key::key_type;

pub const CHECK: Check = Check {
    id: "ssh-key",
    summary: "`sshKey` is not a usable public key",
    explanation: "\
`sshKey` is optional, except on powervs. It holds lines in the format of `authorized_keys`, and at least one must
parse. From 4.20, unless `fips` is on, every line that is not empty must be a key, so even a `#` comment is refused.
Otherwise a bad line beside a good one is a warning.

With `fips: true` the first key must be RSA or ECDSA. Ed25519, the default of `ssh-keygen`, is refused.",
    run: Run::InstallConfig(run),
};

const EVERY_LINE_SINCE: Release = Release(4, 20);

const PASTE_PUBLIC_KEY: &str = "paste the whole line of a `.pub` file";

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let at = &config.ssh_key.at;
    let text = config.ssh_key.expose();
    if text.is_empty() {
        if config.known_platform() == Some(PlatformKind::PowerVs) {
            return vec![Finding::rejected(
                at,
                "powervs needs an `sshKey`",
                PASTE_PUBLIC_KEY,
            )];
        }
        return Vec::new();
    }

    let Some(first_key_type) = non_blank_lines(text).find_map(key_type) else {
        if text.contains("PRIVATE KEY") {
            let help =
                format!("{PASTE_PUBLIC_KEY}, and replace the key pair if this file was shared");
            return vec![Finding::rejected(
                at,
                format!("`{}` holds a private key", at.key()),
                help,
            )];
        }
        let message = format!("`{}` holds no complete SSH public key", at.key());
        return vec![Finding::rejected(at, message, PASTE_PUBLIC_KEY)];
    };

    if config.fips.value && !is_allowed_by_fips(first_key_type) {
        let message = format!("FIPS mode does not allow a key of type {first_key_type}");
        let help = "make a key with `ssh-keygen -t ecdsa`, and put it first";
        let finding = Finding::rejected(at, message, help);
        return vec![finding.related(&config.fips.at, "turned on here")];
    }
    check_each_line(cluster, text).into_iter().collect()
}

fn check_each_line(cluster: &Ocp4Cluster, text: &str) -> Option<Finding> {
    let config = &cluster.config;
    let at = &config.ssh_key.at;
    let may_be_fips = config.fips.value || config.is_unread(&config.fips.at);
    if cluster.release() >= EVERY_LINE_SINCE && !may_be_fips {
        // To the installer, a line of spaces or a lone carriage return is not empty.
        let mut lines = text.split('\n');
        let index = lines.position(|line| !line.is_empty() && key_type(line).is_none())?;
        let message = format!("line {} of `{}` is not a public key", index + 1, at.key());
        let help = "keep only whole lines of `.pub` files, with no comment lines";
        return Some(Finding::rejected(at, message, help).since(EVERY_LINE_SINCE));
    }
    if non_blank_lines(text).all(is_key_or_comment) {
        return None;
    }
    let message = format!(
        "a line of `{}` is not a public key, so it gives no access",
        at.key()
    );
    Some(Finding::warning(at, message, PASTE_PUBLIC_KEY))
}

fn non_blank_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim().is_empty())
}

fn is_allowed_by_fips(key_type: &str) -> bool {
    key_type == "ssh-rsa" || key_type.starts_with("ecdsa-")
}

fn is_key_or_comment(line: &str) -> bool {
    line.trim_start().starts_with('#') || key_type(line).is_some()
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    const KEY: &str =
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILBNerdvK9IrDI1qLnoDs1aFytHfrxtunmaMMfS5UxEx";

    #[test]
    fn needs_one_whole_key() {
        CHECK.on(&format!("sshKey: no-pty {KEY} me@host")).passes();
        CHECK
            .on(&format!("sshKey: {}", &KEY[..KEY.len() - 4]))
            .rejects("sshKey", "no complete");
        CHECK
            .on(&format!("sshKey: \"{KEY}\\nssh-rsa AAAA\""))
            .warns("sshKey", "a line");
        CHECK
            .on("platform: {powervs: {}}")
            .rejects("sshKey", "powervs");
    }

    #[test]
    fn fips_refuses_ed25519() {
        CHECK
            .on(&format!("sshKey: {KEY}\nfips: yes"))
            .rejects("sshKey", "ssh-ed25519");
    }

    #[test]
    fn every_line_must_be_a_key_from_4_20() {
        let with_first_line = |line| CHECK.on(&format!("sshKey: \"{line}\\n{KEY}\\n\""));
        with_first_line("# ops").at("4.19").passes();
        with_first_line("# ops")
            .at("4.20")
            .rejects("sshKey", "line 1");
        with_first_line(" ").at("4.20").rejects("sshKey", "line 1");
        with_first_line("").at("4.20").passes();
    }

    #[test]
    fn fips_looks_only_at_the_first_key() {
        let rsa_key = "ssh-rsa AAAAB3NzaC1yc2EAAAABAwAAAAEF";
        CHECK
            .on(&format!(
                "sshKey: \"# ops\\n{rsa_key}\\n{KEY}\"\nfips: true"
            ))
            .at("4.20")
            .passes();
    }
}
