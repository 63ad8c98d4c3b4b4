//! The options with which `run` and `grade` reuse cached results, run shards and submit Slurm jobs.

use std::path::{Path, PathBuf};

use clap::Args;

use super::exit_status::{ERROR_STATUS, ExitStatus};
use super::terminal;
use crate::batch::{
    CACHE_DIRECTORY, CacheKey, JobSet, ResultCache, SHARD_DIRECTORY, Shard, SlurmClient,
    format_ranges, list_shard_files,
};
use crate::error::{Error, Result};
use crate::text::format_count;

#[derive(Args)]
#[command(next_help_heading = "Large runs")]
pub struct ShardingArguments {
    /// Run all jobs again, and ignore the cached results in the output directory
    #[arg(long)]
    fresh: bool,
    /// Run only shard I of N, counted from 1, and write it to DIR/shards
    #[arg(long, value_name = "I/N", conflicts_with = "merge")]
    pub shard: Option<Shard>,
    /// Merge all shards, and write the same results as a single run
    #[arg(long)]
    merge: bool,
    /// The directory of shards that were run with another `--out`. Can be repeated
    #[arg(long, value_name = "DIR", requires = "merge")]
    from: Vec<PathBuf>,
    /// Run N shards as a Slurm job array and merge them. Repeat the command to resubmit the shards that failed
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    slurm: Option<u16>,
    /// Additional options for sbatch, as in --sbatch='--partition=short --time=30'
    #[arg(long, value_name = "OPTIONS", requires = "slurm", allow_hyphen_values = true)]
    sbatch: Vec<String>,
}

/// The jobs whose results go into one directory.
pub struct JobGroup {
    pub directory: PathBuf,
    pub jobs: JobSet,
    /// The key of the environment that the jobs depend on, such as the Python interpreter.
    pub environment: CacheKey,
}

/// Prints that this process is waiting for the lock of `directory`.
pub fn report_lock_wait(directory: &Path) {
    terminal::print_diagnostic(&format!(
        "waiting for another hstar process that is writing to {}",
        directory.display()
    ));
}

impl JobGroup {
    fn open_cache(&self, shard: Option<Shard>, is_fresh: bool) -> Result<ResultCache> {
        ResultCache::open(
            self.directory.join(CACHE_DIRECTORY),
            self.environment,
            shard,
            is_fresh,
            &|| {
                report_lock_wait(&self.directory);
            },
        )
    }

    /// Writes the results in `cache` to the file of `shard`, and prints its path.
    pub fn finish_shard(&self, shard: Shard, cache: &ResultCache) -> Result<()> {
        self.jobs.write_shard(shard, cache, &self.directory)?;
        let path = shard.get_file_path(&self.directory);
        terminal::print_output(&format!("Wrote {}. When all {} shards are complete, repeat the command with `--merge` instead of `--shard`.\n", path.display(), shard.count)).map(drop)
    }
}

impl ShardingArguments {
    /// Returns true if a sharding option is set, which requires an output directory.
    pub fn is_enabled(&self) -> bool {
        self.shard.is_some() || self.merge || self.slurm.is_some()
    }

    /// Opens the result cache of `job_group`. With `--merge`, imports the results of all shards into it.
    pub fn open_result_cache(&self, job_group: &JobGroup) -> Result<ResultCache> {
        // Slurm jobs repeat the user's options, and the submitting process has already cleared the cache.
        let mut cache = job_group.open_cache(self.shard, self.fresh && self.slurm.is_none())?;
        if self.merge {
            let default_directories = [job_group.directory.clone()];
            let name = job_group.directory.file_name().unwrap_or_default();
            let directories =
                if self.from.is_empty() { &default_directories[..] } else { &self.from }
                    .iter()
                    .flat_map(|directory| {
                        [
                            directory.clone(),
                            directory.join(SHARD_DIRECTORY),
                            directory.join(name).join(SHARD_DIRECTORY),
                        ]
                    });
            let mut seen = hashbrown::HashSet::new();
            let files: Vec<PathBuf> = directories
                .flat_map(|directory| list_shard_files(&directory))
                .filter(|file| seen.insert(file.canonicalize().ok()))
                .collect();
            job_group.jobs.merge_shards(&files, &mut cache)?;
        } else if self.shard.is_none() {
            let cached_count =
                job_group.jobs.keys.iter().filter(|&&key| cache.retain_result(key)).count();
            let job_count = job_group.jobs.keys.len();
            if cached_count > 0 {
                terminal::print_diagnostic(&format!(
                    "note: {} has {cached_count} of the {} from an earlier run; use `--fresh` to recompute them",
                    job_group.directory.display(),
                    format_count(job_count, "result")
                ));
            }
        }
        Ok(cache)
    }

