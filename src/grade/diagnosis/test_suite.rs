//! Builds the built-in test suite of a task, and computes the expansion limit of each test case.

use std::sync::Arc;

use super::contract::SearchContract;
use super::preconditions::{CostKind, StateType};
use super::scale_cases::{CHAIN_LENGTH, COMB_SIZES, FAN_SIZES, LINE_LENGTH};
use super::test_case::TestCase;
use super::test_graph::{CaseOrigin, GraphFamily, TestGraph, generate_state_values};
use super::{map_cases, random_cases, rules, targeted_cases};
use crate::executor::{InputFile, StateValues};
use crate::input::Options;
use crate::search::algorithm::Strategy;
use crate::search::{BestFirstSearch, SearchBudget};

/// The expansion limit of DFS and IDA* on a map of the assignment, where theory gives no useful bound.
const MAX_DEPTH_FIRST_EXPANSIONS: u64 = 3_000_000;

/// A test case with its expansion limit.
#[derive(Clone)]
pub struct SuiteEntry {
    pub case: Arc<TestCase>,
    pub max_expansions: u64,
}

/// Enumerates all paths from the start state with f within a bound: the worst case of a depth-first search.
struct PathEnumerator<'a> {
    case: &'a TestCase,
    /// Whether each state is on the current path, or `None` if cycles are not pruned.
    on_path: Option<Vec<bool>>,
    remaining_expansions: u64,
    /// The minimum f that exceeded the bound.
    next_bound: f64,
}

impl PathEnumerator<'_> {
    /// Expands `state`, reached with cost `g`, and its descendants up to `bound`.
    /// Returns `None` if `remaining_expansions` is exhausted.
    fn visit_state(&mut self, state: u32, g: f64, bound: f64) -> Option<()> {
        let f = g + self.case.h[state as usize];
        if f > bound {
            self.next_bound = self.next_bound.min(f);
        } else if !self
            .on_path
            .as_mut()
            .is_some_and(|path| std::mem::replace(&mut path[state as usize], true))
        {
            self.remaining_expansions = self.remaining_expansions.checked_sub(1)?;
            for &(next, cost) in &self.case.out_edges[state as usize] {
                self.visit_state(next, g + cost, bound)?;
            }
            self.on_path.iter_mut().for_each(|path| path[state as usize] = false);
        }
        Some(())
    }
}

/// Returns the maximum number of expansions of a correct DFS or IDA* on `case`, or `None` if it exceeds the limit.
fn count_worst_case_expansions(case: &TestCase, contract: &SearchContract) -> Option<u64> {
    let max_expansions = 1500 + case.out_edges.len() as u64;
    let is_iterative = contract.get_spec().strategy == Strategy::IterativeDeepening;
    // Textbook IDA* has no cycle check. It is correct if a path exists and all edge costs are positive.
    let allows_cycles = is_iterative
        && contract.guarantees_path
        && contract.cost_kind > CostKind::Any
        && contract.is_required_case(case);
    let mut enumerator = PathEnumerator {
        case,
        on_path: (!allows_cycles).then(|| vec![false; case.out_edges.len()]),
        remaining_expansions: max_expansions,
        next_bound: 0.0,
    };
    let mut bound = if is_iterative { case.h[case.start as usize] } else { f64::INFINITY };
    loop {
        enumerator.next_bound = f64::INFINITY;
        enumerator.visit_state(case.start, 0.0, bound)?;
        if enumerator.next_bound == f64::INFINITY
            || case.get_tolerance().is_less(case.get_optimal_cost(), enumerator.next_bound)
        {
            return Some(max_expansions - enumerator.remaining_expansions);
        }
        // With integer costs, an increment of 1 is also correct.
        bound = if contract.cost_kind >= CostKind::Whole {
            enumerator.next_bound.min(bound + 1.0)
        } else {
            enumerator.next_bound
        };
    }
}

/// Returns the expansion order of hstar's own search on `case`. It is empty for algorithms with many valid orders.
pub fn compute_reference_order(case: &TestCase, contract: &SearchContract) -> Vec<u32> {
    let mut order = Vec::new();
    let spec = contract.get_spec();
    if spec.strategy == Strategy::BestFirst && !spec.is_depth_first() {
        let budget =
            SearchBudget { max_expansions: MAX_DEPTH_FIRST_EXPANSIONS, ..SearchBudget::UNLIMITED };
        BestFirstSearch::new(case, case, contract.config.to_policy(), budget).find_path(
            &case.build_query(),
            &mut order,
            |_| {},
        );
    }
    order
}

/// Converts `graph` to what a program's input file can represent. Returns `None` if the file would omit a state.
fn convert_for_program(
    mut graph: TestGraph,
    input_file: InputFile,
    contract: &SearchContract,
) -> Option<TestGraph> {
    // A program reads the names of the states as whitespace-separated tokens.
    let is_identifier = |name: &String| {
        name.chars().all(|character| character.is_alphanumeric() || character == '_')
    };
    if contract.state_types[0] == StateType::Integers
        || !matches!(&graph.values, StateValues::Strings(names) if names.iter().all(is_identifier))
    {
        graph.values = generate_state_values(contract.state_types[0], graph.out_edges.len(), 0);
    }
    if input_file.is_undirected {
        let was_consistent = TestCase::from(graph.clone()).is_consistent;
        let mut edges = indexmap::IndexMap::new();
        for (from, to, cost) in graph.iter_edges().filter(|(from, to, _)| from != to) {
            edges.entry((from.min(to), from.max(to))).or_insert(cost);
        }
        graph.out_edges.iter_mut().for_each(Vec::clear);
        for ((a, b), cost) in edges {
            graph.out_edges[a as usize].push((b, cost));
            graph.out_edges[b as usize].push((a, cost));
        }
        graph.h = graph
            .h
            .iter()
            .zip(TestCase::from(graph.clone()).h_star)
            .map(|(h, h_star)| h.min(h_star))
            .collect();
        if was_consistent {
            graph.enforce_consistency(1.0);
        }
    }
    if contract.cost_kind >= CostKind::Whole {
        graph.h.iter_mut().for_each(|h| *h = h.floor());
    }
    let connected_states: hashbrown::HashSet<u32> =
        graph.iter_edges().flat_map(|(from, to, _)| [from, to]).collect();
    (input_file.lists_states || connected_states.len() == graph.out_edges.len()).then_some(graph)
}

