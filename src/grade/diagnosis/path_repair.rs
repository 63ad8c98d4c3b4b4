//! Repairs returned paths that have a systematic defect, so that the rest of the search can still be checked.

use strum::IntoEnumIterator;

use super::contract::SearchContract;
use super::verdict::{TestResult, Violation};
use crate::executor::{SearchOutcome, SearchTrace};
use crate::record::{Message, MessageId, message};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumIter)]
enum PathDefect {
    /// The path is inside another value, such as a tuple.
    Wrapped,
    Reversed,
    MissingStart,
    MissingGoal,
    /// A state occurs twice in succession.
    RepeatedState,
}

/// The defects to correct in every path that a submission returns.
#[derive(Debug, Clone, Default)]
pub struct PathRepair {
    defects: Vec<PathDefect>,
}

impl PathRepair {
    /// Returns the repair with the fewest defects that makes every path on a tree in `results` valid. It is empty if
    /// there is none, or if at least half of those paths are already valid.
    pub fn infer_from_results(results: &[&TestResult], contract: &SearchContract) -> Self {
        let is_sample = |result: &&TestResult| {
            matches!(result.trace.outcome, SearchOutcome::Path(_) | SearchOutcome::WrappedPath(..))
                && result.case.has_nontrivial_path()
                && (result.case.is_tree() || !contract.has_observable_order())
                && !result.case.has_zero_state()
        };
        let samples: Vec<&TestResult> = results.iter().copied().filter(is_sample).collect();
        let invalid_count =
            samples.iter().filter(|result| result.has_violation(&Violation::InvalidPath)).count();
        if 2 * invalid_count <= samples.len() {
            return Self::default();
        }
        let mut repairs = vec![Self::default()];
        for defect in PathDefect::iter() {
            for mut repair in repairs.clone() {
                repair.defects.push(defect);
                repairs.push(repair);
            }
        }
        repairs.sort_by_key(|repair| repair.defects.len());
        let repairs_all_samples = |repair: &Self| {
            samples
                .iter()
                .all(|result| repair.repair_result(result, contract).get_valid_path().is_some())
        };
        repairs.into_iter().find(repairs_all_samples).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.defects.is_empty()
    }

    /// Returns one message for each defect.
    pub fn list_hints(&self) -> Vec<Message> {
        let describe_defect = |defect: &PathDefect| {
            message!(match defect {
                PathDefect::Wrapped => MessageId::HintWrapped,
                PathDefect::Reversed => MessageId::HintReversed,
                PathDefect::MissingStart => MessageId::HintNoStart,
                PathDefect::MissingGoal => MessageId::HintNoGoal,
                PathDefect::RepeatedState => MessageId::HintRepeated,
            })
        };
        self.defects.iter().map(describe_defect).collect()
    }

    /// Returns `result` with its path repaired and checked again against `contract`.
    pub fn repair_result(&self, result: &TestResult, contract: &SearchContract) -> TestResult {
        use PathDefect::{MissingGoal, MissingStart, RepeatedState, Reversed, Wrapped};
        let case = &result.case;
        let has_defect = |defect| self.defects.contains(&defect);
        let missing_count =
            usize::from(has_defect(MissingStart)) + usize::from(has_defect(MissingGoal));
        let mut path = match &result.trace.outcome {
            SearchOutcome::WrappedPath(path, _) if has_defect(Wrapped) => path.clone(),
            SearchOutcome::Path(path) if !self.is_empty() => path.clone(),
            // An empty list is a path if all of its states are omitted.
            SearchOutcome::NoPath(Some(_))
                if case.is_solvable() && case.optimal_path.len() == missing_count =>
            {
                Vec::new()
            }
            // A wrapped `None`, such as `(None, inf)`.
            SearchOutcome::InvalidValue(_) if has_defect(Wrapped) && !case.is_solvable() => {
                return TestResult { violation: None, ..result.clone() };
            }
            _ => return result.clone(),
        };
        // A reversed list of one action is unchanged, so its path already begins at the start state.
        if has_defect(Reversed) && path.first() != Some(&case.start) {
            path.reverse();
        }
        if has_defect(MissingStart) && path.first() != Some(&case.start) {
            path.insert(0, case.start);
        }
        if has_defect(MissingGoal)
            && let Some(&last) = path.last()
            && !case.is_goal(last)
        {
            let goal_edges =
                case.out_edges[last as usize].iter().filter(|edge| case.is_goal(edge.0));
            path.extend(goal_edges.min_by(|a, b| a.1.total_cmp(&b.1)).map(|edge| edge.0));
        }
        if has_defect(RepeatedState) {
            path.dedup();
        }
        let outcome = SearchOutcome::Path(if path.is_empty() { vec![case.start] } else { path });
        TestResult::new(case.clone(), SearchTrace { outcome, ..result.trace.clone() }, contract)
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{create_contract, create_result};
    use super::*;
    use crate::search::Algorithm;

    #[test]
    fn smallest_sufficient_repair_is_inferred() {
        use PathDefect::{MissingGoal, MissingStart, RepeatedState, Reversed};
        let contract = create_contract(Algorithm::Astar);
        for (path, expected) in [
            ("SABG", &[][..]),
            ("GBAS", &[Reversed]),
            ("GBA", &[Reversed, MissingStart]),
            ("AB", &[MissingStart, MissingGoal]),
            ("SSABG", &[RepeatedState]),
            ("SBAG", &[]),
        ] {
            let result = create_result("SA:1 AB:1 BG:1", "SAB", path, &contract);
            assert_eq!(
                PathRepair::infer_from_results(&[&result], &contract).defects,
                expected,
                "{path}"
            );
        }
    }
}
