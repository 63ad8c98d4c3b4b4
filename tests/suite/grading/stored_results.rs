//! No command deletes stored results, or overwrites a file that hstar did not write.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use super::{build_zip, copy_regression_inputs};
use crate::harness::{CommandOutput, TestWorkspace, read_files};

const QUIZ_ASSIGNMENT: &str =
    "interface = 'answers'\n[[tasks]]\nname = 'q'\nask = 'cost'\nmaps = ['trap.txt']\npoints = 1\n";
const CORRECT_ANSWER: &str = "22";

/// Writes `quiz.toml`, and an answer sheet at `path` in which student `sN` gives `answer` for each N in `numbers`.
fn write_sheet<'a>(
    workspace: &'a TestWorkspace,
    path: &str,
    numbers: Range<usize>,
    answer: &str,
) -> &'a TestWorkspace {
    let mut sheet = "student,q\n".to_owned();
    for number in numbers {
        writeln!(sheet, "s{number},{answer}").unwrap();
    }
    workspace.write_file("quiz.toml", QUIZ_ASSIGNMENT).write_file(path, sheet)
}

fn read_scores(workspace: &TestWorkspace, directory: &str) -> Vec<String> {
    workspace
        .read_csv(&format!("{directory}/grades.csv"))
        .iter()
        .map(|row| row["score"].clone())
        .collect()
}

/// Returns the files of the output `directory`, except the cache and the staged files.
fn read_results(workspace: &TestWorkspace, directory: &str) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut results = read_files(&workspace.resolve_path(directory));
    results.retain(|path, _| {
        !path.starts_with(".hstar-work") && !path.starts_with(".hstar-transaction")
    });
    results
}

fn run_in_directory(workspace: &TestWorkspace, directory: &str, command: &str) -> CommandOutput {
    workspace
        .build_command(command)
        .current_dir(workspace.resolve_path(directory))
        .output()
        .unwrap()
        .into()
}

#[test]
fn assignments_with_same_file_name_get_separate_directories() {
    let workspace = TestWorkspace::new();
    for command in ["init plain hw1", "init answers hw2", "init answers hw3"] {
        workspace.run_hstar(command).assert_exit_code(0);
    }
    workspace.run_hstar("grade hw1/assignment.toml hw1/submissions").assert_exit_code(0);
    let first_results = read_files(&workspace.resolve_path("results/assignment"));
    for name in ["hw2", "hw3", "hw2"] {
        workspace
            .run_hstar(&format!("grade {name}/assignment.toml {name}/answers.csv"))
            .assert_exit_code(0)
            .assert_output_contains(&[&format!("Results are in results/{name}-assignment:")]);
    }
    assert!(
        read_files(&workspace.resolve_path("results/assignment")) == first_results,
        "the files differ"
    );
    fs::remove_dir_all(workspace.resolve_path("results/assignment")).unwrap();
    workspace.write_file(
        "hw2/assignment.toml",
        workspace.read_file("hw2/assignment.toml").replace("Search on paper", "Quiz"),
    );
    workspace
        .run_hstar("grade ./hw3/../hw2/assignment.toml hw2/answers.csv")
        .assert_exit_code(0)
        .assert_output_contains(&["results/hw2-assignment:"]);
    for (directory, command) in [
        ("hw2", "grade assignment.toml answers.csv"),
        ("hw3", "grade ../hw2/assignment.toml ../hw2/answers.csv"),
    ] {
        run_in_directory(&workspace, directory, command)
            .assert_exit_code(0)
            .assert_output_contains(&["../results/hw2-assignment:", "No grade has changed"]);
    }
}

#[test]
fn experiments_with_same_file_name_get_separate_directories() {
    let workspace = copy_regression_inputs();
    workspace.run_hstar("run experiments/first/experiment.toml").assert_exit_code(0);
    let first_results = read_files(&workspace.resolve_path("results/experiment"));
    for option in ["--shard 1/1", "--merge", ""] {
        workspace
            .run_hstar(&format!("run experiments/second/experiment.toml {option}"))
            .assert_exit_code(0)
            .assert_output_contains(&["results/second-experiment"]);
    }
    workspace.run_hstar("run experiments/second experiments/first").assert_exit_code(0);
    assert!(
        read_files(&workspace.resolve_path("results/experiment")) == first_results,
        "the files differ"
    );
    assert_eq!(workspace.resolve_path("results").read_dir().unwrap().count(), 2);
}

