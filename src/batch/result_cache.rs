//! Caches the results of finished jobs in the output directory, so that no job runs twice.
//!
//! Each process appends to its own journal, and reads all journals. A completed run compacts them into
//! one file with only its own results in a fixed order, so the directory's contents are deterministic.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use hashbrown::HashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cache_key::CacheKey;
use super::file::replace_file;
use super::journal::{self, JournalEntry};
use super::parallel::lock_ignoring_poison;
use super::shard::Shard;
use crate::error::{Error, Result};

/// The name of the cache directory in an output directory.
pub const CACHE_DIRECTORY: &str = ".hstar-work";
const LOCK_FILE: &str = "lock";
const COMPACTED_FILE: &str = "done";

fn make_cache_write_error(path: &Path, error: &io::Error) -> Error {
    Error::from_io("write", path, error).with_help("choose a writable directory with `--out`, or free disk space and repeat the command, which resumes the run")
}

/// Opens and locks the file `name` in `directory`. Calls `on_wait` first if another process holds the lock.
fn open_locked_file(
    directory: &Path,
    name: &str,
    is_shared: bool,
    on_wait: &dyn Fn(),
) -> Result<File> {
    let path = directory.join(name);
    let open_file = || {
        fs::create_dir_all(directory)?;
        let file = File::options().read(true).append(true).create(true).open(&path)?;
        // Some cluster file systems have no locks. Every file is still replaced atomically.
        if let Err(TryLockError::WouldBlock) =
            if is_shared { file.try_lock_shared() } else { file.try_lock() }
        {
            on_wait();
            if is_shared { file.lock_shared() } else { file.lock() }?;
        }
        Ok(file)
    };
    open_file().map_err(|error| make_cache_write_error(&path, &error))
}

/// Takes the exclusive lock of `output_directory`, which is released when the returned file is dropped.
/// Calls `on_wait` first if another process holds it.
pub fn lock_output_directory(output_directory: &Path, on_wait: &dyn Fn()) -> Result<File> {
    open_locked_file(&output_directory.join(CACHE_DIRECTORY), LOCK_FILE, false, on_wait)
}

/// The open files of a cache that is stored on disk.
struct CacheFiles {
    directory: PathBuf,
    environment: CacheKey,
    journal_path: PathBuf,
    journal: Mutex<File>,
    _lock: File,
}

/// Job results by cache key. The default cache stores nothing.
#[derive(Default)]
pub struct ResultCache {
    files: Option<CacheFiles>,
    stored_entries: HashMap<CacheKey, JournalEntry>,
    /// The entries that this run has read or computed.
    used_entries: Mutex<BTreeMap<CacheKey, JournalEntry>>,
}

fn list_journals(directory: &Path) -> Vec<PathBuf> {
    let paths = directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| !path.ends_with(LOCK_FILE)).collect()
}

impl ResultCache {
    /// Opens the cache in `directory`, for a whole run or for one `shard`, which may run concurrently with others.
    /// Only results from an equal `environment` are reused, and none if `is_fresh` is true.
    pub fn open(
        directory: PathBuf,
        environment: CacheKey,
        shard: Option<Shard>,
        is_fresh: bool,
        on_wait: &dyn Fn(),
    ) -> Result<Self> {
        let lock_file = open_locked_file(&directory, LOCK_FILE, shard.is_some(), on_wait)?;
        let name = shard.map_or("journal".to_owned(), |shard| {
            format!("journal-{}-of-{}", shard.index, shard.count)
        });
        let journal_path = directory.join(&name);
        let file = open_locked_file(&directory, &name, false, on_wait)?;
        let mut stored_entries = HashMap::new();
        let mut paths = list_journals(&directory);
        // The compacted results are the oldest, and sort first.
        paths.sort();
        for path in paths {
            let (entries, valid_length) = journal::parse_entries(
                &fs::read(&path).ok().filter(|_| !is_fresh).unwrap_or_default(),
            );
            if path == journal_path {
                File::options()
                    .write(true)
                    .open(&journal_path)
                    .and_then(|file| file.set_len(valid_length as u64))
                    .map_err(|error| make_cache_write_error(&journal_path, &error))?;
            } else if is_fresh && shard.is_none() {
                fs::remove_file(&path).map_err(|error| Error::from_io("remove", &path, &error))?;
            }
            stored_entries.extend(
                entries
                    .into_iter()
                    .filter(|entry| entry.environment == Some(environment))
                    .map(|entry| (entry.key, entry)),
            );
        }
        let files = CacheFiles {
            directory,
            environment,
            journal_path,
            journal: Mutex::new(file),
            _lock: lock_file,
        };
        Ok(Self { files: Some(files), stored_entries, used_entries: Mutex::default() })
    }

