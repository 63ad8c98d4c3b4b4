//! The Gradescope autograder and the student kit, each run through its generated script.

use std::process::Command;

use serde_json::Value;

use super::{ASTAR_TASK, HEURISTIC_TASK, read_solution};
use crate::harness::{
    CommandOutput, TestWorkspace, assert_contains, assert_json_fields, read_files,
};

const MANHATTAN: &str =
    "\ndef h(state, goal):\n    return abs(state[0] - goal[0]) + abs(state[1] - goal[1])\n";

fn run_shell(workspace: &TestWorkspace, command: &str) -> CommandOutput {
    Command::new("sh")
        .args(["-c", command])
        .current_dir(workspace.resolve_path(""))
        .output()
        .unwrap()
        .into()
}

/// Builds an autograder in `workspace` with `options`, and returns a new workspace with Gradescope's directory layout.
fn install_autograder(workspace: &TestWorkspace, options: &str) -> TestWorkspace {
    workspace.run_hstar(&format!("gradescope course/hw.toml {options}")).assert_exit_code(0);
    let container = TestWorkspace::new();
    zip::ZipArchive::new(std::fs::File::open(workspace.resolve_path("autograder.zip")).unwrap())
        .unwrap()
        .extract(container.resolve_path("autograder/source"))
        .unwrap();
    run_shell(
        &container,
        "cp autograder/source/run_autograder autograder && autograder/source/setup.sh",
    )
    .assert_exit_code(0);
    container
}

/// Runs the autograder in `container` on a submission with `code` in `file`. Returns `results.json`.
fn run_autograder(container: &TestWorkspace, file: &str, code: &str) -> Value {
    run_shell(container, "rm -rf autograder/submission").assert_exit_code(0);
    container.write_file(&format!("autograder/submission/{file}"), code);
    run_shell(container, "autograder/run_autograder").assert_exit_code(0);
    serde_json::from_str(&container.read_file("autograder/results/results.json")).unwrap()
}

#[test]
fn autograder_always_writes_results_json() {
    let workspace = TestWorkspace::new();
    workspace.write_file(
        "course/hw.toml",
        format!("python.call_seconds = 60\n{ASTAR_TASK}{HEURISTIC_TASK}hidden_maps = ['../trap.txt']"),
    )
    .write_file("course/solution.py", "");
    let container = install_autograder(&workspace, "");
    assert_eq!(read_files(&container.resolve_path("autograder/source/assignment")).len(), 2);
    let results = run_autograder(
        &container,
        "hw/search.py",
        &(read_solution("astar", "no-reopening") + MANHATTAN),
    );
    assert_json_fields!(results, {"score": 11.5, "output_format": "text"});
    assert_json_fields!(results["tests"][0], {"name": "astar", "score": 7.5, "max_score": 10.0, "status": "failed", "output_format": "text"});
    assert_eq!(results["tests"][1]["status"], "passed");
    assert_eq!(run_autograder(&container, "notes.txt", "")["score"], 0.0);
    let map_reading_code = format!(
        "print(open({:?}).read())",
        container.resolve_path("autograder/source/assignment/trap.txt")
    );
    assert_contains(
        run_autograder(&container, "search.py", &map_reading_code)["tests"][0]["output"]
            .as_str()
            .unwrap(),
        &["PermissionError"],
    );
    run_shell(&container, "rm autograder/source/runtime/hstar").assert_exit_code(0);
    assert_contains(
        run_autograder(&container, "search.py", "")["output"].as_str().unwrap(),
        &["could not start"],
    );

    let short_timeout_container = install_autograder(&workspace, "--timeout 12");
    let results = run_autograder(
        &short_timeout_container,
        "search.py",
        &(read_solution("astar", "correct") + "\ndef h(state, goal):\n    while True: pass\n"),
    );
    assert_eq!(results["score"], 10.0);
    assert_contains(results["tests"][1]["output"].as_str().unwrap(), &["reached its time limit"]);
    assert_contains(results["output"].as_str().unwrap(), &["This score is incomplete"]);
    assert_eq!(results["tests"][1].get("score"), None);
    assert_eq!(results["extra_data"]["withheld"][0], "h");
    workspace
        .write_file(
            "course/hw.toml",
            format!("{HEURISTIC_TASK}maps = [{:?}]", workspace.resolve_path("trap.txt")),
        )
        .run_hstar("gradescope course/hw.toml")
        .assert_exit_code(2)
        .assert_output_contains(&["absolute path"]);
}

