//! The problem of visiting every target cell of a grid in any order, as in warehouse order picking.
//!
//! A state is a cell and the set of remaining targets. A tour ends on its last target.

use super::{CostScale, Grid, HashIndex, Space, StateFormat, SuccessorVisitor, iter_set_bits};
use crate::error::{Error, Result};
use crate::record::{Geometry, Label};
use crate::text::format_count;

/// A grid, a start cell, and the target cells to visit.
pub struct Tour {
    grid: Grid,
    start: u32,
    targets: Vec<u32>,
    /// For each cell, the bit of its target, or 0 if it is not a target.
    target_bits: Vec<u64>,
    /// For each cell that is not a target, its index in `region_targets`.
    region_indices: Vec<u32>,
    /// For each connected component of free non-target cells, the bit set of the targets that border it.
    region_targets: Vec<u64>,
    /// For each target, the bit set of the targets that are reachable from it without crossing another.
    adjacent_targets: Vec<u64>,
    /// For each target, the cost to it from each cell.
    costs: Vec<Vec<f64>>,
}

impl Tour {
    pub const MAX_TARGETS: usize = 64;

    /// Returns the tour of `targets` from `start`, which must reach all of them. `costs` holds, for each target,
    /// the cost to it from each cell. Every move on `grid` must be reversible.
    pub fn new(grid: Grid, start: u32, targets: Vec<u32>, costs: Vec<Vec<f64>>) -> Self {
        let cell_count = costs[0].len();
        let mut target_bits = vec![0; cell_count];
        for (index, &target) in targets.iter().enumerate() {
            target_bits[target as usize] = 1 << index;
        }
        let mut region_indices = vec![0; cell_count];
        let mut region_targets = vec![0];
        for seed_cell in
            (0..cell_count).filter(|&cell| target_bits[cell] == 0 && grid.contains(cell as u32))
        {
            let mut bordering_targets = 0;
            let mut stack = Vec::new();
            if region_indices[seed_cell] == 0 {
                region_indices[seed_cell] = region_targets.len() as u32;
                stack.push(seed_cell as u32);
                while let Some(cell) = stack.pop() {
                    grid.visit_successors(cell, &mut |next: u32, _| {
                        bordering_targets |= target_bits[next as usize];
                        if target_bits[next as usize] == 0 && region_indices[next as usize] == 0 {
                            region_indices[next as usize] = region_targets.len() as u32;
                            stack.push(next);
                        }
                    });
                }
                region_targets.push(bordering_targets);
            }
        }
        let find_adjacent_targets = |&target: &u32| {
            let mut bits = 0;
            grid.visit_successors(target, &mut |next: u32, _| {
                bits |= target_bits[next as usize]
                    | region_targets[region_indices[next as usize] as usize];
            });
            bits
        };
        Self {
            adjacent_targets: targets.iter().map(find_adjacent_targets).collect(),
            grid,
            start,
            targets,
            target_bits,
            region_indices,
            region_targets,
            costs,
        }
    }

    /// Returns the state on `cell` with the bit set `remaining` of unvisited targets.
    #[inline(always)]
    pub fn pack_state(cell: u32, remaining: u64) -> u128 {
        u128::from(remaining) << 32 | u128::from(cell)
    }

    /// Returns the cell of `state` and the bit set of its remaining targets.
    #[inline(always)]
    pub fn unpack_state(state: u128) -> (u32, u64) {
        (state as u32, (state >> 32) as u64)
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Returns the target cells.
    pub fn targets(&self) -> &[u32] {
        &self.targets
    }

    fn get_all_targets_mask(&self) -> u64 {
        u64::MAX >> (64 - self.targets.len())
    }

    /// Returns the state on the start cell with all targets remaining.
    pub fn get_start_state(&self) -> u128 {
        Self::pack_state(self.start, self.get_all_targets_mask())
    }

    /// Returns the reachable states with no remaining target.
    pub fn list_goal_states(&self) -> Vec<u128> {
        self.targets
            .iter()
            .map(|&target| Self::pack_state(target, 0))
            .filter(|&goal| self.contains(goal))
            .collect()
    }

    /// Returns the optimal cost from `cell` to the target with index `target`.
    #[inline(always)]
    pub fn get_cost_to_target(&self, cell: u32, target: usize) -> f64 {
        self.costs[target][cell as usize]
    }

    /// Returns true if a path from the start can visit the targets in `visited` and no others.
    fn can_visit_exactly(&self, visited: u64) -> bool {
        let mut reached = 0;
        let mut next =
            self.region_targets[self.region_indices[self.start as usize] as usize] & visited;
        while next != 0 {
            reached |= next;
            next = iter_set_bits(next).fold(0, |bits, target| bits | self.adjacent_targets[target])
                & visited
                & !reached;
        }
        reached == visited
    }
}

impl Space for Tour {
    type State = u128;
    type Index = HashIndex<u128>;

    fn create_index(&self) -> HashIndex<u128> {
        HashIndex::default()
    }

    fn scale(&self) -> &CostScale {
        self.grid.scale()
    }

