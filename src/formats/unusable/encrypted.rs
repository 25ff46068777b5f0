//! Install-configs that a repository keeps encrypted, with SOPS, Ansible Vault or git-crypt.

use super::Unusable;
use crate::formats::{Document, Input};

/// An install-config cannot be checked if SOPS has encrypted one of these keys. If it has
/// encrypted only the secrets, the rest can be.
const ESSENTIAL_KEYS: [&str; 3] = ["baseDomain", "install-config.yaml", "install-config"];

struct Encryption {
    tool: &'static str,
    /// Prints the decrypted file.
    command: &'static str,
}

pub fn read(input: &Input) -> Vec<Document> {
    let Some(Encryption { tool, command }) = encryption_of(input) else {
        return Vec::new();
    };
    vec![Document::Unusable(Unusable::cluster(
        format!("holds an install-config that is encrypted with {tool}"),
        format!("check it decrypted: `{command} | shiftcheck check -`"),
    ))]
}

fn encryption_of(input: &Input) -> Option<Encryption> {
    let text = &input.file.text;
    if text.contains("ENC[AES256_GCM") && encrypts_every_install_config(text) {
        return Some(Encryption {
            tool: "SOPS",
            command: "sops decrypt FILE",
        });
    }
    // The other tools hide the whole file, so only its name says what it is.
    if !input.file.base_name().contains("install-config") {
        return None;
    }
    if text.starts_with("$ANSIBLE_VAULT;") {
        return Some(Encryption {
            tool: "Ansible Vault",
            command: "ansible-vault view FILE",
        });
    }
    if text.starts_with("\0GITCRYPT") {
        return Some(Encryption {
            tool: "git-crypt",
            command: "git-crypt smudge < FILE",
        });
    }
    None
}

fn encrypts_every_install_config(text: &str) -> bool {
    let values: Vec<_> = text.lines().filter_map(essential_value).collect();
    !values.is_empty() && values.iter().all(|value| value.starts_with("ENC["))
}

fn essential_value(line: &str) -> Option<&str> {
    let (key, value) = line.trim_start().split_once(':')?;
    // Other files, such as a chart's values, may have a `baseDomain` further in.
    let is_misplaced = key == "baseDomain" && line.starts_with(' ');
    if is_misplaced || !ESSENTIAL_KEYS.contains(&key.trim_matches('"')) {
        return None;
    }
    Some(value.trim_start_matches([' ', '"']))
}
