//! The limits of a sandboxed process, and the causes of its termination.

use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

use crate::execution::{ErrorKind, ErrorSource, ExecutionError};

/// The maximum size of the files that a process may add to its scratch directory.
pub const MAX_DISK_BYTES: u64 = 256 << 20;
pub const MAX_DISK_ENTRIES: u64 = 10_000;
pub const MAX_THREADS: usize = 64;

/// The type of a process, which determines its permissions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProcessKind {
    /// The Python driver.
    Python,
    /// A compiler, which starts other programs.
    Build,
    /// A built program, or a runtime that runs it.
    Program,
}

/// The permissions and resource limits of a process.
pub struct SandboxPolicy<'a> {
    pub kind: ProcessKind,
    /// Files and directories that it may read and execute, besides the system's libraries.
    pub readable_paths: &'a [PathBuf],
    /// Files that it must not be able to read.
    pub secrets: &'a [PathBuf],
    pub memory_mb: u64,
    /// The limit that the kernel enforces, even if hstar is killed.
    pub max_cpu_time: Duration,
}

/// One measurement of a process, and for a build of its descendants.
#[derive(Default)]
pub struct ProcessSample {
    pub thread_count: usize,
    pub resident_bytes: u64,
    /// Whether every thread sleeps. A thread that waits for a core or for the disk, or is suspended, does not.
    pub is_blocked: bool,
}

/// Why a process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Termination {
    /// It exited, or was terminated by a signal that it caused.
    Exited(ExitStatus),
    /// hstar killed it, because its output was no longer needed.
    Aborted,
    /// It exceeded its time limit.
    Timeout,
    /// It exceeded its limit on resident memory.
    MemoryLimit,
    /// It exceeded [`MAX_DISK_BYTES`] or [`MAX_DISK_ENTRIES`].
    DiskLimit,
    /// It exceeded [`MAX_THREADS`].
    ThreadLimit,
    /// It got almost no CPU time, although it was not blocked.
    Starved,
    /// Another process killed it.
    Killed,
}

impl Termination {
    /// Returns the error for a process that the sandbox or the system ended, unless the cause was a timeout.
    pub fn to_limit_error(self, memory_mb: u64) -> Option<ExecutionError> {
        let (kind, message) = match self {
            Self::Exited(_) | Self::Aborted | Self::Timeout => return None,
            Self::MemoryLimit => {
                let message = format!("it needed more than {memory_mb} MB of memory");
                return Some(ExecutionError::from_student(ErrorKind::OutOfMemory, message));
            }
            Self::DiskLimit => {
                (ErrorKind::Denied, "it wrote too much data to its scratch directory")
            }
            Self::ThreadLimit => (ErrorKind::Denied, "it started too many threads or processes"),
            Self::Starved => (ErrorKind::Interrupted, "the system gave the process no CPU time"),
            Self::Killed => (
                ErrorKind::Interrupted,
                "the system killed the process, possibly because the machine ran out of memory",
            ),
        };
        Some(ExecutionError::new(ErrorSource::Infrastructure, kind, message))
    }
}
