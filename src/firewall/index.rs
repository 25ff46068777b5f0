//! An index that finds, among many boxes, the few that may hold a packet or intersect another box.
//!
//! Each axis is cut into slices. Each slice has a row of bits, with one bit for every box, which is
//! set if the box has a value in that slice. A box is a candidate if its bit is set on every axis.
//! A candidate may still miss, so callers compare it themselves.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use super::Packets;
use crate::net::{Ranges, Reversed};

/// The most slices on one axis. More slices give fewer false candidates, and each slice costs one
/// bit for every box.
const MAX_SLICES: usize = 1024;
/// How many edges of one box are considered in choosing where to cut an axis.
const SAMPLED_EDGES_PER_BOX: usize = 16;
const WORD_BITS: usize = u64::BITS as usize;

/// Boxes are known by their number, which is their position in the list given to `new`.
pub(super) struct BoxIndex {
    services: AxisIndex<u32>,
    source: AxisIndex<u128>,
    destination: AxisIndex<u128>,
    host: AxisIndex<Reversed>,
    sender: AxisIndex<Reversed>,
    target: AxisIndex<Reversed>,
}

impl BoxIndex {
    pub fn new(boxes: &[&Packets]) -> Self {
        Self {
            services: AxisIndex::new(boxes, |packets| &packets.services),
            source: AxisIndex::new(boxes, |packets| &packets.source),
            destination: AxisIndex::new(boxes, |packets| &packets.destination),
            host: AxisIndex::new(boxes, |packets| &packets.host),
            sender: AxisIndex::new(boxes, |packets| &packets.sender),
            target: AxisIndex::new(boxes, |packets| &packets.target),
        }
    }

    /// The numbers of the boxes that may hold the first packet of `packets`, in ascending order.
    /// Only numbers below `limit` are returned.
    pub fn may_hold_first_of(
        &self,
        packets: &Packets,
        limit: usize,
    ) -> impl Iterator<Item = usize> {
        let rows = [
            self.host.row_of_first_value(packets),
            self.destination.row_of_first_value(packets),
            self.source.row_of_first_value(packets),
            self.services.row_of_first_value(packets),
            self.sender.row_of_first_value(packets),
            self.target.row_of_first_value(packets),
        ];
        // The rows are combined lazily, because the caller often stops at an early candidate.
        let common_bits = move |word: usize| rows.iter().fold(u64::MAX, |all, row| all & row[word]);
        let words = (0..limit.div_ceil(WORD_BITS)).map(common_bits);
        box_numbers(words).take_while(move |&number| number < limit)
    }

    /// The numbers of the boxes that may intersect `packets`, in ascending order.
    pub fn may_intersect(&self, packets: &Packets) -> impl Iterator<Item = usize> + use<> {
        let mut words = self.services.union_of_rows(packets);
        keep_common_bits(&mut words, &self.source.union_of_rows(packets));
        keep_common_bits(&mut words, &self.destination.union_of_rows(packets));
        keep_common_bits(&mut words, &self.host.union_of_rows(packets));
        keep_common_bits(&mut words, &self.sender.union_of_rows(packets));
        keep_common_bits(&mut words, &self.target.union_of_rows(packets));
        box_numbers(words.into_iter())
    }
}

fn keep_common_bits(words: &mut [u64], row: &[u64]) {
    for (word, other) in words.iter_mut().zip(row) {
        *word &= other;
    }
}

/// The numbers of the boxes whose bits are set in a row.
fn box_numbers(words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    words
        .enumerate()
        .flat_map(|(number, word)| set_bits(word).map(move |bit| number * WORD_BITS + bit))
}

/// The positions of the bits that are set in `word`, from the lowest.
fn set_bits(word: u64) -> impl Iterator<Item = usize> {
    let clear_lowest_bit = |bits: &u64| Some(bits & bits.wrapping_sub(1));
    std::iter::successors(Some(word), clear_lowest_bit)
        .take_while(|&bits| bits != 0)
        .map(|bits| bits.trailing_zeros() as usize)
}

