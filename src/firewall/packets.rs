//! Sets of packets in the shape that a firewall rule describes.
//!
//! A rule gives a set of values on each of six axes, such as the source and the service, and
//! matches every combination of them. The engine calls such a set of packets a box.

use std::sync::LazyLock;

use crate::net::{Addresses, Names, Ranges, Services};

/// A box of packets: every combination of one member from each of six sets.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Packets {
    /// Protocols and destination ports.
    pub services: Services,
    pub source: Addresses,
    pub destination: Addresses,
    /// The host names that the packets are addressed to.
    pub host: Names,
    /// The network tags and service accounts of the sending machine. A machine has several, and a
    /// rule matches if it names any one of them.
    pub sender: Names,
    /// The network tags and service accounts of the machine that the rule is enforced on.
    pub target: Names,
}

/// One of the six fields of [`Packets`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Axis {
    Target,
    Sender,
    Source,
    Destination,
    Host,
    Service,
}

/// Whether `$method` is true for the sets of the two boxes on every axis.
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

/// The box that results from combining the sets of two boxes with `$method`, axis by axis.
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

/// Where to cut a box that another box overlaps.
#[derive(Clone, Copy)]
pub(super) enum Cut {
    /// Separates the values that the other box holds from the rest.
    AroundOverlap,
    /// Cuts at one edge of the other box. This also divides any further boxes between the halves.
    AtEdge,
}

/// The two boxes that a box was cut into.
pub(super) struct Halves {
    /// The overlap with the other box, or the values from the edge on.
    pub selected: Packets,
    pub rest: Packets,
}

impl Packets {
    pub fn all() -> Self {
        static ALL: LazyLock<Packets> = LazyLock::new(|| Packets {
            services: Services::all(),
            source: Addresses::all(),
            destination: Addresses::all(),
            host: Names::all(),
            sender: Names::all(),
            target: Names::all(),
        });
        ALL.clone()
    }

    /// A box is empty if any one of its sets is empty.
    pub fn is_empty(&self) -> bool {
        !self.holds_first_of(self)
    }

    pub fn intersects(&self, other: &Self) -> bool {
        on_every_axis!(self.intersects(other))
    }

    /// Whether every packet of `other` is in this box.
    pub fn covers(&self, other: &Self) -> bool {
        on_every_axis!(self.covers(other))
    }

    /// Whether this box holds the first packet of `other`, which has its lowest value on each axis.
    pub(super) fn holds_first_of(&self, other: &Self) -> bool {
        on_every_axis!(self.holds_first_of(other))
    }

    /// The packets that are in both boxes.
    pub fn and(&self, other: &Self) -> Self {
        from_every_axis!(self.and(other))
    }

    /// The smallest box that holds both boxes.
    pub(super) fn bounding_box(&self, other: &Self) -> Self {
        from_every_axis!(self.or(other))
    }

    /// The axes on which the two boxes have no value in common.
    pub(super) fn misses(&self, other: &Self) -> Vec<Axis> {
        let mut axes = Vec::new();
        if !self.target.intersects(&other.target) {
            axes.push(Axis::Target);
        }
        if !self.sender.intersects(&other.sender) {
            axes.push(Axis::Sender);
        }
        if !self.source.intersects(&other.source) {
            axes.push(Axis::Source);
        }
        if !self.destination.intersects(&other.destination) {
            axes.push(Axis::Destination);
        }
        if !self.host.intersects(&other.host) {
            axes.push(Axis::Host);
        }
        if !self.services.intersects(&other.services) {
            axes.push(Axis::Service);
        }
        axes
    }

    /// The same box without its conditions on network tags and service accounts.
    pub(super) fn for_any_machine(&self) -> Self {
        let all = Self::all();
        Self {
            sender: all.sender,
            target: all.target,
            ..self.clone()
        }
    }

    /// Cuts this box in two, on the first axis on which `by` does not cover it. Returns `None` if
    /// `by` covers the whole box. The two boxes must intersect.
    pub(super) fn split(&self, by: &Self, how: Cut) -> Option<Halves> {
        let mut a = self.clone();
        let mut b = self.clone();
        let was_cut = cut(&mut a.services, &mut b.services, &by.services, how)
            || cut(&mut a.source, &mut b.source, &by.source, how)
            || cut(&mut a.destination, &mut b.destination, &by.destination, how)
            || cut(&mut a.host, &mut b.host, &by.host, how)
            || cut(&mut a.sender, &mut b.sender, &by.sender, how)
            || cut(&mut a.target, &mut b.target, &by.target, how);
        if !was_cut {
            return None;
        }
        Some(Halves {
            selected: a,
            rest: b,
        })
    }

    /// The packets of this box that are not in `other`, as at most one box for each axis.
    pub(super) fn minus(mut self, other: &Self) -> Vec<Self> {
        if !self.intersects(other) {
            return vec![self];
        }
        let mut outside = Vec::new();
        while let Some(halves) = self.split(other, Cut::AroundOverlap) {
            outside.push(halves.rest);
            self = halves.selected;
        }
        outside
    }
}

/// Divides the values of one axis between `selected` and `rest`, which must both hold all of them
/// at first. Returns false, and changes nothing, if `by` covers the values.
fn cut<T: Ord + Clone + Default>(
    selected: &mut Ranges<T>,
    rest: &mut Ranges<T>,
    by: &Ranges<T>,
    how: Cut,
) -> bool {
    if by.covers(selected) {
        return false;
    }
    let overlap = selected.and(by);
    *selected = match how {
        Cut::AroundOverlap => overlap,
        Cut::AtEdge => upper_part(selected, &overlap).unwrap_or(overlap),
    };
    *rest = rest.minus(selected);
    true
}

/// The `values` from the middle edge of `overlap` on, or else from its first edge on. Returns
/// `None` if neither edge has values on both of its sides.
fn upper_part<T: Ord + Clone + Default>(
    values: &Ranges<T>,
    overlap: &Ranges<T>,
) -> Option<Ranges<T>> {
    let edges = overlap.edges();
    let middle = edges.get(edges.len() / 2);
    for edge in middle.into_iter().chain(edges.first()) {
        let upper = values.and(&Ranges::starting(edge.clone()));
        if !upper.is_empty() && upper != *values {
            return Some(upper);
        }
    }
    None
}
