//! Sets of ordered values, held as ranges. Addresses, services and names are all such sets.

use std::sync::Arc;

/// The values at which membership flips, in order. After an odd number of them, the set runs to the end.
///
/// Copies share their edges, so a long list costs the same in one rule as in a thousand.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Ranges<T>(Arc<[T]>);

/// `T::default()` must be the least value.
impl<T: Ord + Clone + Default> Ranges<T> {
    pub fn all() -> Self {
        Self::starting(T::default())
    }

    pub fn starting(first: T) -> Self {
        Self(Arc::new([first]))
    }

    /// Each span is its first value and the first one after it, if there is one.
    pub fn of(spans: impl IntoIterator<Item = (T, Option<T>)>) -> Self {
        let mut spans: Vec<_> = spans
            .into_iter()
            .filter(|(first, end)| precedes(first, end.as_ref()))
            .collect();
        spans.sort_unstable();
        spans.dedup_by(|next, kept| {
            let joins = kept.1.as_ref().is_none_or(|end| next.0 <= *end);
            if joins {
                kept.1 = kept.1.take().zip(next.1.take()).map(|(a, b)| a.max(b));
            }
            joins
        });
        Self(
            spans
                .into_iter()
                .flat_map(|(first, end)| std::iter::once(first).chain(end))
                .collect(),
        )
    }

    pub fn union<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self
    where
        T: 'a,
    {
        match Vec::from_iter(sets).as_slice() {
            [only] => Self::clone(only),
            sets => Self::of(
                sets.iter()
                    .flat_map(|set| set.spans())
                    .map(|(first, end)| (first.clone(), end.cloned())),
            ),
        }
    }

    pub fn edges(&self) -> &[T] {
        &self.0
    }

    pub fn spans(&self) -> impl Iterator<Item = (&T, Option<&T>)> {
        self.0.chunks(2).map(|span| (&span[0], span.get(1)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_all(&self) -> bool {
        *self.0 == [T::default()]
    }

    /// Whether the least member of `other` is in this set.
    pub fn holds_first_of(&self, other: &Self) -> bool {
        other.0.first().is_some_and(|first| self.at(first).0)
    }

    pub fn intersects(&self, other: &Self) -> bool {
        let (short, long) = if self.0.len() <= other.0.len() {
            (self, other)
        } else {
            (other, self)
        };
        short.spans().any(|(first, end)| {
            let (inside, flip) = long.at(first);
            inside || flip.is_some_and(|flip| precedes(flip, end))
        })
    }

    pub fn covers(&self, other: &Self) -> bool {
        other.spans().all(|(first, end)| {
            let (inside, flip) = self.at(first);
            inside && flip.is_none_or(|flip| !precedes(flip, end))
        })
    }

    pub fn and(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a && b)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a || b)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a && !b)
    }

    /// Whether `value` is a member, and the next value at which that changes.
    fn at(&self, value: &T) -> (bool, Option<&T>) {
        let passed = self.0.partition_point(|edge| edge <= value);
        (passed % 2 == 1, self.0.get(passed))
    }

    fn combine(&self, other: &Self, keep: fn(bool, bool) -> bool) -> Self {
        let (mut i, mut j, mut edges) = (0, 0, Vec::new());
        while let Some(edge) = self.0.get(i).into_iter().chain(other.0.get(j)).min() {
            i += usize::from(self.0.get(i) == Some(edge));
            j += usize::from(other.0.get(j) == Some(edge));
            if keep(i % 2 == 1, j % 2 == 1) != (edges.len() % 2 == 1) {
                edges.push(edge.clone());
            }
        }
        Self(edges.into())
    }
}

fn precedes<T: Ord>(value: &T, end: Option<&T>) -> bool {
    end.is_none_or(|end| value < end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_neighbours_and_cuts_exactly() {
        let set = Ranges::of([
            (5u8, Some(10)),
            (0, Some(5)),
            (20, None),
            (25, Some(30)),
            (7, Some(7)),
        ]);
        assert_eq!(set.edges(), [0, 10, 20]);
        assert_eq!(
            set.minus(&Ranges::of([(3, Some(4)), (9, Some(22)), (30, None)]))
                .edges(),
            [0, 3, 4, 9, 22, 30]
        );
        assert!(
            set.covers(&Ranges::of([(2, Some(10))])) && !set.covers(&Ranges::of([(2, Some(11))]))
        );
        assert!(
            set.intersects(&Ranges::of([(10, Some(21))]))
                && !set.intersects(&Ranges::of([(10, Some(20))]))
        );
    }
}
