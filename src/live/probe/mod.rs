//! Sends each request of a plan, several at a time.

mod exchange;
mod head;
#[cfg(feature = "live")]
pub mod plan;
mod tls;

use std::time::Duration;

use anyhow::Result;
use futures::{StreamExt, stream};

use crate::live::probe::plan::{ProbeAnswer, ProbeOutcome, ProbePlan, ProbeTarget};
use exchange::Prober;

const AT_ONCE: usize = 16;

/// One answer for each target, in order. `tick` is called as each comes.
pub async fn run(
    plan: &ProbePlan<'_>,
    timeout: Duration,
    tick: impl Fn(),
) -> Result<Vec<ProbeAnswer>> {
    let prober = Prober {
        tls: tls::Connector::new(plan.trust)?,
        timeout,
    };
    let same_proxy = |a: &ProbeTarget, b: &ProbeTarget| {
        a.proxy
            .as_ref()
            .zip(b.proxy.as_ref())
            .is_some_and(|(a, b)| a.endpoint == b.endpoint)
    };

    // A wrong password sent twenty times locks an account, so requests go singly until a proxy has judged it.
    let (mut firsts, mut settled): (Vec<(&ProbeTarget, ProbeAnswer)>, Vec<&ProbeTarget>) =
        Default::default();
    for target in &plan.targets {
        let Some(proxy) = target
            .proxy
            .as_ref()
            .filter(|_| !settled.iter().any(|other| same_proxy(other, target)))
        else {
            continue;
        };
        let answer = prober.answer(target).await;
        if proxy.userinfo.is_none()
            || holds_for_all(target, &answer)
            || answer.outcome == ProbeOutcome::NoAnswer
            || prober.is_guarded(target).await
        {
            settled.push(target);
        }
        firsts.push((target, answer));
    }
    let answer = async |target: &ProbeTarget| {
        let holds = |(first, answer): &&(&ProbeTarget, ProbeAnswer)| {
            std::ptr::eq(*first, target)
                || (same_proxy(first, target) && holds_for_all(first, answer))
        };
        let answer = match firsts.iter().find(holds) {
            Some((_, answer)) => answer.clone(),
            None => prober.answer(target).await,
        };
        tick();
        answer
    };
    Ok(stream::iter(&plan.targets)
        .map(|target| answer(target))
        .buffered(AT_ONCE)
        .collect()
        .await)
}

fn holds_for_all(target: &ProbeTarget, answer: &ProbeAnswer) -> bool {
    match answer.outcome {
        ProbeOutcome::ProxyUnreachable
        | ProbeOutcome::WrongProxyScheme
        | ProbeOutcome::ProxyUntrusted => true,
        ProbeOutcome::AuthenticationRequired => target
            .proxy
            .as_ref()
            .is_some_and(|proxy| proxy.userinfo.is_some()),
        _ => false,
    }
}
