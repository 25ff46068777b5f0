//! The names of networks, tags and installs.

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NetworkId {
    pub project: Option<String>,
    pub name: String,
}

impl NetworkId {
    /// From a bare name, or a full or partial URL.
    pub fn parse(link: &str) -> Self {
        Self {
            project: segment(link, "projects").map(str::to_owned),
            name: last(link).to_owned(),
        }
    }

    pub fn or_in(self, project: Option<&str>) -> Self {
        Self {
            project: self.project.or(project.map(str::to_owned)),
            ..self
        }
    }

    pub fn may_be(&self, other: &Self) -> bool {
        self.name == other.name && self.may_be_in(other.project.as_deref())
    }

    /// A project's number cannot be compared with its id.
    pub fn may_be_in(&self, project: Option<&str>) -> bool {
        let is_number = |project: &str| project.bytes().all(|byte| byte.is_ascii_digit());
        self.project
            .as_deref()
            .zip(project)
            .is_none_or(|(a, b)| a == b || is_number(a) != is_number(b))
    }
}

impl std::fmt::Display for NetworkId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&crate::diagnostic::prose::quote(&self.name))?;
        self.project.iter().try_for_each(|project| {
            write!(
                f,
                " of project {}",
                crate::diagnostic::prose::quote(project)
            )
        })
    }
}

/// The part of a URL that follows `collection`.
pub(super) fn segment<'a>(link: &'a str, collection: &str) -> Option<&'a str> {
    link.split('/')
        .skip_while(|part| *part != collection)
        .nth(1)
}

pub(super) fn last(link: &str) -> &str {
    link.trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or(link)
}

/// Whether GCP takes this as a network tag, or as the name of a rule.
pub fn is_name(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    text.len() <= 63
        && text.starts_with(|c: char| c.is_ascii_lowercase())
        && !text.ends_with('-')
        && text.chars().all(is_allowed)
}

/// The infra ID that `name` starts with, if it is that of an install called `cluster`.
pub fn automatic_id<'a>(cluster: &str, name: &'a str) -> Option<&'a str> {
    let words = cluster
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let stem: String = Vec::from_iter(words).join("-").chars().take(21).collect();
    let stem = stem.trim_end_matches('-');
    let random = name
        .strip_prefix(stem)?
        .strip_prefix('-')?
        .split('-')
        .next()?;
    // The installer draws no vowels, which tells `prod-x7k2p` from `prod-infra`.
    let is_word = random.contains(['a', 'e', 'i', 'o', 'u'])
        && !random.contains(|c: char| c.is_ascii_digit());
    (random.len() == 5 && !is_word).then(|| &name[..stem.len() + 6])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_infra_id_of_a_long_or_dotted_name() {
        assert_eq!(
            automatic_id("prod.eu", "prod-eu-x7k2p-worker"),
            Some("prod-eu-x7k2p")
        );
        assert_eq!(
            automatic_id("a-very-long-cluster1-name", "a-very-long-cluster1-bcdfg"),
            Some("a-very-long-cluster1-bcdfg")
        );
        assert_eq!(automatic_id("prod", "prod-infra-worker"), None);
        assert_eq!(automatic_id("prod", "prod2-x7k2p-worker"), None);
    }
}
