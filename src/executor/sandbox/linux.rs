//! The Linux sandbox, which does not need root: Landlock restricts files, seccomp restricts system calls, and
//! rlimits restrict resources.
//!
//! Only a build may start child processes. Any other process can start only threads, so its limits cover all of its
//! work, and killing it leaves no descendants.

#[path = "procfs.rs"]
mod procfs;
#[path = "syscalls.rs"]
mod syscalls;

use std::ffi::CStr;
use std::fs::{self, Permissions};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::LazyLock;

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, path_beneath_rules,
};
use rustix::fs::{Mode, OFlags};
use rustix::process::{Resource, Rlimit, Signal};
use rustix::thread::{CapabilitySet, CapabilitySets};

pub use procfs::{
    get_cpu_time, get_free_bytes, has_exited, kill_group, sample_process, send_abort,
};

use super::policy::{ProcessKind, SandboxPolicy};

/// The system files that every runtime needs to read.
const SYSTEM_PATHS: [&str; 18] = [
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/zoneinfo",
    "/nix/store",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/etc/ssl/openssl.cnf",
    "/proc/loadavg",
    "/proc/meminfo",
    "/proc/stat",
    "/proc/uptime",
    "/proc/vmstat",
    "/sys/devices/system/cpu",
];
/// The files that a process reads to measure its time and memory. They must be opened in the child process.
const PROC_SELF_PATHS: [&CStr; 6] = [
    c"/proc/self/maps",
    c"/proc/self/smaps",
    c"/proc/self/smaps_rollup",
    c"/proc/self/stat",
    c"/proc/self/statm",
    c"/proc/self/status",
];
/// The margin of the kernel's memory limit over the watchdog's limit on resident memory.
/// A runtime reserves far more memory than it uses.
const DATA_LIMIT_MARGIN_MB: u64 = 16 << 10;
const MAX_FILE_BYTES: u64 = 32 << 20;
/// Large enough for a recursion as deep as the longest path.
const MAX_STACK_BYTES: u64 = 128 << 20;
const MAX_OPEN_FILES: u64 = 256;
/// User IDs that no distribution assigns to accounts, and that a rootless container still maps.
const RESERVED_UIDS: std::ops::Range<u32> = 60_600..61_100;

/// Reserves a job's user ID, if it has one, so that no other job on this machine uses it.
pub struct UidReservation(
    #[expect(dead_code, reason = "the socket only needs to stay open")] Option<UnixDatagram>,
);

/// Returns the Landlock ruleset for the `readable` and `writable` paths, or `None` if the kernel has no Landlock.
fn build_file_rules(
    readable: &[PathBuf],
    writable: &[&Path],
    kind: ProcessKind,
) -> Result<Option<OwnedFd>, landlock::RulesetError> {
    let full_access = AccessFs::from_all(ABI::V5);
    let read_access = AccessFs::from_read(ABI::V5);
    let mut denied_access = AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSock;
    if kind == ProcessKind::Python {
        denied_access |= AccessFs::Execute;
    }
    let rules = Ruleset::default().handle_access(full_access)?.create()?;
    let rules = rules
        .add_rules(path_beneath_rules(SYSTEM_PATHS, read_access))?
        .add_rules(path_beneath_rules(readable, read_access))?;
    Ok(rules.add_rules(path_beneath_rules(writable, full_access & !denied_access))?.into())
}

static HAS_LANDLOCK: LazyLock<bool> = LazyLock::new(|| {
    build_file_rules(&[], &[], ProcessKind::Python).is_ok_and(|rules| rules.is_some())
});

/// Returns true if file access must be restricted by a user ID, because the kernel has no Landlock.
fn needs_reserved_uid() -> bool {
    !*HAS_LANDLOCK && rustix::process::geteuid().is_root()
}

/// Returns true if the sandbox can deny access to an answer key and to other submissions.
pub fn can_isolate_files() -> bool {
    *HAS_LANDLOCK || needs_reserved_uid()
}

