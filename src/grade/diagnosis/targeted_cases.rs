//! Test graphs that each detect one specific fault. Random graphs detect few of these faults.

use strum::IntoEnumIterator;

use super::preconditions::StateType;
use super::test_graph::{CaseOrigin, TestGraph, generate_state_values};
use crate::executor::StateValues;

/// Graphs in the notation of [`parse_graph`].
const TARGETED_GRAPHS: &[&str] = &[
    // Simple paths come first, to detect an unimplemented function immediately.
    "SA:1 AG:1",
    "SG:1",
    "SA:1 AB:1 BC:1 CG:1 S=4 A=3 B=2 C=1",
    "SA:1 AB:1 BC:1 CD:1 DG:1",
    // No path.
    "SA:1",
    "",
    "SA:1 SB:2 AC:3 S=2 A=1 B=4",
    "SA:1 SB:2 AC:3 BC:1 GS:1",
    "SA:1 GB:1",
    "SA:1 SB:2 AC:3 GD:1 S=2 A=1 B=4",
    // Runs after the unsolvable cases, to detect a search that clears its tables only after it finds a path.
    "SA:4 AC:4 CG:1",
    // The goal test, and relaxation.
    "SG:3 SA:1 AG:1",
    "SG:3 SA:1 AG:1 A=1",
    "SG:3 SA:1 AH:1",
    "SA:5 SB:1 BA:1 AG:1",
    "SA:5 SB:1 SG:4 BA:1 AG:1",
    "SA:1 SB:2 BA:4 AG:9",
    "SA:2 SB:1 BA:4 AG:1",
    "SA:1 SB:1 AB:1 BG:1",
    "SG:300 SA:1 AG:1",
    "SA:300 SB:1 BA:1 AG:1",
    "SA:900 SB:1 SG:300 BA:1 AG:1",
    "SB:1 SG:300 SC:400 SA:900 BA:1 AG:1",
    "SB:1 SC:500 SG:300 SD:600 SE:700 SF:400 SI:800 SA:900 BA:1 AG:1",
    // Reopening.
    "SA:3 SB:1 BA:1 AG:3 B=4",
    "SA:4 SB:1 BA:1 AG:4 SG:7 B=5",
    "SA:4 SB:1 BA:1 AC:1 CG:5 SG:9 B=7",
    "SA:1 AB:1 BC:1 SD:1 DC:1 CE:1 EF:1 FG:1 D=4",
    // The priority.
    "SG:2 SA:1 AG:9 A=9",
    "SA:1 AG:1 SB:1 A=1 B=2",
    "SG:21 SA:1 AG:19 A=19",
    "SG:1000002 SA:1 AG:1000000 A=1000000",
    "SA:1 SB:1000002 AG:1000000 A=1000000",
    "SA:3 SB:1 BA:1 AG:1 A=1 B=1",
    "SA:1 SB:1 BA:1 AG:3 A=3 B=1",
    "SA:1 AG:2 SB:1 BC:1 CG:2 A=2",
    // Cycles, self-loops, parallel edges and edges of cost 0.
    "SS:1 SA:1 AA:1 AS:1 AG:5",
    "SA:1 AS:1 SC:1 CG:9 SB:1 BS:1",
    "SA:1 AS:1 AB:1 BA:1 BS:1 BG:1",
    "SA:5 SA:1 SA:3 AG:1 SG:3",
    "SG:0",
    "SG:1 SA:0 AG:0",
    "SA:0 AS:0 AG:1",
    "SA:1 AB:0 BA:0 BG:1 SG:3",
    "SA:1 AS:1 AG:5",
    // A cycle of cost 0, entered again by a cheaper path.
    "SA:3 SC:1 CA:1 AB:0 BA:0 AG:10 C=5",
    "SA:3 SB:3 SC:1 CA:1 AB:0 BA:0 AG:10",
    // A binary heap that is not restored after a deletion or a decrease-key pops the goal before its minimum entry.
    // Each graph was found by simulating ten such heaps.
    "SA:279 SB:276 SC:273 SD:318 SE:51 SF:183 SI:69 SJ:336 SK:192 SL:390 SM:291 SN:381 SO:1 SP:66 SQ:282 SG:162 CG:1 OB:198 OC:116 OE:26 OQ:233",
    "SA:285 SG:114 SB:237 SC:381 SD:1 SE:150 SF:54 SI:186 BG:1 DA:25 DB:84 DC:273 DF:7",
    "SA:210 SB:1 SC:294 SD:264 SE:390 SF:186 SI:288 SJ:111 SG:135 SK:45 SL:33 SM:147 BF:113 BI:167 BJ:62 FG:1",
    "SA:162 SB:120 SC:1 SG:231 SD:279 SE:186 SF:243 SI:189 CA:132 CB:70 IG:1",
    "SA:186 SB:339 SC:342 SG:354 SD:135 SE:102 SF:162 SI:1 AG:1 IG:241 ID:68 IE:15 IF:88",
    // Fractions, near ties and large costs.
    "SG:1.5 SA:0.9 AG:0.9",
    "SG:2 SA:0.5 AB:0.5 BG:0.5",
    "SG:0.3 SA:0.1 AG:0.2",
    "SG:2.0001 SA:1 AG:1",
    "SA:1.0001 SB:0.5 BA:0.5 AG:1",
    "SG:1 SA:0.5001 AG:0.5001",
    "SG:0.00003 SA:0.00001 AG:0.00001",
    "SG:40000001 SA:20000000 AG:20000000",
    "SA:3000000000 AG:3000000000",
    "SG:3000000000001 SA:1500000000000 AG:1500000000000",
    // The forward and backward searches first meet at a state that is not on the optimal path.
    "SA:6 AG:6 SB:4 BC:3 CG:4",
    "SG:10 SA:3 AB:3 BG:3",
];

