//! Benchmarks hstar against the `pathfinding` crate and against its own options: `cargo bench`.
//!
//! Arguments select among [`GROUPS`]. Moving AI `.scen` files replace the generated maps. A `.tsv` file of
//! Korf's instances adds a benchmark of `hstar key` on all of them, which takes minutes.
//!
//! Both sides run alternately as whole processes, and must return the same results. The peer is this program,
//! started with `--peer`.

mod board;
mod grading;
mod grid;
mod python;
mod road;
mod timing;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use timing::{build_hstar_command, compare_options, compare_with_peer};

const GROUPS: [&str; 13] = [
    "astar", "ucs", "four-way", "terrain", "greedy", "weighted", "formula", "threads", "boards",
    "roads", "check", "python", "grade",
];
/// Each scenario file is subsampled to about this many instances.
const INSTANCE_COUNT: usize = 400;
/// Each grid benchmark: its name, its options, and the maximum ratio between the path costs of the two sides.
const SEARCHES: [(&str, &str, f64); 6] = [
    ("astar", "--heuristic octile", 1.0),
    ("ucs", "--algorithm ucs", 1.0),
    ("four-way", "--moves 4 --heuristic manhattan", 1.0),
    ("terrain", "--terrain G=2 --terrain S=5 --heuristic octile", 1.0),
    ("greedy", "--algorithm greedy --heuristic octile", 100.0),
    ("weighted", "--weight 1.5 --heuristic octile", 1.5),
];

/// Runs the `pathfinding` implementation of `job` on `input`, and returns its results.
fn run_peer(job: &str, input: &Path, extra_arguments: &[&str]) -> Vec<f64> {
    match job {
        "check-grid" => grid::check_octile(input),
        "check-board" => board::check_manhattan(),
        "ida-star" => board::solve_boards(input, 4),
        "eight" => board::solve_boards(input, 3),
        "road" => road::solve_query(input, extra_arguments == ["astar"]),
        _ => grid::solve_scenarios(input, job),
    }
}

/// Calls `compare` with a title and each of `scenarios`, and prints the geometric mean of the returned ratios.
fn compare_on_scenarios(title: &str, scenarios: &[PathBuf], compare: impl Fn(&str, &str) -> f64) {
    let measure_ratio = |file: &PathBuf| {
        compare(
            &format!("{title}, {}", file.file_stem().unwrap().display()),
            file.to_str().unwrap(),
        )
    };
    let log_sum: f64 = scenarios.iter().map(measure_ratio).map(f64::ln).sum();
    println!(
        "{:<78}{:>7.2}x\n",
        format!("{title}, geometric mean"),
        (log_sum / scenarios.len() as f64).exp()
    );
}

fn write_file(directory: &Path, name: &str, text: &str) -> String {
    fs::write(directory.join(name), text).unwrap();
    directory.join(name).to_str().unwrap().to_owned()
}

fn benchmark_boards(directory: &Path) {
    let korf_file = write_file(directory, "korf.txt", board::KORF_INSTANCES);
    let options = format!("--algorithm ida-star --goal {} --heuristic", board::KORF_GOAL);
    compare_with_peer(
        "15-puzzle IDA*, Korf 2, 5, 6, 13, 16",
        build_hstar_command("solve", &korf_file, &format!("{options} manhattan")),
        &["cost"],
        1.0,
        &["ida-star", &korf_file],
    );
    compare_options(
        "15-puzzle IDA*, manhattan vs. a formula",
        &korf_file,
        [&format!("{options} manhattan"), &format!("{options} max(manhattan,misplaced)")],
    );
    let eight_puzzles = write_file(directory, "eight.txt", &board::generate_random_boards(1000));
    compare_with_peer(
        "8-puzzle A*, 1,000 boards",
        build_hstar_command("solve", &eight_puzzles, "--goal 012345678 --heuristic manhattan"),
        &["cost"],
        1.0,
        &["eight", &eight_puzzles],
    );
}

