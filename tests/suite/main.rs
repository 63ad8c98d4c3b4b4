//! The integration tests, in a single binary so that they are linked only once.

mod answer_keys;
mod charts;
mod compatibility;
mod counterexamples;
mod differential;
mod docs;
mod experiments;
mod fast_paths;
mod fuzz;
mod grading;
mod harness;
mod invalid_input;
mod large_spaces;
mod layers;
mod library;
mod python_heuristics;
mod python_problems;
mod readers;
mod reruns;
#[cfg(target_os = "linux")]
mod sandbox;
mod search_edge_cases;
mod shell;
mod textbook_examples;
mod tours;
mod visualizations;
