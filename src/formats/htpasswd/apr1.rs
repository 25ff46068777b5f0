//! Apache's MD5 password scheme, `$apr1$`. shiftcheck verifies such hashes and never writes them.

use md5::{Digest, Md5};

type Md5Sum = [u8; 16];

const ROUNDS: u32 = 1000;
const ALPHABET: &[u8; 64] = b"./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
/// The scheme encodes the bytes of the final sum in these groups, and in this order.
const BYTE_GROUPS: [&[usize]; 6] = [
    &[0, 6, 12],
    &[1, 7, 13],
    &[2, 8, 14],
    &[3, 9, 15],
    &[4, 10, 5],
    &[11],
];

/// Computes the last part of `$apr1$salt$digest`.
pub fn digest(password: &[u8], salt: &[u8]) -> String {
    let mut sum = initial_sum(password, salt);
    for round in 0..ROUNDS {
        sum = next_sum(&sum, round, password, salt);
    }
    encode(&sum)
}

fn initial_sum(password: &[u8], salt: &[u8]) -> Md5Sum {
    let mut md5 = Md5::new();
    md5.update(password);
    md5.update(b"$apr1$");
    md5.update(salt);

    // A second sum is repeated until it is as long as the password.
    let alternate_sum = Md5::digest([password, salt, password].concat());
    for chunk in password.chunks(alternate_sum.len()) {
        md5.update(&alternate_sum[..chunk.len()]);
    }

    // Each bit of the password's length adds one byte, starting with the lowest bit.
    let mut length = password.len();
    while length > 0 {
        let byte = if length & 1 == 1 { 0 } else { password[0] };
        md5.update([byte]);
        length >>= 1;
    }
    md5.finalize().into()
}

fn next_sum(previous_sum: &[u8], round: u32, password: &[u8], salt: &[u8]) -> Md5Sum {
    let is_even_round = round.is_multiple_of(2);
    let mut md5 = Md5::new();
    md5.update(if is_even_round {
        previous_sum
    } else {
        password
    });
    if !round.is_multiple_of(3) {
        md5.update(salt);
    }
    if !round.is_multiple_of(7) {
        md5.update(password);
    }
    md5.update(if is_even_round {
        password
    } else {
        previous_sum
    });
    md5.finalize().into()
}

/// Writes each group of bytes as a number in base 64, with the lowest digit first.
fn encode(sum: &Md5Sum) -> String {
    let mut text = String::new();
    for group in BYTE_GROUPS {
        let mut number = 0;
        for &index in group {
            number = (number << 8) | usize::from(sum[index]);
        }
        let digit_count = group.len() + 1;
        for _ in 0..digit_count {
            text.push(char::from(ALPHABET[number % 64]));
            number /= 64;
        }
    }
    text
}
