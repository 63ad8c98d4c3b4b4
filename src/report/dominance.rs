//! Describes the dominance relations between heuristics.

use std::fmt::Write;

use super::aggregate::{format_map_names, group_by_key};
use super::format::{format_instance, select_cost_formatter};
use crate::record::{Dominance, DominanceRelation, InstanceRecord};
use crate::text::format_count;

/// Describes `dominance`. If neither heuristic dominates, `location` names the instance of the witnesses.
pub fn describe_dominance(dominance: &Dominance, location: &str) -> String {
    let [first, second] = &dominance.heuristics;
    let describe_witness = |index: usize| {
        dominance.witnesses[index].as_ref().map_or_default(|witness| {
            let format_value = select_cost_formatter(witness.larger_h, witness.smaller_h);
            format!(
                "{} is larger at {} ({} > {})",
                dominance.heuristics[index],
                witness.state,
                format_value(witness.larger_h),
                format_value(witness.smaller_h)
            )
        })
    };
    match dominance.relation {
        DominanceRelation::Dominates => format!("{first} dominates {second}"),
        DominanceRelation::Equal => format!("{first} and {second} are equal on every state"),
        DominanceRelation::Unknown => format!(
            "{first} is at least {second} on every examined state, but not all states were examined"
        ),
        DominanceRelation::Neither => format!(
            "neither {first} nor {second} dominates{location}: {}, and {}",
            describe_witness(0),
            describe_witness(1)
        ),
    }
}

/// Returns a line for each pair of heuristics and each relation between them that occurs in `records`.
pub fn format_dominance_summary(records: &[InstanceRecord]) -> String {
    let pairs =
        records.iter().flat_map(|record| record.dominance.iter().map(move |pair| (record, pair)));
    let groups = group_by_key(pairs, |(_, pair)| (&pair.heuristics, pair.relation as u8));
    let mut text = String::new();
    for group in groups.values() {
        let (record, dominance) = group[0];
        let _ = writeln!(
            text,
            "{} ({} of {})",
            describe_dominance(dominance, &format!(" on {}", format_instance(record))),
            format_count(group.len(), "instance"),
            format_map_names(group.iter().map(|(record, _)| *record))
        );
    }
    text
}
