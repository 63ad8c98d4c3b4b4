//! The ordered table of fault rules.

use super::best_first::replace_g;
use super::edge_cases::has_crashed_with;
use super::rule::Category::{EdgeCase, Path, Search, Termination};
use super::rule::{FaultRule, FaultTrait, Matcher, Penalty, TriggerStage};
use super::{best_first, bidirectional, edge_cases, ida_star, paths};
use crate::execution::ErrorKind;
use crate::executor::Limit;
use crate::grade::diagnosis::contract::SearchContract;
use crate::grade::diagnosis::preconditions::{CostKind, StateType};
use crate::grade::diagnosis::simulator::{CostTerm, PriorityFunction, SearchModel};
use crate::grade::diagnosis::test_graph::TestGraph;
use crate::grade::diagnosis::verdict::Violation;
use crate::record::{Fault, MessageId};
use crate::search::algorithm::Reopening;

const ASTAR: PriorityFunction = PriorityFunction::new(CostTerm::PathCost, 1.0);
const UCS: PriorityFunction = PriorityFunction::new(CostTerm::PathCost, 0.0);
const GREEDY: PriorityFunction = PriorityFunction::new(CostTerm::Zero, 1.0);
const BFS: PriorityFunction = PriorityFunction::new(CostTerm::Depth, 0.0);
const DFS: PriorityFunction = PriorityFunction::new(CostTerm::NegativeDepth, 0.0);
const G_PLUS_PARENT_H: PriorityFunction = PriorityFunction::new(CostTerm::PathCostPlusParentH, 0.0);

const DEFAULT_RULE: FaultRule = FaultRule {
    fault: Fault::Unexplained,
    penalty: None,
    applies_to: |_| true,
    traits: &[],
    build_graphs: None,
    matchers: &[],
};

/// Returns true if the test cases can reveal how a best-first search with g in its priority manages its frontier.
fn has_checkable_frontier(contract: &SearchContract) -> bool {
    !contract.takes_grid() && contract.get_spec().is_cost_ordered_best_first()
}

/// Returns true if the test cases can reveal how the submission computes g.
fn has_checkable_g(contract: &SearchContract) -> bool {
    has_checkable_frontier(contract) || ida_star::is_observable(contract)
}

/// Returns true if the test cases can reveal how the submission combines g and h.
fn has_checkable_f(contract: &SearchContract) -> bool {
    has_checkable_g(contract) && contract.get_spec().is_informed
}

/// Returns true if a closed set without reopening is a detectable fault. For IDA*, it is one even if h is consistent.
fn requires_reopening(contract: &SearchContract) -> bool {
    ida_star::is_observable(contract)
        || ((contract.has_observable_order() || has_checkable_frontier(contract))
            && contract.get_spec().reopening == Reopening::Always
            && !contract.guarantees_consistency)
}

