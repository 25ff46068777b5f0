//! Sets of names: hosts, tags and accounts.

use std::sync::Arc;

use super::Ranges;

/// A name's bytes from last to first, so that all names with one ending lie in one range.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reversed(Arc<[u8]>);

/// The empty name stands for having none.
pub type Names = Ranges<Reversed>;

/// The least and the greatest byte. UTF-8 never holds the second.
const NEXT: u8 = 0x00;
const PAST: u8 = 0xff;

impl Names {
    pub fn nameless() -> Self {
        Self::exactly([""])
    }

    pub fn exactly(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::of(
            names
                .into_iter()
                .map(|name| span(name.as_ref(), None, NEXT)),
        )
    }

    /// Host names, in any letter case. A leading `*` stands for any text, dots included, or for none.
    pub fn matching(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::of(patterns.into_iter().map(|pattern| {
            match pattern
                .as_ref()
                .trim_end_matches('.')
                .to_ascii_lowercase()
                .as_str()
            {
                "*" => span("", Some(NEXT), PAST),
                name => name
                    .strip_prefix('*')
                    .map_or_else(|| span(name, None, NEXT), |end| span(end, None, PAST)),
            }
        }))
    }

    /// One host. A `*` in it is a part that is not known, which therefore only a wildcard can match.
    pub fn host(name: &str) -> Self {
        Self::exactly([name.trim_end_matches('.').to_ascii_lowercase()])
    }

    /// The names and patterns that this was made from.
    pub fn patterns(&self) -> impl Iterator<Item = String> {
        self.spans().map(|(first, end)| {
            let star = end
                .is_none_or(|end| end.0.last() == Some(&PAST))
                .then_some(b'*');
            let bytes: Vec<_> = star
                .into_iter()
                .chain(first.0.iter().rev().copied().filter(|&b| b != NEXT))
                .collect();
            String::from_utf8_lossy(&bytes).into_owned()
        })
    }
}

fn span(name: &str, first: Option<u8>, end: u8) -> (Reversed, Option<Reversed>) {
    let with = |last: Option<u8>| Reversed(name.bytes().rev().chain(last).collect());
    (with(first), Some(with(Some(end))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_is_a_plain_suffix() {
        let hosts = ["x.com", "a.x.com", "A.b.x.com.", "ax.com", "*.x.com", ""];
        let matches = |pattern| {
            hosts.map(|host| u8::from(Names::matching([pattern]).covers(&Names::host(host))))
        };
        assert_eq!(matches("X.com"), [1, 0, 0, 0, 0, 0]);
        assert_eq!(matches("*.x.com"), [0, 1, 1, 0, 1, 0]);
        assert_eq!(matches("*x.com"), [1, 1, 1, 1, 1, 0]);
        assert_eq!(matches("*"), [1, 1, 1, 1, 1, 0]);
        assert_eq!(
            Vec::from_iter(Names::matching(["*.x.com", "y.io"]).patterns()),
            ["*.x.com", "y.io"]
        );
    }
}
