//! A bucket-based priority queue that pops in exact order and is fast when priorities increase slowly.
//!
//! Most new entries are within two edge costs of the minimum priority. They are appended to a ring of narrow
//! buckets without a data-dependent branch, and a bucket is sorted when it becomes the current one.
//! Entries outside the range of the ring, as under an inconsistent or weighted heuristic, go to a
//! heap. The bucket width therefore affects only the speed, never the order.

use super::entry::{BUCKET_COUNT, FrontierEntry, Ring, convert_float_order};
use super::heap::HybridHeap;
use crate::space::{CostScale, iter_set_bits};

/// The maximum capacity that an emptied bucket retains.
const SMALL_BUCKET_CAPACITY: usize = 256;

/// The open list of a best-first search.
pub struct Frontier<E: FrontierEntry> {
    /// Adding this to a priority leaves its bucket number in the low bits, which is faster than a cast.
    rounding_offset: f64,
    /// For integer priorities, the base-2 logarithm of the bucket width.
    bucket_shift: u32,
    /// The number of slots in use minus 1, which masks a bucket number to its slot.
    slot_mask: usize,
    /// The number of the current bucket.
    cursor: u64,
    /// Sorted from index `head`. The entries before it have been popped.
    current_bucket: Vec<E>,
    head: usize,
    /// At least every key in `current_bucket`, and at most every key in `ring`.
    boundary_key: E::Key,
    ring: Ring<E>,
    /// Emptied large buckets, reused when a small bucket overflows.
    spare_large_buckets: Vec<Vec<E>>,
    /// One bit per non-empty bucket of the ring.
    occupied: [u64; BUCKET_COUNT / 64],
    overflow_heap: HybridHeap<E>,
    len: usize,
}

