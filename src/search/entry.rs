//! Frontier entries. Their ordering is the order in which they are popped.

use std::cell::RefCell;

/// Converts the `bits` of an `f64` to an integer with the same ordering. The function is its own inverse.
#[inline(always)]
pub(super) fn convert_float_order(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

/// An entry of the frontier, ordered by priority, then by tie key, then by sequence number.
pub trait FrontierEntry: Copy + Ord + 'static {
    /// The sort key without the sequence number.
    type Key: Copy + Ord + Default;
    /// True if the rank is the scaled integer priority itself, and false if it encodes an `f64`.
    const IS_INTEGER: bool = false;

    /// Returns an entry. `rank` is an integer with the same ordering as the priority. `payload` holds the
    /// sequence number in its high 32 bits and the node id in its low 32 bits.
    fn new(rank: i64, tie_key: u64, payload: u64) -> Self;
    /// Returns the rank and the tie key as one value.
    fn get_key(self) -> Self::Key;
    /// Returns the `rank` that was passed to [`Self::new`].
    fn get_rank(self) -> i64;
    /// Returns the `payload` that was passed to [`Self::new`].
    fn get_payload(self) -> u64;
    /// Calls `action` with this thread's pool of rings, whose buckets earlier searches have already allocated.
    /// Returns its result, or `None` during thread exit.
    fn with_ring_pool<T>(action: impl FnOnce(&mut Vec<Ring<Self>>) -> T) -> Option<T>;

    /// Returns the position of this entry in push order. Only the latest entry of a node is live.
    #[inline(always)]
    fn get_sequence_number(self) -> u32 {
        (self.get_payload() >> 32) as u32
    }

    /// Returns the id of the node.
    #[inline(always)]
    fn get_node(self) -> u32 {
        self.get_payload() as u32
    }

    /// Returns the scaled priority.
    #[inline(always)]
    fn get_priority(self) -> f64 {
        if Self::IS_INTEGER {
            self.get_rank() as f64
        } else {
            f64::from_bits(convert_float_order(self.get_rank()) as u64)
        }
    }
}

/// The number of buckets in a [`Ring`].
pub(super) const BUCKET_COUNT: usize = 4096;

/// The circular array of buckets of a frontier.
pub type Ring<E> = Box<[Vec<E>]>;

macro_rules! impl_ring_pool {
    ($entry:ty) => {
        fn with_ring_pool<T>(action: impl FnOnce(&mut Vec<Ring<Self>>) -> T) -> Option<T> {
            thread_local! {
                static RING_POOL: RefCell<Vec<Ring<$entry>>> = const { RefCell::new(Vec::new()) };
            }
            RING_POOL.try_with(|pool| action(&mut pool.borrow_mut())).ok()
        }
    };
}

macro_rules! define_fifo_entry {
    ($name:ident, $is_integer:literal, $doc:literal) => {
        #[doc = $doc]
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name(i128);

        impl FrontierEntry for $name {
            type Key = i64;
            const IS_INTEGER: bool = $is_integer;

            #[inline(always)]
            fn new(rank: i64, _tie_key: u64, payload: u64) -> Self {
                Self(i128::from(rank) << 64 | i128::from(payload))
            }

            #[inline(always)]
            fn get_key(self) -> i64 {
                self.get_rank()
            }

            #[inline(always)]
            fn get_rank(self) -> i64 {
                (self.0 >> 64) as i64
            }

            #[inline(always)]
            fn get_payload(self) -> u64 {
                self.0 as u64
            }

            impl_ring_pool!($name);
        }
    };
}
define_fifo_entry!(
    FifoEntry,
    false,
    "An entry with first-in, first-out ties. It is a single integer, so comparison needs no branch."
);
define_fifo_entry!(
    IntegerEntry,
    true,
    "A [`FifoEntry`] with an integer priority, which is pushed without floating-point operations."
);

/// An entry that supports every tie-break.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TieBreakEntry {
    rank: i64,
    tie_key: u64,
    payload: u64,
}

impl FrontierEntry for TieBreakEntry {
    type Key = i128;

    #[inline(always)]
    fn new(rank: i64, tie_key: u64, payload: u64) -> Self {
        Self { rank, tie_key, payload }
    }

    #[inline(always)]
    fn get_key(self) -> i128 {
        i128::from(self.rank) << 64 | i128::from(self.tie_key)
    }

    #[inline(always)]
    fn get_rank(self) -> i64 {
        self.rank
    }

    #[inline(always)]
    fn get_payload(self) -> u64 {
        self.payload
    }

    impl_ring_pool!(TieBreakEntry);
}
