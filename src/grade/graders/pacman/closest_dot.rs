//! Grades the path to the closest dot, from many starts on each layout.

use super::layout::{Cell, Layout, Targets, build_game_state_code, draw_layout, replace_symbols};
use super::layout_formatter::convert_error_to_finding;
use crate::error::Error;
use crate::execution::ExecutionError;
use crate::executor::{ACTIONS, Executor, PythonSubmission};
use crate::grade::entry_point::EntryPoint;
use crate::grade::grader::{FaultySearch, Grader};
use crate::grade::scoring::build_criterion;
use crate::grade::task_map::describe_maps;
use crate::input::Source;
use crate::record::{
    Criterion, Evidence, Fault, Finding, Message, MessageId, Severity, TaskResult, message,
};
use crate::verify::list_reachable_states;

const MAX_STARTS: usize = 32;
/// This layout is added to every task. The dot that is closer by Manhattan distance is one step farther
/// by path, which exposes a heuristic that overestimates by 20% or more.
const BUILTIN_LAYOUT: &str = "\
%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%
%.            P            %.%
%%% %%%%%%%%%%%%%%%%%%%%%%   %
%.  %%%%%%%%%%%%%%%%%%%%%%%%%%
%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%";

/// A layout with Pacman's start on one of its free cells.
struct TestCase {
    rows: Vec<String>,
    start: Cell,
    /// The length of a shortest path to the closest dot.
    distance: usize,
}

/// Tests a student's method that finds a path to the closest dot.
pub struct ClosestDotGrader {
    /// Each layout with its test cases, ordered by size.
    layouts: Vec<(Layout, Vec<TestCase>)>,
}

/// Returns test cases for up to [`MAX_STARTS`] starts on `layout`, at evenly spaced ranks of distance.
fn build_cases(layout: &Layout) -> Vec<TestCase> {
    let Some(tour) = layout.get_tour() else { return Vec::new() };
    let mut cells = list_reachable_states(tour.grid(), &[layout.get_start_cell()], usize::MAX);
    cells.retain(|cell| !tour.targets().contains(cell));
    let build_case = |&cell: &u32| {
        let start = layout.get_coordinates(cell);
        let rows = replace_symbols(&layout.rows, |position, symbol| match symbol {
            _ if position == start => 'P',
            'P' => ' ',
            _ => symbol,
        });
        TestCase { rows, start, distance: layout.get_closest_target_cost(cell) }
    };
    cells.iter().step_by(cells.len().div_ceil(MAX_STARTS)).map(build_case).collect()
}

impl TestCase {
    fn get_symbol(&self, [x, y]: Cell) -> Option<char> {
        self.rows.iter().rev().nth(y.try_into().ok()?)?.chars().nth(x.try_into().ok()?)
    }

    /// Returns the fault in `answer`, which is a list of actions or the `repr` of another value.
    fn find_fault(&self, answer: &Result<Vec<String>, String>) -> Option<(Fault, Message)> {
        let actions = match answer {
            Ok(actions) => actions,
            Err(value) => {
                return Some((
                    Fault::BrokenPath,
                    message!(MessageId::PacmanNoActions, value = value),
                ));
            }
        };
        let mut position = self.start;
        let build_message = |id: MessageId| {
            message!(
                id,
                actions = actions.join(" "),
                steps = actions.len(),
                distance = self.distance
            )
        };
        for action in actions {
            let (_, [dx, dy]) =
                ACTIONS.iter().find(|(name, _)| name == action).unwrap_or(&("", [0, 0]));
            position = [position[0] + dx, position[1] + dy];
            if self.get_symbol(position).is_none_or(|symbol| symbol == '%') {
                return Some((Fault::BrokenPath, build_message(MessageId::PacmanWall)));
            }
        }
        match self.get_symbol(position) {
            Some('.') => (actions.len() > self.distance)
                .then(|| (Fault::WrongCost, build_message(MessageId::PacmanFarther))),
            _ => Some((Fault::BrokenPath, build_message(MessageId::PacmanNoDot))),
        }
    }
}