impl<E: FrontierEntry> Frontier<E> {
    /// Returns an empty frontier sized for `scale`. Under a consistent heuristic, f increases by at most twice the
    /// maximum edge cost, and the ring spans slightly more. If edge costs vary widely, the ring has more buckets,
    /// so that a bucket still rarely holds two priorities.
    pub fn new(scale: &CostScale) -> Self {
        let slot_count = ((360.0 * scale.get_max_scaled_edge_cost()
            / scale.get_min_scaled_edge_cost())
        .clamp(512.0, BUCKET_COUNT as f64) as usize)
            .next_power_of_two();
        let bucket_width = (2.1 * scale.get_max_scaled_edge_cost() / slot_count as f64)
            .max(1e-200)
            .log2()
            .ceil()
            .exp2();
        let rounding_offset = 1.5 * 2f64.powi(52) * bucket_width;
        Self {
            rounding_offset,
            slot_mask: slot_count - 1,
            bucket_shift: bucket_width.log2().clamp(0.0, 62.0) as u32,
            cursor: if E::IS_INTEGER { 0 } else { rounding_offset.to_bits() },
            current_bucket: Vec::new(),
            boundary_key: E::Key::default(),
            head: 0,
            ring: E::with_ring_pool(Vec::pop)
                .flatten()
                .unwrap_or_else(|| vec![Vec::new(); BUCKET_COUNT].into()),
            spare_large_buckets: Vec::new(),
            occupied: [0; BUCKET_COUNT / 64],
            overflow_heap: HybridHeap::new(),
            len: 0,
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Returns the bucket number of `rank`, which is monotone for non-negative ranks.
    #[inline(always)]
    fn get_bucket_number(&self, rank: i64) -> u64 {
        if E::IS_INTEGER {
            rank as u64 >> self.bucket_shift
        } else {
            (f64::from_bits(rank as u64) + self.rounding_offset).to_bits()
        }
    }

    /// Adds an entry for `node`. Equal priorities are popped by ascending `tie_key`, and then by `sequence_number`,
    /// which must increase with each push. `priority` must not be -0. The position of a NaN is unspecified.
    #[inline(always)]
    pub fn push(&mut self, priority: f64, tie_key: u64, sequence_number: u32, node: u32) {
        self.push_rank(priority.to_bits() as i64, tie_key, sequence_number, node);
    }

    /// Like [`Self::push`], with `rank` as the bits of the priority, or as the priority itself for integer entries.
    #[inline(always)]
    pub fn push_rank(&mut self, rank: i64, tie_key: u64, sequence_number: u32, node: u32) {
        self.len += 1;
        let payload = u64::from(sequence_number) << 32 | u64::from(node);
        let bucket_number = self.get_bucket_number(rank);
        // `boundary_key` is never negative, so every negative priority goes to the heap.
        if E::new(rank, tie_key, payload).get_key() < self.boundary_key
            || bucket_number.wrapping_sub(self.cursor) > self.slot_mask as u64
        {
            return self.push_overflow(convert_float_order(rank), tie_key, payload);
        }
        let slot = bucket_number as usize & self.slot_mask & (BUCKET_COUNT - 1);
        self.occupied[slot / 64] |= 1 << (slot % 64);
        let bucket = &mut self.ring[slot];
        if bucket.len() == bucket.capacity() {
            return self.grow_and_push(slot, rank, tie_key, payload);
        }
        bucket.push(E::new(rank, tie_key, payload));
    }

    // The next two functions take the fields of an entry, so that `push` need not spill it to the stack.

    #[cold]
    fn grow_and_push(&mut self, slot: usize, rank: i64, tie_key: u64, payload: u64) {
        let bucket = &mut self.ring[slot];
        if let Some(mut large_bucket) =
            self.spare_large_buckets.pop_if(|_| bucket.len() == SMALL_BUCKET_CAPACITY)
        {
            large_bucket.append(bucket);
            *bucket = large_bucket;
        }
        bucket.reserve(16);
        bucket.push(E::new(rank, tie_key, payload));
    }

    /// Pushes an entry that is outside the range of the ring onto the heap.
    #[inline(never)]
    fn push_overflow(&mut self, rank: i64, tie_key: u64, payload: u64) {
        self.overflow_heap.push(E::new(rank, tie_key, payload));
    }

    /// Makes the next non-empty bucket current. If the ring is empty, moves it to the minimum of the heap.
    #[inline(never)]
    fn advance_bucket(&mut self) {
        if self.len == self.overflow_heap.len() {
            if let Some(first) = self.overflow_heap.peek().filter(|first| first.get_rank() >= 0) {
                self.cursor = self.get_bucket_number(first.get_rank());
                self.boundary_key = first.get_key();
            }
            return;
        }
        let slot = loop {
            let start_slot = self.cursor as usize & self.slot_mask & (BUCKET_COUNT - 1);
            let bits = self.occupied[start_slot / 64] >> (start_slot % 64);
            if bits != 0 {
                self.cursor += u64::from(bits.trailing_zeros());
                break self.cursor as usize & self.slot_mask & (BUCKET_COUNT - 1);
            }
            self.cursor += 64 - start_slot as u64 % 64;
        };
        self.occupied[slot / 64] &= !(1 << (slot % 64));
        self.current_bucket.clear();
        self.head = 0;
        if self.current_bucket.capacity() > SMALL_BUCKET_CAPACITY {
            self.spare_large_buckets.push(std::mem::take(&mut self.current_bucket));
        }
        std::mem::swap(&mut self.current_bucket, &mut self.ring[slot]);
        // A bucket nearly always holds one priority, and is then already sorted.
        self.boundary_key = self.current_bucket[0].get_key();
        if self.current_bucket[1..].iter().any(|entry| entry.get_key() != self.boundary_key) {
            self.current_bucket.sort_unstable();
            self.boundary_key = self.current_bucket[self.current_bucket.len() - 1].get_key();
        }
    }

    /// Returns the next entry to pop, and whether it is in the heap.
    #[inline(always)]
    fn peek_with_source(&mut self) -> Option<(E, bool)> {
        if self.head >= self.current_bucket.len() {
            self.advance_bucket();
        }
        let bucket_entry = self.current_bucket.get(self.head).copied();
        if self.overflow_heap.len() == 0 {
            return bucket_entry.map(|bucket_entry| (bucket_entry, false));
        }
        let heap_entry = self.overflow_heap.peek()?;
        Some(
            bucket_entry
                .filter(|bucket_entry| *bucket_entry < heap_entry)
                .map_or((heap_entry, true), |bucket_entry| (bucket_entry, false)),
        )
    }

    pub fn peek(&mut self) -> Option<E> {
        self.peek_with_source().map(|(entry, _)| entry)
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<E> {
        let (entry, is_in_heap) = self.peek_with_source()?;
        if is_in_heap {
            self.overflow_heap.pop();
        } else {
            self.head += 1;
        }
        self.len -= 1;
        Some(entry)
    }

    /// Returns all entries, in unspecified order.
    pub fn iter(&self) -> impl Iterator<Item = E> {
        self.current_bucket[self.head..]
            .iter()
            .chain(self.ring.iter().flatten())
            .chain(self.overflow_heap.iter())
            .copied()
    }
}

impl<E: FrontierEntry> Drop for Frontier<E> {
    fn drop(&mut self) {
        for (word, &bits) in self.occupied.iter().enumerate() {
            for slot in iter_set_bits(bits).map(|bit| 64 * word + bit) {
                self.ring[slot].clear();
                self.ring[slot].shrink_to(SMALL_BUCKET_CAPACITY);
            }
        }
        // During thread exit the thread-local pool is unavailable, and the ring is freed instead.
        E::with_ring_pool(|pool| pool.push(std::mem::take(&mut self.ring)));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::search::entry::TieBreakEntry;

    fn generate_priority() -> impl Strategy<Value = f64> {
        prop_oneof![
            4 => (0..8).prop_map(f64::from),
            4 => 0.0..0.004,
            4 => -3.0..9.0,
            1 => prop::sample::select(vec![f64::INFINITY, f64::NEG_INFINITY, 1e300, -1e300]),
        ]
    }

    /// Generates operations: `Some((priority, tie_key))` for a push, and `None` for a pop.
    fn generate_operations() -> impl Strategy<Value = Vec<Option<(f64, u64)>>> {
        prop::collection::vec(prop::option::weighted(0.65, (generate_priority(), 0..3u64)), 0..600)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..Default::default() })]
        #[test]
        fn pop_order_matches_a_sorted_list(operations in generate_operations()) {
            let mut frontier = Frontier::<TieBreakEntry>::new(&CostScale::new_identity([1.0]));
            let mut expected = Vec::new();
            for (sequence_number, operation) in (0..).zip(operations.into_iter().chain([None; 600])) {
                if let Some((priority, tie_key)) = operation {
                    frontier.push(priority, tie_key, sequence_number, 0);
                    expected.push((priority, tie_key, sequence_number));
                } else {
                    expected.sort_by(|a, b| b.partial_cmp(a).unwrap());
                    let actual = frontier.pop().map(|entry| {
                        (entry.get_priority(), entry.get_key() as u64, entry.get_sequence_number())
                    });
                    prop_assert_eq!(actual, expected.pop());
                }
                prop_assert_eq!(frontier.len(), expected.len());
            }
        }
    }
}
