//! The types of a fault rule and of its matchers.

use crate::grade::diagnosis::contract::SearchContract;
use crate::grade::diagnosis::simulator::{DuplicatePolicy, PriorityFunction, SearchModel};
use crate::grade::diagnosis::test_graph::TestGraph;
use crate::grade::diagnosis::verdict::{TestResult, Violation};
use crate::record::{Fault, Message, MessageId};

/// The penalty, the applicability and the matchers of one fault.
pub struct FaultRule {
    pub fault: Fault,
    /// `None` if `scoring` sets the penalty for every kind of task.
    pub penalty: Option<Penalty>,
    /// Returns true if the rubric of a task with this contract lists the fault.
    pub applies_to: fn(&SearchContract) -> bool,
    pub traits: &'static [FaultTrait],
    /// Returns the test graphs that only this fault needs, if there are any.
    pub build_graphs: Option<fn(&SearchContract) -> Vec<TestGraph>>,
    /// The fault is reported if any one of these matches.
    pub matchers: &'static [Matcher],
}

#[derive(Clone, Copy)]
pub struct Penalty {
    pub category: Category,
    /// The deduction, as a percentage of the task's points.
    pub percent: f64,
    /// The sort key of the fault within its category in the rubric.
    pub rubric_position: u8,
}

/// A criterion of the rubric.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Category {
    Path,
    Search,
    Termination,
    EdgeCase,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FaultTrait {
    /// The fault affects only special inputs, so further test cases can still reveal other faults.
    SpecialInputsOnly,
    /// The counterexample should have a consistent h. With an inconsistent h, it may only show a lack of reopening.
    NeedsConsistentCounterexample,
    /// The fault affects every input, even if only an extreme case makes it visible.
    MagnifiedByExtremeInput,
    /// The fault also explains a failure on a case whose start state is a goal.
    ExplainsStartIsGoal,
}

/// The data that a matcher examines.
#[derive(Clone, Copy)]
pub struct MatchContext<'a> {
    pub contract: &'a SearchContract,
    /// The passed results, and the failures that no earlier stage has explained.
    pub results: &'a [&'a TestResult],
    /// True if the order on trees is known to be correct.
    pub has_correct_priority: bool,
    /// True if an earlier stage found a fault that affects ordinary inputs.
    pub has_general_fault: bool,
    /// True if an earlier stage explains any failure on a case whose start state is a goal.
    pub is_start_is_goal_explained: bool,
}

impl<'a> MatchContext<'a> {
    pub fn new(contract: &'a SearchContract, results: &'a [&'a TestResult]) -> Self {
        Self {
            contract,
            results,
            has_correct_priority: false,
            has_general_fault: false,
            is_start_is_goal_explained: false,
        }
    }

    pub fn iter_results(self) -> impl Iterator<Item = &'a TestResult> + Clone {
        self.results.iter().copied()
    }

    pub fn iter_failures(self) -> impl Iterator<Item = &'a TestResult> {
        self.iter_results().filter(|result| result.is_failure())
    }

    pub fn iter_small_results(self) -> impl Iterator<Item = &'a TestResult> + Clone {
        self.iter_results().filter(|result| result.case.is_small())
    }
}

/// The point at which the classifier applies a [`Matcher::Trigger`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TriggerStage {
    /// First, for failures that the kind of exception explains.
    Exception,
    /// Before the main fault is determined.
    BeforeMainFault,
    /// After the main fault is determined.
    AfterMainFault,
}

pub type ResultPredicate = fn(MatchContext, &TestResult) -> bool;

/// A test for a fault. The classifier applies the variants in this order, except that a trigger runs at its stage.
/// It applies the matchers of one variant in the order of the rule table.
#[derive(Clone, Copy)]
pub enum Matcher {
    /// For a submission that solves no case. Receives its simplest failure, and adds the hint on a match.
    TotalFailure(ResultPredicate, Option<MessageId>),
    /// For a fault that one feature of the input triggers. If a failure `is_evidence`, the fault is reported, and the
    /// later stages ignore every result for which `is_affected` is true.
    Trigger { stage: TriggerStage, is_evidence: ResultPredicate, is_affected: ResultPredicate },
    /// For a submission that implements another algorithm, even if it passes. Returns a result that shows it.
    OtherAlgorithm(for<'a> fn(MatchContext<'a>) -> Option<&'a TestResult>, MessageId),
    /// Maps the correct priority to a faulty one, which must fit the order on all trees. Adds the hint on a match.
    Priority(fn(PriorityFunction) -> Option<PriorityFunction>, Option<MessageId>),
    /// Receives the weight w for which g + w h fits the order on all trees.
    Weight(fn(&SearchContract, f64) -> bool),
    /// Receives the results on trees, if only the selection of the goal violates the order.
    EarlyTermination(fn(MatchContext) -> bool),
    /// Lists faulty policies, one of which must predict the result of every small case.
    Policies(fn() -> Vec<DuplicatePolicy>),
    /// For a submission whose order is not observable. Maps the correct priority to faulty models, one of which must
    /// predict every path.
    Models(fn(PriorityFunction) -> Vec<SearchModel>),
    /// A pattern in the observed expansions of all results.
    Pattern(fn(MatchContext) -> bool),
    /// A weaker pattern, which applies only if no earlier variant has matched.
    Fallback(fn(MatchContext) -> bool),
    /// Names a failure by its violation, if its cause is unknown.
    Violation(fn(&Violation) -> bool),
}

/// A recognized fault, with an optional detail for the student.
#[derive(Debug, Clone)]
pub struct FaultMatch {
    pub fault: Fault,
    pub hint: Option<Message>,
}

impl From<Fault> for FaultMatch {
    fn from(fault: Fault) -> Self {
        Self { fault, hint: None }
    }
}
