//! The representation of states.

use std::fmt::Debug;
use std::hash::Hash;

/// A state of any domain, packed into an integer.
pub type PackedState = u128;

/// A `Copy` state that converts losslessly to a [`PackedState`].
pub trait State:
    Copy + Eq + Ord + Hash + Debug + Send + Sync + Into<PackedState> + 'static
{
    /// Returns the state that `into` converted to `packed`.
    fn from_packed(packed: PackedState) -> Self;
}

macro_rules! impl_state {
    ($($integer:ty),*) => {$(
        impl State for $integer {
            #[inline(always)]
            fn from_packed(packed: PackedState) -> Self {
                packed as Self
            }
        }
    )*};
}
impl_state!(u32, u64, u128);
