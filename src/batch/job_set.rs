//! Writes the results of a shard to a file, and merges the files of all shards.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::cache_key::{BUILD_ID, CacheKey};
use super::file::replace_file;
use super::journal::{self, JournalEntry};
use super::result_cache::ResultCache;
use super::shard::{Shard, format_ranges};
use crate::error::{Error, Result};
use crate::text::format_list;

/// A shard file's first line.
#[derive(Serialize, Deserialize)]
struct Header {
    shard: Shard,
    #[serde(rename = "hstar")]
    build_id: String,
    /// The hash of the keys of all jobs of the run.
    #[serde(rename = "jobs")]
    job_set_key: CacheKey,
}

/// Returns the reason why a shard file with `header` and `entries` cannot be merged into `jobs`, if any.
fn find_shard_error(header: &Header, entries: &[JournalEntry], jobs: &JobSet) -> Option<String> {
    let stored_keys: hashbrown::HashSet<CacheKey> = entries.iter().map(|entry| entry.key).collect();
    if header.build_id != BUILD_ID {
        Some(format!("is from hstar {}, and this is {BUILD_ID}", header.build_id))
    } else if header.job_set_key != jobs.job_set_key {
        Some("is from another spec or assignment, or its input files have changed".to_owned())
    } else {
        let mut shard_keys = jobs
            .keys
            .iter()
            .enumerate()
            .filter(|(job_index, _)| header.shard.contains_job(*job_index));
        shard_keys.any(|(_, key)| !stored_keys.contains(key)).then(|| "is corrupt".to_owned())
    }
}

/// All jobs of one run.
pub struct JobSet {
    /// The cache key of each job, in the order of the run.
    pub keys: Vec<CacheKey>,
    job_set_key: CacheKey,
}

impl JobSet {
    pub fn new(keys: Vec<CacheKey>) -> Self {
        let job_set_key =
            CacheKey::from_bytes(&keys.iter().flat_map(|key| key.0).collect::<Vec<u8>>());
        Self { keys, job_set_key }
    }

    /// Writes the results in `cache` to the file of `shard` in `output_directory`.
    pub fn write_shard(
        &self,
        shard: Shard,
        cache: &ResultCache,
        output_directory: &Path,
    ) -> Result<()> {
        let header = Header { shard, build_id: BUILD_ID.to_owned(), job_set_key: self.job_set_key };
        let line = serde_json::to_string(&header).unwrap_or_default() + "\n";
        replace_file(
            &shard.get_file_path(output_directory),
            &cache.serialize_entries(line.into_bytes(), |_| true),
        )
    }

    /// Reads the shard file at `path`. Returns `Err` with the reason if it cannot be merged.
    fn read_shard(&self, path: &Path) -> std::result::Result<(Shard, Vec<JournalEntry>), String> {
        let bytes = std::fs::read(path).map_err(|error| format!("cannot be read: {error}"))?;
        let (line, rest) =
            bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        let header = serde_json::from_slice(line)
            .ok()
            .filter(|header: &Header| header.shard.is_valid())
            .ok_or("is corrupt")?;
        let entries = journal::parse_entries(rest).0;
        find_shard_error(&header, &entries, self).map_or(Ok((header.shard, entries)), Err)
    }

    /// Returns true if `output_directory` has a valid file for `shard` in which every result is cacheable.
    pub fn has_complete_shard(&self, shard: Shard, output_directory: &Path) -> bool {
        self.read_shard(&shard.get_file_path(output_directory)).is_ok_and(
            |(stored_shard, entries)| {
                stored_shard == shard && entries.iter().all(|entry| entry.environment.is_some())
            },
        )
    }

    /// Imports the results in `files` into `cache`. Returns `Err` unless they contain each shard exactly once.
    pub fn merge_shards(&self, files: &[PathBuf], cache: &mut ResultCache) -> Result<()> {
        let mut paths_by_shard = BTreeMap::<_, Vec<_>>::new();
        let mut errors = Vec::new();
        for path in files {
            match self.read_shard(path) {
                Ok((shard, entries)) => {
                    paths_by_shard
                        .entry((shard.count, shard.index))
                        .or_default()
                        .push(format!("`{}`", path.display()));
                    cache.import_entries(entries);
                }
                Err(message) => errors.push(format!("`{}` {message}", path.display())),
            }
        }
        let duplicates = paths_by_shard.iter().filter(|(_, paths)| paths.len() > 1);
        errors.extend(duplicates.map(|((count, index), paths)| {
            format!("shard {index}/{count} is duplicated: {}", paths.join(" and "))
        }));
        let counts: BTreeSet<usize> = paths_by_shard.keys().map(|(count, _)| *count).collect();
        match counts.first() {
            None if files.is_empty() => errors.push("no shard was found".to_owned()),
            Some(&count) if counts.len() == 1 => {
                let missing: Vec<usize> = (1..=count)
                    .filter(|&index| !paths_by_shard.contains_key(&(count, index)))
                    .collect();
                if !missing.is_empty() {
                    errors
                        .push(format!("missing shards (of {count}): {}", format_ranges(&missing)));
                }
            }
            Some(_) => errors
                .push(format!("the files have different shard counts: {}", format_list(&counts))),
            None => {}
        }
        if errors.is_empty() {
            return Ok(());
        }
        Err(Error::new(format!("the shards cannot be merged:\n{}", errors.join("\n")))
            .with_help("remove the invalid files, and run the missing shards with `--shard`; use `--from` for shards in other directories"))
    }
}
