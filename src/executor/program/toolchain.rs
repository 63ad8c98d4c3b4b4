//! The compilers and runtimes that a command needs, and the environment that they run in.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

/// Where compilers and runtimes are installed, besides the system's libraries.
const SYSTEM_TOOLS: [&str; 9] = [
    "/bin",
    "/usr/bin",
    "/usr/include",
    "/usr/libexec",
    "/usr/share",
    "/usr/local/bin",
    "/usr/local/include",
    "/etc/alternatives",
    "/etc/java*",
];

/// The directory of the default Rust toolchain. rustup's proxies need the user's home to find it.
pub static RUST_SYSROOT: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let mut command = Command::new("rustc");
    // This runs without a sandbox, so a submission's `rust-toolchain.toml` must not apply.
    command.args(["--print", "sysroot"]).current_dir("/").stdin(Stdio::null());
    let output = command.output().ok().filter(|output| output.status.success())?;
    let sysroot = PathBuf::from(str::from_utf8(&output.stdout).ok()?.trim());
    is_private_prefix(&sysroot).then_some(sysroot)
});

/// Returns true if `prefix` contains only one tool's installation, and no other system or user files.
fn is_private_prefix(prefix: &Path) -> bool {
    prefix.iter().count() > 2
        && prefix != Path::new("/usr/local")
        && std::env::home_dir().is_none_or(|home| {
            ["", ".local", ".cargo"].iter().all(|name| prefix != home.join(name))
        })
}

/// Returns the file that the `PATH` gives for `tool`, with its links resolved.
pub fn find_tool(tool: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).find_map(|directory| {
        let file = directory.join(tool);
        let with_extension = file.with_added_extension(std::env::consts::EXE_EXTENSION);
        with_extension.canonicalize().ok().filter(|file| file.is_file())
    })
}

/// The readable paths and the environment variables of a command.
pub struct Toolchain {
    pub readable_paths: Vec<PathBuf>,
    pub environment: Vec<(&'static str, OsString)>,
}

impl Toolchain {
    /// Collects the paths that `tools` need. Runtimes size their heaps from the machine's memory, so they get `memory_mb`.
    pub fn new(tools: &[&str], uses_rust: bool, memory_mb: u64) -> Self {
        let mut readable_paths: Vec<PathBuf> = SYSTEM_TOOLS
            .iter()
            .flat_map(|pattern| glob::glob(pattern).into_iter().flatten().flatten())
            .collect();
        for file in tools.iter().filter_map(|tool| find_tool(tool)) {
            let prefix = file.ancestors().nth(2).filter(|prefix| is_private_prefix(prefix));
            readable_paths.push(prefix.unwrap_or(&file).to_owned());
        }
        let mut path = std::env::var_os("PATH").unwrap_or_default();
        if uses_rust && let Some(sysroot) = &*RUST_SYSROOT {
            let directories = [sysroot.join("bin")].into_iter().chain(std::env::split_paths(&path));
            path = std::env::join_paths(directories).unwrap_or_default();
            readable_paths.push(sysroot.clone());
        }
        let java_options = format!(
            "-Xmx{}m -Xss64m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -XX:-UseContainerSupport -XX:ActiveProcessorCount=2 -Dfile.encoding=UTF-8",
            memory_mb / 3
        );
        let environment = vec![
            ("JAVA_TOOL_OPTIONS", java_options.into()),
            ("NODE_OPTIONS", format!("--max-old-space-size={}", memory_mb * 3 / 4).into()),
            ("LC_ALL", "C.UTF-8".into()),
            ("MALLOC_ARENA_MAX", "1".into()),
            ("PYTHONHASHSEED", "0".into()),
            ("MPLBACKEND", "Agg".into()),
            // Each of these would start a thread for every core.
            ("CARGO_BUILD_JOBS", "2".into()),
            ("GOMAXPROCS", "2".into()),
            ("OMP_NUM_THREADS", "1".into()),
            ("OPENBLAS_NUM_THREADS", "1".into()),
            ("PATH", path),
        ];
        Self { readable_paths, environment }
    }
}
