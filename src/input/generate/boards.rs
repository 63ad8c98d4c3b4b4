//! Generates boards whose shortest solution has an exact length.

use std::sync::Arc;

use indexmap::IndexSet;
use rayon::prelude::*;

use super::Generator;
use crate::error::{Error, Result};
use crate::heuristic::{Domain, Heuristic};
use crate::input::formats::boards;
use crate::input::{Instance, Map, Options};
use crate::random::SeededRng;
use crate::search::{Algorithm, NullObserver, Query, SearchConfig, SearchLimits, run_search};
use crate::space::{AnySpace, PackedState, State, StateSet, Tiles, with_space};
use crate::text::format_count;

/// Breadth-first layers are enumerated, and so sampled uniformly, until one has more boards than this.
const MAX_LAYER_SIZE: usize = 30_000;
/// The maximum solution depth. Proving a greater depth takes minutes.
const MAX_DEPTH: u32 = 50;

/// Returns one map for each depth of `generator`.
pub fn generate_maps(generator: &Generator, options: &Options) -> Result<Vec<Map>> {
    let goal_side = options
        .goals
        .first()
        .map(|goal| Tiles::parse(goal).map_err(options.locate_error("goal")))
        .transpose()?
        .map(|goal| goal.get_side_length());
    let side = generator.side.or(goal_side).unwrap_or(3);
    if !(2..=Tiles::MAX_SIDE).contains(&side) || options.goals.len() > 1 {
        return Err(options.locate_error("side")(
            Error::new(format!(
                "cannot generate boards with side {side} and {}",
                format_count(options.goals.len().max(1), "goal")
            ))
            .with_help(
                "use one goal and a `side` from 2 to 5: 3 for the \
                 8-puzzle, or 4 for the 15-puzzle",
            ),
        ));
    }
    let space = Arc::new(AnySpace::new_sliding_puzzle(side));
    let goal = boards::resolve_goals(&space, side, options)?[0].to_packed();
    let samples =
        with_space!(&*space, |space| sample_boards(space, State::from_packed(goal), generator))
            .map_err(options.locate_error("depths"))?;
    let build_map = |(&depth, boards): (&u32, Vec<PackedState>)| {
        let instances =
            (1..).zip(&boards).map(|(number, &board)| Instance::new(number, board, goal)).collect();
        let mut map =
            generator.assign_series(depth, Map::new(String::new(), space.clone(), instances));
        if boards.len() < generator.instance_count {
            map.notes.push(format!("this depth has only {}", format_count(boards.len(), "board")));
        }
        map
    };
    Ok(generator.sizes_or_depths.iter().zip(samples).map(build_map).collect())
}

/// Returns up to `generator.instance_count` distinct boards for each depth of `generator`.
fn sample_boards<S: Domain>(
    space: &S,
    goal: S::State,
    generator: &Generator,
) -> Result<Vec<Vec<PackedState>>> {
    let max_depth = generator.sizes_or_depths.iter().copied().max().unwrap_or(0);
    let layers = enumerate_layers(space, goal, max_depth);
    let last_layer = &layers[layers.len() - 1];
    let depth_limit = if last_layer.is_empty() { layers.len() as u32 - 2 } else { MAX_DEPTH };
    if max_depth > depth_limit {
        return Err(Error::new(format!("cannot generate a board of depth {max_depth}"))
            .with_help(format!("for this size and goal, use depths up to {depth_limit}")));
    }
    let sample_depth = |&depth: &u32| -> Vec<PackedState> {
        if let Some(layer) = layers.get(depth as usize) {
            let mut layer = layer.clone();
            let mut rng = generator.create_rng(depth, 0);
            return std::iter::from_fn(|| rng.remove_random(&mut layer))
                .take(generator.instance_count)
                .map(Into::into)
                .collect();
        }
        let mut boards = IndexSet::new();
        let mut rng = generator.create_rng(depth, 0);
        while boards.len() < generator.instance_count {
            let initial_board = last_layer[rng.sample_index(last_layer.len())];
            boards.extend(walk_to_depth(
                space,
                goal,
                initial_board,
                layers.len() - 1,
                depth as usize,
                &mut rng,
            ));
        }
        boards.into_iter().map(Into::into).collect()
    };
    Ok(generator.sizes_or_depths.par_iter().map(sample_depth).collect())
}

/// Returns the boards at each depth from `goal`. Stops after `max_depth`, an empty layer, or a layer that is larger
/// than [`MAX_LAYER_SIZE`].
fn enumerate_layers<S: Domain>(space: &S, goal: S::State, max_depth: u32) -> Vec<Vec<S::State>> {
    let mut visited = StateSet::new(space.create_index());
    visited.set_membership(goal, true);
    let expand_layer = |layer: &Vec<S::State>| {
        (1..=MAX_LAYER_SIZE).contains(&layer.len()).then(|| {
            let mut next_layer = Vec::new();
            for &board in layer {
                space.visit_successors(board, &mut |next, _| {
                    if !visited.set_membership(next, true) {
                        next_layer.push(next);
                    }
                });
            }
            next_layer
        })
    };
    std::iter::successors(Some(vec![goal]), expand_layer).take(max_depth as usize + 1).collect()
}

/// Moves `board` from `start_depth` to `target_depth` by random moves, each of which IDA* proves to increase the
/// distance to `goal`. Returns `None` if it reaches a board that has no such move.
fn walk_to_depth<S: Domain>(
    space: &S,
    goal: S::State,
    mut board: S::State,
    start_depth: usize,
    target_depth: usize,
    rng: &mut SeededRng,
) -> Option<S::State> {
    let config = SearchConfig::new(Algorithm::IdaStar);
    let heuristic = Heuristic::from(space.select_consistent_builtin());
    let count_path_states = |board| {
        run_search(
            space,
            &Query::new(board, [goal]),
            &config,
            &heuristic,
            &SearchLimits::default(),
            &mut NullObserver,
        )
        .path
        .len()
    };
    for depth in start_depth + 1..=target_depth {
        let mut successors = Vec::new();
        space.visit_successors(board, &mut |next, _| successors.push(next));
        board = std::iter::from_fn(|| rng.remove_random(&mut successors))
            .find(|&next| count_path_states(next) == depth + 1)?;
    }
    Some(board)
}
