//! Summarizes the heuristic checks of many instances.

use super::aggregate::{CheckGroup, compute_mean, group_checks};
use super::format::format_instance;
use super::messages::render_english;
use super::text_table::{Column, TextTable};
use super::witness::describe_witness;
use crate::record::{CheckResult, InstanceRecord, Verdict, Witness};
use crate::text::format_thousands;

/// Formats the worst verdict of `checks`, with its frequency unless all checks have it.
fn summarize_verdicts(checks: &CheckGroup, get_verdict: fn(&CheckResult) -> Verdict) -> String {
    for verdict in [Verdict::No, Verdict::Unknown] {
        let count = checks.iter().filter(|(_, check)| get_verdict(check) == verdict).count();
        if count == checks.len() {
            return verdict.to_string();
        }
        if count > 0 {
            let [count, total] = [count as u64, checks.len() as u64].map(format_thousands);
            return format!("{verdict} on {count} of {total}");
        }
    }
    Verdict::Yes.to_string()
}

/// Returns a row of verdicts for each heuristic on each map, or on all maps together if `should_pool` is true.
pub fn build_verdict_table(records: &[InstanceRecord], should_pool: bool) -> TextTable {
    let rows = group_checks(records, should_pool).into_iter().map(|((map, heuristic), checks)| {
        let informedness = compute_mean(checks.iter().filter_map(|(_, check)| check.informedness));
        vec![
            map.to_owned(),
            heuristic.to_owned(),
            summarize_verdicts(&checks, |check| check.admissible),
            summarize_verdicts(&checks, |check| check.consistent),
            informedness.map_or("-".to_owned(), |mean| format!("{mean:.3}")),
        ]
    });
    let columns = [
        Column::Text("map"),
        Column::Text("heuristic"),
        Column::Verdict("admissible"),
        Column::Verdict("consistent"),
        Column::Number("mean h/h*"),
    ];
    TextTable::new(columns, rows)
}

/// For each heuristic in `records`, describes the first witness that satisfies `predicate`, and its hint.
pub fn format_first_witnesses(
    records: &[InstanceRecord],
    predicate: fn(&Witness) -> bool,
) -> Vec<String> {
    let format_first_witness = |&(record, check): &(&InstanceRecord, &CheckResult)| {
        let witness = check.witnesses.iter().find(|witness| predicate(witness))?;
        let hint =
            check.hint.as_ref().map_or_default(|hint| format!("    {}\n", render_english(hint)));
        let instance = format_instance(record);
        Some(format!("{} on {instance}: {}\n{hint}", check.heuristic, describe_witness(witness)))
    };
    group_checks(records, true)
        .values()
        .filter_map(|checks| checks.iter().find_map(format_first_witness))
        .collect()
}