#[test]
fn explicit_directory_with_other_results_is_rejected() {
    let workspace = copy_regression_inputs();
    write_sheet(&workspace, "class.csv", 0..2, CORRECT_ANSWER)
        .write_file("other.toml", QUIZ_ASSIGNMENT);
    workspace.run_hstar("run experiments/first --out run").assert_exit_code(0);
    workspace.run_hstar("grade quiz.toml class.csv --out grades").assert_exit_code(0);
    let before = read_files(&workspace.resolve_path(""));
    for (command, owner) in [
        ("run experiments/second --out run", "first/experiment.toml"),
        ("grade quiz.toml class.csv --out run", "first/experiment.toml"),
        ("run experiments/first --out grades", "quiz.toml"),
        ("grade other.toml class.csv --out grades", "quiz.toml"),
        ("grade quiz.toml class.csv --out grades/feedback", "another spec"),
    ] {
        workspace
            .run_hstar(command)
            .assert_exit_code(2)
            .assert_output_contains(&[owner, "another `--out`"]);
    }
    assert!(read_files(&workspace.resolve_path("")) == before, "the files differ");
}

#[test]
fn late_batch_preserves_class_results_and_regrade_updates_them() {
    let workspace = copy_regression_inputs();
    workspace.run_hstar("grade assignment.toml logins").assert_exit_code(0);
    let class_results = read_files(&workspace.resolve_path("results/assignment"));
    for _ in 0..2 {
        workspace
            .run_hstar("grade assignment.toml late-batch")
            .assert_exit_code(0)
            .assert_output_contains(&["Results are in results/assignment-late-batch:"]);
    }
    workspace.write_file("roster.csv", "Student\nlogin1\nlogin2\nlogin3\nlogin4\n");
    for option in ["", "--roster roster.csv"] {
        workspace
            .run_hstar(&format!(
                "grade assignment.toml late-batch --out results/assignment {option}"
            ))
            .assert_exit_code(2)
            .assert_output_contains(&["login1, login2"]);
    }
    assert!(
        read_files(&workspace.resolve_path("results/assignment")) == class_results,
        "the files differ"
    );
    workspace.write_file("logins/login2/search.py", workspace.read_file("logins/login1/search.py"));
    workspace.run_hstar("grade assignment.toml logins").assert_exit_code(0);
    assert_eq!(read_scores(&workspace, "results/assignment"), ["10", "10"]);
    assert!(!workspace.resolve_path("results/assignment/archive-1").exists());
}

#[test]
fn overlapping_batch_gets_separate_directory() {
    let workspace = TestWorkspace::new();
    write_sheet(&workspace, "class.csv", 0..10, CORRECT_ANSWER)
        .run_hstar("grade quiz.toml class.csv")
        .assert_exit_code(0);
    let class_results = read_files(&workspace.resolve_path("results/quiz"));
    for (name, numbers) in [("late", 4..12), ("class", 8..12)] {
        write_sheet(&workspace, &format!("{name}.csv"), numbers.clone(), "1");
        workspace
            .run_hstar(&format!("grade quiz.toml {name}.csv"))
            .assert_exit_code(0)
            .assert_output_contains(&["is unchanged"]);
        assert_eq!(read_scores(&workspace, &format!("results/quiz-{name}")).len(), numbers.len());
    }
    assert!(
        read_files(&workspace.resolve_path("results/quiz")) == class_results,
        "the files differ"
    );
}

