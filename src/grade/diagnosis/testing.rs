//! Builds contracts, test cases and results for unit tests.

use std::sync::Arc;

use super::contract::SearchContract;
use super::preconditions::{CostKind, StateType};
use super::targeted_cases::parse_graph;
use super::test_case::TestCase;
use super::verdict::TestResult;
use crate::executor::{Capabilities, SearchOutcome, SearchTrace};
use crate::search::{Algorithm, SearchConfig};

/// Returns the contract of a Python function that implements `algorithm`, with no preconditions.
pub fn create_contract(algorithm: Algorithm) -> SearchContract {
    SearchContract {
        config: SearchConfig::new(algorithm),
        guarantees_consistency: false,
        guarantees_path: false,
        state_types: vec![StateType::Strings, StateType::Integers],
        cost_kind: CostKind::Any,
        allowed_features: Vec::new(),
        max_cost: f64::INFINITY,
        max_states: usize::MAX,
        arguments: None,
        capabilities: Capabilities::FUNCTION,
    }
}

/// Parses `graph` as [`parse_graph`] does. Its letters must first occur in alphabetical order, apart from S and G.
pub fn parse_case(graph: &str) -> TestCase {
    parse_graph(graph, StateType::Strings).into()
}

/// Returns the state of `case` that each letter of `names` denotes.
pub fn parse_states(case: &TestCase, names: &str) -> Vec<u32> {
    let find_state = |name: char| {
        case.iter_states().find(|&state| case.values.format_name(state) == name.to_string())
    };
    names.chars().map(|name| find_state(name).expect("the graph has this state")).collect()
}

/// Returns the checked result of a search on `graph` that expands `order` and returns `path`. An empty `path`
/// means that the search found none.
pub fn create_result(
    graph: &str,
    order: &str,
    path: &str,
    contract: &SearchContract,
) -> TestResult {
    let case = parse_case(graph);
    let outcome = match parse_states(&case, path) {
        path if path.is_empty() => SearchOutcome::NoPath(None),
        path => SearchOutcome::Path(path),
    };
    let expansions = parse_states(&case, order).into_iter().map(|state| (state, false)).collect();
    TestResult::new(Arc::new(case), SearchTrace { expansions, ..outcome.into() }, contract)
}
