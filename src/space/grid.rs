//! Grids with four or eight moves and terrain costs.
//!
//! A state is the index of a cell in an array padded with walls, so each neighbor is at a fixed offset
//! and no move needs a bounds check. The legal moves of each cell are precomputed.

use std::f64::consts::SQRT_2;
use std::num::NonZeroU32;

use super::{CoordinateSystem, CostBound, CostScale, DenseIndex, Space, SuccessorVisitor};

/// The condition under which a diagonal move may pass the corner of a wall.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    strum::EnumString,
    strum::VariantNames,
    strum::Display,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum CornerCutting {
    /// Both cells adjacent to the diagonal must be free.
    #[default]
    Never,
    /// At least one cell adjacent to the diagonal must be free.
    OneSide,
    /// The move is allowed even between two walls.
    Always,
}

/// The movement rules of a grid.
#[derive(Debug, Clone, Copy)]
pub struct MoveRules {
    /// True for eight moves, false for four.
    pub has_diagonals: bool,
    /// The length of a diagonal step.
    pub diagonal_cost: f64,
    /// The rule for diagonal moves next to walls.
    pub corner_cutting: CornerCutting,
}

impl MoveRules {
    /// Down, up, right and left.
    pub const FOUR_CONNECTED: Self =
        Self { has_diagonals: false, diagonal_cost: SQRT_2, corner_cutting: CornerCutting::Never };
    /// The straight and diagonal moves, under the rules of the Moving AI benchmarks.
    pub const EIGHT_CONNECTED: Self = Self { has_diagonals: true, ..Self::FOUR_CONNECTED };
}

/// Determines from which cells a cell can be entered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TerrainKind {
    /// Cannot be entered.
    Wall,
    /// Can be entered from any free cell.
    Land,
    /// Can be entered only from water.
    Water,
}

/// One entry of a map's legend.
#[derive(Debug, Clone, Copy)]
pub struct Terrain {
    /// The character in the map file.
    pub symbol: char,
    /// Determines whether the cell can be entered.
    pub kind: TerrainKind,
    /// A move into the cell costs this value times the length of the move.
    pub cost: f64,
}

impl Terrain {
    /// Returns impassable terrain drawn as `symbol`.
    pub fn new_wall(symbol: char) -> Self {
        Self { symbol, kind: TerrainKind::Wall, cost: 0.0 }
    }

    /// Returns passable terrain drawn as `symbol`, with the cost factor `cost`.
    pub fn new_land(symbol: char, cost: f64) -> Self {
        Self { symbol, kind: TerrainKind::Land, cost }
    }
}

/// A rectangle of cells.
pub struct Grid {
    pub(super) row_count: usize,
    pub(super) column_count: usize,
    pub(super) legend: Vec<Terrain>,
    /// The index in `legend` of each cell, including the padding.
    pub(super) cells: Vec<u8>,
    pub(super) coordinates: CoordinateSystem,
    moves: MoveRules,
    stride: NonZeroU32,
    /// 2^64 divided by the stride, rounded up. Multiplying by it is much faster than dividing.
    stride_reciprocal: u64,
    offsets: [u32; 8],
    /// For each cell, a bit mask of its outgoing moves.
    outgoing_moves: Vec<u8>,
    /// For each cell, a bit mask of its incoming moves. Stored only if water makes moves asymmetric.
    incoming_moves: Option<Vec<u8>>,
    /// For each index in `legend`, the scaled costs of a straight and of a diagonal move into that terrain.
    scaled_step_costs: Box<[[f64; 2]; 256]>,
    /// The scaled costs of a straight and of a diagonal move, if all terrains have the same cost.
    uniform_step_costs: Option<[f64; 2]>,
    min_terrain_cost: f64,
    free_cell_count: usize,
    scale: CostScale,
}

impl Grid {
    /// The maximum number of cells in a map.
    pub const MAX_CELLS: usize = 50_000_000;
    /// The maximum number of terrains in a legend.
    pub const MAX_TERRAINS: usize = 255;

