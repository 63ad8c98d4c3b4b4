//! Describes a failed test case: the input, the expected and the actual result, and the first wrong step.

use std::fmt::Write;

use hashbrown::HashSet;

use super::contract::SearchContract;
use super::figure::{build_figure, build_order_table};
use super::simulator::{
    CostTerm, Node, OrderViolation, PriorityFunction, find_missed_relaxation, find_order_violation,
};
use super::test_case::TestCase;
use super::test_graph::{CaseOrigin, GraphFamily};
use super::test_suite::compute_reference_order;
use super::verdict::{TestResult, Violation};
use crate::executor::{Limit, SearchOutcome, StateValues};
use crate::record::{Evidence, Guarantee, Message, MessageId, message};
use crate::search::algorithm::Strategy;
use crate::search::{BestFirstSearch, NullObserver, SearchBudget};
use crate::space::Space;
use crate::text::{format_elided, format_number};

/// The edges of a graph are listed only if there are at most this many.
const MAX_LISTED_EDGES: usize = 30;

fn format_states(case: &TestCase, states: &[u32], separator: &str) -> String {
    format_elided(states, 14, separator, |&state| case.values.format_name(state))
}

/// Returns the evidence that describes the test case of `result`.
pub fn describe_input(result: &TestResult, contract: &SearchContract) -> Vec<Evidence> {
    let case = &result.case;
    let attach_figure =
        |text: Option<String>| match build_figure(result, &compute_expected_path(case, contract)) {
            Some(figure) => Some(Evidence::Figure(Box::new(figure), text)),
            None => text.map(Evidence::Verbatim),
        };
    let get_name = |state| case.values.format_name(state);
    let mut evidence: Vec<Evidence> = vec![message!(MessageId::Input).into()];
    if let CaseOrigin::Map { name, .. } = &case.origin {
        evidence.push(message!(MessageId::InputFromMap, map = name).into());
    }
    let goals = format_states(case, &case.goals, ", ");
    evidence.push(
        message!(MessageId::InputEndpoints, start = get_name(case.start), goal = goals).into(),
    );
    if matches!(case.values, StateValues::Objects(_)) {
        evidence.push(message!(MessageId::InputObjects).into());
    }
    match (&case.origin, &case.maze) {
        (CaseOrigin::Family(family, n), _) => {
            let message_id = match family {
                GraphFamily::Line => MessageId::InputLine,
                GraphFamily::Fan => MessageId::InputFan,
                GraphFamily::Comb => MessageId::InputComb,
                GraphFamily::Chain => MessageId::InputChain,
                GraphFamily::Tree => MessageId::InputTree,
            };
            evidence.push(message!(message_id, n = n).into());
        }
        (_, Some(maze)) => evidence.extend(attach_figure(Some(maze.rows.join("\n")))),
        _ if case.iter_edges().count() > MAX_LISTED_EDGES => {
            evidence.push(message!(MessageId::InputLarge, states = case.out_edges.len()).into());
            evidence.extend(attach_figure(None));
        }
        _ => {
            let mut lines = String::new();
            for (from, to, cost) in case.iter_edges() {
                let _ = writeln!(
                    lines,
                    "{} --{}--> {}",
                    get_name(from),
                    format_number(cost),
                    get_name(to)
                );
            }
            let h_values = case.iter_states().filter(|&state| case.h[state as usize] != 0.0);
            let h_values: Vec<String> = h_values
                .map(|state| {
                    format!("h({}) = {}", get_name(state), format_number(case.h[state as usize]))
                })
                .collect();
            lines += &h_values.join(", ");
            if lines.is_empty() {
                evidence.push(message!(MessageId::InputNoEdges).into());
            }
            evidence.extend(attach_figure(Some(lines).filter(|lines| !lines.is_empty())));
            if !h_values.is_empty() {
                evidence.push(message!(MessageId::InputOtherH).into());
            }
        }
    }
    evidence
}

