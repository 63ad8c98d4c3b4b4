//! Benchmarks grading: single correct submissions, and classes of two sizes in which a third are faulty.

use std::path::Path;
use std::process::Command;

const REPOSITORY_ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[derive(serde::Deserialize)]
struct Submission {
    label: String,
    code: String,
}

#[derive(serde::Deserialize)]
struct LabeledSubmissions {
    submissions: Vec<Submission>,
}

/// Grades `submissions`. Returns wall seconds, CPU seconds including child processes, and hstar's peak memory in MB.
fn measure_grading(submissions: &Path, output_directory: &Path) -> [f64; 3] {
    let assignment = format!("{REPOSITORY_ROOT}/reference/solutions/astar.toml");
    let read_child_cpu_seconds = || {
        let stat = std::fs::read_to_string("/proc/self/stat").expect("this benchmark needs Linux");
        stat.rsplit(") ")
            .next()
            .unwrap()
            .split(' ')
            .skip(13)
            .take(2)
            .map(|ticks| ticks.parse::<f64>().unwrap() / 100.0)
            .sum::<f64>()
    };
    let start_time = std::time::Instant::now();
    let initial_cpu_seconds = read_child_cpu_seconds();
    let mut peak_kilobytes = 0.0;
    let mut hstar = Command::new(env!("CARGO_BIN_EXE_hstar"));
    hstar
        .args(["grade", &assignment])
        .arg(submissions)
        .arg("--out")
        .arg(output_directory)
        .arg("--fresh")
        .stdout(std::process::Stdio::null());
    let mut hstar = hstar.spawn().unwrap();
    while hstar.try_wait().unwrap().is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", hstar.id())).unwrap_or_default();
        peak_kilobytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok())
            .unwrap_or(peak_kilobytes);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    assert!(hstar.wait().unwrap().success());
    [
        start_time.elapsed().as_secs_f64(),
        read_child_cpu_seconds() - initial_cpu_seconds,
        peak_kilobytes / 1024.0,
    ]
}

pub fn run_benchmark(directory: &Path) {
    let text =
        std::fs::read_to_string(format!("{REPOSITORY_ROOT}/tests/submissions/astar.toml")).unwrap();
    let LabeledSubmissions { submissions } = toml::from_str(&text).unwrap();
    let (correct, faulty): (Vec<_>, Vec<_>) =
        submissions.iter().partition(|submission| submission.label == "correct");
    let write_submission = |submission_directory: &Path, submission: &Submission| {
        std::fs::create_dir_all(submission_directory).unwrap();
        std::fs::write(submission_directory.join("search.py"), &submission.code).unwrap();
    };
    let measure_cpu_seconds = |submission: &&Submission| {
        write_submission(&directory.join("single"), submission);
        measure_grading(&directory.join("single"), &directory.join("results"))[1]
    };
    let mut cpu_times: Vec<f64> = correct.iter().map(measure_cpu_seconds).collect();
    cpu_times.sort_by(f64::total_cmp);
    let count = cpu_times.len();
    let slow_count = cpu_times.iter().filter(|&&seconds| seconds > 1.0).count();
    println!(
        "\ngrade, {count} correct A* solutions individually: median {:.2} CPU-s, maximum {:.2}, {slow_count} above 1",
        cpu_times[count / 2],
        cpu_times[count - 1]
    );
    for class_size in [50, 500] {
        let class_directory = directory.join(format!("class-{class_size}"));
        for index in 0..class_size {
            let submission = if index % 3 == 0 {
                faulty[index / 3 % faulty.len()]
            } else {
                correct[(index - index / 3) % correct.len()]
            };
            write_submission(&class_directory.join(format!("s{index:04}")), submission);
        }
        let [wall_seconds, cpu_seconds, peak_megabytes] =
            measure_grading(&class_directory, &directory.join("results"));
        println!(
            "grade, a class of {class_size}: {wall_seconds:.1} s, {cpu_seconds:.1} CPU-s, {peak_megabytes:.0} MB"
        );
    }
}