/// Graphs with ties in f, g and h. Each is tested with every state type.
const TIE_GRAPHS: &[&str] = &[
    "SA:1 SB:1 AG:1 BG:1",
    "SA:1 SB:1 AG:1 BG:1 S=2 A=1 B=1",
    "SA:1 SB:2 AG:2 BG:1 A=2 B=1",
    "SA:1 SB:2 AC:3 BD:2 CG:5 DG:3",
    "SA:1 SB:1 SC:1 AD:1 BD:1 CE:1 DG:1 EG:1 AS:1",
    "SA:1 SB:1 SC:1 BG:1",
    // No ties, to distinguish a fault caused by ties from one caused by the state type.
    "SA:1 SB:3 AG:4",
];

/// Parses `text`, in which `SA:3` is an edge from S to A with cost 3, and `A=4` means h(A) = 4. S is the start state,
/// and G and H are goals.
pub fn parse_graph(text: &str, state_type: StateType) -> TestGraph {
    let mut letters = indexmap::IndexSet::from(['S']);
    letters.extend(text.chars().filter(char::is_ascii_uppercase).chain(['G']));
    let get_index = |letter: u8| letters.get_index_of(&char::from(letter));
    let mut goals: Vec<u32> = "GH".bytes().filter_map(get_index).map(|goal| goal as u32).collect();
    goals.sort_unstable();
    let mut graph = TestGraph::new(state_type, vec![Vec::new(); letters.len()], goals);
    for (names, value) in text.split_whitespace().filter_map(|token| token.split_once([':', '='])) {
        let value = value.parse().unwrap_or_default();
        match names.bytes().filter_map(get_index).collect::<Vec<_>>()[..] {
            [from, to] => graph.out_edges[from].push((to as u32, value)),
            [state] => graph.h[state] = value,
            _ => {}
        }
    }
    graph.relabel_with_letters()
}

