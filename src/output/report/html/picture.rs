//! A diagram of the roles, the firewall and the site's servers. Each line is marked by its worst flow.

use maud::{Markup, html};

use crate::cluster::role::Role;
use crate::firewall::Verdict;
use crate::flows::{FlowResult, Need, Route, stage};
use crate::output::report::flows::peer_group::PeerGroup;

const DESCRIPTION: &str = "The paths between the roles; the flow matrix says the same in words";
const CAPTION: &str = "✕ on a dashed line: blocked. ✓ open. ? not known. – not checked. \
                       A mark on a box is for the traffic within that role, or for that server's answers.";

/// A box in the diagram.
#[derive(Clone, Copy, PartialEq)]
enum DiagramBox {
    Peers(PeerGroup),
    EgressFirewall,
    Proxy,
    Balancer,
    Dns,
}

use DiagramBox::{Balancer, Dns, EgressFirewall, Peers, Proxy};
use PeerGroup::{Clients, ExternalHosts, HealthChecks};

/// In the order in which they are drawn.
const BOXES: [DiagramBox; 10] = [
    Peers(Clients),
    Peers(HealthChecks),
    Balancer,
    Dns,
    Peers(PeerGroup::Role(Role::Bootstrap)),
    Peers(PeerGroup::Role(Role::ControlPlane)),
    Peers(PeerGroup::Role(Role::Compute)),
    EgressFirewall,
    Proxy,
    Peers(ExternalHosts),
];

#[derive(Clone, Copy)]
struct Point {
    x: i32,
    y: i32,
}

/// Traffic between two boxes, and its verdict.
struct Traffic {
    from: DiagramBox,
    to: DiagramBox,
    verdict: Verdict,
}

pub fn draw(flows: &[FlowResult]) -> Markup {
    let mut links = Vec::new();
    for result in flows {
        if result.flow.need != Need::Optional {
            links.extend(links_of_flow(result));
        }
    }
    let lines = lines_to_draw(&links);
    html! {
        figure {
            svg viewBox="0 0 930 360" role="img" aria-label=(DESCRIPTION) {
                @for line in &lines { (curve(line)) }
                @for line in &lines { (badge(line.badge_position(), line.verdict)) }
                @for diagram_box in BOXES {
                    @if links.iter().any(|link| link.touches(diagram_box)) {
                        (labelled_box(diagram_box, &links))
                    }
                }
            }
            figcaption { (CAPTION) }
        }
    }
}

fn links_of_flow(result: &FlowResult) -> Vec<Traffic> {
    let flow = &result.flow;
    let path = &result.path;
    let from = Peers(PeerGroup::of_sender(flow));
    let to = Peers(PeerGroup::of_receiver(flow));

    let mut links = Vec::new();
    if let Some(step) = path.site_step(&stage::DNS) {
        links.push(Traffic::new(Dns, Dns, step.verdict));
    }
    if flow.route == Route::Proxy {
        // The way to the proxy is a flow of its own.
        let rules = path.site_step(&stage::PROXY_RULES);
        let at_proxy = rules.map_or(Verdict::Unchecked, |step| step.verdict);
        let verdicts = path.steps.iter().map(|step| step.verdict);
        let verdict = verdicts.fold(at_proxy, Ord::max);
        links.push(Traffic::new(Proxy, Peers(ExternalHosts), verdict));
    } else if let Some(step) = path.site_step(&stage::BALANCER) {
        // A line from every role to the balancer would hide the lines to its members.
        if from == Peers(Clients) {
            links.push(Traffic::new(from, Balancer, step.verdict));
        }
        let behind = if flow.to.role().is_some() {
            to
        } else {
            Balancer
        };
        links.push(Traffic::new(Balancer, behind, step.verdict));
    } else if matches!(to, Peers(PeerGroup::Role(_))) {
        links.push(Traffic::new(from, to, path.verdict_of_firewalls()));
    } else {
        let verdict = path.verdict_of_firewalls();
        let beyond = if flow.is_to_proxy() { Proxy } else { to };
        links.push(Traffic::new(from, EgressFirewall, verdict));
        links.push(Traffic::new(EgressFirewall, beyond, verdict));
    }
    if let Some(step) = path.site_step(&stage::PROXY_RULES) {
        links.push(Traffic::new(Proxy, Proxy, step.verdict));
    }
    links
}

/// One link for each pair of boxes that has traffic in either direction.
fn lines_to_draw(links: &[Traffic]) -> Vec<Traffic> {
    let mut lines = Vec::new();
    for (index, &from) in BOXES.iter().enumerate() {
        for &to in &BOXES[index + 1..] {
            if let Some(verdict) = worst_verdict(links, from, to) {
                lines.push(Traffic::new(from, to, verdict));
            }
        }
    }
    lines
}

