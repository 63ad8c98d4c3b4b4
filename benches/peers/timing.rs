//! Times two commands alternately.

use std::process::Command;
use std::time::Instant;

const MIN_ROUND_COUNT: usize = 3;

/// Returns the command `hstar subcommand file options`, with one thread unless `options` contains `--jobs`.
/// `options` is split at whitespace.
pub fn build_hstar_command(subcommand: &str, file: &str, options: &str) -> Command {
    let mut hstar = Command::new(env!("CARGO_BIN_EXE_hstar"));
    hstar.args([subcommand, file]).args(options.split_whitespace());
    if !options.contains("--jobs") {
        hstar.args(["--jobs", "1"]);
    }
    hstar
}

/// Returns the values of `column_names` in `csv`, row by row. An empty cell is read as infinity.
pub fn read_columns(csv: &[u8], column_names: &[&str]) -> Vec<f64> {
    let rows = csv::Reader::from_reader(csv)
        .into_deserialize::<std::collections::HashMap<String, String>>()
        .map(Result::unwrap);
    rows.flat_map(|row| {
        column_names.iter().map(move |name| row[*name].parse().unwrap_or(f64::INFINITY))
    })
    .collect()
}

/// Prints one table row with `title` and both times. Returns `other_seconds / hstar_seconds`.
pub fn print_comparison(title: &str, [hstar_seconds, other_seconds]: [f64; 2]) -> f64 {
    println!(
        "{title:<52}{:>9.1} ms{:>11.1} ms{:>7.2}x",
        1e3 * hstar_seconds,
        1e3 * other_seconds,
        other_seconds / hstar_seconds
    );
    other_seconds / hstar_seconds
}

/// Prints the best times of `hstar` and of the peer's `job`, and returns their ratio. The `column_names` of
/// hstar's CSV must equal the peer's results, within the factor `max_cost_ratio` for suboptimal searches.
pub fn compare_with_peer(
    title: &str,
    mut hstar: Command,
    column_names: &[&str],
    max_cost_ratio: f64,
    job: &[&str],
) -> f64 {
    let mut peer = Command::new(std::env::current_exe().unwrap());
    let (best_times, outputs) =
        time_alternately([hstar.args(["--format", "csv"]), peer.arg("--peer").args(job)]);
    let actual = read_columns(&outputs[0], column_names);
    let expected: Vec<f64> =
        String::from_utf8_lossy(&outputs[1]).lines().map(|line| line.parse().unwrap()).collect();
    let is_match = |(a, b): (&f64, &f64)| a == b || a.max(*b) < a.min(*b) * (max_cost_ratio + 1e-7);
    assert!(
        actual.len() == expected.len() && actual.iter().zip(&expected).all(is_match),
        "{title}: the results differ"
    );
    print_comparison(title, best_times)
}

/// Prints the best times of `hstar solve file` with each of `options`, and returns their ratio.
/// Both must report the same costs and expansion counts.
pub fn compare_options(title: &str, file: &str, options: [&str; 2]) -> f64 {
    let [mut first, mut second] = options
        .map(|options| build_hstar_command("solve", file, &format!("{options} --format csv")));
    let (best_times, outputs) = time_alternately([&mut first, &mut second]);
    let [first, second] = outputs.map(|csv| read_columns(&csv, &["cost", "expanded"]));
    assert!(first == second, "{title}: the results differ");
    print_comparison(title, best_times)
}

/// Returns the best time and the standard output of each of `commands`.
pub fn time_alternately(mut commands: [&mut Command; 2]) -> ([f64; 2], [Vec<u8>; 2]) {
    let mut best_times = [f64::INFINITY; 2];
    let mut outputs = [Vec::new(), Vec::new()];
    let start_time = Instant::now();
    // Short jobs run more rounds, because a millisecond of noise is a large fraction of their time.
    for round in 0.. {
        if round >= MIN_ROUND_COUNT && start_time.elapsed().as_secs() >= 1 {
            break;
        }
        for (index, command) in commands.iter_mut().enumerate() {
            let round_start_time = Instant::now();
            let output = command.output().unwrap();
            best_times[index] = best_times[index].min(round_start_time.elapsed().as_secs_f64());
            assert!(
                output.status.success(),
                "{command:?}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            outputs[index] = output.stdout;
        }
    }
    (best_times, outputs)
}
