//! The words for a value that does not match what it seems to.

use crate::diagnostic::prose::quote;
use crate::formats::site::squid::{IneffectiveValue, Meant, Mistake};
use crate::source::OddSpace;

pub struct IneffectiveValueWords {
    /// A clause that says what is wrong.
    pub fault: String,
    /// What to write instead.
    pub cure: String,
}

pub fn describe_ineffective(ineffective: &IneffectiveValue) -> IneffectiveValueWords {
    let meant = match &ineffective.meant {
        Meant::Domain(domain) => quote(domain),
        Meant::Addresses(addresses) => addresses.to_string(),
        Meant::Unknown => "a list".to_owned(),
    };
    IneffectiveValueWords {
        fault: fault(ineffective, &meant),
        cure: cure(ineffective.mistake, &meant),
    }
}

fn fault(ineffective: &IneffectiveValue, meant: &str) -> String {
    let matches_nothing = |why: &str| format!("the value for {meant} matches nothing, as {why}");
    match ineffective.mistake {
        Mistake::Star => {
            let starred = match &ineffective.meant {
                Meant::Domain(domain) => quote(&format!("*{domain}")),
                _ => "the value".to_owned(),
            };
            format!("{starred} matches nothing, as Squid knows no `*` in a domain")
        }
        Mistake::Url => matches_nothing("it has a scheme, a port or a path"),
        Mistake::FinalDot => matches_nothing("it ends in a dot"),
        Mistake::Joined => matches_nothing("a comma or another value is joined to it"),
        Mistake::AttachedComment => matches_nothing("a `#` with no blank before it is part of it"),
        Mistake::ByteOrderMark => matches_nothing("the file's byte order mark is part of it"),
        Mistake::OddSpace(space) => matches_nothing(&format!("it holds {space}")),
        Mistake::InvalidPattern => matches_nothing("it is not a valid pattern"),
        Mistake::QuotedName => matches_nothing("Squid takes a value in quotes for a file"),
        Mistake::Utf16 => "the list is saved as UTF-16, so none of its values matches".to_owned(),
        Mistake::AfterListFile => "Squid ignores all that follows a list file on a line".to_owned(),
        Mistake::UnquotedFile => "Squid takes a path without quotes for a host name".to_owned(),
        Mistake::NoMask => format!("without a mask, the value for {meant} is a single address"),
        Mistake::ShortRange => "a range whose end is cut short holds only its start".to_owned(),
        Mistake::WiderNetwork => {
            format!("before version 7, Squid drops {meant}, as it overlaps an earlier value")
        }
    }
}

fn cure(mistake: Mistake, meant: &str) -> String {
    match mistake {
        Mistake::Star => format!(
            "write {meant}, which also matches the domain itself, and remove the values that it \
             covers"
        ),
        Mistake::Url | Mistake::FinalDot | Mistake::NoMask => format!("write {meant}"),
        Mistake::Joined => {
            "separate values with blanks alone, and give each its own line in a list file".into()
        }
        Mistake::AttachedComment => "put a blank before the `#`".into(),
        Mistake::ByteOrderMark | Mistake::Utf16 => {
            "save the list as UTF-8 without a byte order mark".into()
        }
        Mistake::OddSpace(_) => OddSpace::HELP.into(),
        Mistake::InvalidPattern => format!("list {meant} in an ACL of the type `dstdomain`"),
        Mistake::QuotedName => "remove the quotes".into(),
        Mistake::AfterListFile => "move what follows the file to an `acl` line of its own".into(),
        Mistake::UnquotedFile => "put the path in double quotes".into(),
        Mistake::ShortRange => "write both ends of the range in full".into(),
        Mistake::WiderNetwork => "remove the narrower value that stands before it".into(),
    }
}
