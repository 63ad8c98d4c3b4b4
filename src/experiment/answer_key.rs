//! Answer keys: the optimal cost of each instance, with a fingerprint of the instance.
//!
//! A fingerprint covers a map's cells or edges, its settings, the start and the goals. It does not change when a file
//! is renamed or saved in another format.

use rayon::prelude::*;

use super::planned_map::PlannedMap;
use super::{Plan, PlannedSearch};
use crate::batch::{CacheKey, ResultCache};
use crate::error::{Error, Result};
use crate::input::{ColumnLayout, DelimitedTable, Row, Source};
use crate::record::AnswerKeyEntry;
use crate::space::with_space;
use crate::text::format_count;

/// The prefix of a fingerprint. It identifies the format, and prevents a spreadsheet from parsing it as a number.
const FINGERPRINT_PREFIX: &str = "v1-";

const LAYOUT: ColumnLayout = ColumnLayout {
    columns: &[&["map"], &["instance"], &["fingerprint"], &["status"], &["cost"]],
    name_column_count: 4,
};

/// Returns the fingerprint of each instance of `planned_map`.
fn compute_fingerprints(planned_map: &PlannedMap) -> Vec<String> {
    let space_fingerprint = planned_map.map.space.compute_fingerprint();
    let compute_fingerprint = |instance| {
        let descriptor = planned_map.map.identify_instance(instance);
        let mut goals: Vec<String> = descriptor.goals.iter().map(ToString::to_string).collect();
        goals.sort();
        let mut hasher = blake3::Hasher::new();
        hasher.update(space_fingerprint.as_bytes());
        for state in descriptor.start.iter().map(ToString::to_string).chain(goals) {
            hasher.update(state.as_bytes()).update(&[0]);
        }
        format!("{FINGERPRINT_PREFIX}{}", &hasher.finalize().to_hex()[..16])
    };
    planned_map.map.instances.iter().map(compute_fingerprint).collect()
}

/// Returns the answer key entry of every instance of `plan`. Calls `report_progress` once for each instance.
pub fn compute_entries(
    plan: &Plan,
    cache: &ResultCache,
    report_progress: &(dyn Fn() + Sync),
) -> Result<Vec<AnswerKeyEntry>> {
    let compute_map_entries = |planned_map: &PlannedMap| {
        let map = &planned_map.map;
        let reference_search =
            with_space!(&*planned_map.map.space, |space| PlannedSearch::new_reference(space));
        let compute_entry = |(instance, fingerprint)| {
            let run_search = || {
                let run = reference_search.run_instance(&map.space, instance, &plan.limits);
                ((run.status, run.cost), run.status.is_finished())
            };
            let (status, cost) =
                cache.get_or_compute(CacheKey::from_debug(&fingerprint), run_search)?;
            report_progress();
            Ok(AnswerKeyEntry {
                descriptor: map.identify_instance(instance),
                fingerprint,
                status,
                cost,
            })
        };
        map.instances
            .par_iter()
            .zip(compute_fingerprints(planned_map))
            .with_max_len(1)
            .map(compute_entry)
            .collect::<Vec<_>>()
    };
    plan.maps.par_iter().flat_map_iter(compute_map_entries).collect()
}

/// Returns true if `source` has the header of an answer key.
fn has_key_header(source: &Source) -> bool {
    DelimitedTable::parse_sample(source, 3)
        .find_header(&LAYOUT)
        .is_some_and(|(_, columns)| columns.iter().all(Option::is_some))
}

/// Returns true if `source` is an answer key with only the columns and rows that `hstar key` writes.
pub fn is_generated_key(source: &Source) -> bool {
    const COLUMNS: [&str; 7] =
        ["map", "instance", "start", "goals", "status", "cost", "fingerprint"];
    let table = DelimitedTable::new(source, 3);
    let Some((0, columns)) = table.find_header(&LAYOUT) else { return false };
    let has_fingerprint = |row: &Row| {
        columns[2].is_some_and(|column| row.get_cell(column).starts_with(FINGERPRINT_PREFIX))
    };
    has_key_header(source)
        && table.rows[0].cells.iter().all(|heading| COLUMNS.contains(&heading.as_str()))
        && table.rows[1..].iter().all(has_fingerprint)
}