/// Returns true if `status` shows that another process killed this one.
pub fn was_killed(status: ExitStatus) -> bool {
    // A scheduler that ends a job sends SIGTERM to each of its processes.
    matches!(status.signal(), Some(libc::SIGKILL | libc::SIGTERM | libc::SIGHUP))
}

/// Returns a warning that describes the isolation that this machine lacks, or `None` if it is complete.
pub fn describe_missing_isolation() -> Option<&'static str> {
    (!*HAS_LANDLOCK).then(|| {
        if needs_reserved_uid() {
            "this kernel has no Landlock, so Python runs as a separate user, which can read any world-readable file"
        } else {
            "this kernel has no Landlock, so Python can read and write your files; for code that you do not trust, run hstar as root in a container"
        }
    })
}

/// Returns true if the modes of `path` and of its ancestors allow every user to read it.
fn is_world_readable(path: &Path) -> bool {
    let has_mode_bits = |path: &Path, bits: u32| {
        path.metadata().is_ok_and(|metadata| metadata.mode() & bits == bits)
    };
    path.canonicalize().is_ok_and(|path| {
        has_mode_bits(&path, if path.is_dir() { 0o001 } else { 0o004 })
            && path.ancestors().skip(1).all(|directory| has_mode_bits(directory, 0o001))
    })
}

/// Returns true if a sandboxed process can open `path`, provided that its policy allows it.
pub fn can_access(path: &Path) -> bool {
    !needs_reserved_uid() || is_world_readable(path)
}

/// Makes `builder` create directories that only their owner can access.
pub fn restrict_to_owner<'c, 'a, 'b>(
    builder: &'c mut tempfile::Builder<'a, 'b>,
) -> &'c mut tempfile::Builder<'a, 'b> {
    builder.permissions(Permissions::from_mode(0o700))
}

/// Makes `file` executable. A sandboxed linker cannot do so, because `chmod` has no effect in the sandbox.
pub fn make_executable(file: &Path) -> io::Result<()> {
    fs::set_permissions(file, Permissions::from_mode(0o755))
}

fn chown_recursively(path: &Path, uid: u32) -> io::Result<()> {
    if path.symlink_metadata()?.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| chown_recursively(&entry?.path(), uid))?;
    }
    std::os::unix::fs::lchown(path, Some(uid), Some(uid))
}

/// Makes `command` run under an unused user ID that owns `scratch`, and returns the socket that reserves the ID.
/// The kernel releases the socket's abstract name when hstar exits, even after a crash.
fn reserve_uid(
    command: &mut Command,
    scratch: &Path,
    secrets: &[PathBuf],
) -> io::Result<UnixDatagram> {
    if let Some(secret) = secrets.iter().find(|secret| is_world_readable(secret)) {
        let secret = secret.display();
        return Err(io::Error::other(format!(
            "this kernel has no Landlock, and every user may read `{secret}`; run `chmod o-rx` on it"
        )));
    }
    let try_reserve = |uid: u32| {
        let address = SocketAddr::from_abstract_name(format!("hstar-user-{uid}")).ok()?;
        Some((uid, UnixDatagram::bind_addr(&address).ok()?))
    };
    let (uid, reservation) = RESERVED_UIDS
        .into_iter()
        .find_map(try_reserve)
        .ok_or_else(|| io::Error::other("no user ID is available for the sandbox"))?;
    chown_recursively(scratch, uid)?;
    command.uid(uid).gid(uid);
    Ok(reservation)
}

