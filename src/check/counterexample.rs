//! Searches for a small map on which a heuristic is inadmissible or inconsistent.
//!
//! A heuristic can be correct on one map and wrong on another, and a violation on a large map is hard to
//! understand. So random maps with the same rules are tested, smallest first, and failing maps are shrunk.

use std::fmt::Write;

use super::analysis::MAX_WITNESS_COUNT;
use super::editable_grid::EditableGrid;
use super::values::HeuristicValues;
use crate::error::{Error, Result};
use crate::heuristic::{Domain, Heuristic};
use crate::input::{HeuristicRequest, HeuristicResolution, Map};
use crate::random::SeededRng;
use crate::record::{CheckResult, Label, WitnessKind};
use crate::shrink::{Shrinker, shrink_case};
use crate::space::{AnySpace, Graph, PackedState, Space, State, StateFormat, with_space};
use crate::verify::DistanceTable;

/// The side length of the largest generated maps.
const MAX_SIDE: usize = 8;
/// The number of random maps per shape.
const MAPS_PER_SHAPE: usize = 120;
/// Shrinking stops when the tested maps have this many states in total.
const SHRINK_STATE_BUDGET: u64 = 30_000_000;
/// Each tested map counts as at least this many states of the budget.
const MIN_STATES_PER_ATTEMPT: u64 = 5000;

/// The result of a counterexample search.
pub struct CounterexampleResult {
    /// The number of maps tested.
    pub tested_count: usize,
    /// The number of maps on which the code failed or timed out, so that its values are unknown.
    pub inconclusive_count: usize,
    /// The text of a problem file with a violation, and whether that file contains the heuristic as the table `h`.
    pub file: Option<(String, bool)>,
}

/// The settings and the progress of one counterexample search.
struct CounterexampleSearch<'a> {
    request: &'a HeuristicRequest,
    /// True if an inconsistent edge alone is not a counterexample.
    requires_inadmissibility: bool,
    /// True if the code also fails on the original map, so that this failure is the one to reproduce.
    fails_on_original: bool,
    tested_count: usize,
    inconclusive_count: usize,
    checked_state_count: u64,
    /// The value of `checked_state_count` at which the current phase stops.
    state_limit: u64,
}

/// Checks `heuristic` for the goals of the first instance of `map`. Returns the check and the evaluated values.
fn check_first_instance<S: Domain>(
    space: &S,
    map: &Map,
    heuristic: &Heuristic,
) -> (CheckResult, HeuristicValues) {
    let query = map.instances[0].to_query();
    let distances = DistanceTable::new(space, query.goals(), crate::space::MAX_ENUMERATED_STATES);
    let values = HeuristicValues::evaluate_heuristic(&distances, query.goals(), heuristic, None);
    (values.check_values(&distances, query.goals(), heuristic, MAX_WITNESS_COUNT), values)
}