#[test]
fn kit_checks_only_public_tasks_and_maps() {
    let workspace = TestWorkspace::new();
    workspace
        .write_file("SECRET.txt", "S.\n.G\n")
        .write_file("solution.py", format!("# SECRET{MANHATTAN}"))
        .write_file("regrades.csv", "student,task,points\nSECRET,h,1\n");
    let thresholds = "thresholds = [{ heuristic = 'solution.py:h', map = 'trap.txt', points = 1 }, { expanded = 999, points = 1 }]";
    let hidden_task =
        HEURISTIC_TASK.replace("'h'", "'other'") + "hidden = true\nmaps = ['SECRET.txt']\n";
    workspace.write_file("hw.toml", format!("# SECRET\n{ASTAR_TASK}maps = [{{ file = 'trap.txt', heuristics = ['solution.py:h'] }}]\n{HEURISTIC_TASK}maps = ['trap.txt']\nhidden_maps = ['SECRET.txt']\n{thresholds}\n{hidden_task}"));
    workspace.run_hstar("kit hw.toml kit").assert_exit_code(0);
    let text_files = read_files(&workspace.resolve_path("kit"))
        .into_iter()
        .filter(|(name, _)| !name.starts_with("runtime"));
    let kit_contents: String = text_files
        .map(|(name, bytes)| name.display().to_string() + &String::from_utf8(bytes).unwrap())
        .collect();
    assert!(
        !kit_contents.contains("SECRET") && !kit_contents.contains("solution"),
        "{kit_contents}"
    );
    assert_contains(
        &workspace.read_file("kit/README.txt"),
        &["sh check YOUR_DIRECTORY", "are not checked: other"],
    );
    workspace.write_file(
        "mine/search.py",
        read_solution("astar", "tie-crash") + "\ndef h(state, goal):\n    return 0\n",
    );
    run_shell(&workspace, "rm trap.txt solution.py && sh kit/check mine")
        .assert_exit_code(0)
        .assert_output_contains(&["12 / 14", "tie-crash (-1)", "weak-heuristic (-1)"]);
    workspace.write_file(
        "hw.toml",
        format!("support = ['*.txt']\n{ASTAR_TASK}hidden_maps = ['SECRET.txt']"),
    );
    workspace
        .run_hstar("kit hw.toml other")
        .assert_exit_code(2)
        .assert_output_contains(&["could read", "SECRET.txt"]);
    workspace.write_file(
        "hw.toml",
        format!("{ASTAR_TASK}maps = ['SE*.txt']\nhidden_maps = ['SECRET.txt']"),
    );
    workspace
        .run_hstar("kit hw.toml other")
        .assert_exit_code(2)
        .assert_output_contains(&["among the `hidden_maps`"]);
    workspace.run_hstar("init answers a").assert_exit_code(0);
    workspace
        .run_hstar("kit a/assignment.toml other")
        .assert_exit_code(2)
        .assert_output_contains(&["would reveal the answer key"]);
}

#[test]
fn libraries_are_named_by_their_soname() {
    let workspace = TestWorkspace::new();
    let memory_maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    for (prefix, old_name) in [("/libc.so", "libc-2.28.so"), ("/ld-", "ld-2.28.so")] {
        let line = memory_maps.lines().find(|line| line.contains(prefix)).unwrap();
        workspace.write_file(
            &format!("lib/{old_name}"),
            std::fs::read(&line[line.find('/').unwrap()..]).unwrap(),
        );
    }
    workspace.write_file("hw.toml", ASTAR_TASK);
    let command = format!(
        "ln -s libc-2.28.so lib/libc.so.6 && chmod +x lib/* && \
         lib/ld-2.28.so --library-path lib {} kit hw.toml kit",
        env!("CARGO_BIN_EXE_hstar")
    );
    run_shell(&workspace, &command).assert_exit_code(0);
    assert_contains(
        &run_shell(&workspace, "ls kit/runtime").stdout,
        &["libc.so.6\n", "ld-linux-x86-64.so.2\n"],
    );
    run_shell(&workspace, "rm -r lib && kit/hstar --version")
        .assert_exit_code(0)
        .assert_output_contains(&["hstar"]);
}

