//! Compares the solutions that a course stores with hstar's model of the game.

use super::question::Question;
use super::test_file::TestCase;
use super::unsupported::Unsupported;
use crate::executor::ACTIONS;
use crate::grade::graders::pacman::layout::{Cell, Layout, Targets, replace_symbols};
use crate::input::Source;

/// The expansion limit for one optimal tour. The stored cost of a layout that exceeds it is not compared.
const MAX_EXPANDED: u64 = 200_000;
const COST_KEYS: [&str; 3] = ["solution_cost", "solution_length", "cost"];

/// Returns the rows of the layout `text`, without blank lines and indentation.
pub fn split_rows(text: &str) -> Vec<String> {
    text.lines().map(str::trim).filter(|row| !row.is_empty()).map(str::to_owned).collect()
}

/// Returns a symbol of the layout `text` whose rules an edition may define, such as a capsule.
pub fn find_special_symbol(text: &str) -> Option<char> {
    text.chars().find(|symbol| !symbol.is_whitespace() && !"%.PG1234".contains(*symbol))
}

/// Returns true if `case` runs a search with unit costs on the position problem.
pub fn is_position_search(case: &TestCase) -> bool {
    case.test.get("costFn").is_none()
        && case.test.get("searchProblemClass").is_none_or(|class| class == "PositionSearchProblem")
}

fn read_layout(case: &TestCase, rows: &[String], targets: Targets) -> Result<Layout, Unsupported> {
    Layout::parse(&Source { path: case.path.clone(), text: rows.join("\n") }, false, targets)
        .map_err(|error| format!("in `{}`, {}", case.path.display(), error.cause()))
}

fn compare_costs(case: &TestCase, stored_cost: f64, model_cost: usize) -> Result<(), Unsupported> {
    if stored_cost == model_cost as f64 {
        return Ok(());
    }
    Err(format!(
        "`{}` has the optimal cost {stored_cost}, but with four moves of cost 1 it is {model_cost}",
        case.path.with_extension("solution").display()
    ))
}

/// Checks that the stored path of a search consists of actions, and that it is a shortest path if
/// `algorithm` is optimal.
fn check_search_path(case: &TestCase, text: &str, algorithm: &str) -> Result<(), Unsupported> {
    let Some(path) = case.solution.get("solution") else { return Ok(()) };
    let find_offset = |word: &str| {
        ACTIONS.iter().find(|(name, _)| *name == word).map(|(_, offset)| *offset).ok_or_else(|| {
            let file = case.path.with_extension("solution");
            format!("the path in `{}` has `{word}`, which is not an action", file.display())
        })
    };
    let offsets = path.split_whitespace().map(find_offset).collect::<Result<Vec<_>, _>>()?;
    let is_optimal = ["bfs", "ucs", "astar"].contains(&algorithm);
    if !is_optimal || !is_position_search(case) || find_special_symbol(text).is_some() {
        return Ok(());
    }
    let without_food = split_rows(&text.replace('.', " "));
    let layout = read_layout(case, &without_food, Targets::Food)?;
    let add_offset = |[x, y]: Cell, [dx, dy]: &Cell| [x + dx, y + dy];
    let end = offsets.iter().fold(layout.get_position(layout.get_start_state()), add_offset);
    let insert_goal = |cell, symbol| if cell == end && symbol != 'P' { '.' } else { symbol };
    let layout = read_layout(case, &replace_symbols(&without_food, insert_goal), Targets::Food)?;
    compare_costs(
        case,
        offsets.len() as f64,
        layout.get_closest_target_cost(layout.get_start_cell()),
    )
}

/// Returns `Err` if the stored solution of `case` contradicts hstar's model of `question`.
/// Returns true if it stores a tour's cost, and the model has the same.
pub fn check_stored_cost(question: &Question, case: &TestCase) -> Result<bool, Unsupported> {
    let Some(text) = case.test.get("layout") else { return Ok(false) };
    if let Question::Search { algorithm, .. } = question {
        return check_search_path(case, text, algorithm).map(|()| false);
    }
    let targets = question.get_targets().unwrap_or(Targets::Food);
    let layout = read_layout(case, &split_rows(text), targets)?;
    let Some(stored_cost) = COST_KEYS.iter().find_map(|key| case.solution.get(key)?.parse().ok())
    else {
        return Ok(false);
    };
    let model_cost = match question {
        Question::ClosestDot => Some(layout.get_closest_target_cost(layout.get_start_cell())),
        _ => layout.find_tour_cost(MAX_EXPANDED),
    };
    model_cost
        .map_or(Ok(false), |model_cost| compare_costs(case, stored_cost, model_cost).map(|()| true))
}
