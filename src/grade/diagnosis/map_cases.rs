//! Converts maps of any domain to test graphs: the maps of the assignment, and built-in grids and mazes.

use indexmap::IndexSet;

use super::preconditions::StateType;
use super::test_graph::{Maze, TestGraph, generate_state_values};
use crate::check::EditableGrid;
use crate::error::{Error, Result};
use crate::executor::{StateValues, states};
use crate::heuristic::{BoundHeuristic, Domain, Heuristic, HeuristicFunction};
use crate::input::generate::{Generator, GeneratorKind};
use crate::input::{Instance, Map, Options};
use crate::random::SeededRng;
use crate::search::{BestFirstSearch, NullObserver, SearchBudget, SearchPolicy};
use crate::space::{AnySpace, MAX_ENUMERATED_STATES, PackedState, StateIndex, with_space};
use crate::text::format_thousands;
use crate::verify::list_reachable_states;

/// The maximum number of states of a graph or a grid.
const MAX_STATES: usize = 1_100_000;

/// Returns the states whose successors the test graph includes, or `None` if there are too many. For a puzzle, these
/// are the states with f up to C* plus a margin, which gives a much smaller graph with the same optimal cost.
fn list_expandable_states<S: Domain>(
    space: &S,
    instance: &Instance,
    h: &BoundHeuristic<S>,
) -> Option<Vec<S::State>> {
    let query = instance.to_query();
    if S::Index::IS_DENSE {
        return Some(list_reachable_states(space, &[query.start], MAX_STATES + 1))
            .filter(|states| states.len() <= MAX_STATES);
    }
    let mut search = BestFirstSearch::new(
        space,
        h,
        SearchPolicy::ASTAR,
        SearchBudget { max_expansions: MAX_ENUMERATED_STATES, ..SearchBudget::UNLIMITED },
    );
    search.push_root(query.start);
    let mut states = Vec::new();
    let mut max_f = None;
    while let Some((node, f)) = search.pop() {
        let state = search.nodes().index.get_state(node);
        max_f = max_f.or(query.make_goal_test()(state)
            .then(|| f + 2.0 * space.scale().get_max_scaled_edge_cost()));
        if max_f.is_some_and(|max_f| f > max_f)
            || search
                .expand_with_policy(SearchPolicy::ASTAR, node, &mut NullObserver, |_| {})
                .is_err()
        {
            return max_f.map(|_| states);
        }
        states.push(state);
    }
    Some(states)
}

/// Returns `instance` as an explicit graph with the packed state of each index, or `None` if it is too large.
fn build_explicit_graph<S: Domain>(
    space: &S,
    instance: &Instance,
    heuristic: &Heuristic,
) -> Option<(TestGraph, Vec<PackedState>)> {
    let query = instance.to_query();
    let h = BoundHeuristic::new(space, heuristic, query.goals());
    let mut states: IndexSet<S::State> =
        [query.start].into_iter().chain(list_expandable_states(space, instance, &h)?).collect();
    let mut out_edges = vec![Vec::new(); states.len()];
    for (index, edges) in out_edges.iter_mut().enumerate() {
        space.visit_successors(states[index], &mut |next, scaled_cost| {
            edges
                .push((states.insert_full(next).0 as u32, space.scale().unscale_cost(scaled_cost)));
        });
    }
    let mut goals: Vec<u32> = (0..states.len() as u32)
        .filter(|&state| query.make_goal_test()(states[state as usize]))
        .collect();
    let mut goal_edges = Vec::new();
    if goals.is_empty() {
        // An unreachable goal keeps its edges, so that it is isolated only if it is isolated in the map.
        let goal = query.goals()[0];
        let goal_index = states.insert_full(goal).0 as u32;
        goals.push(goal_index);
        space.visit_successors(goal, &mut |next, scaled_cost| {
            goal_edges.push((goal_index, states.insert_full(next).0 as u32, scaled_cost));
        });
        space.visit_predecessors(goal, &mut |previous, scaled_cost| {
            if previous != goal {
                goal_edges.push((states.insert_full(previous).0 as u32, goal_index, scaled_cost));
            }
        });
    }
    out_edges.resize(states.len(), Vec::new());
    for (from, to, scaled_cost) in goal_edges {
        out_edges[from as usize].push((to, space.scale().unscale_cost(scaled_cost)));
    }
    let h = states.iter().map(|&state| h.estimate_cost(state)).collect();
    Some((
        TestGraph {
            h,
            backward_h_factor: 0.5,
            ..TestGraph::new(StateType::Integers, out_edges, goals)
        },
        states.into_iter().map(Into::into).collect(),
    ))
}

