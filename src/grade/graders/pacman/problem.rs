//! The grader for a Pacman problem class, or for a heuristic on such a class.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::heuristic::{PacmanHeuristic, convert_resource_limit_error};
use super::layout::{Layout, Targets};
use super::layout_formatter::{LayoutFormatter, convert_error_to_finding};
use super::state_graph::StateGraph;
use crate::batch::lock_ignoring_poison;
use crate::execution::{ErrorKind, ExecutionError};
use crate::executor::{Executor, PacmanProblem, PythonSubmission};
use crate::grade::entry_point::EntryPoint;
use crate::grade::grader::{FaultySearch, Grader};
use crate::grade::graders::heuristic::{HeuristicEvaluator, HeuristicResults};
use crate::grade::graders::problem_class::build_class_criteria;
use crate::grade::task_map::describe_maps;
use crate::heuristic::{Heuristic, HeuristicDefinition};
use crate::record::{Criterion, Fault, Finding, Message, MessageId, Severity, TaskResult, message};
use crate::space::with_space;

/// The CPU time limit on a sampled layout, where a heuristic that is exponential in the dot count
/// would not finish.
const SAMPLE_TIMEOUT: Duration = Duration::from_secs(1);

/// A layout with the state graph of hstar's model of it.
pub struct ModeledLayout {
    pub layout: Layout,
    pub model: StateGraph,
}

/// Returns `layouts` with their models in test order: visible before hidden, complete before sampled,
/// and then by size.
pub fn build_models(layouts: Vec<Layout>) -> Vec<ModeledLayout> {
    let build_model = |layout| ModeledLayout { model: StateGraph::from_model(&layout), layout };
    let mut layouts: Vec<_> = layouts.into_iter().map(build_model).collect();
    layouts.sort_by_key(|ModeledLayout { layout, model }| {
        (layout.is_hidden, !model.is_complete, model.count_states())
    });
    layouts
}

/// The result of exploring a student's class on one layout.
#[derive(Default)]
struct Exploration {
    /// `None` if the class is the unmodified starter code, whose graph is the model.
    graph: Option<StateGraph>,
    /// The first mismatch with the model. Its severity is `Total` unless only a cost is wrong.
    finding: Option<Finding>,
}

/// Tests a student's problem class or, if it has an `evaluator`, a heuristic for that class.
pub struct ProblemGrader {
    pub class_name: String,
    pub targets: Targets,
    pub layouts: Vec<ModeledLayout>,
    pub evaluator: Option<HeuristicEvaluator>,
}

impl ProblemGrader {
    /// Explores the class of `submission` on `layout`, and compares it with `model`.
    fn explore_class(
        &self,
        submission: &mut PythonSubmission,
        entry_point: &EntryPoint,
        ModeledLayout { layout, model }: &ModeledLayout,
    ) -> Result<Exploration, ExecutionError> {
        let class_name = &self.class_name;
        let is_starter_class =
            submission.create_pacman_problem(PacmanProblem { rows: &layout.rows, class_name })?;
        if is_starter_class && self.evaluator.is_some() && self.targets == Targets::Food {
            return Ok(Exploration::default());
        }
        let transitions = submission.explore_pacman_states(model.get_exploration_limit())?;
        let (graph, mismatch) = StateGraph::from_class(layout, model, &transitions);
        let formatter =
            LayoutFormatter { layout, graph: &graph, entry_point, class_name, heuristic: None };
        let finding = mismatch.map(|mismatch| formatter.build_mismatch_finding(&mismatch));
        Ok(Exploration { graph: Some(graph), finding })
    }

    /// Returns the finding for the first layout on which the class of `submission` is incorrect.
    fn find_class_fault(
        &self,
        submission: &mut PythonSubmission,
        entry_point: &EntryPoint,
    ) -> Result<Option<Finding>, ExecutionError> {
        for modeled in &self.layouts {
            match self.explore_class(submission, entry_point, modeled) {
                Ok(Exploration { finding: None, .. }) => {}
                Ok(Exploration { finding, .. }) => return Ok(finding),
                Err(error) => return convert_error_to_finding(error, &modeled.layout).map(Some),
            }
        }
        Ok(None)
    }

