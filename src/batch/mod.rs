//! Runs jobs in parallel, in shards or on a cluster, and stores their results. Independent of search.

mod cache_key;
pub mod dependency_tracker;
mod file;
mod job_set;
mod journal;
mod manifest;
mod output_directory;
mod parallel;
mod provenance;
mod publication;
mod result_cache;
mod shard;
mod slurm;
mod transaction;

pub use cache_key::CacheKey;
pub use file::{replace_file, write_new_files};
pub use job_set::JobSet;
pub use manifest::{MANIFEST, has_published_files, is_published_file};
pub use output_directory::{
    Coverage, OutputDirectory, RunInputs, SNAPSHOT_FILE_NAME, Similarity,
    get_default_output_directory, get_stem,
};
pub use parallel::{lock_ignoring_poison, run_in_order};
pub use publication::{Publication, StaleFiles};
pub use result_cache::{CACHE_DIRECTORY, ResultCache, lock_output_directory};
pub use shard::{SHARD_DIRECTORY, Shard, format_ranges, list_shard_files};
pub use slurm::SlurmClient;
pub use transaction::recover_transaction;
