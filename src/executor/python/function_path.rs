//! References to Python functions, written as `file.py:name`.

use std::path::Path;

/// The file and the name of a Python function.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FunctionPath {
    /// The file, relative to the submission's directory.
    pub file: String,
    /// The function's name, which may be qualified, such as `Solver.search`.
    pub name: String,
}

/// Splits `text` of the form `file.py` or `file.py:name` into its parts. Returns `None` for any other form.
pub fn split_python_path(text: &str) -> Option<(&str, Option<&str>)> {
    let is_python = |file: &str| {
        Path::new(file).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("py"))
    };
    match text.rsplit_once(':') {
        Some((file, name)) if is_python(file) => Some((file, Some(name.trim()))),
        _ => is_python(text).then_some((text, None)),
    }
}
