//! A Pacman layout, and its state space of visiting every target.

use std::sync::Arc;

use crate::error::Result;
use crate::executor::ACTIONS;
use crate::executor::states::format_python_string;
use crate::heuristic::Domain;
use crate::input::{self, Instance, Options, Source};
use crate::record::{CoordinateSystem, Figure, Geometry, GridGeometry, Label};
use crate::search::run_astar;
use crate::space::{AnySpace, PackedState, StateFormat, Tour};

/// The cells that must be visited.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Targets {
    Corners,
    Food,
}

/// The coordinates `[x, y]`, with the origin at the bottom left.
pub type Cell = [i32; 2];

/// A maze of the Pacman project, with the targets that a task requires Pacman to visit.
pub struct Layout {
    pub name: String,
    pub is_hidden: bool,
    pub rows: Vec<String>,
    /// `None` if there is no target, so that the start is the only state.
    pub space: Option<Arc<AnySpace>>,
}

/// Returns `rows` with each symbol replaced by `replace_symbol(cell, symbol)`.
pub fn replace_symbols(
    rows: &[String],
    replace_symbol: impl Fn(Cell, char) -> char,
) -> Vec<String> {
    let replace_row = |(y, text): (i32, &String)| {
        (0..).zip(text.chars()).map(|(x, original)| replace_symbol([x, y], original)).collect()
    };
    (0..rows.len() as i32).rev().zip(rows).map(replace_row).collect()
}

/// Returns Python code that creates the game state of the layout `rows`.
pub fn build_game_state_code(rows: &[String]) -> String {
    let lines: String = rows
        .iter()
        .flat_map(|row| ["    ".to_owned(), format_python_string(row), ",\n".to_owned()])
        .collect();
    format!(
        "import layout, pacman\n\ngame = pacman.GameState()\ngame.initialize(layout.Layout([\n{lines}]), 0)\n"
    )
}

impl Layout {
    /// Parses the layout in `source`, on which Pacman must visit `targets`.
    pub fn parse(source: &Source, is_hidden: bool, targets: Targets) -> Result<Self> {
        let rows: Vec<String> = source.iter_lines().map(str::to_owned).collect();
        let max_x = rows[0].chars().count() as i32 - 2;
        let max_y = rows.len() as i32 - 2;
        let is_target = |[x, y]: Cell, symbol| {
            if targets == Targets::Food {
                symbol == '.'
            } else {
                [1, max_x].contains(&x) && [1, max_y].contains(&y)
            }
        };
        // `!` marks a target on a wall or on the start, which is invalid.
        let text = replace_symbols(&rows, |cell, symbol| match symbol {
            '%' | 'P' if is_target(cell, symbol) => '!',
            '%' | 'P' => symbol,
            _ if is_target(cell, symbol) => '.',
            _ => ' ',
        });
        let text = text.join("\n");
        if text.contains('!')
            || text.matches('P').count() != 1
            || rows.iter().any(|row| row.chars().count() as i32 != max_x + 2)
        {
            return Err(source.make_error("Pacman cannot play on this layout").with_help(
                "it needs rows of equal length and exactly one `P`; for corners, all four must be free",
            ));
        }
        let options = Options {
            format_name: Some("pacman".to_owned()),
            target_symbol: Some('.'),
            ..Options::default()
        };
        let map = text
            .contains('.')
            .then(|| input::parse_map(&Source { path: source.path.clone(), text }, &options))
            .transpose()?;
        Ok(Self { name: source.get_file_name(), is_hidden, rows, space: map.map(|map| map.space) })
    }

    /// Returns the layout's name and whether it is hidden, for the rubric.
    pub fn get_name_and_hidden_flag(&self) -> (&str, bool) {
        (&self.name, self.is_hidden)
    }

    /// Returns the cost of an optimal tour of the targets, or `None` if A* needs more than
    /// `max_expanded` expansions to find one.
    pub fn find_tour_cost(&self, max_expanded: u64) -> Option<usize> {
        let Some(tour) = self.get_tour() else { return Some(0) };
        let instance = Instance {
            number: 1,
            start: Some(tour.get_start_state()),
            goals: tour.list_goal_states(),
            published_cost: None,
        };
        let heuristic = tour.select_consistent_builtin().into();
        let outcome = run_astar(tour, &instance.to_query(), &heuristic, max_expanded);
        outcome.path.len().checked_sub(1)
    }

    /// Returns the optimal cost from the grid's `cell` to the closest target, or 0 if there is no target.
    pub fn get_closest_target_cost(&self, cell: u32) -> usize {
        let costs = self.get_tour().into_iter().flat_map(|tour| {
            (0..tour.targets().len())
                .map(move |target| tour.get_cost_to_target(cell, target) as usize)
        });
        costs.min().unwrap_or(0)
    }

    /// Returns the grid's cell on which Pacman starts.
    pub fn get_start_cell(&self) -> u32 {
        Tour::unpack_state(self.get_start_state()).0
    }

    /// Returns the state space, or `None` if there is no target.
    pub fn get_tour(&self) -> Option<&Tour> {
        if let AnySpace::Tour(tour) = self.space.as_deref()? { Some(tour) } else { None }
    }

    pub fn get_start_state(&self) -> PackedState {
        self.get_tour().map_or(0, Tour::get_start_state)
    }

    /// Returns the coordinates of the grid's `cell`, or those of the start if there is no target.
    pub fn get_coordinates(&self, cell: u32) -> Cell {
        if let Some(Label::Cell(cell)) = self.get_tour().map(|tour| tour.grid().get_label(cell)) {
            return cell;
        }
        let row = self.rows.iter().position(|row| row.contains('P')).unwrap_or(0);
        [self.rows[row].find('P').unwrap_or(0) as i32, (self.rows.len() - 1 - row) as i32]
    }

    /// Returns Pacman's position in `state`.
    pub fn get_position(&self, state: PackedState) -> Cell {
        self.get_coordinates(Tour::unpack_state(state).0)
    }

    /// Returns the targets, in the order of their bits in a state.
    pub fn list_targets(&self) -> Vec<Cell> {
        self.get_tour()
            .iter()
            .flat_map(|tour| tour.targets())
            .map(|&target| self.get_coordinates(target))
            .collect()
    }

    /// Returns each move from `state`: its index in `ACTIONS`, and the successor.
    pub fn list_moves(&self, state: PackedState) -> Vec<(usize, PackedState)> {
        let [x, y] = self.get_position(state);
        let find_action = |next: PackedState| {
            ACTIONS.iter().position(|(_, [dx, dy])| [x + dx, y + dy] == self.get_position(next))
        };
        self.space
            .iter()
            .flat_map(|space| space.list_successors(state))
            .filter_map(|(next, _)| Some((find_action(next)?, next)))
            .collect()
    }
}

/// Returns a figure of the layout `rows`, with Pacman and the dots.
pub fn draw_layout(rows: &[String]) -> Figure {
    let geometry = GridGeometry::from_rows(rows, CoordinateSystem::FromBottom, |symbol, _| {
        (symbol != '%').then_some(1.0)
    });
    let cells = (0..).zip(rows.iter().rev()).flat_map(|(row, symbols)| {
        (0..).zip(symbols.chars()).map(move |(column, symbol)| (Label::Cell([column, row]), symbol))
    });
    Figure::new(Geometry::Grid(geometry), cells.filter(|(_, symbol)| "P.".contains(*symbol)))
}
