//! Decides from a compiler's or a runtime's output who is responsible for a failure.
//!
//! These tools report only text, so this is the one module that matches on it.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Regex, RegexSet};

use crate::execution::ErrorSource::{Course, Infrastructure, Student};
use crate::execution::{ErrorKind, ErrorSource};

type Classification = (ErrorSource, ErrorKind);

/// Messages that identify a cause wherever they occur. The first that matches applies.
const KNOWN_MESSAGES: [(&str, Classification); 8] = [
    ("No space left on device|Disk quota exceeded", (Infrastructure, ErrorKind::System)),
    (
        "Operation not permitted|Permission denied|PermissionError|AccessDenied|EACCES|EPERM|Cannot fork|File too large|unable to create native thread|gaierror|TclError",
        (Infrastructure, ErrorKind::Denied),
    ),
    (
        "ModuleNotFoundError|ImportError|AttributeError: module '|Cannot find (module|package)|NoClassDefFoundError|UnsupportedClassVersionError|error while loading shared libraries|Could not create the Java Virtual Machine|Error occurred during initialization of VM|HeadlessException",
        (Infrastructure, ErrorKind::MissingDependency),
    ),
    (
        r":\d+: fatal error: .*(No such file or directory|file not found)|error: package \S+ does not exist|error: cannot find symbol|use -source|preview feature|can't find crate|unresolved import|unlinked crate|no required module provides|cannot find -l|unmappable character",
        (Infrastructure, ErrorKind::MissingDependency),
    ),
    (r"^\S+: fatal error: .*No such file", (Course, ErrorKind::Build)),
    (
        r"Could not find or load main class|can't open file|Unable to access jarfile|No module named|(?i:^\s*usage:)|: (command )?not found$",
        (Course, ErrorKind::Interface),
    ),
    (
        "FileNotFound|NoSuchFileException|ENOENT|kind: NotFound",
        (Course, ErrorKind::MissingDependency),
    ),
    (
        "bad_alloc|OutOfMemoryError|MemoryError|memory allocation of|heap out of memory",
        (Student, ErrorKind::OutOfMemory),
    ),
];

fn match_known_message(output: &str) -> Option<Classification> {
    static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
        RegexSet::new(KNOWN_MESSAGES.map(|(pattern, _)| format!("(?m){pattern}")))
            .expect("the patterns are valid")
    });
    PATTERNS.matches(output).iter().next().map(|index| KNOWN_MESSAGES[index].1)
}

/// The files of a build directory, grouped by owner.
#[derive(Default)]
pub struct FileOwners {
    pub student: Vec<PathBuf>,
    pub course: Vec<PathBuf>,
}

impl FileOwners {
    /// Returns the owner of each file that `line` cites with a line number.
    fn list_cited_owners(&self, line: &str) -> Vec<ErrorSource> {
        static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"([^\s/\\"():]+\.\w+)(?::|\(|", line )\d"#).expect("the pattern is valid")
        });
        let find_owner = |name: &str| {
            let is_listed =
                |files: &[PathBuf]| files.iter().any(|file| file.ends_with(Path::new(name)));
            [(&self.course, Course), (&self.student, Student)]
                .into_iter()
                .find_map(|(files, owner)| is_listed(files).then_some(owner))
        };
        LOCATION.captures_iter(line).filter_map(|location| find_owner(&location[1])).collect()
    }

    /// Classifies a failed build by its `output`. The student is responsible only if the first located error is in their file.
    pub fn classify_build(&self, output: &str) -> Classification {
        static SEVERITY: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?:^|: )(?:fatal )?(warning|note|error)\b").expect("the pattern is valid")
        });
        if let Some(known) = match_known_message(output).filter(|(source, _)| *source != Student) {
            return known;
        }
        let mut is_error = true;
        let mut owners = Vec::new();
        // A compiler cites the chain of includes before an error, and the note after it.
        for line in output.lines().filter(|line| !line.contains("included from")) {
            if let Some(severity) = SEVERITY.captures(line) {
                is_error = &severity[1] == "error";
            }
            if is_error || line.contains("required from") {
                owners.extend(self.list_cited_owners(line));
            }
        }
        match owners.first() {
            Some(Student) => (Student, ErrorKind::Syntax),
            _ => (Course, ErrorKind::Build),
        }
    }

    /// Classifies a run that exited with an error, by the innermost frame in `stderr` that is in the build directory.
    pub fn classify_run(&self, stderr: &str) -> Classification {
        match_known_message(stderr).unwrap_or_else(|| {
            let mut owners = stderr.lines().flat_map(|line| self.list_cited_owners(line));
            let is_innermost_last = stderr.contains("most recent call last");
            let owner = if is_innermost_last { owners.last() } else { owners.next() };
            (owner.unwrap_or(Student), ErrorKind::Exit)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_file_owners() -> FileOwners {
        let to_paths = |names: &[&str]| names.iter().map(PathBuf::from).collect();
        FileOwners {
            student: to_paths(&["search.c", "search.rs", "src/Search.java", "search.py", "a.go"]),
            course: to_paths(&["graph.h", "Graph.java", "graph.py"]),
        }
    }

    #[test]
    fn build_error_is_attributed_to_student_only_in_submitted_file() {
        let cases = [
            ("search.c: In function 'main':\nsearch.c:3:5: error: expected ';'", Student),
            ("src/Search.java:1: error: illegal start of expression", Student),
            ("error[E0308]: mismatched types\n --> search.rs:2:18", Student),
            ("./a.go:3:5: undefined: x", Student),
            ("search.c:9:3:   required from here\n/usr/include/x.h:4:1: error: no match", Student),
            ("cc1: fatal error: src/search.c: No such file or directory", Course),
            (
                "search.c:1:10: fatal error: boost/heap.hpp: No such file or directory",
                Infrastructure,
            ),
            ("gcc: error: unrecognized command-line option '-fast'", Course),
            ("search.c:3:5: warning: unused variable\ngcc: error: serach.o: no input", Course),
            ("warning: unused\n --> search.rs:2:9\nerror: linking with `cc` failed", Course),
            ("In file included from search.c:1:\ngraph.h:2:1: error: unknown type", Course),
            ("search.c:(.text+0x1a): undefined reference to `sqrt'\ncollect2: error: ld", Course),
            ("", Course),
        ];
        for (output, expected) in cases {
            assert_eq!(create_file_owners().classify_build(output).0, expected, "{output}");
        }
    }

    #[test]
    fn runtime_error_is_attributed_by_innermost_frame() {
        let python = "Traceback (most recent call last):\n  File \"/w/search.py\", line 3\n";
        let cases = [
            (format!("{python}IndexError"), Student),
            (format!("{python}  File \"/w/graph.py\", line 9\nIndexError"), Course),
            (format!("{python}ModuleNotFoundError: No module named 'heapdict'"), Infrastructure),
            (
                "Exception\n\tat Graph.read(Graph.java:4)\n\tat Search.main(Search.java:9)".into(),
                Course,
            ),
            (
                "Exception\n\tat Search.h(Search.java:4)\n\tat Graph.main(Graph.java:9)".into(),
                Student,
            ),
            ("Error: Could not find or load main class Serach".into(), Course),
            (String::new(), Student),
        ];
        for (stderr, expected) in cases {
            assert_eq!(create_file_owners().classify_run(&stderr).0, expected, "{stderr}");
        }
    }
}
