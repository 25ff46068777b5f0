//! `fix` for a firewall: prints what was decided for each cluster in one form.

use anyhow::{Result, bail};

use super::decision::{self, ClusterDecision, Decision};
use super::messages;
use crate::diagnostic::escape;
use crate::flows::proposal::{Basis, Cloud, Proposal};
use crate::output::report;
use crate::output::request::{self, LeftOut};
use crate::output::site::Fix;
use crate::project::Project;

const NOTHING_IN_THIS_FORM: &str = "no cluster has firewall rules that can be printed in this form";

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Commands(Cloud),
    Terraform,
    Json,
    Markdown,
    Csv,
}

pub fn print(project: &Project, form: Form) -> Result<Fix> {
    let decisions = decision::for_all(project)?;
    let mut shown = Vec::new();
    let mut left_out = Vec::new();
    for each in &decisions {
        match why_left_out(&each.decision, form) {
            Some(why) => {
                messages::tell(each.id, &why);
                left_out.push(LeftOut {
                    cluster: each.id,
                    why,
                });
            }
            None => {
                messages::tell_what_form_may_hide(each, form);
                shown.push(each);
            }
        }
    }
    if shown.is_empty() {
        bail!(NOTHING_IN_THIS_FORM);
    }

    let mut fix = Fix {
        text: render(&shown, &left_out, form)?,
        ..Fix::default()
    };
    for each in &decisions {
        for line in each.decision.still_blocked() {
            fix.still_to_do.push(format!("{}: {line}", each.id));
        }
        if let Decision::NoRequest { .. } = each.decision {
            fix.lacks_a_cluster = true;
        }
    }
    Ok(fix)
}

/// Returns `None` if `form` can show the decision.
fn why_left_out(decision: &Decision, form: Form) -> Option<String> {
    match (decision, form) {
        (Decision::NoRequest { why }, _) => Some(why.clone()),
        (_, Form::Markdown | Form::Csv) => None,
        (Decision::ConnectionsOnly { why, .. }, _) => Some(format!(
            "{why}; `--as markdown` and `--as csv` print the request for any firewall"
        )),
        (Decision::CloudRules { proposal, .. }, Form::Commands(wanted))
            if proposal.rules.cloud() != wanted =>
        {
            let cloud = proposal.rules.cloud();
            let tool = cloud.command_line_tool();
            Some(format!("it is on {}; use `--as {tool}`", cloud.name()))
        }
        (Decision::CloudRules { .. }, _) => None,
    }
}

fn render(shown: &[&ClusterDecision], left_out: &[LeftOut], form: Form) -> Result<String> {
    match form {
        Form::Commands(_) => Ok(script(shown, left_out, Proposal::commands)),
        Form::Terraform => Ok(script(shown, left_out, Proposal::terraform)),
        Form::Json => {
            let mut proposals = Vec::new();
            for each in shown {
                if let Some(proposal) = each.decision.proposal() {
                    proposals.push((each.id, proposal));
                }
            }
            report::proposal(&proposals, left_out)
        }
        Form::Markdown => Ok(pages(shown, left_out)),
        Form::Csv => {
            let requests = shown.iter().filter_map(|each| each.decision.request());
            request::csv::sheet(requests, left_out)
        }
    }
}

fn script(
    shown: &[&ClusterDecision],
    left_out: &[LeftOut],
    write: fn(&Proposal) -> String,
) -> String {
    let mut parts = Vec::new();
    for each in left_out {
        parts.push(escape::comments([format!(
            "Left out: {}: {}.",
            each.cluster, each.why
        )]));
    }
    for each in shown {
        parts.extend(each.decision.proposal().map(write));
    }
    parts.join("\n")
}

fn pages(shown: &[&ClusterDecision], left_out: &[LeftOut]) -> String {
    let mut pages: Vec<String> = left_out
        .iter()
        .map(request::markdown::left_out_page)
        .collect();
    for each in shown {
        let proposal = each.decision.proposal();
        if let Some(proposal) = proposal
            && proposal.basis == Basis::Export
        {
            pages.push(proposal.markdown());
        } else if let Some(request) = each.decision.request() {
            pages.push(request::markdown::page(request, proposal));
        }
    }
    pages.join("\n")
}
