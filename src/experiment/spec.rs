//! The TOML schema of an experiment spec. `planner` validates and resolves its values.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::assertion::Aggregation;
use crate::heuristic::BuiltinHeuristic;
use crate::input::Source;
use crate::input::spec::schema::{Suggested, SuggestedOr, add_aliases};
use crate::input::spec::{
    Entry, HeuristicTable, MapTable, NameOrTable, OneOrMany, OptionalSpanned, PythonTable,
};
use crate::record::Status;
use crate::search::{Algorithm, TieBreak};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "hstar experiment")]
pub struct Spec {
    /// The heading of charts and summaries.
    pub title: Option<String>,
    /// Files, glob patterns, boards such as "tiles:724506831", or tables.
    #[schemars(with = "Vec<NameOrTable<MapTable>>")]
    pub maps: Spanned<Vec<Entry<MapTable>>>,
    /// Built-in heuristics, formulas, tables or file.py:function.
    #[schemars(with = "Option<Vec<SuggestedOr<BuiltinHeuristic, HeuristicTable>>>")]
    pub heuristics: Option<Vec<Entry<HeuristicTable>>>,
    /// The algorithms to run. Each informed algorithm runs with every heuristic. The default is astar.
    #[schemars(with = "Option<Vec<SuggestedOr<Algorithm, AlgorithmTable>>>")]
    pub algorithms: Option<Vec<Entry<AlgorithmTable>>>,
    /// The path of the answer key.
    #[schemars(with = "Option<String>")]
    pub reference: OptionalSpanned<String>,
    /// The text encoding of maps and tables that are not UTF-8.
    pub encoding: Option<String>,
    /// Whether to write wall-clock times.
    #[serde(default)]
    pub timing: bool,
    /// The limits of each search and check.
    #[serde(default)]
    pub limits: LimitsTable,
    /// The settings for running Python heuristics and problems.
    #[serde(default)]
    pub python: PythonTable,
    /// Assertions on the results.
    #[serde(default)]
    #[schemars(with = "Vec<ExpectTable>")]
    pub expect: Vec<Spanned<ExpectTable>>,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(deny_unknown_fields)]
#[schemars(transform = add_aliases("weight", &["weights"]))]
pub struct AlgorithmTable {
    /// The name of the algorithm in results.
    #[schemars(with = "Option<String>")]
    pub name: OptionalSpanned<String>,
    /// The search algorithm.
    #[schemars(with = "Option<Suggested<Algorithm>>")]
    pub algorithm: OptionalSpanned<String>,
    /// The weight of weighted A*. A list runs one search for each weight.
    #[serde(alias = "weights")]
    #[schemars(with = "Option<OneOrMany<f64>>")]
    pub weight: OptionalSpanned<OneOrMany<f64>>,
    /// The order of states with equal priority. A list runs one search for each rule.
    #[schemars(with = "Option<OneOrMany<Suggested<TieBreak>>>")]
    pub tie_break: OptionalSpanned<OneOrMany<String>>,
    /// Whether greedy or weighted A* reopens states.
    #[schemars(with = "Option<bool>")]
    pub reopen: OptionalSpanned<bool>,
}