    /// Adds `entries`, regardless of the environment that produced them.
    pub(super) fn import_entries(&mut self, entries: Vec<JournalEntry>) {
        self.stored_entries.extend(entries.into_iter().map(|entry| (entry.key, entry)));
    }

    /// Returns true if a result for `key` is cached, and retains that result after this run.
    pub fn retain_result(&self, key: CacheKey) -> bool {
        self.stored_entries
            .get(&key)
            .map(|entry| lock_ignoring_poison(&self.used_entries).insert(key, entry.clone()))
            .is_some()
    }

    /// Returns the cached result for `key`, if any.
    pub fn get<T: DeserializeOwned>(&self, key: CacheKey) -> Option<T> {
        rmp_serde::from_slice(&self.stored_entries.get(&key)?.payload)
            .ok()
            .filter(|_| self.retain_result(key))
    }

    /// Stores `result` under `key`. Unless `is_cacheable` is true, a later run computes it again.
    pub fn insert(&self, key: CacheKey, result: &impl Serialize, is_cacheable: bool) -> Result<()> {
        let Some(CacheFiles { environment, journal_path, journal, .. }) = &self.files else {
            return Ok(());
        };
        let payload =
            rmp_serde::to_vec_named(result).map_err(|error| Error::new(error.to_string()))?.into();
        let entry =
            JournalEntry { key, environment: is_cacheable.then_some(*environment), payload };
        let mut bytes = Vec::new();
        entry.append_to(&mut bytes);
        lock_ignoring_poison(journal)
            .write_all(&bytes)
            .map_err(|error| make_cache_write_error(journal_path, &error))?;
        lock_ignoring_poison(&self.used_entries).insert(key, entry);
        Ok(())
    }

    /// Returns the cached result for `key`, or else calls `compute` and stores its result.
    /// `compute` also returns whether the result is cacheable.
    pub fn get_or_compute<T: Serialize + DeserializeOwned>(
        &self,
        key: CacheKey,
        compute: impl FnOnce() -> (T, bool),
    ) -> Result<T> {
        if let Some(result) = self.get(key) {
            return Ok(result);
        }
        let (result, is_cacheable) = compute();
        self.insert(key, &result, is_cacheable).map(|()| result)
    }

    /// Appends to `bytes` the entries of this run that satisfy `predicate`, and returns `bytes`.
    pub(super) fn serialize_entries(
        &self,
        mut bytes: Vec<u8>,
        predicate: impl Fn(&JournalEntry) -> bool,
    ) -> Vec<u8> {
        lock_ignoring_poison(&self.used_entries)
            .values()
            .filter(|entry| predicate(entry))
            .for_each(|entry| entry.append_to(&mut bytes));
        bytes
    }

    /// Compacts the journals after a whole run. Keeps its cacheable results if `is_reusable` is true, and no others.
    pub fn compact_journals(self, is_reusable: bool) -> Result<()> {
        let Some(CacheFiles { directory, .. }) = &self.files else { return Ok(()) };
        replace_file(
            &directory.join(COMPACTED_FILE),
            &self.serialize_entries(Vec::new(), |entry| is_reusable && entry.environment.is_some()),
        )?;
        let mut journals =
            list_journals(directory).into_iter().filter(|path| !path.ends_with(COMPACTED_FILE));
        journals.try_for_each(|path| {
            fs::remove_file(&path).map_err(|error| Error::from_io("remove", &path, &error))
        })
    }
}
