//! Measures and signals a sandboxed process on Linux.

use std::fs;
use std::path::Path;
use std::process::Child;
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};

use crate::executor::sandbox::policy::{ProcessKind, ProcessSample};

/// The fields of a `stat` file that the watchdog uses.
#[derive(Debug, PartialEq, Eq)]
struct Stat {
    state: char,
    session: u32,
    /// User and system time, including that of reaped children.
    cpu_ticks: u64,
    resident_pages: u64,
}

fn parse_stat(text: &str) -> Option<Stat> {
    // The command name precedes these fields, and may contain any character.
    let fields: Vec<&str> = text.rsplit_once(") ")?.1.split(' ').collect();
    Some(Stat {
        state: fields.first()?.chars().next()?,
        session: fields.get(3)?.parse().ok()?,
        cpu_ticks: fields.get(11..15)?.iter().filter_map(|ticks| ticks.parse::<u64>().ok()).sum(),
        resident_pages: fields.get(21)?.parse().ok()?,
    })
}

fn read_stat(directory: &Path) -> Option<Stat> {
    parse_stat(&fs::read_to_string(directory.join("stat")).ok()?)
}

/// Lists the processes of the session that `leader_pid` leads.
fn list_session(leader_pid: u32) -> impl Iterator<Item = (u32, Stat)> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries
        .filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.path())))
        .filter_map(|(pid, directory)| Some((pid, read_stat(&directory)?)))
        .filter(move |(_, stat)| stat.session == leader_pid)
}

/// Returns the CPU time of the process `pid`, and for a build that of its descendants too.
pub fn get_cpu_time(pid: u32, kind: ProcessKind) -> Duration {
    if kind == ProcessKind::Build {
        let ticks: u64 = list_session(pid).map(|(_, stat)| stat.cpu_ticks).sum();
        return Duration::from_millis(1000 * ticks / rustix::param::clock_ticks_per_second());
    }
    let mut clock_id = 0;
    let mut time = libc::timespec::default();
    // SAFETY: both pointers are to live values of the types that the functions write.
    #[expect(unsafe_code)]
    unsafe {
        if libc::clock_getcpuclockid(pid as libc::pid_t, &raw mut clock_id) == 0 {
            libc::clock_gettime(clock_id, &raw mut time);
        }
    }
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Measures the threads of the process `pid`, and for a build those of its descendants too.
pub fn sample_process(pid: u32, kind: ProcessKind) -> ProcessSample {
    let pids = match kind {
        ProcessKind::Build => list_session(pid).map(|(pid, _)| pid).collect(),
        _ => vec![pid],
    };
    let mut sample = ProcessSample { is_blocked: true, ..ProcessSample::default() };
    for pid in pids {
        let entries = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
        let threads: Vec<Stat> = entries.filter_map(|entry| read_stat(&entry.path())).collect();
        let resident_pages = threads.iter().map(|stat| stat.resident_pages).max().unwrap_or(0);
        sample.thread_count += threads.len();
        sample.resident_bytes += resident_pages * rustix::param::page_size() as u64;
        sample.is_blocked &= threads.iter().all(|stat| matches!(stat.state, 'S' | 'Z'));
    }
    sample
}

/// Returns true if `child` has ended. It is not reaped, so its CPU time can still be read.
pub fn has_exited(child: &mut Child) -> bool {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    !matches!(rustix::process::waitid(WaitId::Pid(Pid::from_child(child)), options), Ok(None))
}

pub fn send_abort(pid: u32) {
    let _ = Pid::from_raw(pid as i32).map(|pid| rustix::process::kill_process(pid, Signal::ABORT));
}

/// Kills all descendants of the process `pid`. None of them can leave its group.
pub fn kill_group(pid: u32) {
    let _ = Pid::from_raw(pid as i32)
        .map(|group| rustix::process::kill_process_group(group, Signal::KILL));
}

/// Returns the free space of the file system of `directory`, or 0 if it has no free inodes.
pub fn get_free_bytes(directory: &Path) -> Option<u64> {
    let status = rustix::fs::statvfs(directory).ok().filter(|status| status.f_blocks > 0)?;
    let has_inodes = status.f_files == 0 || status.f_favail > 0;
    Some(if has_inodes { status.f_bavail.saturating_mul(status.f_frsize) } else { 0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn command_name_cannot_forge_fields() {
        let text = "7 (a) S 1 (b) R 1 7 7 0 -1 0 0 0 0 0 10 20 30 40 20 0 1 0 5 4096 99 0";
        let expected = Stat { state: 'R', session: 7, cpu_ticks: 100, resident_pages: 99 };
        assert_eq!(parse_stat(text), Some(expected));
    }
}
