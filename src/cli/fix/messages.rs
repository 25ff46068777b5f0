//! What `fix` says about a firewall request on standard error.

use super::decision::{ClusterDecision, Decision};
use super::firewall::Form;
use crate::cli::stderr;
use crate::flows::proposal::Basis;

pub fn tell(cluster_id: &str, message: &str) {
    stderr::print(&format!("{cluster_id}: {message}"));
}

/// A script may go straight into a program, where nobody reads its comments, and a spreadsheet has
/// no place for any.
pub fn tell_what_form_may_hide(cluster: &ClusterDecision, form: Form) {
    let mut messages = Vec::new();
    if form != Form::Markdown {
        messages.extend(about_basis(&cluster.decision, form));
    }
    if form == Form::Csv {
        messages.extend(about_sheet(&cluster.decision));
    } else if let Some(proposal) = cluster.decision.proposal() {
        for warning in proposal.rules.warnings() {
            messages.push(format!("Warning: {warning}."));
        }
        if form != Form::Markdown {
            messages.extend(proposal.omissions());
        }
    }
    for message in messages {
        tell(cluster.id, &message);
    }
}

fn about_basis(decision: &Decision, form: Form) -> Vec<String> {
    let mut messages = Vec::new();
    if let Decision::CloudRules {
        remark: Some(remark),
        ..
    } = decision
    {
        messages.push(remark.clone());
    }
    let Some(request) = decision.request() else {
        return messages;
    };
    if request.basis == Basis::InstallerMakesNetwork && form != Form::Csv {
        messages.push("It needs no rule, as the installer makes its network.".to_owned());
    } else if let Some(statement) = request.basis.statement() {
        messages.push(statement.to_owned());
    }
    messages
}

fn about_sheet(decision: &Decision) -> Vec<String> {
    let mut messages = Vec::new();
    if let Some(request) = decision.request() {
        for sentence in &request.not_known {
            messages.push(format!("not known: {sentence}"));
        }
        for why in &request.caveats {
            messages.push(format!("not checked: {why}"));
        }
    }
    if decision
        .proposal()
        .is_some_and(|proposal| proposal.config_edit.is_some())
    {
        messages
            .push("`--as markdown` prints the lines to paste into the install-config.".to_owned());
    }
    messages
}
