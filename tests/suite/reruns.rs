//! Result caching across reruns, interruptions and shards: valid results are reused and stale ones are recomputed.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Stdio;

use crate::harness::{CommandOutput, REPOSITORY_ROOT, TestWorkspace, read_files};

const SPEC: &str = "maps = [{ generate = 'obstacles', sizes = [30], count = 7 }, 'trap.txt', 'tiles:123405786', 'tiles:123456708']
heuristics = ['manhattan', '2*manhattan']
algorithms = ['astar', 'greedy']";

impl TestWorkspace {
    /// Returns all files under `directory`, including hidden files but excluding `shards`.
    fn read_merged_results(&self, directory: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut files = read_files(&self.resolve_path(directory));
        files.retain(|search_path, _| !search_path.starts_with("shards"));
        files
    }

    #[track_caller]
    fn assert_same_results(&self, directories: [&str; 2]) {
        let [actual, expected] = directories.map(|directory| self.read_merged_results(directory));
        assert_eq!(actual.keys().collect::<Vec<_>>(), expected.keys().collect::<Vec<_>>());
        for (search_path, bytes) in actual {
            assert!(bytes == expected[&search_path], "{} differs", search_path.display());
        }
    }

    /// Reruns `spec.toml`. Asserts that it reuses `expected_reuse_count` results and matches a run with `--fresh`.
    #[track_caller]
    fn assert_rerun_reuses(&self, expected_reuse_count: usize) {
        let output = self.run_hstar("run spec.toml --out out");
        let reuse_count = output
            .assert_exit_code(0)
            .stderr
            .split_once("out has ")
            .map_or("0", |(_, rest)| rest.split(' ').next().unwrap());
        assert_eq!(reuse_count, expected_reuse_count.to_string());
        self.run_hstar("run spec.toml --out fresh --fresh").assert_exit_code(0);
        self.assert_same_results(["out", "fresh"]);
    }

    fn write_class(&self, student_count: usize) -> &Self {
        for number in 0..student_count {
            let fault = ["correct", "early-goal-test", "ignores-h"][number % 3];
            let code = std::fs::read(format!(
                "{REPOSITORY_ROOT}/reference/solutions/astar/{fault}/search.py"
            ));
            self.write_file(&format!("class/s{number}/search.py"), code.unwrap());
        }
        self.write_file(
            "a.toml",
            std::fs::read(format!("{REPOSITORY_ROOT}/reference/solutions/astar.toml")).unwrap(),
        )
    }
}

#[test]
fn change_invalidates_only_dependent_jobs() {
    let workspace = TestWorkspace::new();
    let spec = "maps = [{ file = 'g.csv', directed = true, start = 's', goal = 'g', heuristics = ['h.csv'] }, { file = 'm.txt', heuristics = ['h.py:h'] }, 'trap.txt']\n";
    workspace
        .write_file("g.csv", "s,a,1\ns,b,1\na,g,1\nb,g,1\n")
        .write_file("h.csv", "s,0\na,0\nb,0\ng,0\n")
        .write_file("m.txt", "S..\n..G\n");
    workspace
        .write_file("h.py", "from helper import K\ndef h(s, g): return K * abs(s[1] - g[1])\n")
        .write_file("helper.py", "K = 1\n");
    workspace.write_file("spec.toml", spec).assert_rerun_reuses(0);
    workspace.assert_rerun_reuses(3);
    // Reordering the edges changes the path that is found.
    workspace.write_file("g.csv", "s,b,1\ns,a,1\na,g,1\nb,g,1\n").assert_rerun_reuses(2);
    workspace.write_file("h.csv", "s,0\na,1\nb,0\ng,0\n").assert_rerun_reuses(2);
    workspace.write_file("helper.py", "K = 5\n").assert_rerun_reuses(2);
    workspace.write_file("m.txt", "S.#\n..G\n").assert_rerun_reuses(2);
    workspace
        .write_file(
            "spec.toml",
            format!("title = 'New'\n{spec}[[expect]]\nmap = 'trap.txt'\ncost = 22"),
        )
        .assert_rerun_reuses(3);
    workspace.write_file("spec.toml", format!("{spec}limits.expanded = 3")).assert_rerun_reuses(0);
}