/// Converts `instance` of `map` to a test graph with the values of `heuristic`. If `as_maze` is true, the graph keeps
/// the rows of the grid. Returns `Err` if the map is too large, or if `as_maze` is true and it is not a grid.
pub fn convert_map(
    map: &Map,
    instance: &Instance,
    heuristic: &Heuristic,
    as_maze: bool,
) -> Result<TestGraph> {
    let any_space = &*map.space;
    let explicit_graph =
        with_space!(any_space, |space| build_explicit_graph(space, instance, heuristic));
    let Some((mut graph, packed_states)) = explicit_graph else {
        let help = format!(
            "a graph or a grid may have at most {} states, and a search on a puzzle must end within {} expansions",
            format_thousands(MAX_STATES as u64),
            format_thousands(MAX_ENUMERATED_STATES)
        );
        let message = format!("`{}` is too large to pass to a student's search", map.name);
        return Err(Error::new(message).with_help(help));
    };
    graph.values = match any_space {
        AnySpace::Graph(named_graph) => StateValues::Strings(
            packed_states
                .iter()
                .map(|&state| named_graph.get_name(state as u32).to_owned())
                .collect(),
        ),
        AnySpace::Tour(_) => generate_state_values(StateType::Tuples, packed_states.len(), 0),
        _ => StateValues::Tuples(
            states::get_coordinates(any_space, packed_states[0]).len(),
            packed_states
                .iter()
                .flat_map(|&state| states::get_coordinates(any_space, state))
                .collect(),
        ),
    };
    if as_maze {
        let AnySpace::Grid(grid) = any_space else {
            return Err(Error::new(format!(
                "`{}` is not a grid, and this task's function takes one",
                map.name
            ))
            .with_help("list only grids under `maps`"));
        };
        let query = instance.to_query();
        graph.maze = Some(Maze {
            rows: grid.render_rows(),
            editable_grid: EditableGrid::from_grid(grid, query.start, query.goals(), &[]),
        });
    }
    Ok(graph)
}

fn convert_builtin_map(map: &Map, as_maze: bool) -> Option<TestGraph> {
    convert_map(
        map,
        &map.instances[0],
        &with_space!(&*map.space, |space| space.select_consistent_builtin()).into(),
        as_maze,
    )
    .ok()
}

pub fn convert_editable_grid(grid: &EditableGrid) -> Option<TestGraph> {
    convert_builtin_map(&grid.to_map("maze")?, true)
}

fn generate_maps(kind: GeneratorKind, sizes: &[u32], options: &Options) -> Vec<Map> {
    let generator = Generator {
        kind,
        name: String::new(),
        sizes_or_depths: sizes.to_vec(),
        instance_count: 1,
        seed: 4,
        density: None,
        loop_probability: (kind == GeneratorKind::Maze).then_some(0.2),
        target_count: None,
        side: None,
    };
    generator.generate_maps(options).unwrap_or_default()
}

/// Returns grids of several sizes, with and without terrain and diagonal moves. Their states are tuples if
/// `state_types` allows it.
pub fn build_grid_graphs(state_types: &[StateType]) -> Vec<TestGraph> {
    let build_options = |move_count| Options { move_count: Some(move_count), ..Options::default() };
    let maps = [
        generate_maps(GeneratorKind::Obstacles, &[5, 6, 12, 20], &build_options(4)),
        generate_maps(GeneratorKind::Obstacles, &[6, 14], &build_options(8)),
        generate_maps(GeneratorKind::Terrain, &[6, 16], &build_options(4)),
        generate_maps(GeneratorKind::Maze, &[21], &build_options(4)),
    ];
    let apply_state_type = |mut graph: TestGraph| {
        if !state_types.contains(&StateType::Tuples) {
            graph.values = generate_state_values(state_types[0], graph.out_edges.len(), 1);
        }
        graph
    };
    maps.iter()
        .flatten()
        .filter_map(|map| convert_builtin_map(map, false))
        .map(apply_state_type)
        .collect()
}

/// Returns mazes with the movement rules in `moves`, smallest first, for a submission that receives a grid.
pub fn build_maze_graphs(moves: &Options) -> Vec<TestGraph> {
    let large_mazes = [
        generate_maps(GeneratorKind::Obstacles, &[12, 20, 45], moves),
        generate_maps(GeneratorKind::Maze, &[21, 51], moves),
    ];
    let large_mazes: Vec<TestGraph> =
        large_mazes.iter().flatten().filter_map(|map| convert_builtin_map(map, true)).collect();
    let Some(template) = large_mazes.first().and_then(|graph| graph.maze.clone()?.editable_grid)
    else {
        return large_mazes;
    };
    let mut rng = SeededRng::new(4, 0);
    let mut small_mazes: Vec<EditableGrid> = (0..150)
        .map(|index| {
            template.generate_similar(
                [1 + index / 18 + index % 2, 3 + index / 18],
                0.05 * (index % 8) as f64,
                &mut rng,
            )
        })
        .collect();
    small_mazes.push(small_mazes[0].clone().with_start_at_goal());
    small_mazes.iter().filter_map(convert_editable_grid).chain(large_mazes).collect()
}
