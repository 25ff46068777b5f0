//! The roles, the firewall and the proxy, with each path between them marked by its worst flow.

use maud::{Markup, html};

use crate::cluster::role::Role;
use crate::firewall::Verdict;
use crate::flows::{FlowResult, Need, Peer, Route};

#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Clients,
    HealthChecks,
    Machine(Role),
    Firewall,
    Proxy,
    Hosts,
}

use Stop::{Clients, Firewall, HealthChecks, Hosts, Machine, Proxy};

const BOOTSTRAP: Stop = Machine(Role::Bootstrap);
const CONTROL_PLANE: Stop = Machine(Role::ControlPlane);
const COMPUTE: Stop = Machine(Role::Compute);

/// Each with its name and its centre.
const STOPS: [(Stop, &str, (i32, i32)); 8] = [
    (Clients, "clients", (75, 110)),
    (HealthChecks, "health checks", (75, 250)),
    (BOOTSTRAP, "bootstrap", (350, 40)),
    (CONTROL_PLANE, "control-plane", (350, 180)),
    (COMPUTE, "compute", (350, 320)),
    (Firewall, "firewall, way out", (640, 180)),
    (Proxy, "proxy", (850, 60)),
    (Hosts, "named hosts", (850, 300)),
];

pub fn draw(flows: &[FlowResult]) -> Markup {
    let legs = Vec::from_iter(
        flows
            .iter()
            .filter(|result| result.flow.need != Need::Optional)
            .flat_map(legs),
    );
    let worst = |a, b| {
        legs.iter()
            .filter(|(from, to, _)| [(a, b), (b, a)].contains(&(*from, *to)))
            .map(|leg| leg.2)
            .max()
    };
    let pairs = STOPS
        .iter()
        .enumerate()
        .flat_map(|(index, a)| STOPS[index + 1..].iter().map(move |b| (a, b)));
    let paths = Vec::from_iter(pairs.filter_map(|(a, b)| Some((a, b, worst(a.0, b.0)?))));
    html! {
        figure {
            svg viewBox="0 0 930 360" role="img" aria-label="The paths between the roles; the flow matrix says the same in words" {
                @for &(a, b, verdict) in &paths {
                    @let ((x1, y1), (x2, y2), (x, y)) = (a.2, b.2, bend(a, b));
                    path class=(verdict.name()) d={ "M" (x1) " " (y1) " Q" (x) " " (y) " " (x2) " " (y2) } {}
                }
                @for &(a, b, verdict) in &paths { (badge(mark_at(a, b), verdict)) }
                @for (stop, name, (x, y)) in STOPS.into_iter().filter(|(stop, ..)| legs.iter().any(|(from, to, _)| [from, to].contains(&stop))) {
                    rect x=(x - 68) y=(y - 22) width="136" height="44" rx="6" {}
                    text x=(x) y=(y) { (name) }
                    @if let Some(verdict) = worst(stop, stop) { (badge((x + 62, y + 24), verdict)) }
                }
            }
            figcaption { "✕ on a dashed line: blocked. ✓ open. ? not known. – not checked. A mark on a box is for the traffic within that role." }
        }
    }
}

type Placed = (Stop, &'static str, (i32, i32));

/// The curve's control point. One path must go round the box between its ends.
fn bend(&(a, _, (x1, y1)): &Placed, &(b, _, (x2, y2)): &Placed) -> (i32, i32) {
    (
        (x1 + x2) / 2
            + if (a, b) == (BOOTSTRAP, COMPUTE) {
                230
            } else {
                0
            },
        (y1 + y2) / 2,
    )
}

/// A point on the curve, off its middle where paths cross there.
fn mark_at(a: &Placed, b: &Placed) -> (i32, i32) {
    let t = match (a.0, b.0) {
        (Clients | HealthChecks, _) => 68,
        (BOOTSTRAP, COMPUTE) => 32,
        (_, Firewall) => 60,
        _ => 50,
    };
    let along = |start, control, end| {
        ((100 - t) * (100 - t) * start + 2 * t * (100 - t) * control + t * t * end) / 10_000
    };
    let control = bend(a, b);
    (
        along(a.2.0, control.0, b.2.0),
        along(a.2.1, control.1, b.2.1),
    )
}

fn badge((x, y): (i32, i32), verdict: Verdict) -> Markup {
    let sign = match verdict {
        Verdict::Allow => "✓",
        Verdict::Deny => "✕",
        Verdict::Unknown => "?",
        Verdict::Unchecked => "–",
    };
    html! { g class=(verdict.name()) { circle cx=(x) cy=(y) r="11" {} text x=(x) y=(y) { (sign) } } }
}

fn legs(FlowResult { flow, path }: &FlowResult) -> Vec<(Stop, Stop, Verdict)> {
    let stop = |peer: &Peer| match peer {
        Peer::Role(role) => Machine(*role),
        Peer::Clients => Clients,
        Peer::Range(_) => HealthChecks,
        Peer::Host(_) => Hosts,
    };
    let (from, verdict) = (stop(&flow.from), path.verdict());
    match flow.to {
        // The way to the proxy is a flow of its own, and the proxy's own rules are never read.
        _ if flow.route == Route::Proxy => {
            vec![(
                Proxy,
                Hosts,
                path.steps
                    .iter()
                    .map(|step| step.verdict)
                    .fold(Verdict::Unchecked, Ord::max),
            )]
        }
        Peer::Host(_) | Peer::Range(_) => {
            vec![
                (from, Firewall, verdict),
                (
                    Firewall,
                    if flow.id == "proxy" { Proxy } else { Hosts },
                    verdict,
                ),
            ]
        }
        _ => vec![(from, stop(&flow.to), verdict)],
    }
}
