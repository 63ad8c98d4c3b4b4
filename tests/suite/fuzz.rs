//! Corrupted input files give a result or an error message, never a panic.
//! `HSTAR_FUZZ_ROUNDS` sets the number of mutations of each sample.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::harness::TestWorkspace;

const MAP: &str = "type octile\nheight 3\nwidth 5\nmap\n.....\n.@@T.\n.....\n";
const MUTATION_TOKENS: [&str; 34] = [
    "",
    "",
    "",
    "\n",
    "\r",
    ",",
    ";",
    " ",
    "\t",
    "\"",
    "'",
    "\\",
    "é",
    "，",
    "\u{feff}",
    "\0",
    "0",
    "1",
    "-1",
    ".5",
    "1e400",
    "99999999999999999999",
    "4294967296",
    "nan",
    "inf",
    "#",
    "[",
    "]",
    "{",
    "}",
    "(",
    "S",
    "G",
    "*",
];

/// Returns `sample` with one to three random byte ranges replaced.
fn mutate_bytes(sample: &[u8], rng: &mut ChaCha8Rng) -> Vec<u8> {
    let mut random_below = |bound: usize| rng.next_u32() as usize % bound;
    let mut bytes = sample.to_vec();
    for _ in 0..=random_below(3) {
        let start = random_below(bytes.len() + 1);
        let end = (start + [0, 1, 1, 1, 4, 400][random_below(6)]).min(bytes.len());
        let replacement = match random_below(8) {
            0 => bytes[start..end].repeat(2),
            1 => vec![random_below(256) as u8],
            _ => MUTATION_TOKENS[random_below(MUTATION_TOKENS.len())].into(),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

/// Writes each of `samples` to `file` and runs `command`, first on the original and then on mutated copies.
fn fuzz_file(workspace: &TestWorkspace, file: &str, command: &str, samples: &[impl AsRef<[u8]>]) {
    let round_count =
        std::env::var("HSTAR_FUZZ_ROUNDS").map_or(40, |round_count| round_count.parse().unwrap());
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    for sample in samples.iter().map(AsRef::as_ref) {
        let original_output = workspace.write_file(file, sample).run_hstar(command);
        assert!(
            [0, 1].contains(&original_output.exit_code),
            "{command}: {}",
            original_output.stderr
        );
        for _ in 0..round_count {
            let bytes = mutate_bytes(sample, &mut rng);
            let output = workspace.write_file(file, &bytes).run_hstar(command);
            let is_handled = match output.exit_code {
                2 => output.stderr.contains("error: "),
                exit_code => [0, 1, 3].contains(&exit_code),
            };
            assert!(
                is_handled && !output.stderr.contains("panicked"),
                "{command} on {:?}: {}",
                String::from_utf8_lossy(&bytes),
                output.stderr
            );
        }
    }
}

#[test]
fn corrupted_maps_do_not_panic() {
    let workspace = TestWorkspace::new();
    workspace.write_file("a.map", MAP);
    let complete_problems =
        ["trap.txt", "travel-time.toml", "reopen.toml"].map(|name| workspace.read_file(name));
    fuzz_file(&workspace, "damaged", "solve damaged", &complete_problems);
    let grids = [
        "version 1\n0\ta.map\t5\t3\t0\t1\t2\t2\t3\n",
        "%%%%\n%.P%\n%%%%",
        "A #\n#  B",
        "# # # # #\n# S   G #\n# # # # #\n",
        "S,,#\n#,,G\n",
        "S.T\nT#.\n",
        "grid = \"\"\"\nS.\n.G\"\"\"\nmoves = 8\n",
    ];
    fuzz_file(&workspace, "damaged", "solve damaged", &grids);
    fuzz_file(
        &workspace,
        "damaged",
        "solve damaged --max-expanded 1000",
        &["3\n0 1 3\n4 2 5\n7 8 6\n", "013425786\n123456780\n"],
    );
    fuzz_file(
        &workspace,
        "damaged",
        "check damaged --start 0,0 --goal 1,0 --terrain 1=wall --heuristic octile",
        &[MAP, "0 0 1\n0 0 0\n1 0 0\n0 0 0\n"],
    );
    let graphs = [
        "p sp 3 2\na 1 2 5\na 2 3 1\n",
        "from,to,cost\n1,2,5\n2,3,1.5\n",
        "1 2 5\n2 3 1\nEND OF INPUT\n",
        "1 -> 2: 5\n('2', '3', 1.5),\n",
        "g = {'1': [('2', 1)], 2: {3: 4}}",
    ];
    fuzz_file(&workspace, "damaged", "solve damaged --directed --start 1 --goal 2", &graphs);
    fuzz_file(&workspace, "damaged", "solve damaged --start A --goal B", &[",A,B\nA,0,1\nB,1,0\n"]);
}

#[test]
fn corrupted_heuristics_do_not_panic() {
    let workspace = TestWorkspace::new();
    let graph = "check g.csv --directed --goal C";
    workspace.write_file("g.csv", "A,B,5\nB,C,1\n").write_file("m.txt", "S.\n.G\n");
    fuzz_file(
        &workspace,
        "h.csv",
        &format!("{graph} --heuristic h.csv"),
        &["state,h\nA,6\nB,1\nC,0\n", "{'A': 6, 'B': 1, 'C': 0}"],
    );
    fuzz_file(
        &workspace,
        "p.csv",
        &format!("{graph} --positions p.csv --heuristic euclidean"),
        &["state,x,y\nA,0,0\nB,3,4\nC,3,5\n"],
    );
    fuzz_file(
        &workspace,
        "h.csv",
        "check m.txt --heuristic h.csv",
        &["row,col,h\n0,0,2\n0,1,1\n1,0,1\n1,1,0\n"],
    );
    let formula =
        "maps=['m.txt']\nheuristics=['max(dx,dy)+(sqrt(2)-1)*min(dx,dy)/2-abs(-0.5*euclidean)']";
    fuzz_file(&workspace, "s.toml", "run s.toml --out out", &[formula]);
}

#[test]
fn corrupted_specs_keys_and_results_do_not_panic() {
    let workspace = TestWorkspace::new();
    let spec = "maps=[{generate='maze',sizes=[5],count=1,seed=1,loops=0.1},{file='lecture.toml'}]
algorithms=[{algorithm='weighted-astar',weight=[2]}]\nlimits={expanded=500}\nexpect=[{cost={min=1},over='mean'}]";
    fuzz_file(&workspace, "s.toml", "run s.toml --out out", &[spec]);
    workspace
        .write_file("s.toml", "maps = ['lecture.toml', 'trap.txt']\nreference = 'k.csv'")
        .run_hstar("key s.toml")
        .assert_exit_code(0);
    workspace.run_hstar("run s.toml --out kept").assert_exit_code(0);
    fuzz_file(&workspace, "k.csv", "run s.toml --out out", &[workspace.read_file("k.csv")]);
    fuzz_file(
        &workspace,
        "kept/results.hstar",
        "report kept",
        &[std::fs::read(workspace.resolve_path("kept/results.hstar")).unwrap()],
    );
}

#[test]
fn corrupted_assignments_and_sheets_do_not_panic() {
    let workspace = TestWorkspace::new();
    workspace.run_hstar("init answers hw").assert_exit_code(0);
    let grade_command = "grade hw/assignment.toml hw/answers.csv --out out";
    let spec = workspace.read_file("hw/assignment.toml");
    let worksheet = "Identifier,Full name,Status,Grade,Maximum grade\nParticipant 1,s01,,,10.00\n";
    fuzz_file(
        &workspace,
        "r.csv",
        &format!("{grade_command} --roster r.csv"),
        &["Student,ID,Section\n\"Doe, J\",s01,A\n", worksheet],
    );
    fuzz_file(&workspace, "w.csv", &format!("{grade_command} --worksheet w.csv"), &[worksheet]);
    let uncommented_lines: Vec<&str> = spec.lines().filter(|line| !line.starts_with('#')).collect();
    fuzz_file(&workspace, "hw/other.toml", "rubric hw/other.toml", &[uncommented_lines.join("\n")]);
    fuzz_file(
        &workspace,
        "hw/answers.csv",
        grade_command,
        &[workspace.read_file("hw/answers.csv")],
    );
    workspace.write_file("hw/answers.csv", "student,question,answer\nada,q1,4\n");
    workspace.write_file(
        "hw/assignment.toml",
        "interface='answers'\ntasks=[{name='q1',ask='cost',maps=['graph.toml'],points=2}]",
    );
    fuzz_file(
        &workspace,
        "hw/regrades.csv",
        grade_command,
        &["student,task,points,reason\nada,q1,1.5,close\n"],
    );
}