    /// Returns the numbers of the shards, out of `shard_count`, that are missing for any of `job_groups`.
    /// Removes the shard files that would fail the merge; their results remain in the cache.
    fn find_missing_shards(
        &self,
        job_groups: &[JobGroup],
        shard_count: usize,
    ) -> Result<Vec<usize>> {
        let iter_shards = || (1..=shard_count).map(|index| Shard { index, count: shard_count });
        let mut is_fully_cached = true;
        for job_group in job_groups {
            let cache = job_group.open_cache(None, self.fresh)?;
            is_fully_cached &= job_group.jobs.keys.iter().all(|&key| cache.retain_result(key));
            let valid_files: Vec<PathBuf> = iter_shards()
                .filter(|&shard| {
                    !self.fresh && job_group.jobs.has_complete_shard(shard, &job_group.directory)
                })
                .map(|shard| shard.get_file_path(&job_group.directory))
                .collect();
            for file in list_shard_files(&job_group.directory.join(SHARD_DIRECTORY))
                .into_iter()
                .filter(|file| !valid_files.contains(file))
            {
                std::fs::remove_file(&file)
                    .map_err(|error| Error::from_io("remove", &file, &error))?;
            }
        }
        let missing_shards = iter_shards().filter(|shard| {
            !is_fully_cached
                && job_groups
                    .iter()
                    .any(|job_group| !shard.get_file_path(&job_group.directory).exists())
        });
        Ok(missing_shards.map(|shard| shard.index).collect())
    }

    /// With `--slurm`, runs the missing shards of `job_groups` on the cluster and returns the merge's exit status.
    /// Returns `None` if this process must continue the run: without `--slurm`, or if no shard is missing.
    pub fn submit_to_slurm(&mut self, job_groups: &[JobGroup]) -> Result<Option<ExitStatus>> {
        let Some(shard_count) =
            self.slurm.map(usize::from).filter(|_| self.shard.is_none() && !self.merge)
        else {
            return Ok(None);
        };
        let sbatch_options: Option<Vec<Vec<String>>> =
            self.sbatch.iter().map(|options| shlex::split(options)).collect();
        let sbatch_options = sbatch_options
            .ok_or_else(|| Error::new("a quote in `--sbatch` is not closed"))?
            .concat();
        let log_directory = job_groups[0].directory.join(SHARD_DIRECTORY);
        let client = SlurmClient::new(&log_directory)?;
        if client.has_active_jobs()? {
            terminal::print_diagnostic(&format!(
                "The jobs of the last submission ({}) have not ended. Waiting for them first.",
                client.read_job_ids().join(", ")
            ));
            client.wait_for_jobs()?;
        }
        let missing_shards = self.find_missing_shards(job_groups, shard_count)?;
        if missing_shards.is_empty() {
            self.merge = job_groups.iter().all(|job_group| {
                list_shard_files(&job_group.directory.join(SHARD_DIRECTORY)).len() == shard_count
            });
            return Ok(None);
        }
        let program = std::env::current_exe()
            .map_err(|error| Error::from_io("find", Path::new("hstar"), &error))?;
        let command: Vec<String> = [program.into_os_string()]
            .into_iter()
            .chain(std::env::args_os().skip(1))
            .map(|argument| argument.to_string_lossy().into_owned())
            .collect();
        let (head, tail) = command.split_at(
            command
                .iter()
                .position(|argument| argument == "run" || argument == "grade")
                .map_or(1, |index| index + 1),
        );
        client.submit_shards([head, tail], &missing_shards, shard_count, &sbatch_options)?;
        terminal::print_diagnostic(&format!(
            "Submitted shard {} of {shard_count}, and the merge, as jobs {}. Their logs are in {}.\nWaiting for them; after Ctrl-C they continue, and still write the results.",
            format_ranges(&missing_shards),
            client.read_job_ids().join(" and "),
            log_directory.display()
        ));
        client.wait_for_jobs()?;
        let parse_status = |status| {
            [ExitStatus::Success, ExitStatus::Refuted, ExitStatus::Undecided]
                .into_iter()
                .find(|&exit_status| exit_status as u8 == status)
        };
        let (status, log) = client
            .read_merge_result()
            .unwrap_or((ERROR_STATUS, "the merge job did not complete".to_owned()));
        let Some(exit_status) = parse_status(status) else {
            let message =
                log.split("\n  |").next().unwrap_or_default().trim_start_matches("error: ");
            return Err(Error::new(message.trim_end()).with_help(format!(
                "each shard's log is in `{}`; repeat the command to resubmit only the shards that failed",
                log_directory.display()
            )));
        };
        terminal::print_output(&log).map(|_| Some(exit_status))
    }
}
