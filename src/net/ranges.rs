//! Sets of numbers, held as sorted ranges. Addresses, ports and protocols are all such sets.

/// Inclusive ranges in order, with a gap between any two.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Ranges(Vec<(u128, u128)>);

impl Ranges {
    pub fn span(first: u128, last: u128) -> Self {
        Self::from_iter([(first, last)])
    }

    pub fn spans(&self) -> &[(u128, u128)] {
        &self.0
    }

    pub fn covers(&self, other: &Self) -> bool {
        let holds =
            |&(first, last): &(u128, u128)| self.reaching(first).first().is_some_and(|r| r.0 <= first && last <= r.1);
        other.0.iter().all(holds)
    }

    pub fn minus(&self, other: &Self) -> Self {
        let mut left = Vec::new();
        for &(first, last) in &self.0 {
            let mut next = Some(first);
            for cut in other.reaching(first).iter().take_while(|cut| cut.0 <= last) {
                left.extend(next.filter(|&next| next < cut.0).map(|next| (next, cut.0 - 1)));
                next = cut.1.checked_add(1);
            }
            left.extend(next.filter(|&next| next <= last).map(|next| (next, last)));
        }
        Self(left)
    }

    /// The ranges that end at or after `number`.
    fn reaching(&self, number: u128) -> &[(u128, u128)] {
        &self.0[self.0.partition_point(|range| range.1 < number)..]
    }
}

impl FromIterator<(u128, u128)> for Ranges {
    fn from_iter<I: IntoIterator<Item = (u128, u128)>>(ranges: I) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|(first, last)| first <= last).collect();
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let joins = next.0 <= kept.1.saturating_add(1);
            if joins {
                kept.1 = kept.1.max(next.1);
            }
            joins
        });
        Self(ranges)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_neighbours_and_cuts_exactly() {
        let set = Ranges::from_iter([(5, 9), (0, 4), (20, u128::MAX)]);
        assert_eq!(set.spans(), [(0, 9), (20, u128::MAX)]);
        assert_eq!(
            set.minus(&Ranges::from_iter([(3, 3), (9, 21), (30, u128::MAX)])).spans(),
            [(0, 2), (4, 8), (22, 29)]
        );
        assert!(set.covers(&Ranges::span(2, 9)) && !set.covers(&Ranges::span(2, 10)));
    }
}
