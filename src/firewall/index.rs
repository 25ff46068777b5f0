//! Finds the few boxes, of many, that may hold a given packet or meet a given box.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use super::Packets;
use crate::net::{Ranges, Reversed};

/// Slices of each axis. More of them give fewer false candidates, and cost one bit for each box.
const SLICES: usize = 1024;

pub(super) struct Index {
    services: Slices<u32>,
    addresses: [Slices<u128>; 2],
    names: [Slices<Reversed>; 3],
}

impl Index {
    pub fn new(boxes: &[&Packets]) -> Self {
        let addresses: [fn(&Packets) -> &Ranges<u128>; 2] =
            [|each| &each.source, |each| &each.destination];
        let names: [fn(&Packets) -> &Ranges<Reversed>; 3] =
            [|each| &each.host, |each| &each.sender, |each| &each.target];
        Self {
            services: Slices::new(boxes, |each| &each.services),
            addresses: addresses.map(|axis| Slices::new(boxes, axis)),
            names: names.map(|axis| Slices::new(boxes, axis)),
        }
    }

    /// The numbers below `limit`, in order, of the boxes that may hold the least packet of `packets`.
    pub fn near(&self, packets: &Packets, limit: usize) -> impl Iterator<Item = usize> {
        let ([source, destination], [host, sender, target]) = (&self.addresses, &self.names);
        let rows = [
            host.row(packets),
            destination.row(packets),
            source.row(packets),
            self.services.row(packets),
            sender.row(packets),
            target.row(packets),
        ];
        let words = (0..limit.div_ceil(64))
            .map(move |word| rows.iter().fold(u64::MAX, |all, row| all & row[word]));
        numbers(words).take_while(move |&number| number < limit)
    }

    /// The numbers, in order, of the boxes that may meet `packets`.
    pub fn meeting(&self, packets: &Packets) -> impl Iterator<Item = usize> + use<> {
        let mut words = self.services.touching(packets);
        let others = self
            .addresses
            .iter()
            .map(|axis| axis.touching(packets))
            .chain(self.names.iter().map(|axis| axis.touching(packets)));
        others.for_each(|row| {
            words
                .iter_mut()
                .zip(row)
                .for_each(|(word, other)| *word &= other)
        });
        numbers(words.into_iter())
    }
}

/// Those of the bits that are set.
fn numbers(words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    words.enumerate().flat_map(|(word, all)| {
        let rest = std::iter::successors(Some(all), |bits| Some(bits & bits.wrapping_sub(1)));
        rest.take_while(|&bits| bits != 0)
            .map(move |bits| word * 64 + bits.trailing_zeros() as usize)
    })
}

/// The runs of slices that `ranges` touches, with no slice in two of them.
fn touched<T: Ord + Clone + Default>(
    cuts: &[T],
    ranges: &Ranges<T>,
) -> impl Iterator<Item = Range<usize>> {
    let mut done = 0;
    ranges.spans().map(move |(first, end)| {
        let from = cuts.partition_point(|cut| cut <= first).max(done);
        done = end.map_or(cuts.len(), |end| cuts.partition_point(|cut| cut < end)) + 1;
        from..done
    })
}

/// One axis, cut so that each slice holds about as many edges. A slice's row has a bit for each box that touches it.
struct Slices<T> {
    axis: fn(&Packets) -> &Ranges<T>,
    cuts: Vec<T>,
    words: usize,
    rows: Vec<u64>,
}

impl<T: Ord + Clone + Default> Slices<T> {
    fn new(boxes: &[&Packets], axis: fn(&Packets) -> &Ranges<T>) -> Self {
        // A fixed stride would fall in step with numbered names, and see only those that end alike.
        let is_sampled = |number: usize| {
            BuildHasherDefault::<DefaultHasher>::new()
                .hash_one(number)
                .is_multiple_of((boxes.len() / SLICES + 1) as u64)
        };
        let sample = (0..boxes.len())
            .filter(|&number| is_sampled(number))
            .flat_map(|number| axis(boxes[number]).edges().iter().take(16));
        let mut edges = Vec::from_iter(sample);
        edges.sort_unstable();
        edges.dedup();
        let cuts = Vec::from_iter(
            edges
                .iter()
                .step_by(edges.len() / SLICES + 1)
                .map(|&edge| edge.clone()),
        );
        let words = boxes.len().div_ceil(64);

        // Flip a box's bit where it starts and after it ends; a running XOR then fills in the rows between.
        let mut rows = vec![0u64; (cuts.len() + 2) * words];
        for (number, each) in boxes.iter().enumerate() {
            for slice in touched(&cuts, axis(each)).flat_map(|run| [run.start, run.end]) {
                rows[slice * words + number / 64] ^= 1 << (number % 64);
            }
        }
        for i in words..rows.len() {
            rows[i] ^= rows[i - words];
        }
        Self {
            axis,
            cuts,
            words,
            rows,
        }
    }

    fn touching(&self, packets: &Packets) -> Vec<u64> {
        let mut all = vec![0; self.words];
        for slice in touched(&self.cuts, (self.axis)(packets)).flatten() {
            all.iter_mut()
                .zip(&self.rows[slice * self.words..])
                .for_each(|(word, own)| *word |= own);
        }
        all
    }

    fn row(&self, packets: &Packets) -> &[u64] {
        let first = (self.axis)(packets).edges().first();
        let slice = self.cuts.partition_point(|cut| Some(cut) <= first);
        &self.rows[slice * self.words..][..self.words]
    }
}