/// Adds the costs in the answer key of `plan`, if it has one. Returns an error if an instance has changed since the
/// key was written.
pub fn load_into_plan(plan: &mut Plan) -> Result<()> {
    const REGENERATE_HELP: &str = "regenerate the answer key with `hstar key` on this spec";
    if !plan.answer_key_path.exists() {
        let missing_error = Error::new(format!(
            "the answer key `{}`, which the spec sets as `reference`, does not exist",
            plan.answer_key_path.display()
        ));
        return plan.answer_key_location.clone().map_or(Ok(()), |location| {
            Err(missing_error
                .with_help("write it with `hstar key` on this spec")
                .with_location(location))
        });
    }
    let source = Source::from_file(&plan.answer_key_path, None)?;
    if !has_key_header(&source) {
        return Err(source.make_error("this file is not an answer key").with_help(
            "set `reference` in the spec to the path of the answer \
             key, and write that file with `hstar key`",
        ));
    }
    let table = DelimitedTable::new(&source, 3).arrange_columns(&LAYOUT)?;
    let mut costs_by_fingerprint = hashbrown::HashMap::new();
    let mut rows_by_name = hashbrown::HashMap::new();
    for row in &table.rows {
        let [map, instance, fingerprint, status, _] = row.cells.as_slice() else {
            return Err(table.make_error(row, "this row is incomplete").with_help(REGENERATE_HELP));
        };
        let fingerprint = fingerprint.to_lowercase();
        if !fingerprint.starts_with(FINGERPRINT_PREFIX) {
            return Err(table
                .make_error(
                    row,
                    "this row has no fingerprint in a format that this version of hstar supports",
                )
                .with_help(REGENERATE_HELP));
        }
        let cost = match crate::input::parse_choice("status", status)
            .map_err(|error| table.locate_error(row, error))?
        {
            // hstar writes a decimal point, so `1.414` is not ambiguous in a key.
            crate::record::Status::Solved => {
                Some(row.get_cell(4).parse().or_else(|_| table.parse_number(row, 4))?)
            }
            status => status.is_finished().then_some(f64::INFINITY),
        };
        let instance_name = (map.trim_start_matches('\'').to_owned(), instance.clone());
        costs_by_fingerprint.entry(fingerprint.clone()).or_insert(cost);
        rows_by_name.insert(instance_name, (row, fingerprint, cost));
    }
    for planned_map in &mut plan.maps {
        for (instance, fingerprint) in
            planned_map.map.instances.iter().zip(compute_fingerprints(planned_map))
        {
            let cost = match (
                rows_by_name.get(&(planned_map.map.name.clone(), instance.number.to_string())),
                costs_by_fingerprint.get(&fingerprint),
            ) {
                (Some((_, row_fingerprint, cost)), _) if *row_fingerprint == fingerprint => *cost,
                (_, Some(cost)) => *cost,
                (Some((row, ..)), None) => {
                    let cause = format!(
                        "the answer key is stale: instance {} of `{}` has \
                         changed since the key was written",
                        instance.number, planned_map.map.name
                    );
                    return Err(table
                        .make_error(row, cause)
                        .with_help(format!("if the change is intended, {REGENERATE_HELP}")));
                }
                (None, None) => None,
            };
            planned_map.answer_key_costs.push(cost);
        }
    }
    let missing_count = plan
        .maps
        .iter()
        .flat_map(|planned_map| &planned_map.answer_key_costs)
        .filter(|cost| cost.is_none())
        .count();
    if missing_count > 0 {
        plan.notes.push(format!(
            "the answer key `{}` has no cost for {}; {REGENERATE_HELP}",
            source.get_file_name(),
            format_count(missing_count, "instance")
        ));
    }
    Ok(())
}
