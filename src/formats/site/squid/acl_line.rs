//! Reads one `acl` line: its name, its type and its flags.

use std::collections::HashSet;

use super::acl::{Acl, Values};
use super::lines::{Word, is_plain, quote_or};
use super::reader::Reader;
use crate::diagnostic::prose::nearest;
use crate::formats::site::{NotLoaded, UndecidedLine};

const TYPES: &str = include_str!("acl_types.txt");

/// What the values of one line share.
pub struct AclLine {
    /// The position of the ACL in the configuration.
    pub acl: usize,
    /// `-i` is in force.
    pub ignores_case: bool,
}

impl Reader<'_, '_> {
    pub fn read_acl(&mut self, directive: &Word, words: &[Word]) -> Result<(), NotLoaded> {
        let [name, written_type, rest @ ..] = words else {
            let cause = "this `acl` line lacks a name or a type";
            let help = "write `acl NAME TYPE VALUE`";
            self.refuse(&directive.location("acl"), cause, help);
            return Ok(());
        };
        let Some(position) = self.define_acl(name, written_type) else {
            return Ok(());
        };
        let mut line = AclLine {
            acl: position,
            ignores_case: false,
        };
        let acl = &mut self.config.acls[position];
        if let Some(condition) = &self.open_condition {
            acl.doubt = Some(condition.clone());
            return Ok(());
        }
        match (&acl.values, acl.type_name) {
            (Values::Group(_), _) => self.read_group(position, rest),
            (_, Some("time")) => self.read_time(position, rest),
            (_, Some("external")) => {
                let helpers = &self.config.helpers_with_login;
                acl.needs_login |= rest
                    .first()
                    .is_some_and(|word| helpers.contains(&word.text));
            }
            (Values::Unknown, _) => {}
            _ => {
                let values = self.read_flags(&mut line, rest);
                self.read_values(&mut line, values)?;
            }
        }
        Ok(())
    }

    pub fn add_acl(&mut self, name: &str, word: &Word) -> usize {
        let position = self.config.acls.len();
        let path = if is_plain(name) { name } else { "" };
        let at = word.location(&format!("acl {path}"));
        self.config.acls.push(Acl::new(name, at, self.order));
        let positions = &mut self.config.acl_positions;
        positions.insert(name.to_ascii_lowercase(), position);
        position
    }

    /// Returns the position of the ACL, or `None` if the line adds nothing to it.
    fn define_acl(&mut self, name: &Word, written_type: &Word) -> Option<usize> {
        let positions = &self.config.acl_positions;
        let known = positions.get(&name.text.to_ascii_lowercase()).copied();
        let position = known.unwrap_or_else(|| self.add_acl(&name.text, name));
        let acl = &mut self.config.acls[position];
        let at = name.location(&acl.at.path);
        let label = acl.label();

        let Some(type_name) = known_type(&written_type.text) else {
            let help = match nearest(&written_type.text, TYPES.lines()) {
                Some(known) => format!("write `{known}`"),
                None => "write a type after the name, such as `src` or `dstdomain`".to_owned(),
            };
            acl.doubt = Some(UndecidedLine::new(&at, "the ACL has no known type"));
            self.refuse(&at, format!("{label} has no known type"), help);
            return None;
        };
        match acl.type_name {
            None => self.set_type(position, type_name),
            Some(earlier) if earlier == type_name => {}
            // Squid takes both the older and the newer definition of `manager`.
            Some(_) if acl.is_built_in && acl.name == "manager" && type_name == "url_regex" => {
                return None;
            }
            Some(earlier) => {
                let cause = format!("{label} already has the type `{earlier}`");
                let help = "give this one another name, and a rule of its own";
                self.refuse(&at, cause, help);
                return None;
            }
        }
        Some(position)
    }

