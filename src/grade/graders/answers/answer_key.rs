//! Computes the correct answers to a written question.

use std::collections::BTreeSet;

use super::config::{QuestionConfig, QuestionKind};
use super::expansion_counts::compute_expansion_counts;
use super::tie_enumerator::CountedEvent;
use crate::check::{CheckOptions, HeuristicAnalysis, KnownErrors};
use crate::error::{Error, Result};
use crate::grade::graders::heuristic::describe_violation;
use crate::grade::property::Property;
use crate::heuristic::Heuristic;
use crate::input::Map;
use crate::record::{CheckResult, Guarantee, Message, Verdict, WitnessKind};
use crate::search::algorithm::Strategy;
use crate::search::{Algorithm, NullObserver, SearchConfig, SearchLimits, run_search};
use crate::space::{PackedState, with_space};
use crate::verify::{HeuristicProperty, get_guarantee};

/// A path and its cost. If there is no path, the path is empty and the cost is infinite.
pub type CostedPath = (Vec<PackedState>, f64);

/// The correct answers to a question.
pub enum AnswerKey {
    /// Any path with the same cost as this one is correct.
    OptimalPath(CostedPath),
    /// Only these paths are correct.
    Paths(Vec<CostedPath>),
    /// One correct expansion order. An answer is checked one expansion at a time.
    Order(Vec<PackedState>),
    Counts(BTreeSet<u64>),
    /// The counterexample if the property does not hold, and `None` if it does.
    Verdict(Option<Message>),
}

/// Returns the strongest proven property of `heuristic` on `map`, and the check that proves it.
fn analyze_heuristic<S: KnownErrors>(
    space: &S,
    map: &Map,
    heuristic: &Heuristic,
) -> (HeuristicProperty, CheckResult) {
    let query = map.instances[0].to_query();
    let analysis = HeuristicAnalysis::new(
        space,
        query.goals(),
        &[query.start],
        std::slice::from_ref(heuristic),
        CheckOptions::default(),
    );
    (analysis.get_proven_property(heuristic), CheckResult::clone(&analysis.checks[0]))
}

/// Returns an optimal path of the instance of `map`, or `None` if the search exceeds its limits.
fn find_optimal_path<S: KnownErrors>(space: &S, map: &Map) -> Option<CostedPath> {
    let algorithm = if S::PREFERS_IDA_STAR { Algorithm::IdaStar } else { Algorithm::Astar };
    let outcome = run_search(
        space,
        &map.instances[0].to_query(),
        &SearchConfig::new(algorithm),
        &space.select_consistent_builtin().into(),
        &SearchLimits::default(),
        &mut NullObserver,
    );
    let cost = space
        .compute_path_cost(&outcome.path)
        .filter(|_| !outcome.path.is_empty())
        .unwrap_or(f64::INFINITY);
    outcome.status.is_finished().then(|| (outcome.path.into_iter().map(Into::into).collect(), cost))
}

/// Returns the key for whether the heuristic named `name` has `property`, given its `check` and its
/// `proven_property`. Returns `Err` if the check is inconclusive.
fn compute_verdict_key(
    name: &str,
    property: Property,
    proven_property: HeuristicProperty,
    check: &CheckResult,
) -> Result<AnswerKey> {
    let (verdict, required_property, edge_witness) = match property {
        Property::Admissible => (check.admissible, HeuristicProperty::Admissible, None),
        Property::Consistent => (
            check.consistent,
            HeuristicProperty::Consistent,
            check.find_witness(WitnessKind::InconsistentEdge),
        ),
    };
    match edge_witness.or(check.witnesses.first()).filter(|_| verdict == Verdict::No) {
        Some(witness) => {
            Ok(AnswerKey::Verdict(Some(describe_violation(witness, ToString::to_string))))
        }
        None if proven_property >= required_property => Ok(AnswerKey::Verdict(None)),
        None => Err(Error::new(format!(
            "hstar can neither prove nor refute that `{name}` is {property} here"
        ))
        .with_help("choose a map that is small enough to check exhaustively")),
    }
}

/// Returns the possible numbers of expansions in `config`, whose heuristic has `proven_property`.
/// Returns `None` if there are too many runs to enumerate.
fn list_expansion_counts(
    config: &QuestionConfig,
    proven_property: HeuristicProperty,
) -> Option<BTreeSet<u64>> {
    let map = &config.task_map.map;
    let enumerator = config.build_enumerator();
    let counts = compute_expansion_counts(&enumerator, proven_property)
        .filter(|_| config.tie_break.is_none())
        .or_else(|| enumerator.list_counts(CountedEvent::Expanded))?;
    let includes_goal = config.counts_goal
        && with_space!(&*map.space, |space| find_optimal_path(space, map))
            .is_some_and(|(path, _)| !path.is_empty());
    Some(counts.into_iter().map(|count| count + u64::from(includes_goal)).collect())
}

/// Returns the correct answers to the question `config`, or `Err` if they cannot all be determined.
pub fn compute_answer_key(config: &QuestionConfig) -> Result<AnswerKey> {
    let QuestionConfig { kind, heuristic, .. } = config;
    let map = &config.task_map.map;
    let enumerator = config.build_enumerator();
    let (proven_property, check) =
        with_space!(&*map.space, |space| analyze_heuristic(space, map, heuristic));
    if let Some(message) =
        check.find_execution_failure().and_then(|failure| failure.message.as_ref())
    {
        return Err(Error::new(format!("`{}` fails: {message}", heuristic.name)));
    }
    if let Some(property) = kind.get_property() {
        return compute_verdict_key(&heuristic.name, property, proven_property, &check);
    }
    let spec = enumerator.config.algorithm.get_spec();
    // A question on weighted A* accepts only the paths of that search, even with a weight of 1.
    let is_optimal = get_guarantee(&enumerator.config, proven_property) == Guarantee::Optimal
        && !spec.is_weighted();
    let answer_key = match kind {
        QuestionKind::Cost | QuestionKind::Path
            if is_optimal && (config.tie_break.is_none() || *kind == QuestionKind::Cost) =>
        {
            with_space!(&*map.space, |space| find_optimal_path(space, map))
                .map(AnswerKey::OptimalPath)
        }
        _ if spec.strategy == Strategy::Bidirectional => {
            return Err(Error::new(
                "textbooks differ in how a bidirectional search alternates its directions, \
                 so this has no unique answer",
            )
            .with_help("ask for its `cost` or `path` under an admissible heuristic"));
        }
        QuestionKind::Order => enumerator.find_valid_order().map(AnswerKey::Order),
        QuestionKind::Generated => {
            enumerator.list_counts(CountedEvent::Generated).map(AnswerKey::Counts)
        }
        QuestionKind::Popped => enumerator.list_counts(CountedEvent::Popped).map(AnswerKey::Counts),
        QuestionKind::Expanded => {
            list_expansion_counts(config, proven_property).map(AnswerKey::Counts)
        }
        _ => enumerator.list_paths().map(AnswerKey::Paths),
    };
    answer_key.ok_or_else(|| {
        Error::new(
            "this search is too long, or has too many ties, to enumerate every correct answer",
        )
        .with_help("name a `tie_break`, or choose a smaller map")
    })
}
