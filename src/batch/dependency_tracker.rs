//! Records which input files a job reads, so that they can be bundled and included in its cache key.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

thread_local! {
    static DEPENDENCIES: RefCell<Option<BTreeSet<PathBuf>>> = const { RefCell::new(None) };
}

/// Records `path` as a dependency of the current job. Every reader of an input file calls this.
pub fn record_dependency(path: &Path) {
    DEPENDENCIES.with_borrow_mut(|dependencies| {
        dependencies.as_mut().map(|dependencies| dependencies.insert(path.to_owned()))
    });
}

/// Runs `job`, and returns its result and the files that it read on this thread.
pub fn track_dependencies<T>(job: impl FnOnce() -> T) -> (T, BTreeSet<PathBuf>) {
    let outer_dependencies = DEPENDENCIES.replace(Some(BTreeSet::new()));
    let result = job();
    let dependencies = DEPENDENCIES.replace(outer_dependencies).unwrap_or_default();
    for path in &dependencies {
        record_dependency(path);
    }
    (result, dependencies)
}