fn benchmark_checks(directory: &Path) {
    let count_columns = ["states", "edges", "overestimates", "inconsistent_edges"];
    let (map, goal) = grid::generate_check_map(directory);
    let map = map.to_str().unwrap();
    compare_with_peer(
        "check, 512x512 grid",
        build_hstar_command("check", map, &format!("--goal {goal} --heuristic octile")),
        &count_columns,
        1.0,
        &["check-grid", map],
    );
    compare_with_peer(
        "check, 8-puzzle",
        build_hstar_command("check", "tiles:012345678", "--goal 012345678 --heuristic manhattan"),
        &count_columns,
        1.0,
        &["check-board", "-"],
    );
}

/// Times `hstar key`, which builds pattern databases, against IDA* with Manhattan distance. Each runs once.
fn benchmark_key(boards: &Path, directory: &Path) {
    let boards = std::path::absolute(boards).unwrap().to_str().unwrap().to_owned();
    let spec = write_file(
        directory,
        "korf.toml",
        &format!("maps = [{{ file = {boards:?}, goal = \"{}\" }}]", board::KORF_GOAL),
    );
    let options = format!(
        "--algorithm ida-star --heuristic manhattan --goal {} --format csv",
        board::KORF_GOAL
    );
    let [(key_seconds, _), (solve_seconds, solve_output)] =
        [build_hstar_command("key", &spec, ""), build_hstar_command("solve", &boards, &options)]
            .map(|mut command| {
                let start_time = Instant::now();
                let output = command.output().unwrap();
                assert!(output.status.success(), "{command:?}");
                (start_time.elapsed().as_secs_f64(), output.stdout)
            });
    let answer_key = fs::read(directory.join("reference/korf.csv")).unwrap();
    assert_eq!(
        timing::read_columns(&answer_key, &["cost"]),
        timing::read_columns(&solve_output, &["cost"])
    );
    timing::print_comparison("key vs. IDA* with Manhattan", [key_seconds, solve_seconds]);
}

fn main() {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    if let ["--peer", job, input, extra_arguments @ ..] = &arguments[..] {
        let lines: Vec<String> =
            run_peer(job, Path::new(input), extra_arguments).iter().map(f64::to_string).collect();
        return println!("{}", lines.join("\n"));
    }
    let (groups, files): (Vec<&str>, Vec<&str>) =
        arguments.iter().partition(|argument| GROUPS.contains(argument));
    let (korf_files, files): (Vec<&Path>, Vec<&Path>) = files
        .iter()
        .map(Path::new)
        .partition(|file| file.extension().is_some_and(|extension| extension == "tsv"));
    let is_selected = |group: &str| groups.is_empty() || groups.contains(&group);
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    let generated = grid::generate_scenarios(directory);
    let configured: Vec<PathBuf> = files
        .iter()
        .map(|file| grid::subsample_scenarios(file, directory, INSTANCE_COUNT))
        .collect();
    let scenarios = if configured.is_empty() { &generated } else { &configured };
    println!("{:<52}{:>12}{:>14}{:>8}", "benchmark", "hstar", "baseline", "ratio");
    for (job, options, max_cost_ratio) in SEARCHES.into_iter().filter(|(job, ..)| is_selected(job))
    {
        let maps = if job == "terrain" { &generated } else { scenarios };
        compare_on_scenarios(job, maps, |title, file| {
            compare_with_peer(
                title,
                build_hstar_command("solve", file, options),
                &["cost"],
                max_cost_ratio,
                &[job, file],
            )
        });
    }
    if is_selected("formula") {
        let options = ["--heuristic octile", "--heuristic max(dx,dy)+(sqrt(2)-1)*min(dx,dy)"];
        compare_on_scenarios("octile vs. its formula", scenarios, |title, file| {
            compare_options(title, file, options)
        });
    }
    if is_selected("threads") {
        compare_on_scenarios("two threads vs. one", scenarios, |title, file| {
            compare_options(title, file, ["--jobs 2", "--jobs 1"])
        });
    }
    let other_groups = [
        ("boards", benchmark_boards as fn(&Path)),
        ("roads", road::run_benchmark),
        ("check", benchmark_checks),
        ("python", python::run_benchmark),
        ("grade", grading::run_benchmark),
    ];
    other_groups
        .into_iter()
        .filter(|(group, _)| is_selected(group))
        .for_each(|(_, run_benchmark)| run_benchmark(directory));
    for boards in korf_files {
        benchmark_key(boards, directory);
    }
}