#[test]
fn change_to_allow_read_file_invalidates_cache() {
    let workspace = TestWorkspace::new();
    let data_path = workspace.resolve_path("data/k");
    workspace.write_file("data/k", "1").write_file(
        "h.py",
        format!("K = int(open({data_path:?}).read())\ndef h(s, g): return K * abs(s[1] - g[1])\n"),
    );
    #[cfg(unix)]
    std::fs::set_permissions(
        workspace.resolve_path(""),
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    workspace
        .write_file(
            "spec.toml",
            "maps = ['trap.txt']\nheuristics = ['h.py:h']\npython.allow_read = ['data']",
        )
        .assert_rerun_reuses(0);
    workspace.write_file("data/k", "30").assert_rerun_reuses(0);
    assert_eq!(workspace.read_csv("out/checks.csv")[0]["admissible"], "no");
}

#[test]
fn truncated_journal_resumes_to_identical_output() {
    let workspace = TestWorkspace::new();
    workspace
        .write_file("spec.toml", SPEC)
        .run_hstar("run spec.toml --out expected")
        .assert_exit_code(0);
    workspace.run_hstar("run spec.toml --out part --shard 1/1").assert_exit_code(0);
    let journal = std::fs::read(workspace.resolve_path("part/.hstar-work/journal-1-of-1")).unwrap();
    for length in [3, journal.len() / 2, journal.len() - 1] {
        let output_directory = format!("cut-{length}");
        workspace
            .write_file(&format!("{output_directory}/.hstar-work/journal"), &journal[..length])
            .write_file(&format!("{output_directory}/.hstar-new-left"), "half");
        let output = workspace.run_hstar(&format!("run spec.toml --out {output_directory}"));
        assert_eq!(output.assert_exit_code(0).stderr.contains("from an earlier run"), length > 3);
        workspace.assert_same_results([&output_directory, "expected"]);
    }
}

#[cfg(unix)]
#[test]
fn full_disk_is_an_error_and_run_resumes() {
    let workspace = TestWorkspace::new();
    workspace
        .write_file("spec.toml", SPEC)
        .run_hstar("run spec.toml --out expected")
        .assert_exit_code(0);
    let limited_command =
        "trap '' XFSZ; ulimit -f 60; exec \"$0\" run spec.toml --out out --jobs 1";
    let output = std::process::Command::new("sh")
        .args(["-c", limited_command, env!("CARGO_BIN_EXE_hstar")])
        .current_dir(workspace.resolve_path(""))
        .output();
    CommandOutput::from(output.unwrap())
        .assert_exit_code(2)
        .assert_output_contains(&["cannot write", "resumes the run"]);
    workspace
        .run_hstar("run spec.toml --out out")
        .assert_exit_code(0)
        .assert_output_contains(&["from an earlier run"]);
    workspace.assert_same_results(["out", "expected"]);
}

#[test]
fn killed_grading_resumes_and_only_changed_submissions_are_regraded() {
    let workspace = TestWorkspace::new();
    workspace.write_class(6).run_hstar("grade a.toml class --out expected").assert_exit_code(0);
    workspace.kill_after_first_job("grade a.toml class --out out --jobs 1");
    workspace
        .run_hstar("grade a.toml class --out out")
        .assert_exit_code(0)
        .assert_output_contains(&["of the 6 results from an earlier run"]);
    workspace.assert_same_results(["out", "expected"]);
    workspace
        .write_class(7)
        .run_hstar("grade a.toml class --out out")
        .assert_exit_code(0)
        .assert_output_contains(&["has 6 of the 7"]);
    workspace
        .write_file("class/s0/search.py", "")
        .run_hstar("grade a.toml class --out out")
        .assert_exit_code(0)
        .assert_output_contains(&["has 6 of the 7", "s0, astar: 10 -> 0"]);
    workspace.write_file("a.toml", workspace.read_file("a.toml").replace("10", "20"));
    assert!(
        !workspace
            .run_hstar("grade a.toml class --out out")
            .assert_exit_code(0)
            .stderr
            .contains("earlier run")
    );
}

#[test]
fn change_to_heuristic_table_invalidates_grades() {
    let workspace = TestWorkspace::new();
    workspace
        .write_file("g.csv", "s,g,1\ng,s,1\n")
        .write_file("h.csv", "s,1\ng,0\n")
        .write_file("sheet.csv", "student,q\nada,yes\n");
    workspace.write_file("a.toml", "interface = 'answers'\n[[tasks]]\nname = 'q'\nask = 'admissible'\nmaps = [{ file = 'g.csv', start = 's', goal = 'g' }]\nheuristic = 'h.csv'\npoints = 1");
    for (h, score) in [(1, "1"), (2, "0")] {
        workspace
            .write_file("h.csv", format!("s,{h}\ng,0\n"))
            .run_hstar("grade a.toml sheet.csv --out out")
            .assert_exit_code(0);
        assert_eq!(workspace.read_csv("out/grades.csv")[0]["score"], score);
    }
}

#[test]
fn concurrent_runs_on_one_directory_are_serialized() {
    let workspace = TestWorkspace::new();
    workspace
        .write_file("spec.toml", SPEC)
        .run_hstar("run spec.toml --out expected")
        .assert_exit_code(0);
    let children: Vec<_> = (0..4)
        .map(|_| {
            workspace
                .build_command("run spec.toml --out out")
                .stdout(Stdio::null())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap()
        })
        .collect();
    let stderr_texts = children.into_iter().map(|child| {
        CommandOutput::from(child.wait_with_output().unwrap()).assert_exit_code(0).stderr.clone()
    });
    assert_eq!(stderr_texts.filter(|stderr| stderr.contains("has 10 of the 10")).count(), 3);
    workspace.assert_same_results(["out", "expected"]);
}

#[test]
fn merged_shards_match_single_run_and_invalid_shards_are_reported() {
    let workspace = TestWorkspace::new();
    workspace
        .write_file("spec.toml", SPEC)
        .run_hstar("run spec.toml --out expected")
        .assert_exit_code(0);
    workspace
        .run_hstar("run spec.toml --out out --merge")
        .assert_exit_code(2)
        .assert_output_contains(&["no shard was found"]);
    workspace
        .run_hstar("run spec.toml --shard 0/3")
        .assert_exit_code(2)
        .assert_output_contains(&["from 1 to N"]);
    workspace.run_hstar("run spec.toml --out out --shard 2/12").assert_exit_code(0);
    workspace
        .run_hstar("run spec.toml --out out --merge")
        .assert_exit_code(2)
        .assert_output_contains(&["missing shards (of 12): 1,3-12"]);
    assert!(!workspace.resolve_path("out/runs.csv").exists());
    for index in 1..=12 {
        workspace
            .run_hstar(&format!(
                "run spec.toml --out {} --shard {index}/12",
                ["out", "remote"][index % 2]
            ))
            .assert_exit_code(0);
    }
    let run_merge =
        || workspace.run_hstar("run spec.toml --out merged --merge --from out --from remote");
    run_merge().assert_exit_code(0);
    workspace.assert_same_results(["merged", "expected"]);
    let second_shard = std::fs::read(workspace.resolve_path("out/shards/2-of-12.shard")).unwrap();
    workspace.write_file("remote/shards/copy.shard", &second_shard);
    run_merge()
        .assert_exit_code(2)
        .assert_output_contains(&["shard 2/12 is duplicated", "copy.shard"]);
    workspace.write_file("remote/shards/copy.shard", &second_shard[..second_shard.len() - 1]);
    run_merge().assert_exit_code(2).assert_output_contains(&["copy.shard` is corrupt"]);
    workspace
        .write_file("other.toml", SPEC.replace("2*", "3*"))
        .run_hstar("run other.toml --out remote --shard 1/12")
        .assert_exit_code(0);
    run_merge().assert_exit_code(2).assert_output_contains(&[
        "1-of-12.shard` is from another spec",
        "missing shards (of 12): 1",
    ]);
    workspace.run_hstar("run spec.toml --out out --shard 1/2").assert_exit_code(0);
    run_merge().assert_exit_code(2).assert_output_contains(&["different shard counts: 2, 12"]);
}

#[test]
fn sharded_grading_matches_single_run_with_withheld_grade() {
    let workspace = TestWorkspace::new();
    workspace
        .write_class(3)
        .write_file("class/odd/work.rar", "Rar!")
        .run_hstar("grade a.toml class --out expected")
        .assert_exit_code(3);
    for shard in ["1/2", "2/2"] {
        workspace
            .run_hstar(&format!("grade a.toml class --out out --shard {shard}"))
            .assert_exit_code(0);
    }
    workspace.run_hstar("grade a.toml class --out out --merge").assert_exit_code(3);
    workspace.assert_same_results(["out", "expected"]);
}

#[test]
fn compiler_change_invalidates_program_grades() {
    let workspace = TestWorkspace::new();
    workspace.run_hstar("init program hw").assert_exit_code(0);
    workspace.write_file("class/ada/notes.txt", "").write_file("class/bo/notes.txt", "");
    let search_path =
        format!("{}:{}", workspace.resolve_path("bin").display(), std::env::var("PATH").unwrap());
    let is_reused = |compiler: Option<&str>| {
        compiler.map(|text| workspace.write_file("bin/clang", text));
        let output = workspace
            .build_command("grade hw/assignment.toml class --out out")
            .env("PATH", &search_path)
            .output();
        String::from_utf8(output.unwrap().stderr).unwrap().contains("from an earlier run")
    };
    assert_eq!([Some("1"), None, Some("22")].map(is_reused), [false, true, false]);
}