fn describe_actual_result(result: &TestResult) -> Message {
    let case = &result.case;
    match (&result.trace.outcome, result.get_valid_path()) {
        (_, Some((path, cost))) => {
            message!(
                MessageId::ActualPath,
                path = format_states(case, path, " -> "),
                cost = format_number(cost)
            )
        }
        (SearchOutcome::Path(path), _) => {
            let state_list = format!("[{}]", format_states(case, path, ", "));
            let get_name = |state| case.values.format_name(state);
            match path.windows(2).find(|pair| case.compute_path_cost(pair).is_none()) {
                _ if path[0] != case.start => message!(MessageId::ActualNoStart, list = state_list),
                Some(pair) => {
                    message!(
                        MessageId::ActualMissingEdge,
                        list = state_list,
                        from = get_name(pair[0]),
                        to = get_name(pair[1])
                    )
                }
                None => message!(MessageId::ActualNoGoal, list = state_list),
            }
        }
        (SearchOutcome::WrappedPath(_, text) | SearchOutcome::InvalidValue(text), _) => {
            message!(
                MessageId::ActualInvalidValue,
                value = text.chars().take(200).collect::<String>()
            )
        }
        (SearchOutcome::NoPath(text), _) => {
            message!(MessageId::ActualNoPath, value = text.as_deref().unwrap_or("None"))
        }
        (SearchOutcome::Crashed(error), _) => {
            error.exception.as_ref().map_or(message!(MessageId::ActualExit), |exception| {
                message!(MessageId::ActualException, exception = exception)
            })
        }
        (SearchOutcome::LimitExceeded(limit, _), _) => {
            let message_id = match limit {
                Limit::Expansions => MessageId::ActualExpansionLimit,
                Limit::Lines => MessageId::ActualLineLimit,
                Limit::Deadlock => MessageId::ActualDeadlock,
                Limit::Timeout => MessageId::ActualTimeout,
                Limit::Memory => MessageId::ActualMemory,
            };
            message!(message_id, calls = result.trace.expansions.len())
        }
    }
}

/// Returns a correct result of the algorithm on `case`, which is empty if no path exists.
pub fn compute_expected_path(case: &TestCase, contract: &SearchContract) -> Vec<u32> {
    if contract.get_spec().guarantee == Guarantee::FewestSteps {
        return BestFirstSearch::new(
            case,
            case,
            contract.config.to_policy(),
            SearchBudget::UNLIMITED,
        )
        .find_path(&case.build_query(), &mut NullObserver, |_| {})
        .path;
    }
    case.optimal_path.clone()
}

fn describe_expected_result(result: &TestResult, contract: &SearchContract) -> Message {
    let case = &result.case;
    let path = format_states(case, &compute_expected_path(case, contract), " -> ");
    let cost = format_number(case.get_optimal_cost());
    let describe_bound = |message_id: MessageId, state: u32| {
        let f = format_number(case.get_optimal_f(state));
        message!(message_id, state = case.values.format_name(state), f = f, cost = cost)
    };
    match (&result.violation, contract.get_spec().guarantee) {
        (Some(Violation::ExtraExpansion(state)), _) => {
            describe_bound(MessageId::ExpectedNotExpanded, *state)
        }
        (Some(Violation::MissingExpansion(state)), _) => {
            describe_bound(MessageId::ExpectedExpanded, *state)
        }
        (Some(Violation::OutOfOrder) | None, _) => message!(MessageId::ExpectedOrder),
        _ if !case.is_solvable() => message!(MessageId::ExpectedNoPath),
        (_, Guarantee::FewestSteps) => message!(MessageId::ExpectedFewestSteps, path = path),
        (Some(Violation::SuboptimalPath), Guarantee::WithinWeight) => {
            message!(
                MessageId::ExpectedBoundedCost,
                path = path,
                cost = cost,
                weight = format_number(contract.config.weight())
            )
        }
        _ => message!(MessageId::ExpectedPath, path = path, cost = cost),
    }
}

/// Returns the messages that state the expected and the actual result.
pub fn summarize_result(result: &TestResult, contract: &SearchContract) -> Vec<Message> {
    let case = &result.case;
    match (&result.violation, result.trace.reported_cost, &result.trace.outcome) {
        (Some(Violation::WrongCost), Some((reported_cost, _)), SearchOutcome::Path(path)) => {
            return vec![message!(
                if reported_cost.is_nan() {
                    MessageId::ActualNoCost
                } else {
                    MessageId::ActualWrongCost
                },
                claimed = format_number(reported_cost),
                path = format_states(case, path, " -> "),
                cost = format_number(case.compute_path_cost(path).unwrap_or(f64::NAN))
            )];
        }
        (&Some(Violation::WrongAction(index)), _, SearchOutcome::Path(path)) => {
            let [from, to] = [index - 1, index].map(|index| case.values.format_name(path[index]));
            return vec![message!(MessageId::ActualWrongAction, from = from, to = to)];
        }
        _ => {}
    }
    vec![describe_expected_result(result, contract), describe_actual_result(result)]
}

/// Formats the priority of `node` with its terms, such as `f = 2 + 3 = 5`.
fn format_priority(case: &TestCase, node: &Node<u32>, priority: PriorityFunction) -> String {
    let h_value = case.h[node.state as usize];
    let [g, h, w] = [node.g, h_value, priority.h_weight].map(format_number);
    match (priority.cost_term, priority.h_weight) {
        (CostTerm::Zero, _) => format!("h = {h}"),
        (CostTerm::PathCost, 0.0) => format!("g = {g}"),
        (CostTerm::PathCost, 1.0) => format!("f = {g} + {h} = {}", format_number(node.g + h_value)),
        (CostTerm::PathCost, _) => {
            format!("f = {g} + {w} x {h} = {}", format_number(node.priority))
        }
        _ => format!("depth = {}", node.depth),
    }
}

