//! The IDA* search tree for any space and heuristic, with support for an observer.
//!
//! In a dense space it skips states on the current path, so a zero-cost cycle cannot cause an infinite loop.
//! In other spaces it skips only the parent. On boards that suffices: every move costs 1 and the shortest cycle
//! has twelve moves.

use super::tree_search::SearchTree;
use crate::heuristic::HeuristicFunction;
use crate::record::{Status, SuccessorStatus, TracedSuccessor};
use crate::search::SearchObserver;
use crate::space::{Space, StateIndex, StateSet, SuccessorVisitor};

#[derive(Clone, Copy)]
pub struct Node<T> {
    state: T,
    /// The scaled path cost.
    g: f64,
    h: f64,
    depth: usize,
}

pub struct GenericTree<'a, S: Space, H, O> {
    space: &'a S,
    heuristic: &'a H,
    observer: &'a mut O,
    stack: Vec<Node<S::State>>,
    path: Vec<S::State>,
    on_path: StateSet<S::Index>,
    /// The node being expanded, and its parent state.
    current: (Node<S::State>, S::State),
    root: Node<S::State>,
    bound: f64,
    /// The minimum f above the bound, or NaN once any f has been NaN.
    next_bound: Option<f64>,
}

impl<'a, S: Space, H: HeuristicFunction<S::State>, O> GenericTree<'a, S, H, O> {
    pub fn new(space: &'a S, start: S::State, heuristic: &'a H, observer: &'a mut O) -> Self {
        let root = Node { state: start, g: 0.0, h: heuristic.estimate_cost(start), depth: 0 };
        Self {
            space,
            heuristic,
            observer,
            stack: Vec::new(),
            path: Vec::new(),
            on_path: StateSet::new(space.create_index()),
            current: (root, start),
            root,
            bound: 0.0,
            next_bound: Some(space.scale().scale_cost(root.h)),
        }
    }
}

impl<S: Space, H: HeuristicFunction<S::State>, O: SearchObserver<S::State>> SearchTree<S::State>
    for GenericTree<'_, S, H, O>
{
    type Node = Node<S::State>;

    fn start_iteration(&mut self) -> Result<(), Status> {
        self.bound = self.next_bound.take().ok_or(Status::NoPath)?;
        if self.bound.is_nan() {
            return Err(Status::InvalidHeuristic);
        }
        self.observer.on_iteration(self.space.scale().unscale_cost(self.bound));
        self.stack.push(self.root);
        Ok(())
    }

    #[inline(always)]
    fn count_stored_nodes(&self) -> usize {
        self.stack.len() + self.path.len()
    }

    #[inline(always)]
    fn has_nan_value(&self) -> bool {
        self.next_bound.is_some_and(f64::is_nan)
    }

    fn take_goal_path(&mut self, node: Self::Node) -> Vec<S::State> {
        self.observer.on_pop(true, || [self.space.scale().unscale_cost(node.g), node.h]);
        self.observer.on_goal(node.state);
        std::mem::take(&mut self.path)
    }

    #[inline(always)]
    fn pop_node(&mut self) -> Option<(Self::Node, S::State)> {
        let node = self.stack.pop()?;
        if S::Index::IS_DENSE {
            for &removed in &self.path[node.depth..] {
                self.on_path.set_membership(removed, false);
            }
            self.on_path.set_membership(node.state, true);
        }
        self.path.truncate(node.depth);
        self.current = (node, self.path.last().copied().unwrap_or(node.state));
        self.path.push(node.state);
        Some((node, node.state))
    }

    #[inline(always)]
    fn expand_node(&mut self, node: Node<S::State>) -> u32 {
        self.observer.on_pop(false, || [self.space.scale().unscale_cost(node.g), node.h]);
        self.observer.on_expand(node.state, || Some(self.current.1));
        let space = self.space;
        let first_child = self.stack.len();
        let generated_count = space.visit_successors(node.state, self);
        // The first successor must be popped first.
        self.stack[first_child..].reverse();
        let to_traced = |node: &Node<S::State>| {
            let g = space.scale().unscale_cost(node.g);
            TracedSuccessor {
                state: node.state,
                g,
                h: node.h,
                f: g + node.h,
                status: SuccessorStatus::Queued,
            }
        };
        self.observer.on_frontier(|max_count| {
            (self.stack.iter().rev().take(max_count).map(to_traced).collect(), self.stack.len())
        });
        generated_count
    }
}

impl<S: Space, H: HeuristicFunction<S::State>, O: SearchObserver<S::State>>
    SuccessorVisitor<S::State> for GenericTree<'_, S, H, O>
{
    #[inline(always)]
    fn get_pruned_state(&self) -> Option<S::State> {
        (!self.observer.needs_all_successors()).then_some(self.current.1)
    }

    #[inline(always)]
    fn visit_successor(&mut self, state: S::State, scaled_cost: f64) {
        let (node, parent) = self.current;
        let scale = self.space.scale();
        let is_cycle =
            if S::Index::IS_DENSE { self.on_path.contains(state) } else { state == parent };
        if is_cycle && !self.observer.needs_all_successors() {
            return;
        }
        let g = node.g + scaled_cost;
        let h = self.heuristic.estimate_cost_incrementally((node.state, node.h), state);
        let f = g + scale.scale_cost(h);
        let status = if is_cycle {
            SuccessorStatus::OnPath
        } else if f.is_nan() || scale.is_less(self.bound, f) {
            if self.next_bound.is_none_or(|min_f| f < min_f || f.is_nan()) {
                self.next_bound = Some(f);
            }
            SuccessorStatus::BeyondBound
        } else {
            self.stack.push(Node { state, g, h, depth: node.depth + 1 });
            SuccessorStatus::Queued
        };
        self.observer.on_successor(|| TracedSuccessor {
            state,
            g: scale.unscale_cost(g),
            h,
            f: scale.unscale_cost(f),
            status,
        });
    }
}
