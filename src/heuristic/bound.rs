//! A heuristic bound to one space and its goals.

use std::cell::RefCell;

use super::external::HeuristicCache;
use super::{
    BuiltinHeuristic, Domain, Formula, Heuristic, HeuristicDefinition, HeuristicTable,
    TileHeuristic, formula_cache,
};
use crate::execution::ExecutionError;

/// The heuristic function that a search calls. Values are unscaled costs unless stated otherwise.
pub trait HeuristicFunction<T> {
    /// Returns h(`state`).
    fn estimate_cost(&self, state: T) -> f64;

    /// Returns h as a scaled integer, or `None` for every state if that cannot be computed directly.
    #[inline(always)]
    fn estimate_scaled_cost(&self, _state: T) -> Option<i64> {
        None
    }

    /// Returns h(`state`), given its parent and the parent's h.
    #[inline(always)]
    fn estimate_cost_incrementally(&self, _parent: (T, f64), state: T) -> f64 {
        self.estimate_cost(state)
    }
}

/// The constant heuristic h = 0, which compiles to no code.
pub struct ZeroHeuristic;

impl<T> HeuristicFunction<T> for ZeroHeuristic {
    #[inline(always)]
    fn estimate_scaled_cost(&self, _state: T) -> Option<i64> {
        Some(0)
    }

    #[inline(always)]
    fn estimate_cost(&self, _state: T) -> f64 {
        0.0
    }
}

/// A heuristic bound to a space and its goals. With several goals, a formula returns the minimum over them.
pub struct BoundHeuristic<'a, S: Domain> {
    space: &'a S,
    source: ValueSource<'a, S::GoalData>,
}

// An explicit tag is faster to read than a niche-encoded one.
#[repr(u8)]
enum ValueSource<'a, G> {
    Zero,
    Builtin(BuiltinHeuristic, G),
    Formula(&'a Formula, Vec<G>),
    /// A formula for a single goal on a grid, with its memoized values.
    Memoized(&'a Formula, G, formula_cache::MemoTable),
    Table(&'a HeuristicTable),
    External(RefCell<HeuristicCache<'a>>),
}

impl<'a, S: Domain> BoundHeuristic<'a, S> {
    /// Binds `heuristic`, which must be defined on `space`, to `goals`.
    pub fn new(space: &'a S, heuristic: &'a Heuristic, goals: &[S::State]) -> Self {
        let effective_goals = if S::SUPPORTS_ARBITRARY_GOALS { goals } else { &goals[..1] };
        let source = match (&heuristic.definition, effective_goals) {
            (HeuristicDefinition::Formula(Formula::Builtin(BuiltinHeuristic::Zero)), _) => {
                ValueSource::Zero
            }
            (HeuristicDefinition::Formula(Formula::Builtin(builtin)), &[goal]) => {
                ValueSource::Builtin(*builtin, space.prepare_goal(goal))
            }
            (HeuristicDefinition::Formula(formula), _) => {
                match (effective_goals, space.get_grid_shape()) {
                    (&[goal], Some(shape)) => ValueSource::Memoized(
                        formula,
                        space.prepare_goal(goal),
                        formula_cache::get_memo_table(formula, shape),
                    ),
                    _ => ValueSource::Formula(
                        formula,
                        effective_goals.iter().map(|&goal| space.prepare_goal(goal)).collect(),
                    ),
                }
            }
            (HeuristicDefinition::Table(table), _) => ValueSource::Table(table),
            (HeuristicDefinition::External(external), _) => {
                ValueSource::External(RefCell::new(HeuristicCache::new(
                    external
                        .open_session(&goals.iter().map(|&goal| goal.into()).collect::<Vec<_>>()),
                )))
            }
        };
        Self { space, source }
    }

    /// Returns the heuristic h = 0 on `space`.
    pub fn new_zero(space: &'a S) -> Self {
        Self { space, source: ValueSource::Zero }
    }

    /// Returns the incremental form of this heuristic for IDA* on the 15-puzzle, or `None` if there is none.
    pub fn get_tile_heuristic(&self) -> Option<TileHeuristic<'_>> {
        match &self.source {
            ValueSource::Builtin(builtin, goal_data) => {
                self.space.get_tile_heuristic(&Formula::Builtin(*builtin), goal_data)
            }
            ValueSource::Formula(formula, goal_data_list) if goal_data_list.len() == 1 => {
                self.space.get_tile_heuristic(formula, &goal_data_list[0])
            }
            _ => None,
        }
    }

    /// Returns the state on which external code failed and its error, or `None` if it has not failed.
    pub fn get_failure(&self) -> Option<(S::State, ExecutionError)> {
        let ValueSource::External(cache) = &self.source else { return None };
        cache
            .borrow()
            .failure
            .clone()
            .map(|(state, error)| (crate::space::State::from_packed(state), error))
    }

    #[inline(never)]
    fn estimate_cost_fallback(&self, state: S::State) -> f64 {
        match &self.source {
            ValueSource::Formula(formula, goal_data_list) => {
                self.evaluate_formula(formula, goal_data_list, state)
            }
            ValueSource::Memoized(formula, goal_data, memo) => {
                let value = self.evaluate_formula(formula, std::slice::from_ref(goal_data), state);
                memo[self.space.get_offset_index(goal_data, state)].set(value);
                value
            }
            ValueSource::Table(table) => table.get(&state.into()).copied().unwrap_or(f64::NAN),
            ValueSource::External(cache) => cache.borrow_mut().get_value(self.space, state),
            ValueSource::Zero | ValueSource::Builtin(..) => 0.0,
        }
    }

    /// Returns the minimum value of `formula` on `state` over all goals.
    fn evaluate_formula(
        &self,
        formula: &Formula,
        goal_data_list: &[S::GoalData],
        state: S::State,
    ) -> f64 {
        let evaluate_for_goal = |goal_data| {
            formula.evaluate(&|builtin| match builtin {
                BuiltinHeuristic::Zero => 0.0,
                _ => self.space.evaluate_builtin(builtin, goal_data, state),
            })
        };
        goal_data_list
            .iter()
            .map(evaluate_for_goal)
            .fold(f64::INFINITY, super::formula::select_min_or_nan)
    }
}

impl<S: Domain> HeuristicFunction<S::State> for BoundHeuristic<'_, S> {
    #[inline(always)]
    fn estimate_cost(&self, state: S::State) -> f64 {
        match &self.source {
            ValueSource::Builtin(builtin, goal_data) => {
                self.space.evaluate_builtin(*builtin, goal_data, state)
            }
            ValueSource::Memoized(_, goal_data, memo) => {
                match memo[self.space.get_offset_index(goal_data, state)].get() {
                    missing if missing.is_nan() => self.estimate_cost_fallback(state),
                    value => value,
                }
            }
            _ => self.estimate_cost_fallback(state),
        }
    }

    #[inline(always)]
    fn estimate_scaled_cost(&self, state: S::State) -> Option<i64> {
        let ValueSource::Builtin(builtin, goal_data) = &self.source else { return None };
        self.space.evaluate_builtin_scaled(*builtin, goal_data, state)
    }

    #[inline(always)]
    fn estimate_cost_incrementally(&self, parent: (S::State, f64), state: S::State) -> f64 {
        match &self.source {
            ValueSource::Builtin(builtin, goal_data) => {
                self.space.evaluate_builtin_incrementally(*builtin, goal_data, parent, state)
            }
            _ => self.estimate_cost(state),
        }
    }
}
