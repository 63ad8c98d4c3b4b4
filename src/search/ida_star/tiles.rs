//! The IDA* search tree for the 15-puzzle with an incremental heuristic.
//!
//! A branch on whether a child is within the bound would be poorly predicted. So every child is written
//! to the stack, and only the stack length depends on the bound.

use super::tree_search::{SearchTree, search_tree};
use crate::heuristic::{IncrementalHeuristic, TileHeuristic};
use crate::record::Status;
use crate::search::{Query, SearchBudget, SearchResult};
use crate::space::{PackedBoard, Space, State, list_blank_moves};

/// A move, encoded as the blank's new cell times 16 plus its old cell.
type MoveCode = u8;

/// The cost of a padding move, which exceeds every bound.
const ILLEGAL_MOVE_COST: u8 = 200;

#[derive(Clone, Copy, Default)]
struct Move {
    code: MoveCode,
    /// The bit offset of the moved tile in the board.
    shift: u8,
    cost: u8,
    /// The number of successors of the parent board.
    successor_count: u8,
}

#[derive(Clone, Copy)]
struct Node<M> {
    board: u64,
    memo: M,
    /// The bound minus f.
    slack: i32,
    move_code: MoveCode,
    depth: u8,
}

/// The search tree of the 15-puzzle. A byte can index its stack, because an optimal solution has at most
/// 80 moves and each move leaves at most two siblings on the stack.
struct TileTree<'a, H: IncrementalHeuristic> {
    heuristic: &'a H,
    /// For each move code, the following moves that do not undo it.
    moves: &'a [[Move; 4]; 256],
    stack: &'a mut [Node<H::Memo>; 256],
    path: &'a mut [u64; 256],
    root: Node<H::Memo>,
    stack_len: u8,
    depth: u8,
    /// The slack of the pruned child that is closest to the bound. As a `u32`, it is the largest of all slacks.
    max_negative_slack: u32,
}

/// Runs IDA* from the start of `query` to the single goal of `tile_heuristic`.
pub fn search_tiles<S: Space>(
    space: &S,
    query: &Query<S::State>,
    tile_heuristic: &TileHeuristic,
    budget: SearchBudget,
) -> SearchResult<S::State> {
    match tile_heuristic {
        TileHeuristic::DeltaTable(table) => search_with_heuristic(space, query, &**table, budget),
        TileHeuristic::PatternDatabase(pattern_database) => {
            search_with_heuristic(space, query, *pattern_database, budget)
        }
    }
}

fn search_with_heuristic<S: Space, H: IncrementalHeuristic>(
    space: &S,
    query: &Query<S::State>,
    heuristic: &H,
    budget: SearchBudget,
) -> SearchResult<S::State> {
    let board = query.start.into() as u64;
    let moves = std::array::from_fn(|move_code| {
        let blank = move_code / 16;
        let previous_blank = move_code % 16;
        let list_destinations = || list_blank_moves(4, blank);
        let make_move = |cell: usize, cost| Move {
            code: (16 * cell + blank) as u8,
            shift: 4 * cell as u8,
            cost,
            successor_count: list_destinations().count() as u8,
        };
        let mut destinations = list_destinations().filter(|&cell| cell != previous_blank);
        std::array::from_fn(|_| {
            destinations
                .next()
                .map_or(make_move(blank, ILLEGAL_MOVE_COST), |cell| make_move(cell, 1))
        })
    });
    let root = Node {
        board,
        memo: heuristic.create_memo(board),
        slack: 0,
        move_code: 17 * board.find_blank() as u8,
        depth: 0,
    };
    let tree = TileTree {
        heuristic,
        moves: &moves,
        stack: &mut [root; 256],
        path: &mut [0; 256],
        root,
        stack_len: 0,
        depth: 0,
        max_negative_slack: 0,
    };
    search_tree(space, query, tree, budget)
}

impl<H: IncrementalHeuristic> TileTree<'_, H> {
    #[inline(always)]
    fn push_child(&mut self, node: &Node<H::Memo>, tile_move: Move) {
        let tile = node.board >> tile_move.shift & 15;
        let (memo, h_delta) = self.heuristic.apply_move(node.memo, tile as usize, tile_move.code);
        let slack = node.slack - i32::from(tile_move.cost) - h_delta;
        let board = node.board ^ tile << tile_move.shift ^ tile << (4 * (node.move_code >> 4));
        self.stack[usize::from(self.stack_len)] =
            Node { board, memo, slack, move_code: tile_move.code, depth: node.depth + 1 };
        self.stack_len += u8::from(slack >= 0);
        self.max_negative_slack = self.max_negative_slack.max(slack as u32);
    }
}

impl<T: State, H: IncrementalHeuristic> SearchTree<T> for TileTree<'_, H> {
    type Node = Node<H::Memo>;

    #[inline(always)]
    fn start_iteration(&mut self) -> Result<(), Status> {
        self.root.slack -= std::mem::take(&mut self.max_negative_slack) as i32;
        self.stack[0] = self.root;
        self.stack_len = 1;
        Ok(())
    }

    #[inline(always)]
    fn pop_node(&mut self) -> Option<(Self::Node, T)> {
        self.stack_len = self.stack_len.checked_sub(1)?;
        let node = self.stack[usize::from(self.stack_len)];
        self.path[usize::from(node.depth)] = node.board;
        self.depth = node.depth;
        Some((node, T::from_packed(node.board.into())))
    }

    #[inline(always)]
    fn expand_node(&mut self, node: Self::Node) -> u32 {
        let moves = &self.moves[usize::from(node.move_code)];
        if node.depth == 0 {
            self.push_child(&node, moves[3]);
        }
        self.push_child(&node, moves[2]);
        self.push_child(&node, moves[1]);
        self.push_child(&node, moves[0]);
        moves[0].successor_count.into()
    }

    #[inline(always)]
    fn count_stored_nodes(&self) -> usize {
        usize::from(self.stack_len) + usize::from(self.depth) + 1
    }

    #[inline(always)]
    fn take_goal_path(&mut self, node: Self::Node) -> Vec<T> {
        self.path[..=usize::from(node.depth)]
            .iter()
            .map(|&board| T::from_packed(board.into()))
            .collect()
    }
}
