//! Partitions the jobs of a run into shards.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The name of the shard directory in an output directory.
pub const SHARD_DIRECTORY: &str = "shards";
const EXTENSION: &str = "shard";

/// Every `count`th job, starting at job number `index`. Adjacent jobs have similar costs, so shards are balanced.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// The number of this shard, starting at 1.
    pub index: usize,
    /// The number of shards.
    pub count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = text.split_once('/').and_then(|(index, count)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        parsed.filter(|shard| shard.is_valid()).ok_or_else(|| {
            format!("write I/N, such as 2/8, with I from 1 to N and N at most {}", Self::MAX_COUNT)
        })
    }
}

impl Shard {
    /// The maximum number of shards of one run.
    pub const MAX_COUNT: usize = 100_000;

    pub(super) fn is_valid(self) -> bool {
        (1..=self.count).contains(&self.index) && self.count <= Self::MAX_COUNT
    }

    /// Returns true if the job at the zero-based `job_index` belongs to this shard.
    pub fn contains_job(self, job_index: usize) -> bool {
        job_index % self.count + 1 == self.index
    }

    /// Returns the path of this shard's file in `output_directory`.
    pub fn get_file_path(self, output_directory: &Path) -> PathBuf {
        output_directory
            .join(SHARD_DIRECTORY)
            .join(format!("{}-of-{}.{EXTENSION}", self.index, self.count))
    }
}

/// Returns `path` if it is a shard file, or the sorted shard files in the directory `path`.
pub fn list_shard_files(path: &Path) -> Vec<PathBuf> {
    let children = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<PathBuf> = children
        .chain([path.to_owned()])
        .filter(|path| {
            path.is_file() && path.extension().is_some_and(|extension| extension == EXTENSION)
        })
        .collect();
    files.sort();
    files
}

/// Formats the ascending `numbers` as ranges, such as `1-3,7`.
pub fn format_ranges(numbers: &[usize]) -> String {
    let format_range = |run: &[usize]| {
        if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() }
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(format_range).collect::<Vec<_>>().join(",")
}
