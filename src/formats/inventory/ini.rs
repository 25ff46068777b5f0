//! The INI form of an inventory.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Inventory, Misreading, UNGROUPED, Value, definition, literal, words};
use crate::diagnostic::prose::quote;
use crate::source::{Field, File, Location, Mark, Unreadable};

const MAX_VALUE_BYTES: usize = 1_000_000;

const SAVE_PLAIN: &str = "save the file as UTF-8 with no byte order mark";

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Hosts,
    Variables,
    Children,
}

struct Reader<'a> {
    inventory: &'a mut Inventory,
    file: &'a Arc<File>,
    group: usize,
    section: Section,
    /// The groups that have been referred to, and not yet declared.
    awaited: BTreeMap<usize, Location>,
}

pub fn read(inventory: &mut Inventory, file: &Arc<File>) -> Result<(), Unreadable> {
    let mut reader = Reader {
        inventory,
        file,
        group: UNGROUPED,
        section: Section::Hosts,
        awaited: BTreeMap::new(),
    };
    reader.mark()?;
    for line in file
        .text
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with(['#', ';']))
    {
        reader.line(line)?;
    }
    reader
        .awaited
        .iter()
        .min_by_key(|(_, at)| at.offset())
        .map_or(Ok(()), |(&group, at)| {
            let name = &reader.inventory.groups[group].name;
            let help = format!(
                "add a {} section, which may be empty, or mend the name",
                quote(&format!("[{name}]"))
            );
            Err(Unreadable::malformed(
                at.clone(),
                format!("the group {} is never declared", quote(name)),
                help,
            ))
        })
}

/// The name and the kind in `[name]` or `[name:kind]`.
pub(super) fn header(line: &str) -> Option<(&str, &str)> {
    let (inside, rest) = line.strip_prefix('[')?.split_once(']')?;
    let (name, kind) = inside.split_once(':').unwrap_or((inside, "hosts"));
    let is_kind = !kind.is_empty() && kind.chars().all(|c| c.is_alphanumeric() || c == '_');
    (is_kind && is_group_name(name) && is_comment(rest)).then_some((name, kind))
}

fn is_group_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || c == ':' || c == ']')
}

fn is_comment(rest: &str) -> bool {
    rest.trim_start().chars().next().is_none_or(|c| c == '#')
}

