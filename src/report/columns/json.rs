//! The JSON Lines output of `hstar solve` and `hstar check`, which extends the CSV rows with nested fields.

use std::fmt::Write;

use serde_json::{Map, Value, json};

use super::tables::{
    build_checks_table, build_dominance_table, build_solution_table, build_witness_rows,
};
use crate::record::{CheckResult, InstanceDescriptor, InstanceRecord, Label, Run, SuboptimalPath};
use crate::text::is_unsafe_control;

/// Formats `object` as one line of JSON, with terminal control characters escaped.
fn format_json_line(object: Map<String, Value>) -> String {
    let mut line = String::new();
    for character in Value::Object(object).to_string().chars() {
        if is_unsafe_control(character) {
            let _ = write!(line, "\\u{:04x}", character as u32);
        } else {
            line.push(character);
        }
    }
    line + "\n"
}

/// Returns `run` as one line of JSON, with its path, its trace if any, `map_description` and `notes`.
pub fn format_solution_json(
    descriptor: &InstanceDescriptor,
    run: &Run,
    map_description: &str,
    notes: &[String],
) -> String {
    let mut object =
        build_solution_table(descriptor, run).into_json_objects().next().unwrap_or_default();
    object.insert("path".into(), json!(run.path));
    if let Some((state, message)) = &run.failure {
        object.insert("failure".into(), json!({ "state": state, "message": message }));
    }
    if let Some(trace) = &run.trace {
        object.insert("order".into(), json!(trace.order));
        object.insert("bounds".into(), json!(trace.bounds));
        object.insert("trace".into(), json!(trace.steps));
        object.insert("trace_cut_short".into(), json!(trace.is_truncated));
    }
    object.insert("read_as".into(), json!(map_description));
    object.insert("notes".into(), json!(notes));
    format_json_line(object)
}

/// Returns an array with an object for each witness of `check`.
fn encode_witnesses(descriptor: &InstanceDescriptor, check: &CheckResult) -> Value {
    let rows = check.witnesses.iter().map(|witness| (descriptor, check, witness));
    let table = build_witness_rows(rows).without_columns(&["map", "instance", "heuristic"]);
    let objects = table.into_json_objects().zip(&check.witnesses).map(|(mut object, witness)| {
        if !witness.path.is_empty() {
            object.insert("path".into(), json!(witness.path));
        }
        object
    });
    objects.collect()
}

/// Returns an array with an object for each dominance result of `record` that involves `heuristic`.
fn encode_dominance(record: &InstanceRecord, heuristic: &str) -> Value {
    build_dominance_table(std::slice::from_ref(record))
        .without_columns(&["map", "instance"])
        .into_json_objects()
        .filter(|pair| pair["first"] == heuristic || pair["second"] == heuristic)
        .collect()
}

/// Returns an object with the cost and the states of both paths of `example`.
fn encode_suboptimal_path(example: &SuboptimalPath) -> Value {
    let encode_path = |(cost, path): &(f64, Vec<Label>)| json!({ "cost": cost, "path": path });
    json!({ "found": encode_path(&example.found), "cheaper": encode_path(&example.cheaper) })
}

/// Returns one line of JSON for each check of `record`, with its witnesses, its dominance results, `notes`, and
/// the entry of `counterexamples` for its heuristic.
pub fn format_checks_json(
    record: &InstanceRecord,
    notes: &[String],
    counterexamples: &Map<String, Value>,
) -> String {
    let objects = build_checks_table(std::slice::from_ref(record)).into_json_objects();
    let lines = objects.zip(&record.checks).map(|(mut object, (check, _))| {
        let suboptimal_path = check.suboptimal_path.as_ref().map(encode_suboptimal_path);
        object.insert("witnesses".into(), encode_witnesses(&record.descriptor, check));
        object.insert("dominance".into(), encode_dominance(record, &check.heuristic));
        object.insert("notes".into(), json!(notes));
        object.insert("detour".into(), json!(suboptimal_path));
        if let Some(counterexample) = counterexamples.get(&check.heuristic) {
            object.insert("hunt".into(), counterexample.clone());
        }
        format_json_line(object)
    });
    lines.collect()
}
