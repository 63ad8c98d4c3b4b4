//! One sandboxed process with a private scratch directory. `docs/sandbox.md` lists the guarantees.
//!
//! `linux.rs` configures the limits that the kernel enforces. `watchdog` enforces the limits on time, resident
//! memory, disk usage and threads.

mod policy;
mod stderr;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[path = "linux.rs"]
mod system;
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
#[path = "unsupported.rs"]
mod system;
mod watchdog;

use std::io;
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

pub use policy::{ProcessKind, SandboxPolicy, Termination};
pub use system::{can_access, can_isolate_files, describe_missing_isolation, make_executable};
use tempfile::TempDir;
use watchdog::MonitoredProcess;

use crate::batch::lock_ignoring_poison;

/// With less free space than this, a write by the sandboxed code may have failed.
const MIN_FREE_BYTES: u64 = 1 << 20;

/// A running process. Dropping this kills it and releases its scratch directory.
pub struct Sandbox {
    /// The process's standard input. Dropping it closes the pipe.
    pub input: Option<ChildStdin>,
    pub output: ChildStdout,
    stderr_reader: Option<JoinHandle<String>>,
    process: Arc<Mutex<MonitoredProcess>>,
    scratch: Arc<TempDir>,
    _uid_reservation: system::UidReservation,
}

/// Creates a temporary directory that no other user can access.
pub fn create_private_directory() -> io::Result<TempDir> {
    system::restrict_to_owner(tempfile::Builder::new().prefix("hstar-")).tempdir()
}

/// Returns true if the file system of `directory` is full.
pub fn is_disk_full(directory: &Path) -> bool {
    system::get_free_bytes(directory).is_some_and(|free_bytes| free_bytes < MIN_FREE_BYTES)
}

impl Sandbox {
    /// Starts `command` under `policy`. Its only environment variables are the user name, the `scratch` path and `environment`.
    pub fn start(
        mut command: Command,
        environment: &[(&str, &std::ffi::OsStr)],
        scratch: Arc<TempDir>,
        policy: &SandboxPolicy,
    ) -> io::Result<Self> {
        command
            .env_clear()
            .envs(["USER", "LOGNAME"].map(|name| (name, "student")))
            .envs(environment.iter().copied())
            .envs(["HOME", "TMPDIR", "TEMP"].map(|name| (name, scratch.path())));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let uid_reservation = system::apply_policy(&mut command, scratch.path(), policy)?;
        let initial_usage = watchdog::measure_disk_usage(scratch.path());
        let mut child = command.spawn()?;
        let (input @ Some(_), Some(output), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three streams are piped")
        };
        let mut sandbox = Self {
            input,
            output,
            stderr_reader: None,
            process: Arc::new(Mutex::new(MonitoredProcess::new(child, policy))),
            scratch,
            _uid_reservation: uid_reservation,
        };
        let build_thread = || std::thread::Builder::new().stack_size(256 << 10);
        sandbox.stderr_reader = Some(build_thread().spawn(|| stderr::read_excerpt(stderr))?);
        let process = Arc::clone(&sandbox.process);
        let directory = sandbox.scratch.path().to_owned();
        build_thread()
            .spawn(move || watchdog::monitor_process(&process, &directory, initial_usage))?;
        Ok(sandbox)
    }

    /// Returns the CPU time of the process plus the time that it was blocked while a timeout was set.
    /// Time spent waiting for a core or suspended does not count, so the load of the machine has no effect.
    pub fn get_used_time(&self) -> Duration {
        lock_ignoring_poison(&self.process).get_used_time()
    }

    /// Kills the process once it has used `timeout` more time, which ends any wait on its pipes.
    /// `None` removes the limit.
    pub fn set_timeout(&self, timeout: Option<Duration>) {
        lock_ignoring_poison(&self.process).set_timeout(timeout);
    }

    /// Returns true if the file system of the scratch directory is full.
    pub fn is_disk_full(&self) -> bool {
        is_disk_full(self.scratch.path())
    }

    /// Kills the process, unless it has exited.
    pub fn kill(&self) {
        lock_ignoring_poison(&self.process).kill(Termination::Aborted);
    }

    /// Waits until the process exits or the watchdog kills it, so a timeout must be set.
    /// Returns why it ended, and the beginning and the end of its standard error.
    pub fn wait(&mut self) -> (Termination, String) {
        let mut interval = Duration::from_micros(50);
        while !lock_ignoring_poison(&self.process).has_exited() {
            std::thread::sleep(interval);
            interval = (interval * 5 / 4).min(Duration::from_millis(10));
        }
        let termination = lock_ignoring_poison(&self.process).reap();
        let stderr = self.stderr_reader.take().and_then(|reader| reader.join().ok());
        (termination, stderr.unwrap_or_default())
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        lock_ignoring_poison(&self.process).reap();
    }
}