    /// Checks the heuristic of `submission` with `evaluator` on each layout, and adds the findings to `result`.
    fn grade_heuristic(
        &self,
        evaluator: &HeuristicEvaluator,
        submission: PythonSubmission,
        entry_point: &EntryPoint,
        result: &mut TaskResult,
    ) -> Result<(), ExecutionError> {
        let default_timeout = submission.total_timeout();
        let submission = Arc::new(Mutex::new(submission));
        let class_name = &self.class_name;
        let mut results = HeuristicResults::default();
        let mut is_always_zero = true;
        // A sampled layout may time out only if another layout is checked exhaustively.
        let has_complete_layout = self.layouts.iter().any(|modeled| modeled.model.is_complete);
        for (map_index, modeled @ ModeledLayout { layout, model }) in
            self.layouts.iter().enumerate()
        {
            let is_sample = !model.is_complete;
            let is_optional = is_sample && has_complete_layout;
            let is_ignored =
                |error: &ExecutionError| is_optional && error.kind == ErrorKind::BudgetExhausted;
            let exploration = self
                .explore_class(&mut lock_ignoring_poison(&submission), entry_point, modeled)
                .map_err(
                    |error| if is_sample { convert_resource_limit_error(error) } else { error },
                );
            let student_graph = match exploration {
                Ok(Exploration { finding: Some(finding), .. })
                    if finding.severity == Severity::Total =>
                {
                    result
                        .review_flags
                        .push(message!(MessageId::FlagClassBroken, class = class_name));
                    results.findings.push(finding);
                    break;
                }
                // Wrong costs are penalized in the task for the class, and do not affect its states.
                Ok(exploration) => exploration.graph,
                // For example, a class that precomputes every tour.
                Err(error) if is_ignored(&error) => continue,
                Err(error) => {
                    results.findings.push(convert_error_to_finding(error, layout)?);
                    break;
                }
            };
            let graph = student_graph.as_ref().unwrap_or(model);
            let external = Arc::new(PacmanHeuristic::new(
                submission.clone(),
                layout,
                class_name,
                graph,
                student_graph.is_some().then(|| model.get_exploration_limit()),
                is_sample,
                if is_optional { SAMPLE_TIMEOUT } else { default_timeout },
            ));
            let definition = HeuristicDefinition::External(external.clone());
            let heuristic = Heuristic { name: "h".to_owned(), definition };
            let formatter = LayoutFormatter {
                layout,
                graph,
                entry_point,
                class_name,
                heuristic: Some(&external),
            };
            let outcome = with_space!(&*graph.map.space, |space| evaluator.evaluate_instances(
                space,
                map_index,
                &[&graph.map.instances[0]],
                &heuristic,
                &formatter,
                &mut results
            ));
            if let Err(error) = outcome
                && !is_ignored(&error)
            {
                result.findings.append(&mut results.findings);
                return Err(error);
            }
            is_always_zero &=
                lock_ignoring_poison(&external.cached_values).values().all(|&h| h == 0.0);
            if results.is_final() {
                break;
            }
        }
        if is_always_zero && results.findings.is_empty() {
            let summary = vec![message!(MessageId::PacmanTrivial)];
            results.findings.push(Finding::new(
                Fault::NotImplemented,
                Severity::Total,
                summary,
                Vec::new(),
            ));
        }
        evaluator.write_result(results, result);
        Ok(())
    }
}

impl Grader for ProblemGrader {
    fn build_criteria(&self, points: f64) -> Vec<Criterion> {
        match &self.evaluator {
            Some(evaluator) => {
                evaluator.build_criteria(points, Some((Fault::BrokenProblem, 100.0)))
            }
            None => build_class_criteria(points),
        }
    }

    fn list_public_thresholds(&self) -> Vec<Option<u64>> {
        let is_hidden: Vec<bool> =
            self.layouts.iter().map(|modeled| modeled.layout.is_hidden).collect();
        self.evaluator
            .as_ref()
            .map_or_default(|evaluator| evaluator.list_public_thresholds(&is_hidden))
    }

    fn describe_requirements(&self, entry_point: &EntryPoint) -> Vec<Message> {
        let task_id = match self.evaluator {
            Some(_) => MessageId::ContractPacmanHeuristic,
            None => MessageId::ContractPacmanProblem,
        };
        let goal_id = match self.targets {
            Targets::Corners => MessageId::ContractPacmanCorners,
            Targets::Food => MessageId::ContractPacmanFood,
        };
        let function = &entry_point.function;
        let mut messages = vec![
            message!(
                task_id,
                file = function.file,
                function = function.name,
                class = self.class_name
            ),
            message!(goal_id),
        ];
        messages.extend(describe_maps(
            &self.layouts.iter().map(|modeled| modeled.layout.get_name_and_hidden_flag()),
        ));
        messages.extend(self.evaluator.iter().flat_map(HeuristicEvaluator::describe_requirements));
        messages
    }

    fn grade_submission(
        &self,
        executor: Box<dyn Executor>,
        entry_point: &EntryPoint,
        _faulty_searches: &[FaultySearch],
        result: &mut TaskResult,
    ) -> Result<(), ExecutionError> {
        let mut submission = executor.into_python()?;
        if let Some(evaluator) = &self.evaluator {
            return self.grade_heuristic(evaluator, submission, entry_point, result);
        }
        result.findings.extend(self.find_class_fault(&mut submission, entry_point)?);
        Ok(())
    }
}