impl CounterexampleSearch<'_> {
    /// Returns true if `check` shows the violation being searched for. Code that fails only on maps of another
    /// size is not a counterexample.
    fn is_counterexample(&self, check: &CheckResult) -> bool {
        if let Some(failure) = check.find_execution_failure() {
            return self.fails_on_original && failure.kind.is_refutation();
        }
        check.overestimate_count + check.invalid_value_count > 0
            || (!self.requires_inadmissibility && check.inconsistent_edge_count > 0)
    }

    /// Checks the heuristic on `candidate`. Returns the check if it is a counterexample, and otherwise `None`.
    fn check_candidate(&mut self, candidate: &EditableGrid) -> Option<CheckResult> {
        let map = candidate.to_map("counterexample.toml")?;
        let Ok(HeuristicResolution::Resolved(heuristic, _)) = self.request.resolve_for_map(&map)
        else {
            return None;
        };
        let check =
            with_space!(&*map.space, |space| check_first_instance(space, &map, &heuristic).0);
        self.tested_count += 1;
        self.inconclusive_count += usize::from(check.find_execution_failure().is_some());
        // A timeout consumes a whole budget, so that it is not repeated on every other map.
        let has_hit_limit =
            check.find_execution_failure().is_some_and(|failure| !failure.kind.is_refutation());
        self.checked_state_count += if has_hit_limit {
            SHRINK_STATE_BUDGET
        } else {
            check.state_count.max(MIN_STATES_PER_ATTEMPT)
        };
        self.is_counterexample(&check).then_some(check)
    }

    /// Returns the simplest counterexample that reductions of `grid` reach within one shrinking budget.
    fn shrink_grid(&mut self, grid: EditableGrid) -> EditableGrid {
        self.state_limit = self.checked_state_count + SHRINK_STATE_BUDGET;
        shrink_case(self, grid)
    }

    /// Returns the first random map with the rules of `original` that is a counterexample. Maps are tested in
    /// ascending order of size.
    fn find_random_counterexample(&mut self, original: &EditableGrid) -> Option<EditableGrid> {
        let mut shapes: Vec<[usize; 2]> = (1..=MAX_SIDE)
            .flat_map(|row_count| (1..=MAX_SIDE).map(move |column_count| [row_count, column_count]))
            .skip(1)
            .collect();
        shapes.sort_by_key(|[row_count, column_count]| row_count * column_count);
        self.state_limit = self.checked_state_count + 2 * SHRINK_STATE_BUDGET;
        let mut rng = SeededRng::new(0, 0);
        let mut tested_maps = hashbrown::HashSet::new();
        for shape in shapes {
            for attempt in 0..MAPS_PER_SHAPE {
                if !self.has_budget() {
                    return None;
                }
                let density = 0.5 * attempt as f64 / MAPS_PER_SHAPE as f64;
                let candidate = original.generate_similar(shape, density, &mut rng);
                if tested_maps.insert(candidate.to_toml())
                    && self.check_candidate(&candidate).is_some()
                {
                    return Some(candidate);
                }
            }
        }
        None
    }

    /// Returns the smallest counterexample found by shrinking a random one and `original`.
    fn find_smallest_counterexample(&mut self, original: &EditableGrid) -> Option<EditableGrid> {
        let generated = self.find_random_counterexample(original);
        // Shrinking the original map can be slow, so it is skipped if a very small counterexample is known.
        let original =
            (generated.as_ref().is_none_or(|generated| generated.get_complexity().0 > 6)
                && self.check_candidate(original).is_some())
            .then(|| original.clone());
        let mut smallest = generated
            .into_iter()
            .chain(original)
            .map(|candidate| self.shrink_grid(candidate))
            .min_by_key(EditableGrid::get_complexity)?;
        // On a grid the verdict does not depend on the start, so the start is moved to the witness.
        if let Some(Label::Cell(cell)) =
            self.check_candidate(&smallest).map(|check| check.witnesses[0].state.clone())
        {
            smallest.start = cell.map(|coordinate| coordinate as usize);
        }
        Some(smallest)
    }
}

impl Shrinker for CounterexampleSearch<'_> {
    type Case = EditableGrid;
    type Candidate = EditableGrid;
    const RESUMES_SCAN: bool = false;

    fn list_candidates(grid: &EditableGrid) -> impl Iterator<Item = EditableGrid> {
        grid.list_reductions()
    }

    fn has_budget(&self) -> bool {
        self.checked_state_count < self.state_limit
    }

    fn test_candidate(
        &mut self,
        candidate: EditableGrid,
        _case: &EditableGrid,
    ) -> Option<EditableGrid> {
        self.check_candidate(&candidate).map(|_| candidate)
    }
}

