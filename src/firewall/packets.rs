//! A box of packets: every combination of one member from each of six sets.

use crate::net::{Addresses, Names, Ranges, Services};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Packets {
    pub services: Services,
    pub source: Addresses,
    pub destination: Addresses,
    pub host: Names,
    /// Tags and accounts of the machine that sends. A machine has several, and any one of them makes a match.
    pub sender: Names,
    /// The same, of the machine that the rule is enforced on.
    pub target: Names,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Axis {
    Target,
    Sender,
    Source,
    Destination,
    Host,
    Service,
}

/// Joins `$method`, called on each pair of sets, with `&&`.
macro_rules! on_every_axis {
    ($a:ident.$method:ident($b:ident)) => {
        $a.services.$method(&$b.services)
            && $a.source.$method(&$b.source)
            && $a.destination.$method(&$b.destination)
            && $a.host.$method(&$b.host)
            && $a.sender.$method(&$b.sender)
            && $a.target.$method(&$b.target)
    };
}

/// A box with each set made by `$method` from the pair.
macro_rules! from_every_axis {
    ($a:ident.$method:ident($b:ident)) => {
        Packets {
            services: $a.services.$method(&$b.services),
            source: $a.source.$method(&$b.source),
            destination: $a.destination.$method(&$b.destination),
            host: $a.host.$method(&$b.host),
            sender: $a.sender.$method(&$b.sender),
            target: $a.target.$method(&$b.target),
        }
    };
}

/// Where to cut a box that another overlaps.
#[derive(Clone, Copy)]
pub(super) enum Cut {
    /// Into what the other holds, and the rest.
    Around,
    /// At one of the other's edges, which also shares out the boxes on either side of it.
    Through,
}

impl Packets {
    pub fn all() -> Self {
        static ALL: std::sync::LazyLock<Packets> = std::sync::LazyLock::new(|| {
            let (source, host) = (Addresses::all(), Names::all());
            Packets {
                services: Services::all(),
                destination: source.clone(),
                source,
                sender: host.clone(),
                target: host.clone(),
                host,
            }
        });
        ALL.clone()
    }

    pub fn is_empty(&self) -> bool {
        !self.holds_first_of(self)
    }

    pub fn intersects(&self, other: &Self) -> bool {
        on_every_axis!(self.intersects(other))
    }

    pub fn covers(&self, other: &Self) -> bool {
        on_every_axis!(self.covers(other))
    }

    /// Whether the least packet of `other` is in this box.
    pub(super) fn holds_first_of(&self, other: &Self) -> bool {
        on_every_axis!(self.holds_first_of(other))
    }

    pub fn and(&self, other: &Self) -> Self {
        from_every_axis!(self.and(other))
    }

    /// The least box that holds both.
    pub(super) fn hull(&self, other: &Self) -> Self {
        from_every_axis!(self.or(other))
    }

    pub(super) fn misses(&self, other: &Self) -> Vec<Axis> {
        let intersects = [
            (Axis::Target, self.target.intersects(&other.target)),
            (Axis::Sender, self.sender.intersects(&other.sender)),
            (Axis::Source, self.source.intersects(&other.source)),
            (
                Axis::Destination,
                self.destination.intersects(&other.destination),
            ),
            (Axis::Host, self.host.intersects(&other.host)),
            (Axis::Service, self.services.intersects(&other.services)),
        ];
        intersects
            .into_iter()
            .filter(|(_, intersects)| !intersects)
            .map(|(axis, _)| axis)
            .collect()
    }

    /// The same box for any machine.
    pub(super) fn anonymous(&self) -> Self {
        let Self { sender, target, .. } = Self::all();
        Self {
            sender,
            target,
            ..self.clone()
        }
    }

    /// Two boxes that make up this one, cut on the first axis on which `by` does not cover it. `by` must meet it.
    pub(super) fn split(&self, by: &Self, how: Cut) -> Option<[Self; 2]> {
        let (mut a, mut b) = (self.clone(), self.clone());
        let done = cut(&mut a.services, &mut b.services, &by.services, how)
            || cut(&mut a.source, &mut b.source, &by.source, how)
            || cut(&mut a.destination, &mut b.destination, &by.destination, how)
            || cut(&mut a.host, &mut b.host, &by.host, how)
            || cut(&mut a.sender, &mut b.sender, &by.sender, how)
            || cut(&mut a.target, &mut b.target, &by.target, how);
        done.then_some([a, b])
    }

    /// At most one box for each axis.
    pub(super) fn minus(mut self, other: &Self) -> Vec<Self> {
        if !self.intersects(other) {
            return vec![self];
        }
        let mut left = Vec::new();
        while let Some([inside, outside]) = self.split(other, Cut::Around) {
            left.push(outside);
            self = inside;
        }
        left
    }
}

fn cut<T: Ord + Clone + Default>(
    a: &mut Ranges<T>,
    b: &mut Ranges<T>,
    by: &Ranges<T>,
    how: Cut,
) -> bool {
    if by.covers(a) {
        return false;
    }
    let inside = a.and(by);
    let middle = inside
        .edges()
        .get(inside.edges().len() / 2)
        .into_iter()
        .chain(inside.edges().first());
    let halves = middle
        .map(|edge| Ranges::starting(edge.clone()))
        .filter(|_| matches!(how, Cut::Through));
    *a = halves
        .map(|upper| b.and(&upper))
        .find(|half| !half.is_empty() && half != b)
        .unwrap_or(inside);
    *b = b.minus(a);
    true
}