fn worst_verdict(links: &[Traffic], one: DiagramBox, other: DiagramBox) -> Option<Verdict> {
    let between = links.iter().filter(|link| link.joins(one, other));
    between.map(|link| link.verdict).max()
}

impl DiagramBox {
    fn label(self) -> &'static str {
        match self {
            Peers(group) => group.name(),
            EgressFirewall => "egress firewall",
            Proxy => "proxy",
            Balancer => "load balancer",
            Dns => "DNS",
        }
    }

    fn center(self) -> Point {
        match self {
            Peers(Clients) => Point { x: 75, y: 110 },
            Peers(HealthChecks) => Point { x: 75, y: 250 },
            Peers(PeerGroup::Role(Role::Bootstrap)) => Point { x: 350, y: 40 },
            Peers(PeerGroup::Role(Role::ControlPlane)) => Point { x: 350, y: 180 },
            Peers(PeerGroup::Role(Role::Compute)) => Point { x: 350, y: 320 },
            // Health checks come only from clouds, and those have no balancer of the site.
            Balancer => Point { x: 75, y: 250 },
            Dns => Point { x: 640, y: 40 },
            EgressFirewall => Point { x: 640, y: 180 },
            Proxy => Point { x: 850, y: 60 },
            Peers(ExternalHosts) => Point { x: 850, y: 300 },
        }
    }
}

impl Traffic {
    fn new(from: DiagramBox, to: DiagramBox, verdict: Verdict) -> Self {
        Self { from, to, verdict }
    }

    fn touches(&self, diagram_box: DiagramBox) -> bool {
        self.from == diagram_box || self.to == diagram_box
    }

    fn joins(&self, one: DiagramBox, other: DiagramBox) -> bool {
        (self.from == one && self.to == other) || (self.from == other && self.to == one)
    }

    /// The control point of the quadratic Bézier curve.
    fn control_point(&self) -> Point {
        let start = self.from.center();
        let end = self.to.center();
        let mut point = Point {
            x: (start.x + end.x) / 2,
            y: (start.y + end.y) / 2,
        };
        // This line must go round the control plane's box, which lies between its ends.
        if self.joins(
            Peers(PeerGroup::Role(Role::Bootstrap)),
            Peers(PeerGroup::Role(Role::Compute)),
        ) {
            point.x += 230;
        }
        point
    }

    /// The middle of the curve, or a point further along or back if other lines cross there.
    fn badge_position(&self) -> Point {
        let percent = match (self.from, self.to) {
            (Peers(Clients), Balancer) => 50,
            (Peers(Clients | HealthChecks) | Balancer, _) => 68,
            (Peers(PeerGroup::Role(Role::Bootstrap)), Peers(PeerGroup::Role(Role::Compute))) => 32,
            (_, EgressFirewall) => 60,
            _ => 50,
        };
        let start = self.from.center();
        let control = self.control_point();
        let end = self.to.center();
        Point {
            x: along_curve(start.x, control.x, end.x, percent),
            y: along_curve(start.y, control.y, end.y, percent),
        }
    }
}

/// One coordinate of the point that is `percent` of the way along a quadratic Bézier curve.
fn along_curve(start: i32, control: i32, end: i32, percent: i32) -> i32 {
    let rest = 100 - percent;
    (rest * rest * start + 2 * percent * rest * control + percent * percent * end) / 10_000
}

fn curve(line: &Traffic) -> Markup {
    let start = line.from.center();
    let control = line.control_point();
    let end = line.to.center();
    let commands = format!(
        "M{} {} Q{} {} {} {}",
        start.x, start.y, control.x, control.y, end.x, end.y
    );
    html! { path class=(line.verdict.name()) d=(commands) {} }
}

/// The badge on the corner is for the traffic within the box.
fn labelled_box(diagram_box: DiagramBox, links: &[Traffic]) -> Markup {
    let Point { x, y } = diagram_box.center();
    let corner = Point {
        x: x + 62,
        y: y + 24,
    };
    html! {
        rect x=(x - 68) y=(y - 22) width="136" height="44" rx="6" {}
        text x=(x) y=(y) { (diagram_box.label()) }
        @if let Some(verdict) = worst_verdict(links, diagram_box, diagram_box) {
            (badge(corner, verdict))
        }
    }
}

fn badge(Point { x, y }: Point, verdict: Verdict) -> Markup {
    let sign = match verdict {
        Verdict::Allow => "✓",
        Verdict::Deny => "✕",
        Verdict::Unknown => "?",
        Verdict::Unchecked => "–",
    };
    html! {
        g class=(verdict.name()) {
            circle cx=(x) cy=(y) r="11" {}
            text x=(x) y=(y) { (sign) }
        }
    }
}
