//! Apache's MD5 scheme, which is only ever verified.

use md5::{Digest, Md5};

const ALPHABET: &[u8; 64] = b"./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// What follows the salt and its `$`.
pub fn digest(password: &[u8], salt: &[u8]) -> String {
    let md5 = |parts: &[&[u8]]| parts.iter().fold(Md5::new(), Md5::chain_update).finalize();
    let filler = Vec::from_iter(
        md5(&[password, salt, password])
            .into_iter()
            .cycle()
            .take(password.len()),
    );
    let bits = std::iter::successors(Some(password.len()), |length| Some(length >> 1))
        .take_while(|&length| length > 0);
    let tail = Vec::from_iter(bits.map(|length| if length & 1 == 1 { 0 } else { password[0] }));
    let sum = (0..1000).fold(
        md5(&[password, b"$apr1$", salt, &filler, &tail]),
        |sum, round| {
            let (first, last) = if round % 2 == 1 {
                (password, &sum[..])
            } else {
                (&sum[..], password)
            };
            md5(&[
                first,
                if round % 3 == 0 { b"" } else { salt },
                if round % 7 == 0 { b"" } else { password },
                last,
            ])
        },
    );
    let encode = |group: &[usize]| {
        let number = group
            .iter()
            .fold(0, |number, &i| number << 8 | usize::from(sum[i]));
        String::from_iter(
            (0..=group.len()).map(|digit| char::from(ALPHABET[number >> (6 * digit) & 63])),
        )
    };
    [
        &[0, 6, 12][..],
        &[1, 7, 13],
        &[2, 8, 14],
        &[3, 9, 15],
        &[4, 10, 5],
        &[11],
    ]
    .map(encode)
    .concat()
}
