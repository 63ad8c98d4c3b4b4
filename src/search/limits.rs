//! Resource limits of a search. They are based on node counts, so results are the same on every machine.

use super::algorithm::{Algorithm, Strategy};
use crate::heuristic::Domain;
use crate::record::Status;

/// The limits that the user configured. `None` selects a default that depends on the search.
#[derive(Debug, Clone, Copy, Default)]
pub struct SearchLimits {
    /// The maximum number of expansions of one search.
    pub max_expansions: Option<u64>,
    /// The maximum memory of one search, in units of 2^20 bytes.
    pub max_memory_mb: Option<u64>,
}

/// The limits of one search, with defaults applied.
#[derive(Debug, Clone, Copy)]
pub struct SearchBudget {
    pub max_expansions: u64,
    /// The maximum memory, as estimated from the numbers of nodes and frontier entries.
    pub max_bytes: u64,
}

impl SearchLimits {
    /// Returns these limits with the defaults for `algorithm` on `space` applied.
    pub fn to_budget<S: Domain>(
        self,
        space: &S,
        algorithm: Algorithm,
        is_informed: bool,
    ) -> SearchBudget {
        // On the hardest of Korf's instances, IDA* with Manhattan distance expands 3 billion nodes.
        let default_max_expansions = if S::PREFERS_IDA_STAR
            && space.is_too_large_to_enumerate()
            && is_informed
            && algorithm.get_spec().strategy == Strategy::IterativeDeepening
        {
            20_000_000_000
        } else {
            100_000_000
        };
        SearchBudget {
            max_expansions: self.max_expansions.unwrap_or(default_max_expansions),
            max_bytes: self.max_memory_mb.unwrap_or(1024).saturating_mul(1 << 20),
        }
    }
}

impl SearchBudget {
    /// No limits, for searches that the size of the map already bounds.
    pub const UNLIMITED: Self = Self { max_expansions: u64::MAX, max_bytes: u64::MAX };

    /// Returns an error if `expanded_count` or `used_bytes` forbids another expansion.
    #[inline(always)]
    pub(super) fn check_usage(&self, expanded_count: u64, used_bytes: usize) -> Result<(), Status> {
        if expanded_count >= self.max_expansions {
            Err(Status::NodeLimit)
        } else if used_bytes as u64 > self.max_bytes {
            Err(Status::MemoryLimit)
        } else {
            Ok(())
        }
    }
}