/// The rules in order of precedence: among the matchers of one kind, the first that matches names the fault.
pub const FAULT_RULES: &[FaultRule] = &[
    FaultRule {
        fault: Fault::NotImplemented,
        matchers: &[
            Matcher::TotalFailure(|context, _| paths::never_searches(context), None),
            Matcher::Violation(|violation| {
                matches!(violation, Violation::Crash(ErrorKind::NotImplemented, _))
            }),
        ],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::IgnoresG,
        penalty: Some(Penalty { category: Search, percent: 50.0, rubric_position: 7 }),
        applies_to: has_checkable_f,
        matchers: &[
            Matcher::Priority(|correct| correct.uses_g_and_h().then_some(GREEDY), None),
            Matcher::Models(|correct| best_first::list_informed_models(correct, CostTerm::Zero)),
        ],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::IgnoresH,
        penalty: Some(Penalty { category: Search, percent: 35.0, rubric_position: 8 }),
        applies_to: |contract| {
            (has_checkable_f(contract) && contract.has_observable_order())
                || bidirectional::is_observable(contract)
        },
        build_graphs: Some(bidirectional::build_dead_end_graphs),
        matchers: &[
            Matcher::Trigger {
                stage: TriggerStage::BeforeMainFault,
                is_evidence: bidirectional::expands_dead_end,
                is_affected: bidirectional::expands_dead_end,
            },
            Matcher::Priority(|correct| correct.uses_g_and_h().then_some(UCS), None),
        ],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::HAddedToG,
        penalty: Some(Penalty { category: Search, percent: 50.0, rubric_position: 6 }),
        applies_to: has_checkable_f,
        matchers: &[
            Matcher::Priority(|correct| replace_g(correct, CostTerm::AccumulatedParentH), None),
            Matcher::Priority(|correct| replace_g(correct, CostTerm::AccumulatedNodeH), None),
            Matcher::Models(|correct| {
                best_first::list_informed_models(correct, CostTerm::AccumulatedParentH)
            }),
        ],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::StepCostOnly,
        penalty: Some(Penalty { category: Search, percent: 50.0, rubric_position: 11 }),
        applies_to: has_checkable_g,
        matchers: &[
            Matcher::Priority(|correct| replace_g(correct, CostTerm::LastEdgeCost), None),
            Matcher::Models(|correct| vec![correct.with_cost_term(CostTerm::LastEdgeCost).into()]),
        ],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::UnitCosts,
        penalty: Some(Penalty { category: Search, percent: 50.0, rubric_position: 12 }),
        applies_to: |contract| has_checkable_g(contract) && contract.cost_kind != CostKind::Unit,
        matchers: &[
            Matcher::Priority(|correct| replace_g(correct, CostTerm::EdgeCount), None),
            Matcher::Models(|correct| vec![correct.with_cost_term(CostTerm::EdgeCount).into()]),
        ],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::WrongWeight,
        penalty: Some(Penalty { category: Search, percent: 35.0, rubric_position: 10 }),
        applies_to: |contract| has_checkable_f(contract) && contract.get_spec().is_weighted(),
        traits: &[FaultTrait::MagnifiedByExtremeInput],
        matchers: &[Matcher::Weight(|contract, _| contract.get_spec().is_weighted())],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::InflatedH,
        penalty: Some(Penalty { category: Search, percent: 50.0, rubric_position: 9 }),
        applies_to: |contract| has_checkable_f(contract) && !contract.get_spec().is_weighted(),
        traits: &[FaultTrait::MagnifiedByExtremeInput],
        matchers: &[
            Matcher::Weight(|contract, weight| weight > contract.get_priority().h_weight),
            Matcher::Models(best_first::list_inflated_models),
        ],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::GoalBeyondBound,
        penalty: Some(Penalty { category: Search, percent: 50.0, rubric_position: 13 }),
        applies_to: ida_star::is_observable,
        traits: &[FaultTrait::ExplainsStartIsGoal],
        matchers: &[Matcher::EarlyTermination(|context| ida_star::is_observable(context.contract))],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::EarlyGoalTest,
        penalty: Some(Penalty { category: Search, percent: 50.0, rubric_position: 1 }),
        applies_to: has_checkable_frontier,
        traits: &[FaultTrait::ExplainsStartIsGoal],
        matchers: &[
            Matcher::EarlyTermination(|context| {
                context.iter_results().all(best_first::stops_at_first_generated_goal)
            }),
            Matcher::Models(|priority| vec![SearchModel { priority, has_early_goal_test: true }]),
        ],
        ..DEFAULT_RULE
    },
    // Must precede the other rules with policies, because some of their policies also never reopen.
    FaultRule {
        fault: Fault::NoReopening,
        penalty: Some(Penalty { category: Search, percent: 25.0, rubric_position: 3 }),
        applies_to: requires_reopening,
        matchers: &[
            Matcher::Policies(best_first::list_no_reopening_policies),
            Matcher::Pattern(ida_star::keeps_closed_set),
            Matcher::Pattern(bidirectional::requires_consistency),
        ],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::NoRelaxation,
        penalty: Some(Penalty { category: Search, percent: 50.0, rubric_position: 2 }),
        applies_to: has_checkable_frontier,
        traits: &[FaultTrait::NeedsConsistentCounterexample],
        matchers: &[Matcher::Policies(best_first::list_no_relaxation_policies)],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::BrokenPath,
        penalty: Some(Penalty { category: Path, percent: 20.0, rubric_position: 1 }),
        matchers: &[
            Matcher::TotalFailure(|context, _| paths::always_returns_invalid_path(context), None),
            Matcher::TotalFailure(
                |context, _| paths::always_discards_path(context),
                Some(MessageId::HintDropped),
            ),
            Matcher::Policies(best_first::list_wrong_parent_policies),
            Matcher::Pattern(|context| {
                bidirectional::fails_only_with(context, &Violation::InvalidPath)
            }),
            Matcher::Pattern(paths::has_correct_order_without_g),
            Matcher::Fallback(paths::returns_invalid_path_on_tree),
            Matcher::Violation(|violation| matches!(violation, Violation::WrongAction(_))),
        ],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::StalePriority,
        penalty: Some(Penalty { category: Search, percent: 35.0, rubric_position: 4 }),
        applies_to: has_checkable_frontier,
        traits: &[FaultTrait::NeedsConsistentCounterexample],
        matchers: &[Matcher::Policies(best_first::list_stale_priority_policies)],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::GFMixup,
        penalty: Some(Penalty { category: Search, percent: 35.0, rubric_position: 5 }),
        applies_to: |contract| has_checkable_frontier(contract) && contract.get_spec().is_informed,
        traits: &[FaultTrait::NeedsConsistentCounterexample],
        matchers: &[Matcher::Policies(best_first::list_g_f_mixup_policies)],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::BoundOvershoots,
        penalty: Some(Penalty { category: Search, percent: 50.0, rubric_position: 14 }),
        applies_to: ida_star::is_observable,
        matchers: &[Matcher::Pattern(ida_star::has_overshooting_bound)],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::FirstMeeting,
        penalty: Some(Penalty { category: Search, percent: 50.0, rubric_position: 15 }),
        applies_to: bidirectional::is_observable,
        matchers: &[Matcher::Pattern(bidirectional::stops_at_first_meeting)],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::OneDirection,
        penalty: Some(Penalty { category: Search, percent: 50.0, rubric_position: 16 }),
        applies_to: bidirectional::is_observable,
        matchers: &[Matcher::OtherAlgorithm(
            bidirectional::find_unidirectional_result,
            MessageId::HintOneDirection,
        )],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::WrongAlgorithm,
        penalty: Some(Penalty { category: Search, percent: 50.0, rubric_position: 17 }),
        applies_to: |contract| {
            contract.has_observable_order()
                && !has_checkable_frontier(contract)
                && !bidirectional::is_observable(contract)
        },
        matchers: &[
            Matcher::OtherAlgorithm(
                ida_star::find_non_iterative_result,
                MessageId::HintOneIteration,
            ),
            Matcher::Priority(
                |correct| (!correct.uses_g()).then_some(BFS),
                Some(MessageId::HintBreadthFirst),
            ),
            Matcher::Priority(
                |correct| (!correct.uses_g()).then_some(DFS),
                Some(MessageId::HintDepthFirst),
            ),
            Matcher::Priority(
                |correct| (!correct.uses_g()).then_some(UCS),
                Some(MessageId::HintByG),
            ),
            Matcher::Priority(
                |correct| (!correct.uses_g()).then_some(ASTAR),
                Some(MessageId::HintByF),
            ),
        ],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::TieCrash,
        penalty: Some(Penalty { category: EdgeCase, percent: 10.0, rubric_position: 2 }),
        applies_to: |contract| !contract.capabilities.runs_in_fresh_process,
        traits: &[FaultTrait::SpecialInputsOnly],
        matchers: &[
            Matcher::Trigger {
                stage: TriggerStage::Exception,
                is_evidence: |_, result| has_crashed_with(result, ErrorKind::UnorderedValues),
                is_affected: |_, result| {
                    has_crashed_with(result, ErrorKind::UnorderedValues)
                        || has_crashed_with(result, ErrorKind::UnorderedNumber)
                },
            },
            Matcher::Trigger {
                stage: TriggerStage::BeforeMainFault,
                is_evidence: edge_cases::has_suppressed_tie_crash,
                is_affected: |_, result| edge_cases::misses_path_on_objects(result),
            },
        ],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::FalsyState,
        penalty: Some(Penalty { category: EdgeCase, percent: 5.0, rubric_position: 5 }),
        applies_to: |contract| contract.state_types.contains(&StateType::Integers),
        traits: &[FaultTrait::SpecialInputsOnly],
        matchers: &[Matcher::Trigger {
            stage: TriggerStage::BeforeMainFault,
            is_evidence: edge_cases::passes_without_zero_state,
            is_affected: |_, result| result.case.has_zero_state(),
        }],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::NoDuplicateCheck,
        penalty: Some(Penalty { category: Termination, percent: 15.0, rubric_position: 1 }),
        applies_to: |contract| !contract.takes_grid(),
        matchers: &[Matcher::Trigger {
            stage: TriggerStage::BeforeMainFault,
            is_evidence: edge_cases::expands_duplicates,
            is_affected: edge_cases::expands_too_many_states,
        }],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::UnreachableGoal,
        penalty: Some(Penalty { category: Termination, percent: 10.0, rubric_position: 2 }),
        applies_to: |contract| !contract.guarantees_path,
        traits: &[FaultTrait::SpecialInputsOnly],
        matchers: &[Matcher::Trigger {
            stage: TriggerStage::AfterMainFault,
            is_evidence: edge_cases::mishandles_unreachable_goal,
            is_affected: |_, result| !result.case.is_solvable(),
        }],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::StartIsGoal,
        penalty: Some(Penalty { category: EdgeCase, percent: 5.0, rubric_position: 3 }),
        traits: &[FaultTrait::SpecialInputsOnly],
        matchers: &[Matcher::Trigger {
            stage: TriggerStage::AfterMainFault,
            is_evidence: edge_cases::starts_at_goal,
            is_affected: edge_cases::starts_at_goal,
        }],
        ..DEFAULT_RULE
    },
    // The runner detects this fault, because it needs further calls.
    FaultRule {
        fault: Fault::StateLeak,
        penalty: Some(Penalty { category: EdgeCase, percent: 10.0, rubric_position: 1 }),
        applies_to: |contract| !contract.capabilities.runs_in_fresh_process,
        ..DEFAULT_RULE
    },
    // The classifier reports any fault that occurs only on extreme cases under this name.
    FaultRule {
        fault: Fault::ExtremeInput,
        penalty: Some(Penalty { category: EdgeCase, percent: 5.0, rubric_position: 4 }),
        applies_to: |contract| !contract.takes_grid(),
        traits: &[FaultTrait::SpecialInputsOnly],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::WrongCost,
        penalty: Some(Penalty { category: Path, percent: 20.0, rubric_position: 2 }),
        applies_to: |contract| contract.capabilities.reports_cost,
        matchers: &[Matcher::Violation(|violation| matches!(violation, Violation::WrongCost))],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::Crash,
        penalty: Some(Penalty { category: Search, percent: 50.0, rubric_position: 19 }),
        matchers: &[Matcher::Violation(|violation| matches!(violation, Violation::Crash(..)))],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::OutOfMemory,
        penalty: Some(Penalty { category: Search, percent: 50.0, rubric_position: 21 }),
        matchers: &[Matcher::Violation(|violation| {
            matches!(violation, Violation::LimitExceeded(Limit::Memory))
        })],
        ..DEFAULT_RULE
    },
    FaultRule {
        fault: Fault::Timeout,
        penalty: Some(Penalty { category: Search, percent: 50.0, rubric_position: 20 }),
        matchers: &[
            Matcher::TotalFailure(
                |_, result| {
                    matches!(
                        result.violation,
                        Some(Violation::LimitExceeded(Limit::Expansions | Limit::Lines))
                    )
                },
                None,
            ),
            Matcher::Violation(|violation| {
                matches!(violation, Violation::LimitExceeded(Limit::Timeout | Limit::Deadlock))
            }),
        ],
        ..DEFAULT_RULE
    },
    // This is also the fault of a failure that no rule matches.
    FaultRule {
        fault: Fault::Unexplained,
        penalty: Some(Penalty { category: Search, percent: 50.0, rubric_position: 18 }),
        matchers: &[
            Matcher::Priority(
                |correct| correct.uses_g_and_h().then_some(G_PLUS_PARENT_H),
                Some(MessageId::HintParentsH),
            ),
            Matcher::Priority(
                |correct| correct.uses_g().then_some(BFS),
                Some(MessageId::HintBreadthFirst),
            ),
            Matcher::Priority(
                |correct| correct.uses_g().then_some(DFS),
                Some(MessageId::HintDepthFirst),
            ),
        ],
        ..DEFAULT_RULE
    },
];

