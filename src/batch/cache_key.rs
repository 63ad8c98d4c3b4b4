//! The cache key of a job: a hash of all inputs that its result depends on.

use std::fmt::Debug;

/// The version of hstar and a hash of its source code.
pub const BUILD_ID: &str = env!("HSTAR_BUILD");

/// A hash of a job's inputs and of [`BUILD_ID`].
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct CacheKey(pub(super) [u8; 16]);

impl CacheKey {
    /// Returns the key of the data that `update` writes to the hasher.
    pub fn from_hasher(update: impl FnOnce(&mut blake3::Hasher)) -> Self {
        let mut hasher = blake3::Hasher::new();
        update(hasher.update(BUILD_ID.as_bytes()));
        Self(std::array::from_fn({
            let hash = hasher.finalize();
            move |index| hash.as_bytes()[index]
        }))
    }

    /// Returns the key of `values`, whose `Debug` output must include everything that affects the result.
    pub fn from_debug(values: &impl Debug) -> Self {
        Self::from_bytes(format!("{values:?}").as_bytes())
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::from_hasher(|hasher| {
            hasher.update(bytes);
        })
    }
}
