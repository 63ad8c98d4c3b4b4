//! Cache keys for the parts of this machine that external code can read, so that a change invalidates stored results.

use std::path::PathBuf;
use std::time::SystemTime;

use super::program::RUST_SYSROOT;
use super::python::Interpreter;
use super::sandbox::can_isolate_files;
use super::settings::ExecutorSettings;
use crate::batch::CacheKey;

/// The maximum number of readable files that the key covers.
const MAX_FILES: usize = 100_000;
const COMPILERS: [&str; 12] =
    ["cc", "c++", "gcc", "g++", "clang", "clang++", "make", "javac", "java", "rustc", "go", "node"];

/// Returns a key for the interpreter, its packages and `settings.readable_paths`.
/// The readable files can be large, so the key covers their sizes and modification times instead of their contents.
pub fn hash_environment(settings: &ExecutorSettings) -> CacheKey {
    let python = Interpreter::find(settings.interpreter.as_deref())
        .ok()
        .map(|python| python.fingerprint.clone());
    let files = settings
        .readable_paths
        .iter()
        .flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name())
        .flatten()
        .take(MAX_FILES);
    let stamps: Vec<_> = files.filter_map(|file| read_file_stamp(file.into_path())).collect();
    CacheKey::from_debug(&(python, stamps, can_isolate_files()))
}

/// Returns a key for the compilers and runtimes on the `PATH`.
pub fn hash_toolchain() -> CacheKey {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let tools = std::env::split_paths(&path)
        .flat_map(|directory| COMPILERS.map(|name| directory.join(name)));
    let rustc = RUST_SYSROOT.iter().map(|sysroot| sysroot.join("bin/rustc"));
    CacheKey::from_debug(&tools.chain(rustc).filter_map(read_file_stamp).collect::<Vec<_>>())
}

/// Returns `file` with its size and modification time, or `None` if it is not a regular file.
fn read_file_stamp(file: PathBuf) -> Option<(PathBuf, u64, Option<SystemTime>)> {
    let metadata = file.metadata().ok().filter(std::fs::Metadata::is_file)?;
    Some((file, metadata.len(), metadata.modified().ok()))
}