/// Picks the set of one axis out of a box.
type AxisValues<T> = fn(&Packets) -> &Ranges<T>;

/// The slices of one axis, and their rows of bits.
struct AxisIndex<T> {
    values: AxisValues<T>,
    /// The first value of every slice but the first, in ascending order.
    cuts: Vec<T>,
    words_per_row: usize,
    /// The rows of all slices, one after another.
    rows: Vec<u64>,
}

impl<T: Ord + Clone + Default> AxisIndex<T> {
    fn new(boxes: &[&Packets], values: AxisValues<T>) -> Self {
        let cuts = choose_cuts(boxes, values);
        let words_per_row = boxes.len().div_ceil(WORD_BITS);

        // Flip a box's bit in the row where it starts and in the row after it ends. A running XOR
        // then fills in the rows between. The boxes that end in the last slice need one extra row.
        let slice_count = cuts.len() + 1;
        let mut rows = vec![0u64; (slice_count + 1) * words_per_row];
        for (number, packets) in boxes.iter().enumerate() {
            let word = number / WORD_BITS;
            let bit = 1 << (number % WORD_BITS);
            for slices in touched_slices(&cuts, values(packets)) {
                rows[slices.start * words_per_row + word] ^= bit;
                rows[slices.end * words_per_row + word] ^= bit;
            }
        }
        for i in words_per_row..rows.len() {
            rows[i] ^= rows[i - words_per_row];
        }
        Self {
            values,
            cuts,
            words_per_row,
            rows,
        }
    }

    /// A row with the bit of every box that shares a slice with `packets`.
    fn union_of_rows(&self, packets: &Packets) -> Vec<u64> {
        let mut union = vec![0; self.words_per_row];
        for slice in touched_slices(&self.cuts, (self.values)(packets)).flatten() {
            for (word, other) in union.iter_mut().zip(self.row(slice)) {
                *word |= other;
            }
        }
        union
    }

    /// The row of the slice that holds the lowest value of `packets`.
    fn row_of_first_value(&self, packets: &Packets) -> &[u64] {
        let first = (self.values)(packets).edges().first();
        self.row(self.cuts.partition_point(|cut| Some(cut) <= first))
    }

    fn row(&self, slice: usize) -> &[u64] {
        let start = slice * self.words_per_row;
        &self.rows[start..start + self.words_per_row]
    }
}

/// Where to cut an axis so that each slice holds about the same number of the boxes' edges.
fn choose_cuts<T: Ord + Clone + Default>(boxes: &[&Packets], values: AxisValues<T>) -> Vec<T> {
    // The boxes are sampled by a hash. A fixed stride would fall in step with numbered names, and
    // would see only the names that end alike.
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    let sample_one_in = (boxes.len() / MAX_SLICES + 1) as u64;
    let mut edges = Vec::new();
    for (number, packets) in boxes.iter().enumerate() {
        if hasher.hash_one(number).is_multiple_of(sample_one_in) {
            edges.extend(values(packets).edges().iter().take(SAMPLED_EDGES_PER_BOX));
        }
    }
    edges.sort_unstable();
    edges.dedup();
    let edges_per_slice = edges.len() / MAX_SLICES + 1;
    edges
        .into_iter()
        .step_by(edges_per_slice)
        .cloned()
        .collect()
}

/// The runs of slices in which `ranges` has a value. No slice is in two runs.
fn touched_slices<T: Ord + Clone + Default>(
    cuts: &[T],
    ranges: &Ranges<T>,
) -> impl Iterator<Item = Range<usize>> {
    let mut next_slice = 0;
    ranges.spans().map(move |(first, end)| {
        let first_slice = cuts.partition_point(|cut| cut <= first).max(next_slice);
        let last_slice = match end {
            Some(end) => cuts.partition_point(|cut| cut < end),
            None => cuts.len(),
        };
        next_slice = last_slice + 1;
        first_slice..next_slice
    })
}
