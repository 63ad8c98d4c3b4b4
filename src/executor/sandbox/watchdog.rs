//! Enforces the limits that the kernel cannot.
//!
//! A timeout counts CPU time and the time in which the process is blocked. The latter is sampled, and
//! each sample counts as one nominal interval, so a stall of the whole machine adds nothing.

use std::io;
use std::path::Path;
use std::process::Child;
use std::sync::Mutex;
use std::time::Duration;

use super::policy::{
    MAX_DISK_BYTES, MAX_DISK_ENTRIES, MAX_THREADS, ProcessKind, SandboxPolicy, Termination,
};
use super::system;
use crate::batch::lock_ignoring_poison;

const POLL_INTERVAL: Duration = Duration::from_millis(25);
/// How long a process may wait for a core or be suspended without using any CPU time.
const MAX_STARVED_TIME: Duration = Duration::from_secs(120);
/// How long Python may take to print its stack after a timeout.
const STACK_DUMP_TIME: Duration = Duration::from_secs(1);

/// The total size and the number of the entries in a directory tree.
#[derive(Clone, Copy, Default)]
pub struct DiskUsage {
    byte_count: u64,
    entry_count: u64,
}

/// Returns the disk usage of `directory`. Stops counting at twice [`MAX_DISK_ENTRIES`].
pub fn measure_disk_usage(directory: &Path) -> DiskUsage {
    let mut usage = DiskUsage::default();
    let mut pending = vec![directory.to_owned()];
    while let Some(directory) = pending.pop().filter(|_| usage.entry_count <= 2 * MAX_DISK_ENTRIES)
    {
        let listing = match directory.read_dir() {
            // Treat a directory that cannot be listed as over the limit.
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return DiskUsage { byte_count: u64::MAX, entry_count: u64::MAX };
            }
            listing => listing.into_iter().flatten().flatten(),
        };
        for entry in listing {
            let Ok(metadata) = entry.metadata() else { continue };
            usage.byte_count += metadata.len();
            usage.entry_count += 1;
            if metadata.is_dir() {
                pending.push(entry.path());
            }
        }
    }
    usage
}

/// A child process and its resource usage.
pub struct MonitoredProcess {
    child: Child,
    kind: ProcessKind,
    max_resident_bytes: u64,
    cpu_time: Duration,
    blocked_time: Duration,
    starved_time: Duration,
    /// The used time at which the process is killed.
    time_limit: Option<Duration>,
    /// The first reason for which hstar signalled it.
    kill_reason: Option<Termination>,
    /// Set once the process is reaped, after which its ID may belong to another process.
    termination: Option<Termination>,
}

impl MonitoredProcess {
    pub fn new(child: Child, policy: &SandboxPolicy) -> Self {
        Self {
            child,
            kind: policy.kind,
            max_resident_bytes: policy.memory_mb.saturating_mul(1 << 20),
            cpu_time: Duration::ZERO,
            blocked_time: Duration::ZERO,
            starved_time: Duration::ZERO,
            time_limit: None,
            kill_reason: None,
            termination: None,
        }
    }

    /// Returns the CPU time plus the sampled blocked time.
    pub fn get_used_time(&mut self) -> Duration {
        if self.termination.is_none() {
            let cpu_time = system::get_cpu_time(self.child.id(), self.kind);
            if cpu_time > self.cpu_time {
                self.cpu_time = cpu_time;
                self.starved_time = Duration::ZERO;
            }
        }
        self.cpu_time + self.blocked_time
    }

    /// Sets the time limit to the used time plus `timeout`, or removes it for `None`.
    pub fn set_timeout(&mut self, timeout: Option<Duration>) {
        self.time_limit = timeout.map(|timeout| self.get_used_time() + timeout);
    }

    /// Returns true if the process has ended, without reaping it.
    pub fn has_exited(&mut self) -> bool {
        self.termination.is_some() || system::has_exited(&mut self.child)
    }

    /// Kills the process with its descendants, and records `reason` unless it had exited.
    pub fn kill(&mut self, reason: Termination) {
        if self.termination.is_some() {
            return;
        }
        if !self.has_exited() {
            self.kill_reason.get_or_insert(reason);
            let _ = self.child.kill();
        }
        if self.kind == ProcessKind::Build {
            system::kill_group(self.child.id());
        }
    }

    /// Kills the process if it still runs, releases its ID, and returns why it ended.
    pub fn reap(&mut self) -> Termination {
        self.get_used_time();
        self.kill(Termination::Aborted);
        *self.termination.get_or_insert_with(|| {
            let status = self.child.wait().ok().filter(|&status| !system::was_killed(status));
            self.kill_reason.or(status.map(Termination::Exited)).unwrap_or(Termination::Killed)
        })
    }

    /// Accounts for one [`POLL_INTERVAL`], and returns the limit that the process has exceeded, if any.
    fn check_limits(&mut self) -> Option<Termination> {
        let sample = system::sample_process(self.child.id(), self.kind);
        if self.time_limit.is_some() {
            if sample.is_blocked {
                self.blocked_time += POLL_INTERVAL;
            } else {
                self.starved_time += POLL_INTERVAL;
            }
        }
        if self.time_limit.is_some_and(|limit| self.get_used_time() > limit) {
            Some(Termination::Timeout)
        } else if sample.resident_bytes > self.max_resident_bytes {
            Some(Termination::MemoryLimit)
        } else if sample.thread_count > MAX_THREADS {
            Some(Termination::ThreadLimit)
        } else {
            (self.starved_time > MAX_STARVED_TIME).then_some(Termination::Starved)
        }
    }
}

/// Polls `process` and its `scratch` directory until the process ends or exceeds a limit.
pub fn monitor_process(
    process: &Mutex<MonitoredProcess>,
    scratch: &Path,
    initial_usage: DiskUsage,
) {
    let reason = loop {
        std::thread::sleep(POLL_INTERVAL);
        let usage = measure_disk_usage(scratch);
        let mut process = lock_ignoring_poison(process);
        if process.has_exited() {
            // Its descendants may still hold its pipes open.
            break Termination::Aborted;
        }
        if usage.byte_count > initial_usage.byte_count.saturating_add(MAX_DISK_BYTES)
            || usage.entry_count > initial_usage.entry_count.saturating_add(MAX_DISK_ENTRIES)
        {
            break Termination::DiskLimit;
        }
        match process.check_limits() {
            None => {}
            Some(Termination::Timeout) if process.kind == ProcessKind::Python => {
                // Python's fault handler prints the stack and exits, even from a call into C.
                process.kill_reason.get_or_insert(Termination::Timeout);
                system::send_abort(process.child.id());
                drop(process);
                std::thread::sleep(STACK_DUMP_TIME);
                break Termination::Timeout;
            }
            Some(reason) => break reason,
        }
    };
    lock_ignoring_poison(process).kill(reason);
}
