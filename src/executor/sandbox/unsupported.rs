//! The fallback for other systems: only the time and disk limits apply, and a timeout counts wall-clock time.
//!
//! It must define the same public items as `linux.rs`, with the same signatures.

use std::io;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use super::policy::{ProcessKind, ProcessSample, SandboxPolicy};

pub struct UidReservation;

/// Returns a warning that describes the isolation that this machine lacks.
pub fn describe_missing_isolation() -> Option<&'static str> {
    Some(
        "Python runs with only a time limit, because the sandbox needs Linux; for code that you do not trust, use WSL or a Linux container",
    )
}

/// Returns true if the sandbox can deny access to an answer key and to other submissions.
pub fn can_isolate_files() -> bool {
    false
}

pub fn was_killed(_status: std::process::ExitStatus) -> bool {
    false
}

pub fn can_access(_path: &Path) -> bool {
    true
}

pub fn restrict_to_owner<'c, 'a, 'b>(
    builder: &'c mut tempfile::Builder<'a, 'b>,
) -> &'c mut tempfile::Builder<'a, 'b> {
    builder
}

pub fn get_free_bytes(_directory: &Path) -> Option<u64> {
    None
}

pub fn get_cpu_time(_pid: u32, _kind: ProcessKind) -> Duration {
    Duration::ZERO
}

/// Reports the process as blocked, so that every interval counts toward its timeout.
pub fn sample_process(_pid: u32, _kind: ProcessKind) -> ProcessSample {
    ProcessSample { is_blocked: true, ..ProcessSample::default() }
}

pub fn has_exited(child: &mut Child) -> bool {
    !matches!(child.try_wait(), Ok(None))
}

pub fn send_abort(_pid: u32) {}

pub fn kill_group(_pid: u32) {}

#[expect(clippy::unnecessary_wraps, reason = "on Linux this can fail")]
pub fn make_executable(_file: &Path) -> io::Result<()> {
    Ok(())
}

#[expect(clippy::unnecessary_wraps, reason = "on Linux this can fail")]
pub fn apply_policy(
    command: &mut Command,
    _scratch: &Path,
    policy: &SandboxPolicy,
) -> io::Result<UidReservation> {
    // None of these can be enforced here.
    let _ = (policy.readable_paths, policy.secrets, policy.max_cpu_time);
    // Python cannot start on Windows without `SYSTEMROOT`.
    command.envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
    Ok(UidReservation)
}
