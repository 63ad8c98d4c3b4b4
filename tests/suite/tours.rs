//! Compares multi-target tours with a brute-force enumeration of their states.

use pathfinding::prelude::{bfs_reach, dijkstra};
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::harness::{TestWorkspace, assert_json_fields};

#[test]
fn random_tours_match_brute_force() {
    const COLUMN_COUNT: usize = 5;
    let workspace = TestWorkspace::new();
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(5);
    let mut expected = Vec::new();
    while expected.len() < 60 {
        let mut cells: Vec<u8> =
            (0..15).map(|_| b"...g##TT"[rng.next_u32() as usize % 8]).collect();
        cells[7] = b'S';
        let all_targets: u32 =
            (0..15).filter(|&cell| cells[cell] == b'T').map(|cell| 1 << cell).sum();
        let list_successors = |&(cell, remaining_targets): &(usize, u32)| {
            let is_adjacent = |&next: &usize| {
                (cell / COLUMN_COUNT).abs_diff(next / COLUMN_COUNT)
                    + (cell % COLUMN_COUNT).abs_diff(next % COLUMN_COUNT)
                    == 1
            };
            let neighbors = (0..15)
                .filter(is_adjacent)
                .filter(|&next| cells[next] != b'#' && remaining_targets != 0);
            neighbors
                .map(|next| {
                    (
                        (next, remaining_targets & !(1 << next)),
                        if cells[next] == b'g' { 4 } else { 1 },
                    )
                })
                .collect::<Vec<_>>()
        };
        let Some((_, cost)) =
            dijkstra(&(7, all_targets), list_successors, |&(_, remaining_targets)| {
                remaining_targets == 0
            })
            .filter(|_| all_targets != 0)
        else {
            continue;
        };
        let states: Vec<_> = bfs_reach((7, all_targets), |state| {
            list_successors(state).into_iter().map(|(next, _)| next)
        })
        .collect();
        let edge_count: usize = states.iter().map(|state| list_successors(state).len()).sum();
        workspace.write_file(
            &format!("tours/{:02}.txt", expected.len()),
            cells.chunks(COLUMN_COUNT).collect::<Vec<_>>().join(&b'\n'),
        );
        expected.push([cost, states.len(), edge_count].map(|number| number.to_string()));
    }
    workspace.run_experiment(
        "maps = [{ file = 'tours/*', terrain = { g = 4 } }]\nheuristics = ['farthest-target', 'spanning-tree']
         algorithms = ['astar', 'bidirectional-astar', 'ida-star']\n[[expect]]\nconsistent = true\noptimal = true",
    )
    .assert_exit_code(0);
    let runs = workspace.read_csv("out/runs.csv");
    let checks = workspace.read_csv("out/checks.csv");
    let actual = runs.chunks(7).zip(checks.chunks(2)).map(|(runs, checks)| {
        [&runs[0]["cost"], &checks[0]["states"], &checks[0]["edges"]].map(String::clone)
    });
    assert_eq!(actual.collect::<Vec<_>>(), expected);
}

#[test]
fn targets_can_have_any_symbol_and_must_be_reachable() {
    let workspace = TestWorkspace::new();
    workspace.write_file("food.lay", "%%%%%%\n%.P .%\n%%%%%%");
    let tour = workspace.run_solve("food.lay --targets .");
    assert_json_fields!(tour, {"cost": 4, "start": {"cell": [2, 1], "left": [[1, 1], [4, 1]]}});
    workspace
        .write_file("blocked.txt", "S.T#T")
        .run_hstar("solve blocked.txt")
        .assert_exit_code(2)
        .assert_output_contains(&["(0, 4) cannot be reached"]);
    workspace
        .write_file("many.txt", format!("S{}", "T".repeat(65)))
        .run_hstar("solve many.txt")
        .assert_exit_code(2)
        .assert_output_contains(&["1 to 64"]);
}