    /// Returns a grid with `column_count` columns. `cells` holds indices into `legend`, row by row from row 0.
    pub fn new(
        column_count: usize,
        cells: &[u8],
        mut legend: Vec<Terrain>,
        moves: MoveRules,
        coordinates: CoordinateSystem,
    ) -> Self {
        let row_count = cells.len() / column_count;
        let stride = column_count + 2;
        let mut padded = vec![legend.len() as u8; (row_count + 2) * stride];
        legend.push(Terrain::new_wall(' '));
        for (row, line) in cells.chunks(column_count).enumerate() {
            padded[(row + 1) * stride + 1..][..column_count].copy_from_slice(line);
        }
        let mut cell_counts = [0; 256];
        for &cell in cells {
            cell_counts[usize::from(cell)] += 1;
        }
        let list_passable_terrains = || {
            legend
                .iter()
                .zip(cell_counts)
                .filter(|(terrain, count)| terrain.kind != TerrainKind::Wall && *count > 0)
        };
        let lengths = [1.0, if moves.has_diagonals { moves.diagonal_cost } else { 1.0 }];
        let edge_costs: Vec<f64> = list_passable_terrains()
            .flat_map(|(terrain, _)| lengths.map(|length| length * terrain.cost))
            .collect();
        let scale = CostScale::new_fixed_point(&edge_costs);
        let scale_step_costs = |cost: f64| lengths.map(|length| scale.scale_cost(length * cost));
        let min_terrain_cost =
            list_passable_terrains().map(|(terrain, _)| terrain.cost).fold(f64::INFINITY, f64::min);
        let down = stride as i32;
        let offsets = [down, -down, 1, -1, down + 1, -down - 1, down - 1, -down + 1]
            .map(|offset| offset as u32);
        let kinds: Vec<TerrainKind> =
            padded.iter().map(|&cell| legend[usize::from(cell)].kind).collect();
        let outgoing_moves = compute_outgoing_moves(&kinds, stride, moves);
        let has_water =
            list_passable_terrains().any(|(terrain, _)| terrain.kind == TerrainKind::Water);
        Self {
            incoming_moves: has_water.then(|| compute_incoming_moves(&outgoing_moves, offsets)),
            scaled_step_costs: Box::new(std::array::from_fn(|index| {
                scale_step_costs(legend.get(index).map_or(0.0, |terrain| terrain.cost))
            })),
            uniform_step_costs: list_passable_terrains()
                .all(|(terrain, _)| terrain.cost == min_terrain_cost)
                .then(|| scale_step_costs(min_terrain_cost)),
            free_cell_count: list_passable_terrains().map(|(_, count)| count).sum(),
            stride: NonZeroU32::MIN.saturating_add(column_count as u32 + 1),
            stride_reciprocal: u64::MAX / stride as u64 + 1,
            cells: padded,
            row_count,
            column_count,
            legend,
            coordinates,
            moves,
            offsets,
            outgoing_moves,
            min_terrain_cost,
            scale,
        }
    }

    /// Returns the state at the zero-based `row` and `column`.
    pub fn get_cell(&self, row: usize, column: usize) -> u32 {
        (row as u32 + 1) * self.stride.get() + column as u32 + 1
    }

    /// Returns the row and column of `cell`.
    #[inline(always)]
    pub fn get_position(&self, cell: u32) -> [i32; 2] {
        let row = ((u128::from(cell) * u128::from(self.stride_reciprocal)) >> 64) as u32;
        [row as i32 - 1, (cell - row * self.stride.get()) as i32 - 1]
    }

    /// Returns the number of rows and the number of columns.
    #[inline(always)]
    pub fn get_dimensions(&self) -> [usize; 2] {
        [self.row_count, self.column_count]
    }

    pub fn moves(&self) -> MoveRules {
        self.moves
    }

    /// Returns the minimum cost of a straight move.
    pub fn min_terrain_cost(&self) -> f64 {
        self.min_terrain_cost
    }

    pub(super) fn get_terrain(&self, cell: u32) -> Terrain {
        self.legend[usize::from(self.cells[cell as usize])]
    }

    #[inline(always)]
    fn get_step_costs(&self, cell: u32) -> &[f64; 2] {
        &self.scaled_step_costs[usize::from(self.cells[cell as usize])]
    }

    /// Passes the neighbors of `cell` in `legal_moves` to `visitor`, and returns the number of legal moves.
    /// All neighbors are filtered without branching first, because a branch per neighbor is poorly predicted.
    #[inline(always)]
    fn visit_neighbors<'a>(
        &self,
        cell: u32,
        legal_moves: u8,
        visitor: &mut impl SuccessorVisitor<u32>,
        get_step_costs: impl Fn(u32) -> &'a [f64; 2],
    ) -> u32 {
        let get_neighbor = |direction: usize| cell.wrapping_add(self.offsets[direction]);
        let mut remaining_moves = u32::from(legal_moves);
        if let Some(filter) = visitor.get_filter() {
            let stride = self.stride.get() as usize;
            let bounds = &filter.bounds[cell as usize - stride - 1..][..2 * stride + 3];
            let neighbor_indices =
                [2 * stride + 1, 1, stride + 2, stride, 2 * stride + 2, 0, 2 * stride, 2];
            let mut accepted_moves = 0;
            for direction in [7, 6, 5, 4, 3, 2, 1, 0] {
                let path_cost =
                    filter.source_cost + get_step_costs(get_neighbor(direction))[direction / 4];
                accepted_moves = 2 * accepted_moves
                    + u32::from(bounds[neighbor_indices[direction]].is_above(path_cost));
            }
            remaining_moves &= accepted_moves;
        }
        while remaining_moves != 0 {
            let direction = remaining_moves.trailing_zeros() as usize % 8;
            visitor.visit_successor(
                get_neighbor(direction),
                get_step_costs(get_neighbor(direction))[direction / 4],
            );
            remaining_moves &= remaining_moves - 1;
        }
        MOVE_COUNTS[usize::from(legal_moves)].into()
    }
}

