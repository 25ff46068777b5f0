//! The whole of named.conf: its options, its `acl`s, and its views with their zones.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::address_list::AddressList;
use super::conf_tokens::{Token, Tokens};
use super::grammar::GrammarFaults;
use super::options::{ConfContext, Options};
use super::statements::{self, Statement};
use super::zone_statement::{ZoneStatement, is_of_other_class, with_keyword};
use crate::diagnostic::prose::quote;
use crate::formats::site::{Includes, NotLoaded, Refusal, Remarks};
use crate::source::{Field, File, Location};

const BUILT_IN_ACLS: [&str; 4] = ["any", "none", "localhost", "localnets"];
/// The settings that people put beside `options` by mistake.
const ONLY_IN_OPTIONS: [&str; 7] = [
    "allow-query",
    "allow-recursion",
    "directory",
    "forwarders",
    "listen-on",
    "listen-on-v6",
    "recursion",
];

#[derive(Debug, Default)]
pub struct NamedConf {
    pub options: Options,
    /// The key is the name in lower case.
    pub acls: HashMap<String, AddressList>,
    /// In the order in which named tries them. Without `view` statements there is just one.
    pub views: Vec<ViewStatement>,
    /// What the statements outside all blocks bring in that the files do not show.
    pub top_level: Options,
    /// The main file is only a part of named.conf, or an include was not supplied. So a file that
    /// was not read may define an `acl`.
    pub may_lack_parts: bool,
    /// The keywords that newer versions refuse.
    pub removed_options: Vec<Field<String>>,
    pub remarks: Remarks,
}

#[derive(Debug)]
pub struct ViewStatement {
    /// In lower case.
    pub name: String,
    pub at: Location,
    pub options: Options,
    pub zones: Vec<ZoneStatement>,
}

impl NamedConf {
    pub fn read(main_file: &Arc<File>, includes: &mut Includes) -> Result<Self, NotLoaded> {
        let mut tokens = Tokens::default();
        // Debian's own named.conf only includes these two, so few people keep a copy of it.
        if main_file.base_name() == "named.conf.local"
            && let Some(options) = includes.file("named.conf.options")?
        {
            tokens.add_file(&options, includes)?;
        }
        tokens.add_file(main_file, includes)?;
        let file_paths = file_paths(&tokens.list);

        let mut conf = Self {
            may_lack_parts: main_file.base_name() != "named.conf" || tokens.may_lack_acls,
            ..Self::default()
        };
        conf.read_tokens(tokens, main_file);
        if conf.remarks.certain_refusal().is_some() {
            // Its zone files must not pass for the zones of a server that works.
            for path in file_paths {
                includes.file(&path)?;
            }
        }
        Ok(conf)
    }

    /// Each step runs only if those before it found no fault, so that one cause is reported once.
    fn read_tokens(&mut self, tokens: Tokens, main_file: &Arc<File>) {
        if let Some(first) = tokens.faults.into_iter().next() {
            return self.remarks.refusals.push(first);
        }
        let statements = match statements::parse(tokens.list) {
            Ok(statements) => statements,
            Err(refusal) => return self.remarks.refusals.push(*refusal),
        };
        let mut grammar = GrammarFaults::default();
        grammar.check(&statements, "");
        self.removed_options = grammar.removed_options;
        self.remarks.refusals = grammar.refusals;
        if self.remarks.certain_refusal().is_some() {
            return;
        }

        let mut context = ConfContext {
            missing_includes: tokens.missing_includes,
            refusals: Vec::new(),
            undecided: Vec::new(),
        };
        for statement in &statements {
            self.read_statement(statement, &mut context);
        }
        self.read_zones_outside_views(&statements, main_file, &mut context);
        self.remarks.refusals.extend(context.refusals);
        self.remarks.undecided = context.undecided;
    }

    fn read_statement(&mut self, statement: &Statement, context: &mut ConfContext) {
        let body = statement.block().unwrap_or_default();
        match statement.keyword().as_str() {
            "options" => self.options = Options::read(body, "options", context),
            "acl" => self.read_acl(statement, context),
            "view" if !is_of_other_class(statement) => {
                let name = statement.value();
                let path = format!("view {name}");
                let name_at = statement.word(1).map_or(statement.at(), |word| &word.at);
                self.views.push(ViewStatement {
                    name,
                    at: with_keyword(statement, name_at).named(&path),
                    options: Options::read(body, &path, context),
                    zones: read_zones(body, context),
                });
            }
            keyword if ONLY_IN_OPTIONS.contains(&keyword) && !self.may_lack_parts => {
                context.refusals.push(Refusal::new(
                    &statement.at().named(keyword),
                    format!("`{keyword}` is outside `options`"),
                    "move it between the braces of `options`",
                ));
            }
            _ => self.top_level.read_unseen_source(statement, context),
        }
    }

    fn read_acl(&mut self, statement: &Statement, context: &mut ConfContext) {
        let name = statement.value();
        let list = AddressList::read(statement, &format!("acl {name}"), &mut context.refusals);
        if self.acls.contains_key(&name) || BUILT_IN_ACLS.contains(&name.as_str()) {
            let cause = format!("an `acl` named {} exists already", quote(&name));
            let help = "give this one another name";
            context.refusals.push(Refusal::new(&list.at, cause, help));
        }
        self.acls.insert(name, list);
    }

    fn read_zones_outside_views(
        &mut self,
        statements: &[Statement],
        main_file: &Arc<File>,
        context: &mut ConfContext,
    ) {
        if self.views.is_empty() {
            self.views.push(ViewStatement {
                name: String::new(),
                at: Location::new(main_file, 0..0),
                options: Options::default(),
                zones: read_zones(statements, context),
            });
        } else if let Some(zone) = statements.iter().find(|each| each.keyword() == "zone") {
            context.refusals.push(Refusal::new(
                &zone.at().named(format!("zone {}", zone.value())),
                "this zone is outside the views",
                "once there is a `view`, move every zone into one, and each `include` of zones too",
            ));
        }
    }
}

fn read_zones(statements: &[Statement], context: &mut ConfContext) -> Vec<ZoneStatement> {
    let mut zones = Vec::new();
    let mut names = HashSet::new();
    for statement in statements.iter().filter(|each| each.keyword() == "zone") {
        let Some(zone) = ZoneStatement::read(statement, context) else {
            continue;
        };
        if !names.insert(zone.name.clone()) {
            let cause = format!("zone {} is defined twice", quote(&zone.name));
            let help = "keep one `zone` statement, with all the records in its file";
            context.refusals.push(Refusal::new(&zone.at, cause, help));
        }
        zones.push(zone);
    }
    zones
}

/// The path of each `file` statement, which can be found even if the rest does not parse.
fn file_paths(tokens: &[Token]) -> Vec<String> {
    let statements = tokens.windows(2).filter(|pair| pair[0].is("file"));
    statements.map(|pair| pair[1].text.clone()).collect()
}