impl ClosestDotGrader {
    /// Creates a grader for `layouts` and the built-in layout.
    pub fn new(mut layouts: Vec<Layout>) -> Result<Self, Error> {
        let source = Source { path: "built-in".into(), text: BUILTIN_LAYOUT.to_owned() };
        layouts.push(Layout::parse(&source, false, Targets::Food)?);
        layouts.sort_by_key(|layout| (layout.is_hidden, layout.rows.concat().len()));
        let add_cases = |layout| {
            let cases = build_cases(&layout);
            (layout, cases)
        };
        Ok(Self { layouts: layouts.into_iter().map(add_cases).collect() })
    }

    /// Returns the finding for the first test case that `submission` fails, with correct
    /// implementations substituted for `replaced_searches`.
    fn find_first_fault(
        &self,
        submission: &mut PythonSubmission,
        entry_point: &EntryPoint,
        replaced_searches: &[FaultySearch],
    ) -> Result<Option<Finding>, ExecutionError> {
        for (layout, cases) in &self.layouts {
            let answers = match submission.find_closest_dot_paths(
                &cases.iter().map(|case| &case.rows[..]).collect::<Vec<_>>(),
                replaced_searches,
            ) {
                Ok(answers) => answers,
                Err(error) => return convert_error_to_finding(error, layout).map(Some),
            };
            if let Some((case, (fault, summary))) = cases
                .iter()
                .zip(&answers)
                .find_map(|(case, answer)| Some((case, case.find_fault(answer)?)))
            {
                let code = format!(
                    "{}{}print({}(game))\n",
                    entry_point.format_imports(),
                    build_game_state_code(&case.rows),
                    entry_point.function.name.replace('.', "().")
                );
                let evidence = vec![message!(MessageId::Repro).into(), Evidence::Verbatim(code)];
                return Ok(Some(Finding {
                    input: vec![Evidence::Figure(Box::new(draw_layout(&case.rows)), None)],
                    is_hidden: layout.is_hidden,
                    ..Finding::new(fault, Severity::Standard, vec![summary], evidence)
                }));
            }
        }
        Ok(None)
    }
}

impl Grader for ClosestDotGrader {
    fn build_criteria(&self, points: f64) -> Vec<Criterion> {
        let penalties = [
            (Fault::BrokenPath, 100.0),
            (Fault::Crash, 100.0),
            (Fault::Timeout, 100.0),
            (Fault::OutOfMemory, 100.0),
            (Fault::WrongCost, 50.0),
        ];
        vec![build_criterion(MessageId::CriterionClosest, points, 100.0, &penalties)]
    }

    fn describe_requirements(&self, entry_point: &EntryPoint) -> Vec<Message> {
        let task_message = message!(
            MessageId::ContractPacmanClosest,
            file = entry_point.function.file,
            function = entry_point.function.name
        );
        let map_names = self.layouts.iter().map(|(layout, _)| layout.get_name_and_hidden_flag());
        [vec![task_message], describe_maps(&map_names)].concat()
    }

    fn grade_submission(
        &self,
        executor: Box<dyn Executor>,
        entry_point: &EntryPoint,
        faulty_searches: &[FaultySearch],
        result: &mut TaskResult,
    ) -> Result<(), ExecutionError> {
        let mut submission = executor.into_python()?;
        let Some(finding) = self.find_first_fault(&mut submission, entry_point, &[])? else {
            return Ok(());
        };
        submission.end_process();
        // A fault of a search that was penalized in an earlier task is not penalized again.
        if !faulty_searches.is_empty()
            && self.find_first_fault(&mut submission, entry_point, faulty_searches)?.is_none()
        {
            result.remarks.push(message!(MessageId::RemarkFaultySearch).into());
        } else {
            result.findings.push(finding);
        }
        Ok(())
    }
}