#[test]
fn setup_installs_the_tools_of_the_run_command() {
    let workspace = TestWorkspace::new();
    let task = ASTAR_TASK.replace("search.py:astar_search", "node search.js");
    workspace.write_file(
        "course/hw.toml",
        format!("interface = 'program'\nprogram.file = 'search.js'\n{task}"),
    );
    workspace.run_hstar("gradescope course/hw.toml").assert_exit_code(0);
    let archive = std::fs::File::open(workspace.resolve_path("autograder.zip")).unwrap();
    zip::ZipArchive::new(archive).unwrap().extract(workspace.resolve_path("source")).unwrap();
    // Simulates an offline image without Node, whose package manager installs `$NODE_VERSION`.
    workspace
        .write_file(
            "bin/apt-get",
            "#!/bin/sh\necho \"apt-get $*\"\n\
         printf '#!/bin/sh\\necho v%s\\n' \"$NODE_VERSION\" >bin/node && chmod +x bin/node\n",
        )
        .write_file("bin/curl", "#!/bin/sh\necho \"curl $*\"\nexit 6\n");
    let tools = "chmod dirname grep head mktemp sort";
    run_shell(
        &workspace,
        &format!("chmod +x bin/*; for tool in {tools}; do ln -s $(command -v $tool) bin; done"),
    )
    .assert_exit_code(0);
    let run_setup = |version: &str| {
        let environment = format!("NODE_VERSION={version} TMPDIR=$PWD PATH=$PWD/bin");
        run_shell(&workspace, &format!("rm -f bin/node; {environment} source/setup.sh"))
    };
    let current_version_output = run_setup("26.100.0");
    assert!(
        !current_version_output
            .assert_exit_code(0)
            .assert_output_contains(&["nodejs"])
            .stdout
            .contains("curl")
    );
    run_setup("12.22.9")
        .assert_exit_code(6)
        .assert_output_contains(&["https://nodejs.org/dist/v26"]);
}

#[test]
fn memory_limit_fits_the_container() {
    let workspace = TestWorkspace::new();
    workspace.write_file("course/hw.toml", ASTAR_TASK);
    workspace
        .run_hstar("gradescope course/hw.toml --out default.zip")
        .assert_exit_code(0)
        .assert_output_contains(&["gets 576 MB"]);
    let memory_intensive_code =
        "def astar_search(*arguments):\n    return bytes(700 << 20) and None\n";
    let results =
        run_autograder(&install_autograder(&workspace, ""), "search.py", memory_intensive_code);
    assert_contains(results["tests"][0]["output"].as_str().unwrap(), &["out-of-memory"]);
    workspace.write_file("course/hw.toml", format!("python.memory_mb = 1024\n{ASTAR_TASK}"));
    workspace
        .run_hstar("gradescope course/hw.toml --out small.zip")
        .assert_exit_code(2)
        .assert_output_contains(&["--memory", "576 MB"]);
    assert_eq!(
        workspace
            .run_hstar("gradescope course/hw.toml --out large.zip --memory 1536")
            .assert_exit_code(0)
            .stderr,
        ""
    );
}

#[test]
fn java_runs_within_the_default_container() {
    let workspace = TestWorkspace::new();
    workspace.run_hstar("init program course").assert_exit_code(0);
    workspace.write_file("course/hw.toml", workspace.read_file("course/java.toml"));
    let code = workspace.read_file("course/submissions/correct/Search.java");
    assert_eq!(
        run_autograder(&install_autograder(&workspace, ""), "Search.java", &code)["score"],
        15.0
    );
}
