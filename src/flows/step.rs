//! One stage on a connection's way, and what it decided.

use std::sync::Arc;

use serde::Serialize;

use super::Connection;
use crate::firewall::{Decision, Firewall, Query, Rule, Verdict};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    Proxy,
    GcpEgress,
    GcpRoute,
    GcpIngress,
    #[serde(rename = "azure-nsg")]
    AzureNsgOut,
    AzureRoute,
    AzureFirewall,
    #[serde(rename = "azure-nsg")]
    AzureNsgIn,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Proxy => "proxy",
            Self::GcpEgress => "gcp-egress",
            Self::GcpRoute => "gcp-route",
            Self::GcpIngress => "gcp-ingress",
            Self::AzureNsgOut | Self::AzureNsgIn => "azure-nsg",
            Self::AzureRoute => "azure-route",
            Self::AzureFirewall => "azure-firewall",
        }
    }

    pub fn is_gcps(self) -> bool {
        matches!(self, Self::GcpEgress | Self::GcpRoute | Self::GcpIngress)
    }

    /// What decides when no rule does.
    pub fn default(self) -> &'static str {
        match self {
            Self::Proxy => "the proxy",
            Self::GcpEgress => "GCP's implied egress rule",
            Self::GcpRoute => "the lack of a route",
            Self::GcpIngress => "GCP's implied ingress rule",
            Self::AzureNsgOut | Self::AzureNsgIn => "the NSG's default",
            Self::AzureRoute => "a system route",
            Self::AzureFirewall => "Azure Firewall's default deny",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Step {
    pub stage: Stage,
    pub verdict: Verdict,
    pub rule: Option<Arc<Rule>>,
    /// Wherever the rule does not say it all.
    pub why: Option<String>,
    pub evaluation: Option<Evaluation>,
    /// For a denial that the stage's usual advice would not mend, what to do in its place.
    pub remedy: Option<&'static str>,
}

/// What the engine was asked, and what it answered.
#[derive(Debug, Clone)]
pub struct Evaluation {
    pub firewall: Arc<Firewall>,
    pub query: Query,
    pub decision: Decision,
}

impl Step {
    pub fn said(stage: Stage, verdict: Verdict, why: impl Into<String>) -> Self {
        Self {
            stage,
            verdict,
            rule: None,
            why: Some(why.into()),
            evaluation: None,
            remedy: None,
        }
    }

    pub fn tried(
        stage: Stage,
        firewall: &Arc<Firewall>,
        query: Query,
        connection: &Connection,
    ) -> Self {
        let decision = firewall.decide(&query);
        let whole = &decision.whole;
        let for_some = || {
            let part = decision.parts.iter().find(|part| {
                part.rule.as_ref().map(Arc::as_ptr) == whole.rule.as_ref().map(Arc::as_ptr)
            })?;
            let is_source = !query.each_source && part.packets.source != query.packets.source;
            let hint = if is_source {
                connection.from.hint
            } else {
                connection.to.hint
            };
            Some(format!(
                "{} holds for only some of the possible addresses, and {hint}",
                whole.rule.as_ref()?
            ))
        };
        let why = whole
            .why
            .clone()
            .or_else(|| (whole.verdict == Verdict::Unknown).then(for_some)?);
        Self {
            stage,
            verdict: whole.verdict,
            rule: whole.rule.clone(),
            why,
            evaluation: Some(Evaluation {
                firewall: Arc::clone(firewall),
                query,
                decision,
            }),
            remedy: None,
        }
    }

    /// For a denial that rests on a fact which is not confirmed, or on an export that may not show everything.
    pub fn doubted(self, why: &str) -> Self {
        if self.verdict == Verdict::Deny {
            Self {
                verdict: Verdict::Unknown,
                why: Some(why.to_owned()),
                ..self
            }
        } else {
            self
        }
    }

    /// What a step comes to when it depends on a part that a snapshot lacks.
    pub fn unread(stage: Stage, missing: &crate::formats::snapshot::MissingPart) -> Self {
        Self::said(
            stage,
            Verdict::Unknown,
            format!("the snapshot lacks a part: {}", missing.why),
        )
    }

    /// The rule, or what stands in for one.
    pub fn cause(&self) -> String {
        match (&self.rule, &self.why) {
            (Some(rule), _) => rule.to_string(),
            (None, Some(why)) => why.clone(),
            (None, None) => self.stage.default().to_owned(),
        }
    }
}