/// Searches for a counterexample to `heuristic` on maps with the rules of the first instance of `map`.
/// If `requires_inadmissibility`, an inconsistent edge alone does not count.
pub fn find_counterexample(
    map: &Map,
    request: &HeuristicRequest,
    heuristic: &Heuristic,
    requires_inadmissibility: bool,
) -> Result<CounterexampleResult> {
    let (check, values) =
        with_space!(&*map.space, |space| check_first_instance(space, map, heuristic));
    let fails_on_original =
        check.find_execution_failure().is_some_and(|failure| failure.kind.is_refutation());
    let mut search = CounterexampleSearch {
        request,
        requires_inadmissibility,
        fails_on_original,
        tested_count: 0,
        inconclusive_count: 0,
        checked_state_count: 0,
        state_limit: 0,
    };
    let query = map.instances[0].to_query::<u32>();
    let original_grid = match &*map.space {
        AnySpace::Grid(grid) => EditableGrid::from_grid(grid, query.start, query.goals(), &[]),
        AnySpace::Tour(tour) => {
            EditableGrid::from_grid(tour.grid(), query.start, &[], tour.targets())
        }
        AnySpace::Graph(graph) => {
            let file = (search.is_counterexample(&check) && !fails_on_original)
                .then(|| (format_witness_subgraph(graph, map, &check, &values.by_id), true));
            return Ok(CounterexampleResult {
                tested_count: 1,
                inconclusive_count: usize::from(fails_on_original),
                file,
            });
        }
        AnySpace::Board(_) | AnySpace::LargeBoard(_) => {
            return Err(Error::new("a sliding-tile puzzle has only one map").with_help(
                "omit `--hunt`: the witness nearest to the goal is the smallest counterexample",
            ));
        }
    };
    let is_transferable = request.is_goal_dependent() || matches!(*map.space, AnySpace::Tour(_));
    let Some(original_grid) = original_grid.filter(|_| is_transferable) else {
        return Err(Error::new("cannot test this heuristic on other maps").with_help(
            "`--hunt` needs a formula or a Python function of the state and the goal, \
             and a map with at most 27 terrain costs",
        ));
    };
    let file =
        search.find_smallest_counterexample(&original_grid).map(|grid| (grid.to_toml(), false));
    Ok(CounterexampleResult {
        tested_count: search.tested_count,
        inconclusive_count: search.inconclusive_count,
        file,
    })
}

/// Returns a graph file with only the first witness of `check`: a state with its path to a goal, or one edge.
fn format_witness_subgraph(
    graph: &Graph,
    map: &Map,
    check: &CheckResult,
    values: &[f64],
) -> String {
    let witness = &check.witnesses[0];
    let parse_state = |label: &Label| graph.parse_state(&label.to_string()).unwrap_or(0);
    let path: Vec<u32> = match witness.kind {
        WitnessKind::Overestimate => witness.path.iter().map(parse_state).collect(),
        _ => [&witness.state]
            .into_iter()
            .chain(witness.edge.as_ref().map(|(next, ..)| next))
            .map(parse_state)
            .collect(),
    };
    let goals = &map.instances[0].goals;
    let goal = path
        .last()
        .copied()
        .filter(|&last| goals.contains(&PackedState::from(last)))
        .unwrap_or(u32::from_packed(goals[0]));
    let quote_name = |state: u32| toml::Value::from(graph.get_name(state)).to_string();
    let format_edge = |pair: &[u32]| {
        format!(
            "[{}, {}, {:?}]",
            quote_name(pair[0]),
            quote_name(pair[1]),
            graph.compute_path_cost(pair).unwrap_or(0.0)
        )
    };
    let edges: Vec<String> = path.windows(2).map(format_edge).collect();
    let mut text = format!(
        "directed = true\nstart = {}\ngoals = [{}]\nedges = [{}]\n",
        quote_name(path[0]),
        quote_name(goal),
        edges.join(", ")
    );
    let states: indexmap::IndexSet<u32> = path.iter().copied().chain([goal]).collect();
    if let Some(positions) = graph.positions() {
        text.push_str("\n[positions]\n");
        text.extend(
            states
                .iter()
                .map(|&state| format!("{} = {:?}\n", quote_name(state), positions[state as usize])),
        );
    }
    text.push_str("\n[heuristics.h]\n");
    for &state in &states {
        let h = if graph.contains(state) { values[state as usize] } else { 0.0 };
        let _ = writeln!(text, "{} = {}", quote_name(state), toml::Value::from(h));
    }
    text
}
