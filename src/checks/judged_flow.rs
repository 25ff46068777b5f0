//! What `diff` keeps of a flow's verdict. The whole result would take too much memory in a fleet.

use std::sync::Arc;

use crate::diagnostic::prose::quote;
use crate::firewall::{Rule, Verdict};
use crate::flows::{Flow, FlowResult, Stage};
use crate::source::Location;

pub struct JudgedFlow {
    pub flow: Flow,
    /// The way to the proxy does not count, because it is a flow of its own.
    pub verdict: Verdict,
    pub deciding_stage: Option<&'static Stage>,
    /// What let the flow pass, at each stage where that was not the default.
    allowed_by: Vec<(&'static Stage, Permission)>,
}

enum Permission {
    Rule(Arc<Rule>),
    /// A line in a file of the site's servers.
    Line(Box<Location>),
}

impl JudgedFlow {
    pub fn of(FlowResult { flow, mut path }: FlowResult) -> Self {
        path.to_proxy.clear();
        let verdict = path.verdict();
        let deciding_stage = path.deciding().map(|step| step.stage);

        let mut allowed_by = Vec::new();
        let steps = path.steps.into_iter().chain(path.at_site);
        for step in steps.filter(|step| step.verdict == Verdict::Allow) {
            if let Some(rule) = step.rule {
                allowed_by.push((step.stage, Permission::Rule(rule)));
            } else if let Some(line) = step.line {
                allowed_by.push((step.stage, Permission::Line(Box::new(line))));
            }
        }
        Self {
            flow,
            verdict,
            deciding_stage,
            allowed_by,
        }
    }

    /// Names the rule or the line that lets the flow pass at `stage`.
    pub fn what_allows_at(&self, stage: &Stage) -> Option<String> {
        let (_, permission) = self.allowed_by.iter().find(|(at, _)| *at == stage)?;
        Some(match permission {
            Permission::Rule(rule) => quote(&rule.name),
            // The line's number would be wrong for one of the two versions of its file.
            Permission::Line(line) => format!("{} in {}", quote(&line.path), line.file.name),
        })
    }
}