impl Reader<'_> {
    fn at(&self, part: &str) -> Location {
        let start = part.as_ptr().addr() - self.file.text.as_ptr().addr();
        Location::new(self.file, start..start + part.len())
    }

    fn refuse<T>(&self, part: &str, cause: &str, help: &str) -> Result<T, Unreadable> {
        Err(Unreadable::malformed(self.at(part), cause, help))
    }

    /// Ansible does not strip a byte order mark, so the first line starts with it.
    fn mark(&mut self) -> Result<(), Unreadable> {
        let start = &self.file.text[..0];
        match self.file.mark {
            None => Ok(()),
            Some(Mark::Utf16) => self.refuse(start, "it is UTF-16, which Ansible cannot read as INI", SAVE_PLAIN),
            Some(Mark::Utf8) if self.file.text.trim_start_matches([' ', '\t']).starts_with('[') => self.refuse(
                start,
                "a byte order mark stands before the first section, so Ansible takes that for a host range",
                SAVE_PLAIN,
            ),
            Some(Mark::Utf8) => {
                let at = self.at(start).without_excerpt();
                self.inventory.misreadings.push(Field::new(Misreading::PhantomHost, at.clone()));
                self.inventory.add_hosts(UNGROUPED, &Field::new("\u{feff}", at), &[])
            }
        }
    }

    fn line(&mut self, line: &str) -> Result<(), Unreadable> {
        if line.contains(['\u{fffd}', '\0']) {
            return self.refuse(
                line,
                "this line holds bytes that are not UTF-8 text",
                SAVE_PLAIN,
            );
        }
        // A line may make a group, which no value pays for.
        self.inventory.spend(1)?;
        match (header(line), self.section) {
            (Some((name, kind)), _) => self.open(name, kind),
            _ if line.starts_with('[') && line.ends_with(']') => self.refuse(
                line,
                "this section's name has a space or a stray colon in it",
                "write `[name]`, `[name:vars]` or `[name:children]`",
            ),
            (_, Section::Hosts) => self.hosts(line),
            (_, Section::Variables) => self.variable(line),
            (_, Section::Children) => self.child(line),
        }
    }

    fn open(&mut self, name: &str, kind: &str) -> Result<(), Unreadable> {
        self.section = match kind {
            "hosts" => Section::Hosts,
            "vars" => Section::Variables,
            "children" => Section::Children,
            _ => {
                return self.refuse(
                    kind,
                    &format!("{} is not a kind of section", quote(kind)),
                    "write `:vars` or `:children`",
                );
            }
        };
        self.group = self.refer(name);
        if self.section != Section::Variables {
            self.awaited.remove(&self.group);
        }
        Ok(())
    }

    fn refer(&mut self, name: &str) -> usize {
        let (at, known) = (self.at(name), self.inventory.groups.len());
        let group = self.inventory.add_group(name, &at);
        self.awaited.extend((group == known).then_some((group, at)));
        group
    }

    fn child(&mut self, line: &str) -> Result<(), Unreadable> {
        let (name, rest) = line.split_at(line.find(char::is_whitespace).unwrap_or(line.len()));
        if !is_group_name(name) || !is_comment(rest) {
            return self.refuse(
                line,
                "a `:children` section has a line that is not one group's name",
                "list hosts under `[name]`, and variables under `[name:vars]`",
            );
        }
        let (child, at) = (self.refer(name), self.at(name));
        self.inventory.add_child(self.group, child, &at);
        Ok(())
    }

    fn variable(&mut self, line: &str) -> Result<(), Unreadable> {
        let Some((name, written)) = line
            .split_once('=')
            .map(|(name, value)| (name.trim(), value.trim()))
        else {
            return self.refuse(
                line,
                "a `:vars` section has a line with no `=`",
                "write `name=value`, all on one line",
            );
        };
        let at = self.at(written);
        let variable = definition(name, literal_or_text(written, &at)?, &at);
        let is_raw = variable.text() == Some(written);
        let misreading = match written.split_once('#') {
            _ if name.contains(':') => Some(Misreading::ColonInName),
            Some((before, _))
                if is_raw && before.ends_with([' ', '\t']) && !written.contains("{{") =>
            {
                Some(Misreading::CommentKept)
            }
            Some((before, _))
                if matches!(*variable, Value::Int(_) | Value::Float(_))
                    && !before.ends_with([' ', '\t']) =>
            {
                Some(Misreading::CutAtHash)
            }
            cut => Misreading::of_number(
                cut.map_or(written, |(before, _)| before.trim_end()),
                &variable,
                false,
            ),
        };
        let at = || {
            if name.contains(':') {
                variable
                    .at
                    .named(name.split(':').next().unwrap_or_default())
                    .without_excerpt()
            } else {
                variable.at.clone()
            }
        };
        self.inventory
            .misreadings
            .extend(misreading.map(|misreading| Field::new(misreading, at())));
        self.inventory.spend(1 + variable.size())?;
        self.inventory
            .set_group_variable(self.group, name, variable);
        Ok(())
    }

    fn hosts(&mut self, line: &str) -> Result<(), Unreadable> {
        let Some(words) = words::split(line) else {
            return self.refuse(
                line,
                "a quote on this host line is not closed",
                "put the whole value in quotes of the other kind",
            );
        };
        let Some((host, assignments)) = words.split_first() else {
            return Ok(());
        };
        if host.text.ends_with(':') || host.text == "---" {
            return self.refuse(
                line,
                "this line is YAML, in a file that is read as INI",
                "if the file is YAML, give its name the ending `.yml`",
            );
        }
        let mut variables = Vec::new();
        for word in assignments {
            let written = &line[word.span.clone()];
            let Some((name, text)) = word.text.split_once('=') else {
                return self.refuse(
                    written,
                    "a word on this host line has no `=`",
                    "put a value that has spaces in quotes; only `#` starts a comment here",
                );
            };
            let at = self
                .at(written.split_once('=').map_or(written, |(_, value)| value))
                .shown_from(self.at(written).offset());
            let variable = definition(
                name,
                literal_or_text(text, &at)?,
                &if word.is_cut { at.concealed() } else { at },
            );
            let misreading = [
                (word.is_cut, Misreading::CutAtHash),
                (word.lost_backslash, Misreading::LostBackslash),
            ]
            .into_iter()
            .find_map(|(holds, misreading)| holds.then_some(misreading));
            let misreading = misreading.or_else(|| Misreading::of_number(text, &variable, true));
            self.inventory
                .misreadings
                .extend(misreading.map(|misreading| Field::new(misreading, variable.at.clone())));
            self.inventory.spend(1 + variable.size())?;
            variables.push((name.to_owned(), variable));
        }
        let pattern = Field::new(host.text.as_str(), self.at(&line[host.span.clone()]));
        self.inventory.add_hosts(self.group, &pattern, &variables)
    }
}

fn literal_or_text(text: &str, at: &Location) -> Result<Value, Unreadable> {
    if text.len() > MAX_VALUE_BYTES {
        return Err(Unreadable::Limit(format!(
            "{at}: a value is longer than the limit of {MAX_VALUE_BYTES} bytes"
        )));
    }
    match literal::parse(text) {
        Ok(value) => Ok(value),
        Err(literal::Fault::NotLiteral) => Ok(text.into()),
        Err(literal::Fault::TooDeep) => Err(Unreadable::Limit(format!(
            "{at}: a value is nested deeper than the limit of {} levels",
            literal::MAX_DEPTH
        ))),
    }
}
