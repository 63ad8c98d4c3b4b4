//! Sets of small integers that are stored as the bits of a `u64`.

/// Returns the indices of the set bits in `bits`, in ascending order.
pub fn iter_set_bits(mut bits: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
