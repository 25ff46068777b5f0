//! Recognises SSH public keys, in lines of the format of `authorized_keys`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

/// Each key type, and the number of length-prefixed fields that follow its name.
const KEY_TYPES: [(&str, usize); 8] = [
    ("ssh-rsa", 2),
    ("ssh-dss", 4),
    ("ssh-ed25519", 1),
    ("ecdsa-sha2-nistp256", 2),
    ("ecdsa-sha2-nistp384", 2),
    ("ecdsa-sha2-nistp521", 2),
    ("sk-ssh-ed25519@openssh.com", 2),
    ("sk-ecdsa-sha2-nistp256@openssh.com", 3),
];

/// The type of the key on `line`, if the line holds a complete key. As in Go, the type is taken
/// from inside the encoded key, and not from the word before it.
pub fn key_type(line: &str) -> Option<&'static str> {
    if line.trim_start().starts_with('#') {
        return None;
    }
    line.split_whitespace().skip(1).find_map(encoded_key_type)
}

fn encoded_key_type(word: &str) -> Option<&'static str> {
    let decoded = BASE64_STANDARD.decode(word).ok()?;
    let mut unread = decoded.as_slice();
    let name = take_field(&mut unread)?;
    let name = std::str::from_utf8(name).ok()?;

    if let Some(base_type) = name.strip_suffix("-cert-v01@openssh.com") {
        let is_known = KEY_TYPES
            .iter()
            .any(|(known, _)| known.starts_with(base_type));
        return if is_known { Some("certificate") } else { None };
    }
    let &(name, field_count) = KEY_TYPES.iter().find(|(known, _)| *known == name)?;
    for _ in 0..field_count {
        take_field(&mut unread)?;
    }
    if unread.is_empty() { Some(name) } else { None }
}

/// Takes one field, which starts with its length in four bytes, from the front of `unread`.
fn take_field<'a>(unread: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = unread.split_first_chunk()?;
    let (field, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    *unread = rest;
    Some(field)
}