/// Returns eleven consecutive branches followed by a long path. A tree search enumerates all 2,048 paths.
fn build_ladder_graph(state_type: StateType) -> TestGraph {
    let list_edges = |state: u32| match state {
        0..22 if state.is_multiple_of(2) => vec![(state + 1, 1.0), (state + 2, 1.0)],
        33 => Vec::new(),
        _ => vec![(state + 1, 1.0)],
    };
    TestGraph::new(state_type, (0..34).map(list_edges).collect(), vec![33])
}

/// Returns twelve consecutive pairs of equal-cost paths, to detect a search that expands duplicate frontier entries.
fn build_diamond_chain(state_type: StateType) -> TestGraph {
    let list_edges = |state: u32| match state % 3 {
        _ if state == 36 => Vec::new(),
        0 => vec![(state + 1, 1.0), (state + 2, 1.0)],
        offset => vec![(state + 3 - offset, 1.0)],
    };
    TestGraph::new(state_type, (0..=36).map(list_edges).collect(), vec![36])
}

/// Returns the targeted graphs. Their states have `state_type`, except in the graphs that test a specific type.
pub fn build_targeted_graphs(state_type: StateType) -> Vec<TestGraph> {
    let mut graphs: Vec<TestGraph> =
        TARGETED_GRAPHS.iter().map(|text| parse_graph(text, state_type)).collect();
    let duplicate_state_graphs = [
        parse_graph("SA:1 AS:1 GB:1", state_type),
        parse_graph("SA:1 AB:1 BC:1 CA:1 GD:1", state_type),
        build_ladder_graph(state_type),
    ];
    graphs.splice(
        11..11,
        duplicate_state_graphs
            .map(|graph| TestGraph { origin: CaseOrigin::DuplicateStates, ..graph }),
    );
    graphs.insert(
        14,
        TestGraph { origin: CaseOrigin::EqualCostPaths, ..build_diamond_chain(state_type) },
    );
    // Detecting a fault must not depend on the order of successors.
    let branching_graphs =
        graphs.iter().filter(|graph| graph.out_edges.iter().any(|edges| edges.len() > 1));
    let reordered_graphs = branching_graphs.cloned().map(|mut graph| {
        graph.out_edges.iter_mut().for_each(|edges| edges.reverse());
        graph
    });
    graphs.extend(reordered_graphs.collect::<Vec<_>>());
    for text in ["", "SA:1", "SA:1 AS:1"] {
        let graph = parse_graph(text, state_type);
        let kept_states: Vec<u32> =
            graph.iter_states().filter(|&state| !graph.is_goal(state)).collect();
        graphs.push(
            TestGraph { goals: vec![0], ..graph.induce_subgraph(&kept_states) }
                .relabel_with_letters(),
        );
    }
    for state_type in StateType::iter() {
        graphs.extend(TIE_GRAPHS.iter().map(|text| parse_graph(text, state_type)));
    }
    // In Python, (0, -1) and (0, -2) have the same hash.
    graphs.push(TestGraph {
        values: StateValues::Tuples(2, vec![0, -1, 0, -2, 0, -3]),
        ..parse_graph("SA:1 AG:1", StateType::Tuples)
    });
    // The value 0 at each position of a path, and the same path without the value 0.
    for text in [
        "SA:1 AG:1",
        "SA:1 AB:1 BG:1",
        "SA:1 AS:1 AB:1 BA:1 BG:1",
        "SA:5 SB:1 BA:1 AG:1",
        "SA:1 SG:3 AG:1",
        "SG:3 SA:1 AG:1",
    ] {
        let graph = parse_graph(text, StateType::Integers);
        let state_count = graph.out_edges.len();
        let rotate_values = |offset: i32| {
            StateValues::Integers(
                (0..state_count as i32)
                    .map(|state| (state + offset) % state_count as i32)
                    .collect(),
            )
        };
        let values = (0..state_count as i32).map(rotate_values).chain([generate_state_values(
            StateType::Integers,
            state_count,
            1,
        )]);
        graphs.extend(values.map(|values| TestGraph { values, ..graph.clone() }));
    }
    graphs
}
