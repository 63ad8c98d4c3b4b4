//! Reproducible random numbers.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// A seeded random number generator. It samples from raw bits, because the sampling algorithms of a library may
/// change between versions.
pub struct SeededRng(ChaCha8Rng);

impl SeededRng {
    /// Returns the generator for `stream` of `seed`. Different streams are independent.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(stream);
        Self(rng)
    }

    /// Returns a uniformly distributed integer in `0..bound`.
    pub fn sample_index(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    /// Returns a uniformly distributed number in `0.0..1.0`.
    pub fn sample_fraction(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / 4_294_967_296.0
    }

    /// Removes and returns a random element of `items`, or returns `None` if `items` is empty.
    pub fn remove_random<T>(&mut self, items: &mut Vec<T>) -> Option<T> {
        (!items.is_empty()).then(|| items.swap_remove(self.sample_index(items.len())))
    }
}