/// Returns the number of the first wrong step of `result` and its description, or `None` if no step is provably wrong.
fn find_first_wrong_step(
    result: &TestResult,
    contract: &SearchContract,
) -> Option<(usize, Message)> {
    let case = &result.case;
    let spec = contract.get_spec();
    let priority = contract.get_priority();
    let get_name = |state| case.values.format_name(state);
    let has_checkable_order =
        spec.strategy != Strategy::Bidirectional && (case.is_tree() || !spec.is_depth_first());
    let selected_states = result.list_selected_states(priority.uses_g());
    if has_checkable_order
        && let Some(OrderViolation { step, selected, preferred }) =
            find_order_violation(case, &selected_states, priority, contract.config.reopens_nodes())
    {
        let message = message!(
            if case.is_goal(selected.state) {
                MessageId::StepStopped
            } else {
                MessageId::StepExpanded
            },
            step = step,
            state = get_name(selected.state),
            worth = format_priority(case, &selected, priority),
            other = get_name(preferred.state),
            other_worth = format_priority(case, &preferred, priority)
        );
        return Some((step, message));
    }
    match result.violation.as_ref()? {
        Violation::LimitExceeded(Limit::Expansions)
            if spec.strategy != Strategy::IterativeDeepening =>
        {
            let mut seen = HashSet::new();
            let (step, &(state, _)) = (1..)
                .zip(&result.trace.expansions)
                .find(|(_, expansion)| !seen.insert(*expansion))?;
            Some((step, message!(MessageId::StepRepeated, step = step, state = get_name(state))))
        }
        Violation::SuboptimalPath if priority.uses_g() && has_checkable_order => {
            let (path, _) = result.get_valid_path()?;
            let missed = find_missed_relaxation(case, &result.list_expansions(), path)?;
            let message = message!(
                MessageId::StepMissedRelaxation,
                step = missed.step,
                from = get_name(missed.expanded_state),
                state = get_name(missed.successor),
                cheaper = format_number(missed.cheaper_cost),
                kept = format_number(missed.returned_cost)
            );
            Some((missed.step, message))
        }
        Violation::MissedPath if has_checkable_order => {
            let expanded_states: HashSet<u32> = result.iter_logged_expansions(false).collect();
            // The trace does not show whether a goal was popped from the frontier.
            let is_open =
                |state: &&u32| !expanded_states.contains(*state) && !case.is_goal(**state);
            let state = get_name(*case.optimal_path.iter().find(is_open)?);
            let step_count = selected_states.len();
            Some((
                step_count + 1,
                message!(MessageId::StepEarlyTermination, steps = step_count, state = state),
            ))
        }
        _ => None,
    }
}

/// Returns the evidence from the trace of `result`: its error message and its expansion order, if it has them.
pub fn describe_trace(result: &TestResult, contract: &SearchContract) -> Vec<Evidence> {
    let case = &result.case;
    let exceeds_expansions = result.has_violation(&Violation::LimitExceeded(Limit::Expansions));
    let mut evidence = Vec::new();
    if let Some(error) = result.trace.outcome.error()
        && !error.message.is_empty()
        && !exceeds_expansions
    {
        evidence.push(Evidence::Verbatim(error.message.clone()));
    }
    if result.trace.expansions.is_empty()
        || (result.has_violation(&Violation::InvalidPath) && case.is_solvable())
    {
        return evidence;
    }
    let mut actual_order = if exceeds_expansions {
        result.iter_logged_expansions(false).collect()
    } else {
        result.list_expansions()
    };
    let backward_order: Vec<u32> = result.iter_logged_expansions(true).collect();
    let mut expected_order = compute_reference_order(case, contract);
    let orders = [
        (MessageId::OrderExpected, &expected_order),
        (MessageId::OrderActual, &actual_order),
        (MessageId::OrderBackward, &backward_order),
    ];
    let messages: Vec<Message> = orders
        .into_iter()
        .filter(|(_, order)| !order.is_empty())
        .map(|(message_id, order)| message!(message_id, states = format_states(case, order, ", ")))
        .collect();
    let (wrong_step, explanation) = find_first_wrong_step(result, contract).unzip();
    if backward_order.is_empty() {
        actual_order.extend(result.get_valid_path().and_then(|(path, _)| path.last()));
        if !expected_order.is_empty() {
            expected_order.extend(compute_expected_path(case, contract).last());
        }
        let table = build_order_table(case, &[actual_order, expected_order], wrong_step);
        evidence.push(Evidence::Expansions(Box::new(table), messages));
    } else {
        evidence.extend(messages.into_iter().map(Evidence::from));
    }
    evidence.extend(explanation.map(Evidence::from));
    evidence
}
