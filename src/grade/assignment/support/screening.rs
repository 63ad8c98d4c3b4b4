//! Decides whether students may access a file that `support` or an `adapter` matches.

use std::fs;
use std::path::Path;

use super::confidential::{ConfidentialFiles, ConfidentialityReason};
use crate::error::{Error, Result};
use crate::grade::entry_point::EntryPoint;
use crate::grade::submission::files::has_extension;
use crate::grade::submission::headings::Field;

/// The file that lists what hstar wrote to an output directory.
const MANIFEST_FILE: &str = ".hstar-files";
/// The first columns of `grades.csv`, `findings.csv`, a regrades file, an answer key and `runs.csv`.
const RESULT_HEADERS: [&str; 4] =
    ["student,score,", "student,task,", "map,instance,start,goals,", "map,instance,algorithm,"];
const MAX_HEADER_BYTES: usize = 4096;
const ARCHIVE_SUFFIXES: [&str; 8] =
    [".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".7z", ".rar"];
/// Words in a path that identify a complete program as a solution.
const SOLUTION_WORDS: [&str; 6] = ["solution", "solutions", "sol", "ref", "reference", "answer"];

/// The setting that selected a support file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// `support` names the file itself, which declares it public.
    Listed,
    /// A task's `adapter` names it.
    Adapter,
    /// A glob or a directory in `support` matches it.
    Matched,
}

/// A file that is checked before it becomes a support file.
pub struct Candidate<'a> {
    pub path: &'a Path,
    /// Its path relative to the submission's directory.
    pub name: &'a Path,
    pub bytes: &'a [u8],
    pub origin: Origin,
}

/// Returns true if `code`, which is Python source or a notebook, defines `name` at its top level.
fn defines_name(code: &str, name: &str) -> bool {
    ["def", "class"].iter().any(|keyword| {
        let definition = format!("{keyword} {name}");
        code.match_indices(&definition).any(|(index, _)| {
            let prefix = &code[..index];
            let suffix = &code[index + definition.len()..];
            (index == 0 || prefix.ends_with(['\n', '"', '\u{feff}']) || prefix.ends_with("\\n"))
                && suffix.trim_start_matches(' ').starts_with(['(', ':'])
        })
    })
}

impl Candidate<'_> {
    /// Returns true if the file is a solution to the task of `entry_point`, or a submission for it.
    fn is_solution_for(&self, entry_point: &EntryPoint) -> bool {
        let read_code = || String::from_utf8_lossy(self.bytes);
        if !entry_point.is_program() {
            let name = entry_point.function.name.split('.').next().unwrap_or_default();
            // A backup such as `search.py.bak` counts too.
            let path = self.name.to_string_lossy().to_lowercase();
            return [".py", ".ipynb"].iter().any(|extension| path.contains(extension))
                && defines_name(&read_code(), name);
        }
        let submitted_path = Path::new(&entry_point.function.file);
        let stem = submitted_path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let path = self.name.with_extension("").to_string_lossy().to_lowercase();
        let mut words = path.split(|symbol: char| !symbol.is_alphanumeric());
        self.name.extension() == submitted_path.extension()
            && words.any(|word| word == stem || SOLUTION_WORDS.contains(&word))
            && read_code().contains("main")
    }

    /// Returns true if `grade`, `run` or `key` wrote the file, or it has such a file's header.
    fn is_result(&self) -> bool {
        let content = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(self.bytes);
        let is_in_manifest = |path: &Path| {
            let manifest =
                fs::read_to_string(path.with_file_name(MANIFEST_FILE)).unwrap_or_default();
            let suffix = format!(" {}", path.file_name().unwrap_or_default().display());
            manifest.lines().any(|line| line.ends_with(&suffix))
        };
        RESULT_HEADERS.iter().any(|header| content.starts_with(header.as_bytes()))
            || has_extension(self.path, "hstar")
            || self.path.canonicalize().is_ok_and(|path| is_in_manifest(&path))
    }

    /// Returns true if the file is a table with columns that identify students.
    fn is_roster(&self) -> bool {
        let text = String::from_utf8_lossy(&self.bytes[..self.bytes.len().min(MAX_HEADER_BYTES)]);
        let is_header = |line: &str| {
            let cells = line.split([',', ';', '\t']);
            let fields: Vec<Field> = cells.filter_map(|cell| Some(Field::parse(cell)?.0)).collect();
            // A table of a map's states may have `id` and `name` too, but no third such column.
            fields.contains(&Field::Email) || fields.contains(&Field::Login) || fields.len() > 2
        };
        ["csv", "tsv"].iter().any(|extension| has_extension(self.path, extension))
            && text.lines().take(3).any(is_header)
    }

    fn is_archive(&self) -> bool {
        let name = self.name.to_string_lossy().to_lowercase();
        ARCHIVE_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
    }

    /// Returns the reason why students must not access the file, and whether listing it by name would allow it.
    fn find_rejection_reason(
        &self,
        confidential: &ConfidentialFiles,
        entry_points: &[&EntryPoint],
    ) -> Option<(String, bool)> {
        let is_solution =
            || entry_points.iter().any(|entry_point| self.is_solution_for(entry_point));
        if let Some(file) = confidential.find_by_content(self.bytes) {
            let can_be_listed = match file.reason {
                ConfidentialityReason::Dependency
                | ConfidentialityReason::MapWithHiddenEndpoints => true,
                ConfidentialityReason::ReferenceHeuristic => !is_solution(),
                ConfidentialityReason::HiddenMap | ConfidentialityReason::GradingInput => false,
            };
            let is_allowed = match self.origin {
                Origin::Listed => can_be_listed,
                Origin::Adapter => file.reason == ConfidentialityReason::Dependency,
                Origin::Matched => false,
            };
            return (!is_allowed).then(|| (file.explain_restriction(self.path), can_be_listed));
        }
        let reason = match self.origin {
            Origin::Matched if self.is_result() => "it holds grades, results or an answer key",
            Origin::Matched if self.is_roster() => "it is a roster or a gradebook",
            Origin::Matched if is_solution() => "it implements what a task grades",
            Origin::Matched if self.is_archive() => "it is an archive, which may hold anything",
            _ => return None,
        };
        Some((reason.to_owned(), true))
    }

    /// Returns `Err` if the file is `confidential`, a result, or a solution for one of `entry_points`.
    pub fn check_public(
        &self,
        confidential: &ConfidentialFiles,
        entry_points: &[&EntryPoint],
    ) -> Result<()> {
        let Some((reason, can_be_listed)) = self.find_rejection_reason(confidential, entry_points)
        else {
            return Ok(());
        };
        let help = match self.origin {
            Origin::Adapter => "move the adapter to a separate file",
            _ if can_be_listed => {
                "keep it out of `support`; if it is meant for students, add its own path to `support`"
            }
            _ => "name only the files that are meant for students",
        };
        Err(Error::new(format!(
            "students' code could read `{}` if it were a support file, but {reason}",
            self.path.display()
        ))
        .with_help(help))
    }
}

#[cfg(test)]
mod tests {
    use super::defines_name;

    #[test]
    fn only_top_level_definitions_count() {
        for code in ["def h(state):", "import x\ndef h (state):", "class h:", r#"["def h(s):\n"]"#]
        {
            assert!(defines_name(code, "h"), "{code}");
        }
        for code in ["class A:\n    def h(self):", "def helper():", "# def h(state):"] {
            assert!(!defines_name(code, "h"), "{code}");
        }
    }
}
