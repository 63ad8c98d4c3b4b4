//! Finds the files that could be a student's solution although they do not have the required name.

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

use hashbrown::HashSet;
use regex::Regex;

use super::archives::has_archive_extension;
use super::location::{FileLookup, is_copy_of, is_same_text};
use super::paths::{has_any_extension, has_extension};
use super::source_text::{decode_text, is_source};
use super::submission_files::SubmissionFiles;

/// The extensions of text formats, whose contents can be searched for code.
const TEXT_EXTENSIONS: &str =
    "txt md rst html htm csv tsv json toml yml yaml cfg ini log out lay map scen test solution";
const SPREADSHEET_EXTENSIONS: &str = "xls xlsx ods";
/// Headers and build products, which share the stem of a source file.
const COMPANION_EXTENSIONS: &str = "h hh hpp o obj class exe pyc jar out log";

fn compile_pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

static CODE_OR_LINK: LazyLock<Regex> = LazyLock::new(|| {
    compile_pattern(
        r"(?-u:\b)(?:def|lambda)(?-u:\b).*[(:]|#include|\)\s*\{|://|www\.|(?i:git(?:hub|lab|ee))",
    )
});
static MAIN_FUNCTION: LazyLock<Regex> = LazyLock::new(|| compile_pattern(r"(?-u:\b)main\s*\("));
/// A path component that labels a file as a backup or as starter code.
static OBSOLETE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    compile_pattern(
        r"(?i)(?:^|[^a-z])(?:old|bak|backups?|orig|original|starter|template|skeleton)(?:$|[^a-z])|~$",
    )
});

/// Returns false only if the file `name` with the contents `bytes` contains neither code nor a link to code.
pub fn may_contain_solution(name: &Path, bytes: &[u8]) -> bool {
    if is_source(name) {
        !decode_text(bytes).trim().is_empty()
    } else if name.extension().is_none() || has_any_extension(name, TEXT_EXTENSIONS) {
        let text = decode_text(bytes);
        text.contains('\0') || CODE_OR_LINK.is_match(&text)
    } else {
        !has_any_extension(name, SPREADSHEET_EXTENSIONS)
    }
}

fn is_identifier_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Returns true if `text` has a Python `def` or `class` statement for the last part of the dotted name `function`.
pub fn defines_function(text: &str, function: &str) -> bool {
    let name = function.rsplit('.').next().unwrap_or(function);
    !name.is_empty()
        && text.match_indices(name).any(|(start, _)| {
            let keyword = text[..start].trim_end_matches([' ', '\t']);
            keyword.len() < start
                && (keyword.ends_with("def") || keyword.ends_with("class"))
                && !text[start + name.len()..].starts_with(is_identifier_character)
        })
}

fn get_stem(name: &Path) -> Cow<'_, str> {
    name.file_prefix().unwrap_or_default().to_string_lossy()
}

/// Returns true if the stem of `required` is a whole word of the stem of `name`, as in `search_v2.py`.
fn has_similar_name(name: &Path, required: &str) -> bool {
    let [stem, expected] = [name, Path::new(required)].map(|path| get_stem(path).to_lowercase());
    stem.split_once(&expected).is_some_and(|(before, after)| {
        !before.ends_with(|character: char| character.is_ascii_alphabetic())
            && !after.starts_with(|character: char| character.is_ascii_alphabetic())
    })
}

/// Returns the number of markers of unimplemented functions in `text`.
fn count_stubs(text: &str) -> usize {
    ["NotImplementedError", "raiseNotDefined"].iter().map(|stub| text.matches(stub).count()).sum()
}

fn has_same_extension(name: &Path, required: &str) -> bool {
    required.rsplit_once('.').is_some_and(|(_, extension)| has_extension(name, extension))
}

/// The other files that could be the solution to a task whose file was found.
#[derive(Default)]
pub struct Alternatives<'a> {
    /// Different versions of the file, such as `search_final.py`.
    pub versions: Vec<&'a Path>,
    /// Backups, starter code, and notebooks or text files that define the function.
    pub unlikely_versions: Vec<&'a Path>,
    /// Notebooks, unsupported archives, and documents or other languages' files with a similar name.
    pub other_formats: Vec<&'a Path>,
}

