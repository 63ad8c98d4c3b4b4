//! Submits the shards of a run as a Slurm job array, and the merge as a job that depends on the array.
//!
//! The merge is a job too, so that the run completes even if the user logs out.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::file::replace_file;
use super::shard::format_ranges;
use crate::error::{Error, Result};
use crate::text::quote_shell_word;

/// The file with the ids of the last submission's jobs.
const JOB_IDS_FILE: &str = "slurm-jobs";
const STATUS_FILE: &str = "merge.status";
const LOG_FILE: &str = "merge.log";

/// Submits and monitors the Slurm jobs of one run.
pub struct SlurmClient {
    directory: PathBuf,
}

/// Runs `command`. Returns its standard output if it succeeds, or else its standard error as the inner `Err`.
fn run_command(command: &mut Command) -> Result<std::result::Result<String, String>> {
    let program = PathBuf::from(command.get_program());
    let output = command.output().map_err(|error| {
        Error::from_io("run", &program, &error)
            .with_help("`--slurm` needs a machine from which Slurm jobs can be submitted")
    })?;
    let decode_output = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    Ok(if output.status.success() {
        Ok(decode_output(&output.stdout))
    } else {
        Err(decode_output(&output.stderr))
    })
}

impl SlurmClient {
    /// Creates a client that keeps its scripts and logs in `directory`.
    pub fn new(directory: &Path) -> Result<Self> {
        Ok(Self {
            directory: std::path::absolute(directory)
                .map_err(|error| Error::from_io("find", directory, &error))?,
        })
    }

    /// Returns the job ids of the last submission, each as `ID` or `ID;CLUSTER`.
    pub fn read_job_ids(&self) -> Vec<String> {
        fs::read_to_string(self.directory.join(JOB_IDS_FILE))
            .unwrap_or_default()
            .lines()
            .map(str::to_owned)
            .collect()
    }

    /// Returns true if any job of the last submission is pending or running.
    pub fn has_active_jobs(&self) -> Result<bool> {
        for job_id in self.read_job_ids() {
            let (id, cluster) = job_id.split_once(';').unwrap_or((&job_id, ""));
            let mut squeue = Command::new("squeue");
            squeue.args(["--noheader", "--format=job %F %Z", &format!("--jobs={id}")]);
            if !cluster.is_empty() {
                squeue.arg(format!("--clusters={cluster}"));
            }
            // The user's defaults could hide the job, or list finished jobs.
            for name in [
                "SQUEUE_STATES",
                "SQUEUE_PARTITION",
                "SQUEUE_ACCOUNT",
                "SQUEUE_NAMES",
                "SQUEUE_QOS",
                "SQUEUE_LICENSES",
                "SQUEUE_USERS",
            ] {
                squeue.env_remove(name);
            }
            match run_command(&mut squeue)? {
                Ok(output)
                    if output.contains(&format!("job {id} {}", self.directory.display())) =>
                {
                    return Ok(true);
                }
                Err(message) if !message.contains("Invalid job id") => {
                    return Err(Error::new(format!("`squeue` failed: {message}"))
                        .with_help("the jobs continue; repeat the command to wait for them"));
                }
                _ => {}
            }
        }
        Ok(false)
    }

    /// Submits the shell command `command_line` as the job `name`, and returns the job id.
    fn submit_job(
        &self,
        name: &str,
        command_line: &str,
        site_options: &[String],
        job_options: &[String],
    ) -> Result<String> {
        let working_directory = std::env::current_dir()
            .map_err(|error| Error::from_io("find", Path::new("."), &error))?;
        let script = self.directory.join(format!("{name}.sh"));
        let thread_setting =
            "export RAYON_NUM_THREADS=\"${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}\"";
        replace_file(
            &script,
            format!(
                "#!/bin/sh\ncd {} || exit 2\n{thread_setting}\n{command_line}\n",
                quote_shell_word(&working_directory.to_string_lossy())
            )
            .as_bytes(),
        )?;
        // A later option overrides an earlier one, so `site_options` can change the job name but not the directory.
        let mut sbatch = Command::new("sbatch");
        sbatch
            .arg(format!("--job-name=hstar-{name}"))
            .args(site_options)
            .args(job_options)
            .args(["--parsable", "--chdir"])
            .args([&self.directory, &script]);
        let output = run_command(&mut sbatch)?.map_err(|message| {
            Error::new(format!("`sbatch` rejected the job: {message}"))
                .with_help("give your cluster's options with `--sbatch`, as in `--sbatch='--partition=short --time=30'`")
        })?;
        let job_id = output
            .lines()
            .last()
            .filter(|line| line.starts_with(|character: char| character.is_ascii_digit()));
        job_id.map(str::to_owned).ok_or_else(|| {
            Error::new(format!("expected a job id from `sbatch`, but it printed `{output}`"))
        })
    }

    /// Submits the shards numbered `shards`, out of `shard_count`, and the merge.
    /// `command` is the command line of the whole run; additional options are inserted between its two parts.
    pub fn submit_shards(
        &self,
        command: [&[String]; 2],
        shards: &[usize],
        shard_count: usize,
        site_options: &[String],
    ) -> Result<()> {
        let [head, tail] = command.map(|words| {
            words.iter().map(|word| quote_shell_word(word)).collect::<Vec<_>>().join(" ")
        });
        let status_path = self.directory.join(STATUS_FILE);
        match fs::remove_file(&status_path) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                return Err(Error::from_io("remove", &status_path, &error));
            }
            _ => {}
        }
        let command_line =
            format!("exec {head} --shard \"$SLURM_ARRAY_TASK_ID/{shard_count}\" {tail}");
        let array_job_id = self.submit_job(
            "shard",
            &command_line,
            site_options,
            &[format!("--array={}", format_ranges(shards)), "--output=%a.log".to_owned()],
        )?;
        replace_file(&self.directory.join(JOB_IDS_FILE), array_job_id.as_bytes())?;
        let command_line = format!(
            "{head} --merge {tail}\necho $? > {}",
            quote_shell_word(&status_path.to_string_lossy())
        );
        let dependency_option = format!(
            "--dependency=afterany:{}",
            array_job_id.split(';').next().unwrap_or(&array_job_id)
        );
        let merge_job_id = self.submit_job(
            "merge",
            &command_line,
            site_options,
            &[dependency_option, format!("--output={LOG_FILE}"), "--open-mode=truncate".to_owned()],
        )?;
        replace_file(
            &self.directory.join(JOB_IDS_FILE),
            format!("{array_job_id}\n{merge_job_id}").as_bytes(),
        )
    }

    /// Blocks until all jobs of the last submission have ended.
    pub fn wait_for_jobs(&self) -> Result<()> {
        /// Limits the load on a shared Slurm controller.
        const MAX_POLL_INTERVAL: Duration = Duration::from_secs(30);
        let mut poll_interval = Duration::from_millis(500);
        while self.has_active_jobs()? {
            std::thread::sleep(poll_interval);
            poll_interval = MAX_POLL_INTERVAL.min(poll_interval.mul_f64(1.2));
        }
        Ok(())
    }

    /// Returns the exit status and the output of the merge job, or `None` if it did not complete.
    pub fn read_merge_result(&self) -> Option<(u8, String)> {
        let status =
            fs::read_to_string(self.directory.join(STATUS_FILE)).ok()?.trim().parse().ok()?;
        Some((
            status,
            String::from_utf8_lossy(&fs::read(self.directory.join(LOG_FILE)).unwrap_or_default())
                .into_owned(),
        ))
    }
}
