//! The system calls that sandboxed code may make. Any other fails with `EPERM`, including those that open or connect
//! a socket, that start, signal or trace another process, and that change a file's mode or owner.

use std::collections::BTreeMap;

#[allow(clippy::wildcard_imports, reason = "the lists below consist of its constants")]
use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

use crate::executor::sandbox::policy::ProcessKind;

/// A placeholder for the child's process ID, which is unknown before the fork. It is not a valid ID.
const PID_PLACEHOLDER: u32 = 0x7fff_5049;
/// The signals that a process may send to itself: `abort()`, and those of threading libraries and runtimes.
/// None of them stops the process, or can be mistaken for a kill by the system.
const SELF_SIGNALS: [c_int; 13] = [
    0, SIGINT, SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGUSR1, SIGSEGV, SIGUSR2, SIGALRM, SIGURG, 32, 33,
];

#[rustfmt::skip]
const ALLOWED_SYSCALLS: &[c_long] = &[
    // Files, subject to the Landlock rules.
    SYS_openat, SYS_close, SYS_close_range, SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_pwrite64, SYS_lseek,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat,
    SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_ftruncate,
    SYS_fsync, SYS_fdatasync, SYS_fadvise64, SYS_sendfile, SYS_copy_file_range, SYS_umask, SYS_dup, SYS_dup3, SYS_pipe2,
    // A connected socket pair, which is equivalent to a pipe, and which asyncio needs.
    SYS_getsockname, SYS_getsockopt, SYS_sendto, SYS_recvfrom,
    // Memory.
    SYS_brk, SYS_mmap, SYS_mremap, SYS_mprotect, SYS_munmap, SYS_madvise, SYS_msync, SYS_mbind, SYS_membarrier,
    // Threads and signals within the process.
    SYS_clone3, SYS_futex, SYS_set_tid_address, SYS_set_robust_list, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigpending, SYS_rt_sigsuspend, SYS_rt_sigtimedwait,
    SYS_sigaltstack, SYS_restart_syscall, SYS_execve, SYS_exit, SYS_exit_group,
    // Time and waiting.
    SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_times,
    SYS_getitimer, SYS_setitimer, SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_timer_create,
    SYS_timer_settime, SYS_timer_delete, SYS_timerfd_create, SYS_timerfd_settime, SYS_eventfd2,
    // Information about the process.
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getgroups, SYS_getresuid, SYS_getresgid,
    SYS_getpgid, SYS_getpriority, SYS_sched_getparam, SYS_sched_getscheduler, SYS_getrusage, SYS_getrandom, SYS_getcpu, SYS_uname, SYS_sysinfo,
];

/// Older equivalents of [`ALLOWED_SYSCALLS`], which exist only on x86-64.
#[rustfmt::skip]
#[cfg(target_arch = "x86_64")]
const LEGACY_SYSCALLS: &[c_long] = &[
    SYS_open, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename, SYS_renameat,
    SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_epoll_wait, SYS_alarm, SYS_pause, SYS_time, SYS_getrlimit, SYS_arch_prctl,
    SYS_getpgrp,
];
#[cfg(not(target_arch = "x86_64"))]
const LEGACY_SYSCALLS: &[c_long] = &[];

/// Returns one rule for each of `values`, which applies `comparison` to the argument at `argument_index`.
fn match_argument(
    argument_index: u8,
    comparison: &SeccompCmpOp,
    values: &[u64],
) -> Result<Vec<SeccompRule>, BackendError> {
    let build_rule = |&value: &u64| {
        SeccompRule::new(vec![SeccompCondition::new(
            argument_index,
            SeccompCmpArgLen::Dword,
            comparison.clone(),
            value,
        )?])
    };
    values.iter().map(build_rule).collect()
}

/// Returns one rule for each of [`SELF_SIGNALS`], for a system call whose first argument is a process ID.
fn match_self_signals(signal_argument_index: u8) -> Result<Vec<SeccompRule>, BackendError> {
    let match_value = |argument_index, value| {
        SeccompCondition::new(argument_index, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, value)
    };
    let build_rule = |signal: c_int| {
        let pid_condition = match_value(0, PID_PLACEHOLDER.into())?;
        SeccompRule::new(vec![pid_condition, match_value(signal_argument_index, signal as u64)?])
    };
    SELF_SIGNALS.into_iter().map(build_rule).collect()
}

