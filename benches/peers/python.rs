//! Benchmarks checking a Python heuristic on the whole 8-puzzle against a loop that only calls it.

use std::path::Path;
use std::process::Command;

pub fn run_benchmark(directory: &Path) {
    std::fs::write(directory.join("puzzle.py"), include_str!("puzzle.py")).unwrap();
    println!("\n{:<52}{:>12}{:>14}{:>10}", "benchmark", "hstar", "Python loop", "slowdown");
    for function in ["compute_manhattan", "count_misplaced"] {
        let mut hstar = Command::new(env!("CARGO_BIN_EXE_hstar"));
        hstar.args([
            "check",
            "tiles:123456780",
            "--jobs",
            "1",
            "--heuristic",
            &format!("puzzle.py:{function}"),
        ]);
        let mut baseline = Command::new("python3");
        baseline.args(["puzzle.py", function]);
        let (best_times, _) = super::timing::time_alternately([
            hstar.current_dir(directory),
            baseline.current_dir(directory),
        ]);
        let title = format!("check, 8-puzzle, {function} in Python");
        println!(
            "{title:<52}{:>9.1} ms{:>11.1} ms{:>9.2}x",
            1e3 * best_times[0],
            1e3 * best_times[1],
            best_times[0] / best_times[1]
        );
    }
}