/// Returns every matcher with its fault, in order of precedence.
pub fn iter_matchers() -> impl Iterator<Item = (Fault, Matcher)> {
    FAULT_RULES.iter().flat_map(|rule| rule.matchers.iter().map(|&matcher| (rule.fault, matcher)))
}

/// Returns the fault of the first matcher for which `is_match` is true.
pub fn find_matching_fault(is_match: impl Fn(Matcher) -> bool) -> Option<Fault> {
    iter_matchers().find_map(|(fault, matcher)| is_match(matcher).then_some(fault))
}

/// Returns true if the rule of `fault` has `fault_trait`.
pub fn has_trait(fault: Fault, fault_trait: FaultTrait) -> bool {
    FAULT_RULES.iter().any(|rule| rule.fault == fault && rule.traits.contains(&fault_trait))
}

/// Returns the test graphs that the rules add to the test suite of `contract`.
pub fn list_rule_graphs(contract: &SearchContract) -> Vec<TestGraph> {
    let builders = FAULT_RULES.iter().filter_map(|rule| rule.build_graphs);
    builders.flat_map(|build_graphs| build_graphs(contract)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn faults_and_rubric_positions_are_unique() {
        let get_position = |rule: &FaultRule| {
            rule.penalty.map(|penalty| (penalty.category, penalty.rubric_position))
        };
        for (index, rule) in FAULT_RULES.iter().enumerate() {
            for earlier in &FAULT_RULES[..index] {
                assert_ne!(earlier.fault, rule.fault);
                assert!(get_position(earlier) != get_position(rule), "{}", rule.fault);
            }
        }
    }
}