#[test]
fn regrade_archives_replaced_grades() {
    let workspace = TestWorkspace::new();
    write_sheet(&workspace, "class.csv", 0..9, CORRECT_ANSWER)
        .run_hstar("grade quiz.toml class.csv")
        .assert_exit_code(0);
    write_sheet(&workspace, "class.csv", 0..10, CORRECT_ANSWER)
        .run_hstar("grade quiz.toml class.csv")
        .assert_exit_code(0);
    let feedback = workspace.read_file("results/quiz/feedback/s0.txt");
    write_sheet(&workspace, "new.csv", 2..11, CORRECT_ANSWER)
        .run_hstar("grade quiz.toml new.csv")
        .assert_exit_code(0)
        .assert_output_contains(&["feedback of s0, s1 are kept in results/quiz/archive-1"]);
    assert_eq!(read_scores(&workspace, "results/quiz").len(), 9);
    assert_eq!(read_scores(&workspace, "results/quiz/archive-1").len(), 10);
    assert_eq!(workspace.read_file("results/quiz/archive-1/feedback/s0.txt"), feedback);
    // The same names with different submissions may belong to another section.
    write_sheet(&workspace, "section.csv", 2..11, "1")
        .run_hstar("grade quiz.toml section.csv")
        .assert_exit_code(0);
    assert_eq!(read_scores(&workspace, "results/quiz/archive-2"), ["1"; 9]);
}

#[test]
fn results_without_a_source_record_are_recognized_by_their_contents() {
    let workspace = copy_regression_inputs();
    write_sheet(&workspace, "class.csv", 0..2, CORRECT_ANSWER)
        .run_hstar("grade quiz.toml class.csv")
        .assert_exit_code(0);
    workspace.run_hstar("run experiments/first").assert_exit_code(0);
    let before = read_files(&workspace.resolve_path("results"));
    for name in ["quiz", "experiment"] {
        fs::remove_file(workspace.resolve_path(&format!("results/{name}/.hstar-source"))).unwrap();
    }
    workspace.run_hstar("report results").assert_exit_code(0);
    workspace.write_file("next/quiz.toml", QUIZ_ASSIGNMENT.replace("trap", "../trap"));
    workspace
        .run_hstar("grade next/quiz.toml class.csv --out results/experiment")
        .assert_exit_code(2);
    workspace.run_hstar("run experiments/second --out results/experiment").assert_exit_code(2);
    workspace
        .run_hstar("grade next/quiz.toml class.csv")
        .assert_exit_code(0)
        .assert_output_contains(&["results/next-quiz:"]);
    workspace
        .run_hstar("run experiments/second")
        .assert_exit_code(0)
        .assert_output_contains(&["results/second-experiment:"]);
    workspace
        .run_hstar("grade quiz.toml class.csv")
        .assert_exit_code(0)
        .assert_output_contains(&["results/quiz:", "No grade has changed"]);
    workspace
        .run_hstar("run experiments/first")
        .assert_exit_code(0)
        .assert_output_contains(&["results/experiment:"]);
    let after = read_files(&workspace.resolve_path("results"));
    assert!(before.iter().all(|(path, bytes)| after[path] == *bytes));
}

#[test]
fn edited_and_renamed_spec_archives_previous_results() {
    let workspace = TestWorkspace::new();
    workspace.run_experiment("title = 'T'\nmaps = ['trap.txt']").assert_exit_code(0);
    let runs = workspace.read_file("out/runs.csv");
    fs::remove_file(workspace.resolve_path("spec.toml")).unwrap();
    workspace.write_file("renamed.toml", "title = 'T'\nmaps = ['trap.txt', 'lecture.toml']");
    workspace
        .run_hstar("run renamed.toml --out out")
        .assert_exit_code(0)
        .assert_output_contains(&["kept in out/archive-1"]);
    assert_eq!(workspace.read_file("out/archive-1/runs.csv"), runs);
}