#[derive(Deserialize, JsonSchema, Default, Clone, Copy)]
#[serde(deny_unknown_fields)]
pub struct LimitsTable {
    /// The maximum number of expansions of one search.
    pub expanded: Option<u64>,
    /// The memory limit of one search, in MB.
    pub memory_mb: Option<u64>,
    /// The maximum number of expansions of the baseline on large boards and tours.
    pub baseline_expanded: Option<u64>,
    /// The maximum number of states that a check enumerates on a board, a tour or a Python problem.
    pub checked_states: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExpectTable {
    /// The text of the assertion in the report.
    pub claim: Option<String>,
    /// Set to false to record a claim that the results contradict.
    pub holds: Option<bool>,
    /// Whether each selected result, some result, or their mean must satisfy the condition.
    #[schemars(with = "Option<Suggested<Aggregation>>")]
    pub over: OptionalSpanned<String>,
    /// Selects results by a map name, a generator name or a glob pattern.
    #[schemars(with = "Option<String>")]
    pub map: OptionalSpanned<String>,
    /// Selects an instance, numbered from 1.
    #[schemars(with = "Option<usize>")]
    pub instance: OptionalSpanned<usize>,
    /// Selects an algorithm.
    #[schemars(with = "Option<Suggested<Algorithm>>")]
    pub algorithm: OptionalSpanned<String>,
    /// Selects a heuristic; zero is the baseline.
    #[schemars(with = "Option<Suggested<BuiltinHeuristic>>")]
    pub heuristic: OptionalSpanned<String>,
    /// Selects a weight.
    pub weight: Option<f64>,
    /// Selects a tie-break.
    #[schemars(with = "Option<Suggested<TieBreak>>")]
    pub tie_break: OptionalSpanned<String>,
    /// The expected status of the search.
    #[schemars(with = "Option<Suggested<Status>>")]
    pub status: OptionalSpanned<String>,
    /// Whether the cost of the path must be optimal.
    #[schemars(with = "Option<serde_json::Value>")]
    pub optimal: OptionalSpanned<Value>,
    /// The expected states on the path.
    #[schemars(with = "Option<Vec<serde_json::Value>>")]
    pub path: OptionalSpanned<Vec<Value>>,
    /// The expected states in the order of expansion.
    #[schemars(with = "Option<Vec<serde_json::Value>>")]
    pub order: OptionalSpanned<Vec<Value>>,
    /// The expected cost bounds of the iterations of IDA*.
    #[schemars(with = "Option<Vec<f64>>")]
    pub bounds: OptionalSpanned<Vec<f64>>,
    /// The minimum and the maximum number of states that A* can expand.
    #[schemars(with = "Option<[u64; 2]>")]
    pub band: OptionalSpanned<[u64; 2]>,
    /// The cost of the path: a number, or a range such as { min = 1, max = 2 }.
    #[schemars(with = "Option<serde_json::Value>")]
    pub cost: OptionalSpanned<Value>,
    /// The cost divided by the optimal cost: a number, or a range such as { min = 1, max = 2 }.
    #[schemars(with = "Option<serde_json::Value>")]
    pub cost_ratio: OptionalSpanned<Value>,
    /// Expansions: a number, or a range such as { min = 1, max = 2 }.
    #[schemars(with = "Option<serde_json::Value>")]
    pub expanded: OptionalSpanned<Value>,
    /// Generated successors: a number, or a range such as { min = 1, max = 2 }.
    #[schemars(with = "Option<serde_json::Value>")]
    pub generated: OptionalSpanned<Value>,
    /// Entries removed from the frontier: a number, or a range such as { min = 1, max = 2 }.
    #[schemars(with = "Option<serde_json::Value>")]
    pub popped: OptionalSpanned<Value>,
    /// Repeated expansions: a number, or a range such as { min = 1, max = 2 }.
    #[schemars(with = "Option<serde_json::Value>")]
    pub reopened: OptionalSpanned<Value>,
    /// The maximum size of the frontier: a number, or a range such as { min = 1, max = 2 }.
    #[schemars(with = "Option<serde_json::Value>")]
    pub peak_frontier: OptionalSpanned<Value>,
    /// The effective branching factor: a number, or a range such as { min = 1, max = 2 }.
    #[schemars(with = "Option<serde_json::Value>")]
    pub branching_factor: OptionalSpanned<Value>,
    /// Requires fewer expansions than "baseline", another heuristic or algorithm, or the search that a table selects.
    #[schemars(with = "Option<NameOrTable<ComparisonTable>>")]
    pub fewer_than: Option<Entry<ComparisonTable>>,
    /// The minimum ratio of the expansions of the `fewer_than` search to those of this search.
    #[schemars(with = "Option<f64>")]
    pub factor: OptionalSpanned<f64>,
    /// The expected admissibility verdict: true, false or "unknown".
    #[schemars(with = "Option<serde_json::Value>")]
    pub admissible: OptionalSpanned<Value>,
    /// The expected consistency verdict: true, false or "unknown".
    #[schemars(with = "Option<serde_json::Value>")]
    pub consistent: OptionalSpanned<Value>,
    /// States with h greater than h*: a number, or a range such as { min = 1, max = 2 }.
    #[schemars(with = "Option<serde_json::Value>")]
    pub overestimates: OptionalSpanned<Value>,
    /// Edges along which h decreases by more than the cost: a number, or a range such as { min = 1, max = 2 }.
    #[schemars(with = "Option<serde_json::Value>")]
    pub inconsistent_edges: OptionalSpanned<Value>,
    /// A heuristic that this heuristic must dominate.
    #[schemars(with = "Option<Suggested<BuiltinHeuristic>>")]
    pub dominates: OptionalSpanned<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ComparisonTable {
    /// The algorithm of the comparison search.
    #[schemars(with = "Option<Suggested<Algorithm>>")]
    pub algorithm: OptionalSpanned<String>,
    /// The heuristic of the comparison search.
    #[schemars(with = "Option<Suggested<BuiltinHeuristic>>")]
    pub heuristic: OptionalSpanned<String>,
    /// The weight of the comparison search.
    pub weight: Option<f64>,
    /// The tie-break of the comparison search.
    #[schemars(with = "Option<Suggested<TieBreak>>")]
    pub tie_break: OptionalSpanned<String>,
}

/// Returns true if the TOML file `source` has the keys of an experiment spec, or is not valid TOML.
pub fn is_spec(source: &Source) -> bool {
    let spec_keys = ["maps", "map", "algorithms", "expect", "limits"];
    let has_spec_keys = |table: toml::Table| {
        !table.contains_key("tasks")
            && (table.keys().any(|key| spec_keys.contains(&key.to_lowercase().as_str()))
                || table.get("heuristics").is_some_and(Value::is_array))
    };
    source.text.parse().map_or(true, has_spec_keys)
}