/// Writes the calling process's ID into `filters`, and applies them to it. Does not allocate.
pub fn apply_filters(filters: &mut [BpfProgram]) -> std::io::Result<()> {
    for filter in filters {
        for instruction in filter.iter_mut().filter(|instruction| instruction.k == PID_PLACEHOLDER)
        {
            instruction.k = std::process::id();
        }
        seccompiler::apply_filter(filter).map_err(|_| std::io::Error::last_os_error())?;
    }
    Ok(())
}

/// Returns the filters for a process of this `kind`, in the order in which to apply them.
#[allow(
    clippy::unnecessary_cast,
    reason = "the type of an ioctl request differs between C libraries"
)]
pub fn build_filters(kind: ProcessKind) -> Result<Vec<BpfProgram>, BackendError> {
    use SeccompCmpOp::{Eq, MaskedEq};
    let mut allowed: BTreeMap<_, _> = ALLOWED_SYSCALLS
        .iter()
        .chain(LEGACY_SYSCALLS)
        .map(|&syscall| (syscall, Vec::new()))
        .collect();
    let ioctl_requests =
        [TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX].map(|request| request as u64);
    // F_SETOWN is excluded, because it lets a pipe signal another process.
    let fcntl_commands = [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL]
        .map(|command| command as u64);
    allowed.extend([
        (SYS_clone, match_argument(0, &MaskedEq(CLONE_THREAD as u64), &[CLONE_THREAD as u64])?),
        // Datagram pairs are excluded, because they can send to other sockets.
        (
            SYS_socketpair,
            match_argument(1, &MaskedEq(0xf), &[SOCK_STREAM as u64, SOCK_SEQPACKET as u64])?,
        ),
        (SYS_kill, match_self_signals(1)?),
        (SYS_tgkill, match_self_signals(2)?),
        (SYS_prlimit64, match_argument(0, &Eq, &[0])?),
        (SYS_prctl, match_argument(0, &Eq, &[PR_SET_NAME as u64, PR_GET_NAME as u64])?),
        (SYS_ioctl, match_argument(1, &Eq, &ioctl_requests)?),
        (SYS_fcntl, match_argument(1, &Eq, &fcntl_commands)?),
    ]);
    // Landlock does not govern a file's mode and times, so for a build these calls succeed without effect.
    let mut ignored = BTreeMap::new();
    if kind == ProcessKind::Build {
        let namespaces = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_PARENT;
        allowed.insert(SYS_clone, match_argument(0, &MaskedEq(namespaces as u64), &[0])?);
        allowed.extend(
            [SYS_wait4, SYS_waitid, SYS_fallocate, SYS_flock].map(|syscall| (syscall, Vec::new())),
        );
        // `make` resets its IDs before it starts a command. Without capabilities, these calls have no effect.
        allowed.extend([SYS_setresuid, SYS_setresgid].map(|syscall| (syscall, Vec::new())));
        ignored
            .extend([SYS_fchmod, SYS_fchmodat, SYS_utimensat].map(|syscall| (syscall, Vec::new())));
        #[cfg(target_arch = "x86_64")]
        ignored.insert(SYS_chmod, Vec::new());
        allowed.extend(ignored.clone());
        #[cfg(target_arch = "x86_64")]
        allowed.extend([SYS_fork, SYS_vfork].map(|syscall| (syscall, Vec::new())));
    }
    // Before Linux 6.2, Landlock allows `O_TRUNC` on a file that is opened without write access.
    let match_truncation = |argument_index| {
        let modes = [O_RDONLY, O_ACCMODE].map(|mode| (mode | O_TRUNC) as u64);
        match_argument(argument_index, &MaskedEq((O_ACCMODE | O_TRUNC) as u64), &modes)
    };
    // A filter cannot inspect the flags of `clone3`. On `ENOSYS`, the C library falls back to `clone`.
    let mut unimplemented =
        BTreeMap::from([(SYS_clone3, Vec::new()), (SYS_openat, match_truncation(2)?)]);
    #[cfg(target_arch = "x86_64")]
    unimplemented.insert(SYS_open, match_truncation(1)?);
    let architecture = std::env::consts::ARCH.try_into()?;
    let filters = [
        (unimplemented, SeccompAction::Allow, SeccompAction::Errno(ENOSYS as u32)),
        (ignored, SeccompAction::Allow, SeccompAction::Errno(0)),
        (allowed, SeccompAction::Errno(EPERM as u32), SeccompAction::Allow),
    ];
    filters
        .into_iter()
        .filter(|(rules, ..)| !rules.is_empty())
        .map(|(rules, on_mismatch, on_match)| {
            SeccompFilter::new(rules, on_mismatch, on_match, architecture)?.try_into()
        })
        .collect()
}