/// The population count of each byte. Baseline x86-64 has no `popcnt` instruction.
const MOVE_COUNTS: [u8; 256] = {
    let mut counts = [0; 256];
    let mut legal_moves = 0;
    while legal_moves < 256 {
        counts[legal_moves] = legal_moves.count_ones() as u8;
        legal_moves += 1;
    }
    counts
};

/// Returns a mask of the legal moves out of each cell, with bits in the order of `Grid::offsets`.
fn compute_outgoing_moves(kinds: &[TerrainKind], stride: usize, moves: MoveRules) -> Vec<u8> {
    let down = stride as isize;
    let straight = [(down, 0), (-down, 0), (0, 1), (0, -1)];
    let diagonal = [(down, 1), (-down, -1), (down, -1), (-down, 1)];
    let directions =
        straight.into_iter().chain(diagonal).take(if moves.has_diagonals { 8 } else { 4 });
    let min_free_sides = match moves.corner_cutting {
        CornerCutting::Never => 2,
        CornerCutting::OneSide => 1,
        CornerCutting::Always => 0,
    };
    let mut outgoing_moves = vec![0; kinds.len()];
    let first = stride + 1;
    let cell_count = kinds.len() - 2 * (stride + 1);
    let get_shifted_kinds =
        |offset: isize| &kinds[first.wrapping_add_signed(offset)..][..cell_count];
    for (bit, (vertical, horizontal)) in directions.enumerate() {
        let required_side_count = if bit < 4 { 0 } else { min_free_sides };
        let endpoints = get_shifted_kinds(0).iter().zip(get_shifted_kinds(vertical + horizontal));
        let sides = get_shifted_kinds(vertical).iter().zip(get_shifted_kinds(horizontal));
        for ((move_mask, (&from, &to)), (&a, &b)) in
            outgoing_moves[first..].iter_mut().zip(endpoints).zip(sides)
        {
            let can_enter = from != TerrainKind::Wall && (to == TerrainKind::Land || to == from);
            *move_mask |= u8::from(
                can_enter & (u8::from(a == to) + u8::from(b == to) >= required_side_count),
            ) << bit;
        }
    }
    outgoing_moves
}

/// Returns a mask of the legal moves into each cell, by reversing `outgoing_moves`.
fn compute_incoming_moves(outgoing_moves: &[u8], offsets: [u32; 8]) -> Vec<u8> {
    let mut incoming_moves = vec![0; outgoing_moves.len()];
    for (cell, &legal_moves) in outgoing_moves.iter().enumerate() {
        for direction in (0..8).filter(|direction| legal_moves >> direction & 1 == 1) {
            // Opposite directions are adjacent in `offsets`.
            incoming_moves[(cell as u32).wrapping_add(offsets[direction]) as usize] |=
                1 << (direction ^ 1);
        }
    }
    incoming_moves
}

impl Space for Grid {
    type State = u32;
    type Index = DenseIndex;

    fn create_index(&self) -> DenseIndex {
        DenseIndex(self.cells.len())
    }

    fn scale(&self) -> &CostScale {
        &self.scale
    }

    #[inline(always)]
    fn visit_successors(&self, cell: u32, visitor: &mut impl SuccessorVisitor<u32>) -> u32 {
        let legal_moves = self.outgoing_moves[cell as usize];
        match &self.uniform_step_costs {
            Some(step_costs) => self.visit_neighbors(cell, legal_moves, visitor, |_| step_costs),
            None => {
                self.visit_neighbors(cell, legal_moves, visitor, |next| self.get_step_costs(next))
            }
        }
    }

    #[inline(always)]
    fn visit_predecessors(&self, cell: u32, visitor: &mut impl SuccessorVisitor<u32>) -> u32 {
        let legal_moves =
            self.incoming_moves.as_ref().unwrap_or(&self.outgoing_moves)[cell as usize];
        let step_costs =
            self.uniform_step_costs.as_ref().unwrap_or_else(|| self.get_step_costs(cell));
        self.visit_neighbors(cell, legal_moves, visitor, |_| step_costs)
    }

    fn has_integer_costs(&self) -> bool {
        self.scale.has_integer_range_for(self.free_cell_count)
    }

    fn count_states(&self) -> u128 {
        self.free_cell_count as u128
    }

    #[inline]
    fn contains(&self, cell: u32) -> bool {
        self.outgoing_moves[cell as usize] != 0 || self.get_terrain(cell).kind != TerrainKind::Wall
    }

    fn may_reach(&self, start: u32, goal: u32) -> bool {
        self.contains(start) && self.contains(goal)
    }
}
