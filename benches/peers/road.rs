//! An optimized `pathfinding` baseline for a road-like graph with a million nodes. Nodes and costs are
//! integers, and the edges are in one array. Both sides read the same files.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use pathfinding::prelude::{astar, dijkstra};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::timing::{build_hstar_command, compare_with_peer};

const SIDE: usize = 1000;
const ENDPOINTS: [usize; 2] = [20 * SIDE + 30, 950 * SIDE + 900];

fn compute_euclidean(a: [i32; 2], b: [i32; 2]) -> f64 {
    (f64::from(a[0] - b[0]).powi(2) + f64::from(a[1] - b[1]).powi(2)).sqrt()
}

/// Writes the graph to `directory` in DIMACS format and as an edge list with positions. Nodes are near the points
/// of a lattice. Three in four neighbor pairs have an edge, which costs 1 to 1.5 times their Euclidean distance.
fn generate_graph(directory: &Path) {
    let mut rng = ChaCha8Rng::seed_from_u64(4);
    let mut sample_below = |bound: u32| rng.next_u32() % bound;
    let points: Vec<[i32; 2]> = (0..SIDE * SIDE)
        .map(|node| {
            [node % SIDE, node / SIDE]
                .map(|coordinate| coordinate as i32 * 100 + sample_below(70) as i32)
        })
        .collect();
    let [mut arcs, mut edges, mut coordinates, mut positions] =
        ["", "from,to,cost\n", "p aux sp co 1000000\n", "state,x,y\n"].map(str::to_owned);
    let mut arc_count = 0;
    for (node, point) in points.iter().enumerate() {
        let source = node + 1;
        let [x, y] = point;
        writeln!(coordinates, "v {source} {x} {y}")
            .and(writeln!(positions, "{source},{x},{y}"))
            .unwrap();
        for next in [
            (node % SIDE + 1 < SIDE).then_some(node + 1),
            Some(node + SIDE).filter(|&next| next < points.len()),
        ]
        .into_iter()
        .flatten()
        {
            if sample_below(4) > 0 || ENDPOINTS.contains(&source) {
                let target = next + 1;
                let cost = (compute_euclidean(*point, points[next])
                    * f64::from(100 + sample_below(50))
                    / 100.0)
                    .ceil();
                writeln!(arcs, "a {source} {target} {cost}\na {target} {source} {cost}")
                    .and(writeln!(edges, "{source},{target},{cost}\n{target},{source},{cost}"))
                    .unwrap();
                arc_count += 2;
            }
        }
    }
    let arcs = format!("p sp {} {arc_count}\n{arcs}", points.len());
    for (name, text) in
        [("road.gr", arcs), ("road.co", coordinates), ("road.csv", edges), ("road.xy", positions)]
    {
        fs::write(directory.join(name), text).unwrap();
    }
}

/// Returns the three numbers of each line of `path` that has them.
fn read_triples(path: &Path) -> Vec<[u32; 3]> {
    let parse_triple = |line: &str| {
        let mut fields = line
            .strip_prefix(['a', 'v'])
            .map_or(line, str::trim_start)
            .split([' ', ','])
            .map(|field| field.parse().ok());
        Some([fields.next()??, fields.next()??, fields.next()??])
    };
    fs::read_to_string(path).unwrap().lines().filter_map(parse_triple).collect()
}

/// Returns the optimal cost between `ENDPOINTS` in the file `graph`, by A* if `is_informed` and otherwise by UCS.
pub fn solve_query(graph: &Path, is_informed: bool) -> Vec<f64> {
    let arcs = read_triples(graph);
    let mut offsets = vec![0u32; SIDE * SIDE + 3];
    for &[from, ..] in &arcs {
        offsets[from as usize + 2] += 1;
    }
    for node in 1..offsets.len() {
        offsets[node] += offsets[node - 1];
    }
    let mut edges = vec![(0, 0); arcs.len()];
    for [from, to, cost] in arcs {
        edges[offsets[from as usize + 1] as usize] = (to, cost);
        offsets[from as usize + 1] += 1;
    }
    let successors = |&node: &u32| {
        edges[offsets[node as usize] as usize..offsets[node as usize + 1] as usize].iter().copied()
    };
    let [start, goal] = ENDPOINTS.map(|node| node as u32);
    let solution = if is_informed {
        let positions_path =
            graph.with_extension(if graph.ends_with("road.gr") { "co" } else { "xy" });
        let points: Vec<[i32; 2]> = read_triples(&positions_path)
            .into_iter()
            .map(|[_, x, y]| [x as i32, y as i32])
            .collect();
        astar(
            &start,
            successors,
            |&node| compute_euclidean(points[node as usize - 1], points[goal as usize - 1]) as u32,
            |&node| node == goal,
        )
    } else {
        dijkstra(&start, successors, |&node| node == goal)
    };
    vec![solution.unwrap().1.into()]
}

pub fn run_benchmark(directory: &Path) {
    generate_graph(directory);
    let query_options = format!("--directed --start {} --goal {}", ENDPOINTS[0], ENDPOINTS[1]);
    for algorithm in ["astar", "ucs"] {
        for (format, name) in [("DIMACS", "road.gr"), ("edge list", "road.csv")] {
            let path = directory.join(name);
            let file = path.to_str().unwrap();
            let mut command = build_hstar_command(
                "solve",
                file,
                &format!("{query_options} --algorithm {algorithm} --heuristic euclidean"),
            );
            if (algorithm, format) == ("astar", "edge list") {
                command.arg("--positions").arg(directory.join("road.xy"));
            }
            compare_with_peer(
                &format!("a million nodes, {algorithm}, {format}"),
                command,
                &["cost"],
                1.0,
                &["road", file, algorithm],
            );
        }
        // UCS needs no coordinates on either side.
        let _ = fs::remove_file(directory.join("road.co"));
    }
}
