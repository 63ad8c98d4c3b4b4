//! The node table of a best-first search: an array indexed by state id.

use std::cell::RefCell;

use crate::space::{CostBound, StateIndex, iter_set_bits};

const EXPANDED_FLAG: u32 = 1 << 31;
/// The parent id of a root node.
pub(super) const NO_PARENT: u32 = EXPANDED_FLAG - 1;
/// The number of nodes that are reset together for the next search.
const BLOCK_SIZE: usize = 16;

/// One state's entry in the table.
#[derive(Clone, Copy)]
pub(super) struct Node {
    /// The scaled cost of the best known path, or infinity if the state is unreached.
    pub g: f64,
    /// The parent's id, combined with this node's `EXPANDED_FLAG`.
    parent_and_flag: u32,
    /// The sequence number of the node's live frontier entry.
    pub sequence_number: u32,
}

impl Node {
    const UNREACHED: Self =
        Self { g: f64::INFINITY, parent_and_flag: NO_PARENT, sequence_number: 0 };

    /// Returns true if the node has been expanded at least once.
    #[inline(always)]
    pub fn is_expanded(self) -> bool {
        self.parent_and_flag & EXPANDED_FLAG != 0
    }
}

impl CostBound for Node {
    #[inline(always)]
    fn is_above(&self, scaled_cost: f64) -> bool {
        // Both values are non-negative, so comparing their bits gives the same result in fewer instructions.
        scaled_cost.to_bits() < self.g.to_bits()
    }
}

thread_local! {
    /// Reset tables of earlier searches. Allocating one for a large map takes longer than a short search.
    static TABLE_POOL: RefCell<Vec<Vec<Node>>> = const { RefCell::new(Vec::new()) };
}

/// The cost, parent and status of each state that a search has reached.
pub struct NodeTable<I> {
    /// Maps states to node ids.
    pub index: I,
    table: Vec<Node>,
    /// For a dense index, the blocks to reset before the table is returned to `TABLE_POOL`.
    dirty_blocks: Vec<bool>,
}

impl<I> NodeTable<I> {
    pub(super) fn new<T>(index: I) -> Self
    where
        I: StateIndex<T>,
    {
        let mut table =
            I::IS_DENSE.then(|| TABLE_POOL.with_borrow_mut(Vec::pop)).flatten().unwrap_or_default();
        if table.len() < index.len() {
            drop(table);
            table = vec![Node::UNREACHED; index.len()];
        }
        table.reserve(index.capacity());
        Self { dirty_blocks: vec![false; index.len().div_ceil(BLOCK_SIZE)], index, table }
    }

    /// Returns the id of `state`, adding an unreached node if it is new.
    #[inline(always)]
    pub(crate) fn insert_state<T>(&mut self, state: T) -> u32
    where
        I: StateIndex<T>,
    {
        let id = self.index.insert(state);
        if !I::IS_DENSE && id as usize == self.table.len() {
            self.table.push(Node::UNREACHED);
        }
        id
    }

    #[inline(always)]
    pub(super) fn table(&self) -> &[Node] {
        &self.table
    }

    #[inline(always)]
    pub(super) fn get_node(&self, id: u32) -> Node {
        self.table[id as usize]
    }

    /// Returns the scaled cost of the best known path to node `id`, or infinity if there is none.
    #[inline(always)]
    pub fn get_g(&self, id: u32) -> f64 {
        self.get_node(id).g
    }

    /// Returns true if node `id` has been expanded at least once.
    #[inline(always)]
    pub fn is_expanded(&self, id: u32) -> bool {
        self.get_node(id).is_expanded()
    }

    #[inline]
    pub(crate) fn get_parent(&self, id: u32) -> Option<u32> {
        Some(self.table.get(id as usize)?.parent_and_flag & !EXPANDED_FLAG)
            .filter(|&parent| parent != NO_PARENT)
    }

    /// Records a path to node `id` through `parent` with the scaled cost `g`.
    #[inline(always)]
    pub(crate) fn set_path<T>(&mut self, id: u32, g: f64, parent: u32, sequence_number: u32)
    where
        I: StateIndex<T>,
    {
        let node = &mut self.table[id as usize];
        *node = Node {
            g,
            parent_and_flag: parent | (node.parent_and_flag & EXPANDED_FLAG),
            sequence_number,
        };
        if I::IS_DENSE {
            self.dirty_blocks[id as usize / BLOCK_SIZE] = true;
        }
    }

    /// Marks node `id` as expanded, and returns its previous value.
    #[inline(always)]
    pub(super) fn close_node(&mut self, id: u32) -> Node {
        let node = self.get_node(id);
        self.table[id as usize].parent_and_flag |= EXPANDED_FLAG;
        node
    }

    pub(crate) fn mark_expanded(&mut self, id: u32) {
        self.close_node(id);
    }

    /// Returns the states from the reached node `id` back to its root.
    pub fn trace_to_root<T>(&self, id: u32) -> Vec<T>
    where
        I: StateIndex<T>,
    {
        std::iter::successors(Some(id), |&id| self.get_parent(id))
            .map(|id| self.index.get_state(id))
            .collect()
    }
}

impl<I> Drop for NodeTable<I> {
    fn drop(&mut self) {
        if self.dirty_blocks.is_empty() {
            return;
        }
        // A short search on a large map modifies few blocks, so clean blocks are skipped 64 at a time.
        let chunks = self.table.chunks_mut(64 * BLOCK_SIZE).zip(self.dirty_blocks.chunks(64));
        for (nodes, dirty_blocks) in chunks.filter(|(_, dirty_blocks)| {
            dirty_blocks.iter().fold(false, |has_dirty, is_dirty| has_dirty | is_dirty)
        }) {
            let dirty_mask = dirty_blocks
                .iter()
                .rev()
                .fold(0, |dirty_mask, &is_dirty| dirty_mask << 1 | u64::from(is_dirty));
            for block in iter_set_bits(dirty_mask) {
                match nodes[block * BLOCK_SIZE..].first_chunk_mut() {
                    Some(full_block) => *full_block = [Node::UNREACHED; BLOCK_SIZE],
                    None => nodes[block * BLOCK_SIZE..].fill(Node::UNREACHED),
                }
            }
        }
        // During thread exit the thread-local pool is unavailable, and the table is freed instead.
        let _ = TABLE_POOL.try_with(|pool| pool.borrow_mut().push(std::mem::take(&mut self.table)));
    }
}