/// Adds [`PROC_SELF_PATHS`] to `ruleset`, and restricts the calling process to it. Does not allocate.
fn enforce_file_rules(ruleset: &OwnedFd) -> io::Result<()> {
    /// The kernel's `landlock_path_beneath_attr`.
    #[repr(C, packed)]
    struct PathBeneath {
        allowed_access: u64,
        parent_fd: i32,
    }
    const RULE_PATH_BENEATH: libc::c_int = 1;
    for path in PROC_SELF_PATHS {
        let Ok(file) = rustix::fs::open(path, OFlags::PATH, Mode::empty()) else { continue };
        let rule =
            PathBeneath { allowed_access: AccessFs::ReadFile as u64, parent_fd: file.as_raw_fd() };
        // SAFETY: `rule` has the layout that the kernel reads, and outlives the call.
        #[expect(unsafe_code)]
        unsafe {
            let ruleset = ruleset.as_raw_fd();
            libc::syscall(
                libc::SYS_landlock_add_rule,
                ruleset,
                RULE_PATH_BENEATH,
                &raw const rule,
                0,
            );
        }
    }
    // SAFETY: this call takes integers only.
    #[expect(unsafe_code)]
    let status = unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Makes `command` run under `policy`, with write access only to `scratch`.
pub fn apply_policy(
    command: &mut Command,
    scratch: &Path,
    policy: &SandboxPolicy,
) -> io::Result<UidReservation> {
    let is_within = |secret: &Path, directory: &Path| {
        directory.canonicalize().is_ok_and(|directory| secret.starts_with(directory))
    };
    let mut secrets = policy.secrets.iter().filter_map(|secret| secret.canonicalize().ok());
    if let Some(secret) = secrets
        .find(|secret| policy.readable_paths.iter().any(|directory| is_within(secret, directory)))
    {
        return Err(io::Error::other(format!(
            "`{}` is in a directory that the code may read; move the file to another directory",
            secret.display()
        )));
    }
    let reservation =
        needs_reserved_uid().then(|| reserve_uid(command, scratch, policy.secrets)).transpose()?;
    let file_rules =
        build_file_rules(policy.readable_paths, &[scratch, Path::new("/dev/null")], policy.kind)
            .map_err(io::Error::other)?;
    let mut filters = syscalls::build_filters(policy.kind).map_err(io::Error::other)?;
    let parent_pid = rustix::process::getpid();
    let to_bytes = |megabytes: u64| megabytes.saturating_mul(1 << 20);
    let (address_space, data) = match policy.kind {
        ProcessKind::Python => (to_bytes(policy.memory_mb), to_bytes(policy.memory_mb)),
        _ => (libc::RLIM_INFINITY, to_bytes(policy.memory_mb.saturating_add(DATA_LIMIT_MARGIN_MB))),
    };
    let limits = [
        (Resource::As, address_space),
        (Resource::Data, data),
        (Resource::Cpu, policy.max_cpu_time.as_secs()),
        (Resource::Fsize, MAX_FILE_BYTES),
        (Resource::Nofile, MAX_OPEN_FILES),
        (Resource::Stack, MAX_STACK_BYTES),
        (Resource::Core, 0),
    ];
    let enter_sandbox = move || -> io::Result<()> {
        // A new session has no controlling terminal.
        rustix::process::setsid()?;
        for (resource, limit) in limits {
            let limit = Some(
                rustix::process::getrlimit(resource)
                    .maximum
                    .map_or(limit, |maximum| maximum.min(limit)),
            );
            rustix::process::setrlimit(resource, Rlimit { current: limit, maximum: limit })?;
        }
        let no_capabilities = CapabilitySet::empty();
        rustix::thread::set_capabilities(
            None,
            CapabilitySets {
                effective: no_capabilities,
                permitted: no_capabilities,
                inheritable: no_capabilities,
            },
        )?;
        rustix::thread::set_no_new_privs(true)?;
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        if rustix::process::getppid() != Some(parent_pid) {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        // SAFETY: these calls take integers only.
        #[expect(unsafe_code)]
        unsafe {
            // This makes tie-breaking by `id()` deterministic. A container may deny the call.
            libc::personality(libc::ADDR_NO_RANDOMIZE as libc::c_ulong);
            // Close the descriptors that hstar inherited. Old kernels lack this call, so the driver also closes them.
            libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC);
        }
        file_rules.as_ref().map_or(Ok(()), enforce_file_rules)?;
        syscalls::apply_filters(&mut filters)
    };
    // SAFETY: between fork and exec, `enter_sandbox` makes only system calls. It neither allocates nor locks.
    #[expect(unsafe_code)]
    unsafe {
        command.pre_exec(enter_sandbox);
    }
    Ok(UidReservation(reservation))
}