#[test]
fn file_outputs_overwrite_only_unedited_generated_files() {
    let workspace = copy_regression_inputs();
    workspace.write_file("spec.toml", "maps = ['trap.txt']");
    let user_file = build_zip(&[("login1/search.py", b"# drawn by hstar")]);
    let mut commands = vec![
        ("key spec.toml --out", "key.csv", 0),
        ("solve trap.txt --picture", "picture.svg", 0),
        ("solve trap.txt --picture", "picture.html", 0),
        ("check trap.txt --heuristic 2*manhattan --hunt --save", "small.toml", 1),
    ];
    if cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        commands.push(("gradescope assignment.toml --out", "class.zip", 0));
    }
    for (command, name, exit_code) in commands {
        let command = format!("{command} {name}");
        for _ in 0..2 {
            workspace.run_hstar(&command).assert_exit_code(exit_code);
        }
        let edited =
            [fs::read(workspace.resolve_path(name)).unwrap(), b"my own line\n".to_vec()].concat();
        for contents in [&edited, &user_file] {
            workspace
                .write_file(name, contents)
                .run_hstar(&command)
                .assert_exit_code(2)
                .assert_output_contains(&[&format!("`{name}` exists")]);
            assert!(fs::read(workspace.resolve_path(name)).unwrap() == *contents, "{command}");
        }
    }
    workspace.run_hstar("run spec.toml --out out").assert_exit_code(0);
    workspace
        .run_hstar("solve trap.txt --picture out/report.html")
        .assert_exit_code(2)
        .assert_output_contains(&["one of the results"]);
}

/// Starts `command` and kills it once `is_reached` returns true. Returns false if publication had already finished.
#[cfg(unix)]
fn kill_when(workspace: &TestWorkspace, command: &str, is_reached: &dyn Fn() -> bool) -> bool {
    use std::process::Stdio;
    let mut child = workspace
        .build_command(command)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while !is_reached() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    is_reached() && workspace.resolve_path("out/.hstar-transaction").exists()
}

#[cfg(unix)]
#[test]
fn kill_during_publication_leaves_all_old_or_all_new_results() {
    const COMMAND: &str = "grade quiz.toml class.csv --out out";
    const MAX_ATTEMPTS: usize = 20;
    let workspace = TestWorkspace::new();
    let write_class = |answer| write_sheet(&workspace, "class.csv", 0..200, answer);
    let reset_output = || {
        let _ = fs::remove_dir_all(workspace.resolve_path("out"));
        write_class("1").run_hstar(COMMAND).assert_exit_code(0);
        write_class(CORRECT_ANSWER);
    };
    reset_output();
    let old = read_results(&workspace, "out");
    workspace.run_hstar(COMMAND).assert_exit_code(0);
    let new = read_results(&workspace, "out");
    let is_switched = || {
        fs::read_link(workspace.resolve_path("out/.hstar-transaction/current"))
            .is_ok_and(|target| target.ends_with("new"))
    };
    let is_redirected = |name: &str| workspace.resolve_path(&format!("out/{name}")).is_symlink();
    // For each phase: its predicate, the results that are visible in it, and the results after recovery.
    let phases: [(&dyn Fn() -> bool, _, _); 3] = [
        (
            &|| {
                workspace.resolve_path("out/.hstar-transaction/new/feedback").exists()
                    && !workspace.resolve_path("out/.hstar-transaction/plan.json").exists()
                    && !is_switched()
            },
            &old,
            &old,
        ),
        (&|| is_redirected("feedback/s0.txt") && !is_switched(), &old, &new),
        (
            &|| is_switched() && !is_redirected("grades.csv") && is_redirected("feedback/s99.txt"),
            &new,
            &new,
        ),
    ];
    for (is_reached, visible, recovered) in phases {
        let mut attempts = std::iter::repeat_with(|| {
            reset_output();
            kill_when(&workspace, COMMAND, is_reached)
        });
        assert!(attempts.by_ref().take(MAX_ATTEMPTS).any(|was_killed| was_killed));
        assert!(read_results(&workspace, "out") == *visible, "the files differ");
        workspace.run_hstar("report out").assert_exit_code(0);
        assert!(read_results(&workspace, "out") == *recovered, "the files differ");
        assert!(!workspace.resolve_path("out/.hstar-transaction").exists());
        assert!(
            recovered.keys().all(|path| !workspace.resolve_path("out").join(path).is_symlink())
        );
    }
}
