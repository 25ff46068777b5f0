use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::PlatformKind;
use crate::formats::install_config::ssh_key::key_type;

pub const CHECK: Check = Check {
    id: "ssh-key",
    summary: "`sshKey` is not a usable public key",
    explanation: "\
`sshKey` is optional, except on powervs. It holds lines in the format of `authorized_keys`, and at least one must
parse. Newer installers want every line to parse; from which release is not confirmed, so a bad line beside a good
one is a warning.

With `fips: true` the first key must be RSA or ECDSA. Ed25519, the default of `ssh-keygen`, is refused.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let (at, text) = (&config.ssh_key.at, config.ssh_key.expose());
    let help = "paste the whole line of a `.pub` file";
    let lines = || text.lines().filter(|line| !line.trim().is_empty());
    let finding = match lines().find_map(key_type) {
        None if text.is_empty() && config.platform.is(PlatformKind::PowerVs) => {
            Finding::rejected(at, "powervs needs an `sshKey`", help)
        }
        None if text.is_empty() => return Vec::new(),
        None if text.contains("PRIVATE KEY") => Finding::rejected(
            at,
            "`sshKey` holds a private key",
            format!("{help}, and replace the key pair if this file was shared"),
        ),
        None => Finding::rejected(at, "`sshKey` holds no whole SSH public key", help),
        Some(kind) if *config.fips && kind != "ssh-rsa" && !kind.starts_with("ecdsa-") => {
            let message = format!("FIPS mode does not allow a key of type {kind}");
            Finding::rejected(
                at,
                message,
                "make a key with `ssh-keygen -t ecdsa`, and put it first",
            )
            .related(&config.fips.at, "turned on here")
        }
        Some(_)
            if lines()
                .any(|line| !line.trim_start().starts_with('#') && key_type(line).is_none()) =>
        {
            Finding::warning(
                at,
                "a line of `sshKey` is not a public key, so it gives no access, and newer installers refuse it",
                help,
            )
        }
        Some(_) => return Vec::new(),
    };
    vec![finding]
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
            .rejects("sshKey", "no whole");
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
}
