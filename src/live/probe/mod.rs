//! Sends each request of a plan, several at a time.

mod exchange;
mod head;
mod tls;

use std::time::Duration;

use anyhow::Result;
use futures::{StreamExt, stream};

use crate::probing::{Answer, Outcome, Plan, Target};
use exchange::Prober;

const AT_ONCE: usize = 16;

/// One answer for each target, in order. `tick` is called as each comes.
pub async fn run(plan: &Plan<'_>, timeout: Duration, tick: impl Fn()) -> Result<Vec<Answer>> {
    let prober = Prober { tls: tls::Connector::new(plan.trust)?, timeout };
    let same_proxy =
        |a: &Target, b: &Target| a.proxy.as_ref().zip(b.proxy.as_ref()).is_some_and(|(a, b)| a.endpoint == b.endpoint);

    // Each proxy's first request goes alone: a wrong password sent twenty times locks an account.
    let mut firsts: Vec<(&Target, Answer)> = Vec::new();
    for target in plan.targets.iter().filter(|target| target.proxy.is_some()) {
        if !firsts.iter().any(|(first, _)| same_proxy(first, target)) {
            firsts.push((target, prober.answer(target).await));
        }
    }
    let answer = async |target: &Target| {
        let holds = |(first, answer): &&(&Target, Answer)| {
            std::ptr::eq(*first, target) || (same_proxy(first, target) && holds_for_all(first, answer))
        };
        let answer = match firsts.iter().find(holds) {
            Some((_, answer)) => answer.clone(),
            None => prober.answer(target).await,
        };
        tick();
        answer
    };
    Ok(stream::iter(&plan.targets).map(|target| answer(target)).buffered(AT_ONCE).collect().await)
}

fn holds_for_all(target: &Target, answer: &Answer) -> bool {
    match answer.outcome {
        Outcome::ProxyUnreachable | Outcome::WrongProxyScheme | Outcome::ProxyUntrusted => true,
        Outcome::AuthenticationRequired => target.proxy.as_ref().is_some_and(|proxy| proxy.userinfo.is_some()),
        _ => false,
    }
}
