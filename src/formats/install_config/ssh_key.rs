//! Lines in the format of `authorized_keys`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

/// Each key type, and the number of length-prefixed fields that follow its name.
const TYPES: [(&str, usize); 8] = [
    ("ssh-rsa", 2),
    ("ssh-dss", 4),
    ("ssh-ed25519", 1),
    ("ecdsa-sha2-nistp256", 2),
    ("ecdsa-sha2-nistp384", 2),
    ("ecdsa-sha2-nistp521", 2),
    ("sk-ssh-ed25519@openssh.com", 2),
    ("sk-ecdsa-sha2-nistp256@openssh.com", 3),
];

/// The type of the key on `line`, if it holds a whole one. As in Go, the type is the one inside the key.
pub fn key_type(line: &str) -> Option<&'static str> {
    let mut words = Some(line)
        .filter(|line| !line.trim_start().starts_with('#'))?
        .split_whitespace()
        .skip(1);
    words.find_map(|word| blob_type(&BASE64_STANDARD.decode(word).ok()?))
}

fn blob_type(mut blob: &[u8]) -> Option<&'static str> {
    let name = std::str::from_utf8(take_field(&mut blob)?).ok()?;
    if let Some(certified) = name.strip_suffix("-cert-v01@openssh.com") {
        return TYPES
            .iter()
            .any(|(known, _)| known.starts_with(certified))
            .then_some("certificate");
    }
    let &(name, fields) = TYPES.iter().find(|(known, _)| *known == name)?;
    ((0..fields).all(|_| take_field(&mut blob).is_some()) && blob.is_empty()).then_some(name)
}

fn take_field<'a>(blob: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = blob.split_first_chunk()?;
    let field;
    (field, *blob) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    Some(field)
}