impl SuiteEntry {
    /// Adapts `graph` to `contract` and computes its expansion limit. Returns `None` if a correct search could be too
    /// slow on it, or if the interface cannot represent it.
    pub fn new(mut graph: TestGraph, contract: &SearchContract) -> Option<Self> {
        let spec = contract.get_spec();
        let input_file = contract.capabilities.input_file;
        if contract.requires_single_goal() && graph.goals.len() > 1 {
            return None;
        }
        // One cell cannot be marked both `S` and `G`.
        if input_file.is_some_and(|file| file.is_maze) && graph.goals.contains(&graph.start) {
            return None;
        }
        if !spec.is_informed {
            graph.h.fill(0.0);
        }
        if let Some(input_file) = input_file.filter(|file| !file.is_maze) {
            graph = convert_for_program(graph, input_file, contract)?;
        }
        // An IDA* that increments its bound by 1 is correct only if h is an integer too.
        if contract.cost_kind >= CostKind::Whole
            && spec.strategy == Strategy::IterativeDeepening
            && !matches!(graph.origin, CaseOrigin::Map { .. })
        {
            graph.h.iter_mut().for_each(|h| *h = h.floor());
        }
        let case = TestCase::from(graph);
        let size = (case.out_edges.len() + case.iter_edges().count()) as u64;
        let max_expansions = match case.origin {
            CaseOrigin::Map { .. } if spec.is_depth_first() => MAX_DEPTH_FIRST_EXPANSIONS,
            CaseOrigin::Family(GraphFamily::Chain | GraphFamily::Tree, n) => {
                300 + 4 * u64::from(n).pow(2)
            }
            _ if spec.is_depth_first() => {
                300 + 10 * size + 4 * count_worst_case_expansions(&case, contract)?
            }
            _ => 300 + 10 * (size + compute_reference_order(&case, contract).len() as u64),
        };
        Some(Self { case: Arc::new(case), max_expansions })
    }
}

/// Returns the built-in graphs for a submission that receives a successor function or a list of edges.
fn build_graphs(contract: &SearchContract) -> Vec<TestGraph> {
    let state_type = contract.state_types[0];
    let mut graphs = targeted_cases::build_targeted_graphs(state_type);
    graphs.extend(rules::list_rule_graphs(contract));
    graphs.extend(random_cases::build_random_graphs(state_type, contract.cost_kind));
    graphs.extend(map_cases::build_grid_graphs(&contract.state_types));
    graphs.extend([
        GraphFamily::Comb.build_graph(COMB_SIZES[0], StateType::Objects),
        GraphFamily::Fan.build_graph(FAN_SIZES[0], StateType::Objects),
        GraphFamily::Line.build_graph(LINE_LENGTH, state_type),
        GraphFamily::Fan.build_graph(FAN_SIZES[1], state_type),
        GraphFamily::Comb.build_graph(COMB_SIZES[1], state_type),
    ]);
    if contract.get_spec().strategy == Strategy::IterativeDeepening {
        graphs.push(GraphFamily::Chain.build_graph(CHAIN_LENGTH, state_type));
        graphs.push(GraphFamily::Tree.build_graph(LINE_LENGTH, state_type));
    }
    graphs
}

/// Returns the built-in test cases for `contract`, with the small cases first. `moves` configures the mazes.
pub fn build_builtin_cases(contract: &SearchContract, moves: &Options) -> Vec<SuiteEntry> {
    let graphs = if contract.takes_grid() {
        map_cases::build_maze_graphs(moves)
    } else {
        build_graphs(contract)
    };
    let mut entries: Vec<SuiteEntry> =
        graphs.into_iter().filter_map(|graph| SuiteEntry::new(graph, contract)).collect();
    // An inconsistent h tests no further guarantee of weighted A*.
    if contract.get_spec().is_weighted() && contract.guarantees_consistency {
        entries.retain(|entry| entry.case.is_consistent);
    }
    // No Pacman layout has parallel edges, a negative coordinate, or more than 5,000 states.
    let is_unlike_layout = |case: &TestCase| {
        (!case.is_simple() && !contract.is_required_case(case))
            || case.out_edges.len() > 5000
            || matches!(&case.values, StateValues::Tuples(_, numbers) if numbers.contains(&-1))
    };
    if contract.capabilities.requires_layout_graphs {
        entries.retain(|entry| !is_unlike_layout(&entry.case));
    }
    entries.retain(|entry| {
        entry.case.is_small() || !entry.case.is_extreme() || contract.is_required_case(&entry.case)
    });
    if contract.capabilities.runs_in_fresh_process {
        // Each case starts a process, so optional and duplicate cases are omitted.
        let mut seen = hashbrown::HashSet::new();
        entries.retain(|entry| {
            contract.is_required_case(&entry.case)
                && seen.insert(format!(
                    "{:?}",
                    (&entry.case.out_edges, &entry.case.h, &entry.case.goals)
                ))
        });
    }
    entries.sort_by_key(|entry| !entry.case.is_small());
    entries
}
