//! A `zone` statement of named.conf.

use super::name;
use super::options::{ConfContext, Options};
use super::statements::Statement;
use crate::diagnostic::prose::quote;
use crate::formats::site::Refusal;
use crate::source::{Field, Location};

#[derive(Debug)]
pub struct ZoneStatement {
    pub name: String,
    pub at: Location,
    pub source: ZoneSource,
    pub options: Options,
}

/// Where a zone's records come from.
#[derive(Debug)]
pub enum ZoneSource {
    /// A primary zone, with the path of its file as written.
    File(Field<String>),
    /// A secondary or mirror zone, which is copied from another server.
    Copy,
    /// A forward or stub zone, for which another server is asked.
    OtherServer,
    /// `in-view`: the zone of the same name in this view.
    View(String),
    /// A database, a template, or an include that was not supplied.
    Unknown,
}

impl ZoneStatement {
    /// Returns `None` for a zone that answers no query of a node, such as the root hints, and for
    /// one that is refused.
    pub(super) fn read(statement: &Statement, context: &mut ConfContext) -> Option<Self> {
        let (Some(written), Some(body)) = (statement.word(1), statement.block()) else {
            context.refusals.push(Refusal::new(
                &statement.at().named("zone"),
                "this `zone` lacks its name or its braces",
                "write `zone \"NAME\" { type master; file \"FILE\"; };`",
            ));
            return None;
        };
        if is_of_other_class(statement) {
            return None;
        }
        let name = match name::absolute(&written.text, "") {
            Ok(name) => name,
            Err(fault) => {
                let cause = format!("the zone's name {fault}");
                let refusal = Refusal::new(&written.at.named("zone"), cause, "correct the name");
                context.refusals.push(refusal);
                return None;
            }
        };
        let path = format!("zone {name}");
        let mut zone = Self {
            name,
            at: with_keyword(statement, &written.at).named(&path),
            source: ZoneSource::Unknown,
            options: Options::read(body, &path, context),
        };
        zone.source = zone.read_source(body, context)?;
        Some(zone)
    }

    fn read_source(&self, body: &[Statement], context: &mut ConfContext) -> Option<ZoneSource> {
        if let Some(view) = find(body, &["in-view"]) {
            return Some(ZoneSource::View(view.value()));
        }
        let Some(kind) = find(body, &["type"]) else {
            return self.lacks(body, "type", "type master;", context);
        };
        match kind.value().as_str() {
            "master" | "primary" => self.read_file(body, context),
            "slave" | "secondary" if find(body, &["masters", "primaries"]).is_none() => {
                self.lacks(body, "masters", "masters { ADDRESS; };", context)
            }
            "slave" | "secondary" | "mirror" => Some(ZoneSource::Copy),
            "forward" | "stub" | "static-stub" => Some(ZoneSource::OtherServer),
            "hint" | "redirect" | "delegation-only" => None,
            other => {
                context.refusals.push(Refusal::new(
                    &kind.at().named(&self.at.path),
                    format!("{} is not a type of zone", quote(other)),
                    "write `type master;` for a zone whose file is on this server",
                ));
                None
            }
        }
    }

    fn read_file(&self, body: &[Statement], context: &mut ConfContext) -> Option<ZoneSource> {
        let Some(file) = find(body, &["file"]) else {
            return self.lacks(body, "file", "file \"FILE\";", context);
        };
        let path = context.quoted_path(file)?;
        let at = with_keyword(file, &file.word(1)?.at).named(&self.at.path);
        Some(ZoneSource::File(Field::new(path, at)))
    }

    /// Refuses the zone, unless something else in it may supply the statement.
    fn lacks(
        &self,
        body: &[Statement],
        keyword: &str,
        example: &str,
        context: &mut ConfContext,
    ) -> Option<ZoneSource> {
        let has_other_source = find(body, &["database", "dlz", "template"]).is_some();
        if has_other_source || self.options.missing_include.is_some() {
            return Some(ZoneSource::Unknown);
        }
        let cause = format!("zone {} has no `{keyword}`", quote(&self.name));
        let refusal = Refusal::new(&self.at, cause, format!("add `{example}`"));
        context.refusals.push(refusal);
        None
    }
}

/// Whether a zone or a view is of a class such as CHAOS, in which no host is looked up.
pub(super) fn is_of_other_class(statement: &Statement) -> bool {
    statement.word(2).is_some_and(|class| !class.is("in"))
}

/// The place of a statement's argument, with an excerpt that starts at the keyword.
pub(super) fn with_keyword(statement: &Statement, argument: &Location) -> Location {
    argument.clone().shown_from(statement.at().offset())
}

fn find<'a>(body: &'a [Statement], keywords: &[&str]) -> Option<&'a Statement> {
    let mut statements = body.iter();
    statements.find(|statement| keywords.contains(&statement.keyword().as_str()))
}