impl SubmissionFiles {
    /// Iterates over the files that are not a copy of one of `required_files`.
    fn iter_other_files<'a>(
        &'a self,
        required_files: &[&str],
    ) -> impl Iterator<Item = (&'a Path, &'a [u8])> {
        let files = self.files.iter().map(|(name, bytes)| (name.as_path(), bytes.as_slice()));
        files.filter(|(name, _)| !required_files.iter().any(|required| is_copy_of(name, required)))
    }

    /// Returns the names of the modules that the file `name` may import.
    fn list_imports(&self, name: &Path) -> HashSet<String> {
        let text = decode_text(&self.files[name]);
        let is_import =
            |line: &&str| ["import ", "from "].iter().any(|word| line.starts_with(word));
        let lines = text.lines().map(str::trim_start);
        let lines = lines.filter(|line| !has_extension(name, "py") || is_import(line));
        let words =
            lines.flat_map(|line| line.split(|character| !is_identifier_character(character)));
        words.collect::<HashSet<_>>().into_iter().map(str::to_owned).collect()
    }

    /// Returns true if the file `name` may import the file `required`.
    pub fn imports_file(&self, name: &Path, required: &str) -> bool {
        self.list_imports(name).contains(&*get_stem(Path::new(required)))
    }

    /// Returns `selected` and the source files that it may import, directly or indirectly.
    pub fn find_dependencies<'a>(&'a self, selected: &'a Path) -> HashSet<&'a Path> {
        let mut dependencies = HashSet::from([selected]);
        let mut pending = vec![selected];
        let sources = self.files.keys().filter(|name| is_source(name));
        let mut remaining: Vec<&Path> = sources.map(AsRef::as_ref).collect();
        // A file with the same stem is another version, not a module.
        remaining.retain(|name| {
            get_stem(name) != get_stem(selected) || has_any_extension(name, COMPANION_EXTENSIONS)
        });
        while let Some(name) = pending.pop() {
            let imports = self.list_imports(name);
            let is_imported = |name: &mut &Path| {
                let module = if name.ends_with("__init__.py") { name.parent() } else { None };
                imports.contains(&*get_stem(module.unwrap_or(name)))
            };
            for module in remaining.extract_if(.., is_imported) {
                dependencies.insert(module);
                pending.push(module);
            }
        }
        dependencies
    }

    /// Finds a file to grade instead of the missing file `required`: one that defines `function`,
    /// or, if `function` is empty because the task runs a program, one in the same language.
    pub fn find_substitute(
        &self,
        required: &str,
        function: &str,
        required_files: &[&str],
    ) -> FileLookup<'_> {
        let mut files: Vec<(&Path, &[u8])> = self.iter_other_files(required_files).collect();
        if function.is_empty() {
            files.retain(|(name, bytes)| {
                has_same_extension(name, required) && may_contain_solution(name, bytes)
            });
        } else {
            files.retain(|(_, bytes)| defines_function(&decode_text(bytes), function));
        }
        let has_main = |(_, bytes): &(&Path, &[u8])| MAIN_FUNCTION.is_match(&decode_text(bytes));
        if function.is_empty() && files.iter().any(has_main) {
            files.retain(has_main);
        }
        if files.iter().any(|(name, _)| has_same_extension(name, required)) {
            files.retain(|(name, _)| has_same_extension(name, required));
        }
        self.select_unique(files.into_iter().map(|(name, _)| name).collect())
    }

    /// Lists the files that could define `function`, whose required file is missing.
    /// Only an empty list justifies the fault `missing-file`.
    pub fn list_possible_solutions(&self, function: &str, required_files: &[&str]) -> Vec<String> {
        let files = self.files.iter().filter(|(name, bytes)| {
            let is_required = required_files.iter().any(|required| is_copy_of(name, required));
            defines_function(&decode_text(bytes), function)
                || (!is_required && may_contain_solution(name, bytes))
        });
        let names = files.map(|(name, _)| name).chain(&self.ignored);
        names.map(|name| name.display().to_string()).chain(self.skipped.iter().cloned()).collect()
    }

    /// Lists the possible solutions that neither import one of `required_files` nor are imported by one.
    pub fn list_unrelated_files(&self, required_files: &[&str]) -> Vec<&Path> {
        let mut dependencies = HashSet::new();
        for required in required_files {
            if let FileLookup::Found(name) = self.locate_file(required) {
                dependencies.extend(self.find_dependencies(name));
            }
        }
        let is_importer = |name: &Path| {
            has_extension(name, "py")
                && required_files.iter().any(|required| self.imports_file(name, required))
        };
        self.iter_other_files(required_files)
            .filter(|(name, bytes)| {
                may_contain_solution(name, bytes)
                    && !dependencies.contains(name)
                    && !is_importer(name)
            })
            .map(|(name, _)| name)
            .collect()
    }

    /// Lists the files that could be the intended version of the imported file `required`.
    pub fn list_module_versions(&self, required: &str, required_files: &[&str]) -> Vec<String> {
        let names = match self.locate_file(required) {
            FileLookup::Missing => return self.list_possible_solutions("", required_files),
            FileLookup::Ambiguous(names) => names,
            FileLookup::Found(selected) => {
                let is_version = |name: &&Path| {
                    has_similar_name(name, required)
                        && (is_source(name) || has_extension(name, "ipynb"))
                        && !is_same_text(&self.files[*name], &self.files[selected])
                };
                self.files.keys().map(AsRef::as_ref).filter(is_version).collect()
            }
        };
        names.iter().map(|name| name.display().to_string()).collect()
    }

    /// Finds the alternatives to `selected` as the file `required`, which should define `function`.
    pub fn find_alternatives<'a>(
        &'a self,
        selected: &'a Path,
        required: &str,
        function: &str,
        required_files: &[&str],
    ) -> Alternatives<'a> {
        let dependencies = self.find_dependencies(selected);
        let selected_text = decode_text(&self.files[selected]);
        let stub_count = count_stubs(&selected_text);
        let has_main = MAIN_FUNCTION.is_match(&selected_text);
        let other_required: Vec<&str> =
            required_files.iter().copied().filter(|file| *file != required).collect();
        let mut alternatives = Alternatives::default();
        for (name, bytes) in self.iter_other_files(&other_required) {
            if dependencies.contains(name)
                || is_same_text(bytes, &self.files[selected])
                || !may_contain_solution(name, bytes)
            {
                continue;
            }
            let text = decode_text(bytes);
            let is_similar = has_similar_name(name, required);
            let is_same_language = is_copy_of(name, required) || has_same_extension(name, required);
            let is_version = is_copy_of(name, required)
                || defines_function(&text, function)
                || (function.is_empty()
                    && is_same_language
                    && is_similar
                    && MAIN_FUNCTION.is_match(&text) == has_main);
            if is_version {
                let mut distinct_components =
                    name.iter().filter(|part| !selected.iter().any(|other| other == *part));
                let is_obsolete = count_stubs(&text) > stub_count
                    || distinct_components
                        .any(|part| OBSOLETE_NAME.is_match(&part.to_string_lossy()));
                if is_same_language && !is_obsolete {
                    alternatives.versions.push(name);
                } else {
                    alternatives.unlikely_versions.push(name);
                }
                continue;
            }
            let is_companion = has_any_extension(name, COMPANION_EXTENSIONS)
                || (name.extension().is_none() && text.contains('\0'))
                || (is_same_language && self.imports_file(name, required));
            let is_other_program =
                function.is_empty() && is_same_language && MAIN_FUNCTION.is_match(&text);
            if has_archive_extension(name)
                || has_extension(name, "ipynb")
                || ((is_similar || is_other_program) && !is_companion)
            {
                alternatives.other_formats.push(name);
            }
        }
        alternatives
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_submission(files: &[(&str, &str)]) -> SubmissionFiles {
        let files = files.iter().map(|&(name, text)| (name.into(), text.into())).collect();
        SubmissionFiles { files, ..SubmissionFiles::default() }
    }

    #[test]
    fn only_plain_text_without_code_is_excluded() {
        for (name, text, expected) in [
            ("notes.txt", "Sorry, I ran out of time.", false),
            ("maze.txt", "S.#\n..G", false),
            ("astar.py", " \n", false),
            ("notes.txt", "See https://example.org/hw", true),
            ("text.html", "<b>def</b>&nbsp;search(start):", true),
            ("report.pdf", "%PDF", true),
            ("hw", "Rar!\0", true),
        ] {
            assert_eq!(
                may_contain_solution(Path::new(name), text.as_bytes()),
                expected,
                "{name}: {text}"
            );
        }
    }

    #[test]
    fn definitions_match_whole_names() {
        assert!(defines_function("class Agent:\n    def  h(self):", "Agent.h"));
        for text in ["def helper():", "x = h(1)", "defh()"] {
            assert!(!defines_function(text, "h"), "{text}");
        }
    }

    #[test]
    fn helpers_and_tests_are_not_alternatives() {
        let submission = build_submission(&[
            ("search.py", "import core\ndef f(): pass"),
            ("core.py", "from deep import f"),
            ("deep.py", "def f(): return 1"),
            ("test_search.py", "from search import f"),
            ("searchAgents.py", "x = 1"),
            ("report.pdf", "%PDF"),
            ("final.py", "def f(): return 2"),
            ("old/search.py", "def f(): return 3"),
            ("search.docx", "PK"),
        ]);
        let alternatives =
            submission.find_alternatives(Path::new("search.py"), "search.py", "f", &["search.py"]);
        assert_eq!(alternatives.versions, ["final.py"]);
        assert_eq!(alternatives.unlikely_versions, ["old/search.py"]);
        assert_eq!(alternatives.other_formats, ["search.docx"]);
    }
}