    #[inline(always)]
    fn visit_successors(&self, state: u128, visitor: &mut impl SuccessorVisitor<u128>) -> u32 {
        let (cell, remaining) = Self::unpack_state(state);
        if remaining == 0 {
            return 0;
        }
        self.grid.visit_successors(cell, &mut |next: u32, scaled_cost| {
            visitor.visit_successor(
                Self::pack_state(next, remaining & !self.target_bits[next as usize]),
                scaled_cost,
            );
        })
    }

    fn visit_predecessors(&self, state: u128, visitor: &mut impl SuccessorVisitor<u128>) -> u32 {
        let (cell, remaining) = Self::unpack_state(state);
        let mut edge_count = 0;
        let current_bit = self.target_bits[cell as usize];
        self.grid.visit_predecessors(cell, &mut |previous_cell: u32, scaled_cost| {
            for previous_remaining in [remaining, remaining | current_bit]
                .into_iter()
                .take(if current_bit == 0 { 1 } else { 2 })
            {
                if previous_remaining != 0
                    && self.contains(Self::pack_state(previous_cell, previous_remaining))
                {
                    visitor.visit_successor(
                        Self::pack_state(previous_cell, previous_remaining),
                        scaled_cost,
                    );
                    edge_count += 1;
                }
            }
        });
        edge_count
    }

    /// Returns an upper bound. A check determines how many states are reachable from the start.
    fn count_states(&self) -> u128 {
        self.grid.count_states() << self.targets.len()
    }

    fn get_exact_state_count(&self) -> Option<u128> {
        None
    }

    /// Returns true if `state` is reachable from the start. Heuristics are not checked on other states.
    fn contains(&self, state: u128) -> bool {
        let (cell, remaining) = Self::unpack_state(state);
        let visited = self.get_all_targets_mask() & !remaining;
        let current_bit = self.target_bits[cell as usize];
        let region = self.region_indices[cell as usize];
        if remaining == 0 {
            return current_bit != 0
                && self.can_visit_exactly(visited)
                && self.can_visit_exactly(visited & !current_bit);
        }
        let is_cell_reachable = (current_bit | self.region_targets[region as usize]) & visited != 0
            || region == self.region_indices[self.start as usize];
        is_cell_reachable && self.can_visit_exactly(visited)
    }
}

impl StateFormat for Tour {
    fn get_label(&self, state: u128) -> Label {
        let (cell, remaining) = Self::unpack_state(state);
        let remaining_targets = iter_set_bits(remaining)
            .map(|target| self.grid.get_coordinates(self.targets[target]))
            .collect();
        Label::Tour { cell: self.grid.get_coordinates(cell), remaining_targets }
    }

    fn parse_state(&self, text: &str) -> Result<u128> {
        let make_error = || {
            Error::new(format!("`{text}` is not a state of this tour")).with_help(
                "write the cell and then the remaining targets: `(0, 0) with (0, 2) (1, 1) left`",
            )
        };
        let numbers: Vec<&str> =
            text.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty()).collect();
        let cells = numbers
            .chunks(2)
            .map(|pair| self.grid.parse_state(&pair.join(",")))
            .collect::<Result<Vec<u32>>>()?;
        let (&cell, target_cells) = cells.split_first().ok_or_else(make_error)?;
        let remaining = target_cells.iter().try_fold(0, |bits, &target| {
            Some(self.target_bits[target as usize]).filter(|&bit| bit != 0).map(|bit| bits | bit)
        });
        remaining
            .map(|remaining| Self::pack_state(cell, remaining))
            .filter(|&state| self.contains(state))
            .ok_or_else(make_error)
    }

    fn describe_space(&self) -> String {
        format!(
            "tour of {}, {}",
            format_count(self.targets.len(), "target"),
            self.grid.describe_space()
        )
    }

    /// Draws as `T` the remaining targets of the first state whose marker is a letter.
    fn draw_ascii(&self, markers: &[(u128, char)]) -> Option<String> {
        let (letters, path): (Vec<_>, Vec<_>) = markers
            .iter()
            .filter(|(_, symbol)| *symbol != 'G')
            .partition(|(_, symbol)| symbol.is_alphabetic());
        let remaining = letters
            .first()
            .map_or(self.get_all_targets_mask(), |&&(state, _)| Self::unpack_state(state).1);
        let to_cell_marker =
            |&(state, symbol): &(u128, char)| (Self::unpack_state(state).0, symbol);
        let targets = iter_set_bits(remaining).map(|target| (self.targets[target], 'T'));
        self.grid.draw_ascii(
            &path
                .into_iter()
                .map(to_cell_marker)
                .chain(targets)
                .chain(letters.into_iter().map(to_cell_marker))
                .collect::<Vec<_>>(),
        )
    }

    fn build_geometry(&self, markers: &[(u128, char)]) -> Geometry {
        self.grid.build_geometry(
            &markers
                .iter()
                .map(|&(state, symbol)| (Self::unpack_state(state).0, symbol))
                .collect::<Vec<_>>(),
        )
    }

    fn hash_contents(&self, hasher: &mut blake3::Hasher) {
        self.grid
            .hash_contents(hasher.update(format!("{:?}", (self.start, &self.targets)).as_bytes()));
    }

    fn hash_costs(&self, hasher: &mut blake3::Hasher) {
        hasher.update(b"tour");
        self.grid.hash_costs(hasher);
    }
}