    fn set_type(&mut self, position: usize, type_name: &'static str) {
        let acl = &mut self.config.acls[position];
        acl.type_name = Some(type_name);
        acl.values = Values::empty(type_name);
        acl.skips_lookups = type_name.starts_with("ssl::");
        acl.needs_login = type_name.starts_with("proxy_auth") || type_name == "max_user_ip";
        if matches!(acl.values, Values::Unknown) {
            let why = format!(
                "{} has the type `{type_name}`, which the files cannot decide; `shiftcheck probe` \
                 asks the proxy itself",
                acl.label()
            );
            acl.doubt = Some(UndecidedLine::new(&acl.at, why));
        }

        let may_have_scheme =
            self.config.logins.program_at.is_some() || !self.config.unsupplied_includes.is_empty();
        if acl.needs_login && !may_have_scheme {
            let at = acl.at.clone();
            let cause = format!(
                "{} needs a login scheme, and none stands above it",
                acl.label()
            );
            let help = "put `auth_param basic program …` above this line";
            self.refuse(&at, cause, help);
        }
    }

    fn read_group(&mut self, position: usize, names: &[Word]) {
        let path = self.config.acls[position].at.path.clone();
        let terms = self.terms(names, &path);
        for term in &terms {
            self.config.acls[term.acl].is_used = true;
        }
        let acl = &mut self.config.acls[position];
        let Values::Group(alternatives) = &mut acl.values else {
            return;
        };
        if acl.type_name == Some("all-of") {
            alternatives.push(terms);
        } else {
            alternatives.extend(terms.into_iter().map(|term| vec![term]));
        }
    }

    fn read_time(&mut self, position: usize, words: &[Word]) {
        let acl = &mut self.config.acls[position];
        let mut days = HashSet::new();
        for word in words {
            if word.list_path().is_some() {
                return;
            }
            if !word.text.starts_with(|c: char| c.is_ascii_digit()) {
                days.extend(word.text.replace('D', "MTWHF").chars());
                continue;
            }
            let span = word.text.split_once('-');
            match span.and_then(|(start, end)| minute_of_day(start).zip(minute_of_day(end))) {
                Some((0, 1439..)) if days.is_empty() || has_whole_week(&days) => {
                    acl.values = Values::Always;
                }
                Some((start, end)) if start <= end => {}
                _ => {
                    let at = word.location(&acl.at.path);
                    let cause = format!("{} has a time span that is not valid", acl.label());
                    let help = "write `h:m-h:m`; a span across midnight needs two lines, such as \
                                `22:00-24:00` and `00:00-06:00`";
                    return self.refuse(&at, cause, help);
                }
            }
            days.clear();
        }
        if has_whole_week(&days) {
            acl.values = Values::Always;
        }
    }

    /// Returns the words after the flags.
    fn read_flags<'w>(&mut self, line: &mut AclLine, words: &'w [Word]) -> &'w [Word] {
        let acl = &mut self.config.acls[line.acl];
        let type_name = acl.type_name.unwrap_or_default();
        let has_case = matches!(acl.values, Values::Patterns(..) | Values::Users(_));
        for (index, word) in words.iter().enumerate() {
            match word.text.as_str() {
                "--" => return &words[index + 1..],
                "-n" if type_name.starts_with("dst") => acl.skips_lookups = true,
                "-i" | "+i" if has_case => line.ignores_case = word.text == "-i",
                flag if flag.starts_with("--") && type_name == "ssl::server_name" => {}
                flag if flag.starts_with(['-', '+']) => {
                    let at = word.location(&acl.at.path);
                    let flag = quote_or(flag, "in this place");
                    let cause = format!("an ACL of the type `{type_name}` takes no flag {flag}");
                    self.refuse(&at, cause, "remove the flag");
                    return &[];
                }
                _ => return &words[index..],
            }
        }
        &[]
    }
}

fn known_type(written: &str) -> Option<&'static str> {
    let current_name = match written {
        "myport" => "localport",
        "myip" => "localip",
        other => other,
    };
    TYPES.lines().find(|&known| known == current_name)
}

fn minute_of_day(time: &str) -> Option<u32> {
    let (hours, minutes) = time.split_once(':')?;
    let hours: u8 = hours.parse().ok()?;
    let minutes: u8 = minutes.parse().ok()?;
    Some(u32::from(hours) * 60 + u32::from(minutes))
}

fn has_whole_week(days: &HashSet<char>) -> bool {
    "SMTWHFA".chars().all(|day| days.contains(&day))
}
