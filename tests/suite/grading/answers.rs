//! Grading of written answers.

use std::collections::BTreeSet;
use std::fmt::Write;

use proptest::prelude::*;

use crate::harness::{TestWorkspace, assert_contains};

/// Grades each of `answers` to `question`, and returns those that get the point.
#[track_caller]
fn list_accepted_answers(
    workspace: &TestWorkspace,
    question: &str,
    answers: &[impl AsRef<str>],
) -> Vec<String> {
    let mut sheet = "student,q\n".to_owned();
    for (number, answer) in answers.iter().enumerate() {
        writeln!(sheet, "s{number:05},\"{}\"", answer.as_ref()).unwrap();
    }
    workspace
        .write_file("class", sheet)
        .run_grade(&format!("interface = 'answers'\n[[tasks]]\nname = 'q'\npoints = 1\n{question}"))
        .assert_exit_code(0);
    let acceptance_flags =
        workspace.read_csv("out/grades.csv").into_iter().map(|row| row["score"] == "1");
    answers
        .iter()
        .zip(acceptance_flags)
        .filter(|(_, is_accepted)| *is_accepted)
        .map(|(answer, _)| answer.as_ref().to_owned())
        .collect()
}

/// Asserts that `question` accepts all `correct` answers and none of the `incorrect` ones.
#[track_caller]
fn assert_accepts_only(
    workspace: &TestWorkspace,
    question: &str,
    correct: &[&str],
    incorrect: &[&str],
) {
    assert_eq!(
        list_accepted_answers(workspace, question, &[correct, incorrect].concat()),
        correct,
        "{question}"
    );
}

#[test]
fn answer_notation_variants_are_parsed() {
    let workspace = TestWorkspace::new();
    let romania =
        "maps = [{ file = 'romania.csv', directed = false, start = 'Arad', goal = 'Bucharest' }]\n";
    assert_accepts_only(
        &workspace,
        &format!("{romania}ask = 'cost'"),
        &["418", "418.0", "4.18E+02", "418 km", "140+80+97+101 = 418", "４１８", "cost: 418."],
        &["450", "417.99", "418 or 450", "not 418", ">418", "418k", "none", "-418", ""],
    );
    let paths = [
        "Arad, Sibiu, Rimnicu Vilcea, Pitesti, Bucharest",
        "arad -> sibiu -> rimnicu vilcea -> pitesti -> bucharest",
        "['Arad', 'Sibiu', 'Rimnicu Vilcea', 'Pitesti', 'Bucharest']",
        "Arad→Sibiu→Rimnicu-Vilcea→Pitesti→Bucharest",
        "The path is Arad Sibiu Rimnicu_Vilcea Pitesti Bucharest (cost 418)",
        "Bucharest <- Pitesti <- Rimnicu Vilcea <- Sibiu <- Arad",
    ];
    assert_accepts_only(
        &workspace,
        &format!("{romania}ask = 'path'"),
        &paths,
        &["Arad Sibiu Fagaras Bucharest", "Arad Bucharest", "Arad Sibu Pitesti", "no path"],
    );
    assert_contains(&workspace.read_review_reason("s00008"), &["could not be read"]);
    assert_accepts_only(
        &workspace,
        &format!("{romania}ask = 'cost'\nalgorithm = 'greedy'\nheuristic = 'romania-h.csv'"),
        &["450"],
        &["418"],
    );
    assert_accepts_only(
        &workspace,
        &format!("{romania}ask = 'admissible'\nheuristic = 'romania-h.csv'"),
        &["yes", "Y", "TRUE", "是", "It is admissible."],
        &["no", "not admissible", "inadmissible", "It isn't admissible", "maybe"],
    );
    assert_accepts_only(
        &workspace,
        "maps = ['inconsistent.toml']\nask = 'consistent'",
        &["no", "No, see B", "admissible but not consistent", "inconsistent"],
        &["yes", "consistent", "No idea", "N/A", "yes/no", "no, consistent"],
    );
    workspace.write_file("open.txt", "S..\n..G\n").write_file("blocked.txt", "S#G\n");
    assert_accepts_only(
        &workspace,
        "maps = [{ file = 'open.txt', moves = 8 }]\nask = 'cost'",
        &["2.41", "2,414", "2.4142135"],
        &["2.4", "2", "3"],
    );
    assert_accepts_only(
        &workspace,
        "maps = ['open.txt']\nask = 'path'",
        &["(0,0) (0,1) (0,2) (1,2)", "[(0, 0), (1, 0), (1, 1), (1, 2)]"],
        &["(0,0) (1,1) (1,2)", "(0,0) (0,1) (0,2)", "(0,0) (0,-1) (0,2) (1,2)"],
    );
    assert_accepts_only(
        &workspace,
        "maps = ['blocked.txt']\nask = 'cost'",
        &["none", "No path exists", "∞"],
        &["0", "2"],
    );
    assert_accepts_only(
        &workspace,
        "maps = [{ board = '120345678', goal = '012345678' }]\nask = 'path'",
        &["120345678 -> 102345678 -> 012345678"],
        &["120345678 012345678"],
    );
}

#[test]
fn configured_tie_break_accepts_one_order() {
    let workspace = TestWorkspace::new();
    workspace.write_file("g.toml", "directed = true\nstart = 'S'\ngoals = ['G']\nedges = [['S', 'B', 1], ['S', 'A', 1], ['A', 'D', 1], ['B', 'C', 1], ['C', 'G', 1]]");
    let orders = ["SABCDG", "SABDCG", "SBACDG", "SBADC", "SADBCG", "SBCG", "SAB", "SABCDGG"];
    let list_accepted_orders = |settings: &str| {
        list_accepted_answers(
            &workspace,
            &format!("maps = ['g.toml']\nask = 'order'\n{settings}"),
            &orders,
        )
    };
    assert_eq!(list_accepted_orders("algorithm = 'ucs'"), orders[..4]);
    assert_eq!(list_accepted_orders("algorithm = 'ucs'\ntie_break = 'alphabetical'"), ["SABCDG"]);
    assert_contains(
        &workspace.read_feedback("s00002"),
        &["Step 2 expands B, but the tie-breaking rule selects A first"],
    );
    assert_eq!(list_accepted_orders("algorithm = 'ucs'\ntie_break = 'first-in'"), ["SBACDG"]);
    assert_eq!(list_accepted_orders("algorithm = 'bfs'\ntie_break = 'alphabetical'"), ["SABDCG"]);
    assert_eq!(list_accepted_orders("algorithm = 'dfs'"), ["SADBCG", "SBCG"]);
}

#[test]
fn solve_output_is_accepted_as_answer() {
    let workspace = TestWorkspace::new();
    for (map, heuristic) in
        [("lecture.toml", "lecture"), ("reopen.toml", "steep"), ("trap.txt", "manhattan")]
    {
        for algorithm in
            ["astar", "ucs", "greedy", "weighted-astar", "ida-star", "bfs", "dfs", "astar-closed"]
        {
            let result = workspace.run_solve(&format!(
                "{map} --algorithm {algorithm} --heuristic {heuristic} --trace"
            ));
            // On a grid with few walls, ties allow too many paths to enumerate.
            for question_kind in
                &["order", "expanded", "path", "cost"][..if map == "trap.txt" { 1 } else { 4 }]
            {
                let question = format!(
                    "maps = ['{map}']\nalgorithm = '{algorithm}'\nheuristic = '{heuristic}'\nask = '{question_kind}'"
                );
                assert_accepts_only(
                    &workspace,
                    &question,
                    &[&result[question_kind].to_string().replace('"', "")],
                    &[],
                );
            }
        }
    }
    let result = workspace.run_solve("lecture.toml --heuristic lecture");
    for question_kind in ["expanded", "generated", "popped"] {
        let counts: Vec<String> = (0..30).map(|count| count.to_string()).collect();
        assert_eq!(
            list_accepted_answers(
                &workspace,
                &format!(
                    "maps = ['lecture.toml']\nalgorithm = 'astar'\ntie_break = 'first-in'\nask = '{question_kind}'"
                ),
                &counts
            ),
            [result[question_kind].to_string()]
        );
    }
}

#[test]
fn answer_sheet_variants_are_parsed() {
    let workspace = TestWorkspace::new();
    let format_task = |name, question_kind| {
        format!(
            "[[tasks]]\nname = '{name}'\nask = '{question_kind}'\nmaps = ['lecture.toml']\npoints = 1\n"
        )
    };
    let assignment = format!(
        "interface = 'answers'\n{}{}",
        format_task("q1", "cost"),
        format_task("q10", "path")
    );
    for sheet in [
        "student,q1,q10\na,14,A E G K\nb,15,\nTotal,29,\n",
        "\u{feff}Homework 1;;\r\n;;\r\nQ10;Name;Q1\r\nA, E, G, K;a;14\r\n;b;15,0\r\n",
        "Timestamp\tEmail Address\tQ1: What does the path cost?\tQ10. Which path?\n1 2 3\tb\t15\n4 5 6\ta\t14\tA;E;G;K\n",
        "id,question,answer\na,Q10,\"A,E,G,K\"\nb,q1,15\na,q1,14\n",
    ] {
        workspace.write_file("class", sheet).run_grade(&assignment).assert_exit_code(0);
        workspace.assert_grades(&[("a", "2"), ("b", "0 wrong-cost missing-answer")]);
    }
    workspace
        .write_file("class", "student,q1,q10\na,15,AEGK\na,14,\n")
        .run_grade(&assignment)
        .assert_exit_code(0);
    workspace.assert_grades(&[("a", "2")]);
    assert_contains(&workspace.read_review_reason("a"), &["the last answers were graded"]);
    for (sheet, expected_message) in [
        ("student,q1\na,14\n", "no column contains the answers to `q10`"),
        ("who,q1,q10\na,1,2\n", "student_column"),
        ("student,q1,q10\na,14,A,E,G,K\n", "in \"quotes\""),
        ("a,14\n", "no header row"),
        ("student,q1,q10\na,14,\"AEGK\nb,15,K\n", "quote in this line is not closed"),
    ] {
        workspace
            .write_file("class", sheet)
            .run_grade(&assignment)
            .assert_exit_code(2)
            .assert_output_contains(&[expected_message]);
    }
}

const STATE_COUNT: usize = 6;

/// Adds to `all_orders` every A* expansion order that extends `order`, for all tie-breaks. The last state is the goal.
fn enumerate_orders(
    costs: &[Option<u32>],
    h: &[u32],
    g: &[Option<u32>],
    open: &[usize],
    order: &str,
    all_orders: &mut BTreeSet<String>,
) {
    let f = |&state: &usize| g[state].unwrap() + h[state];
    let min_f = open.iter().map(f).min();
    if min_f.is_none()
        || open.iter().any(|state| *state == STATE_COUNT - 1 && Some(f(state)) == min_f)
    {
        all_orders.insert(order.to_owned());
    }
    for &state in open.iter().filter(|&state| Some(f(state)) == min_f && *state != STATE_COUNT - 1)
    {
        let mut g = g.to_vec();
        let mut open: Vec<usize> = open.iter().copied().filter(|&other| other != state).collect();
        for next in 0..STATE_COUNT {
            if let Some(new_g) = costs[state * STATE_COUNT + next]
                .map(|cost| g[state].unwrap() + cost)
                .filter(|&new_g| g[next].is_none_or(|old_g| new_g < old_g))
            {
                g[next] = Some(new_g);
                if !open.contains(&next) {
                    open.push(next);
                }
            }
        }
        enumerate_orders(
            costs,
            h,
            &g,
            &open,
            &format!("{order}{}", char::from(b'A' + state as u8)),
            all_orders,
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: proptest::test_runner::RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn orders_and_counts_are_accepted_iff_some_tie_break_produces_them(
        mut costs in prop::collection::vec(prop::option::weighted(0.35, 0..3u32), STATE_COUNT * STATE_COUNT),
        mut h in prop::collection::vec(0..3u32, STATE_COUNT),
        is_informed: bool,
    ) {
        // These edges ensure that every state occurs in the file.
        for state in 1..STATE_COUNT {
            costs[state * STATE_COUNT] = Some(2);
        }
        h = h.iter().enumerate().map(|(state, &h)| if is_informed && state != STATE_COUNT - 1 { h } else { 0 }).collect();
        let format_state = |state: usize| char::from(b'A' + state as u8);
        let edges = costs.iter().enumerate().filter_map(|(edge, cost)| Some(format!("['{}', '{}', {}]", format_state(edge / STATE_COUNT), format_state(edge % STATE_COUNT), (*cost)?)));
        let table = h.iter().enumerate().map(|(state, h)| format!("{} = {h}", format_state(state)));
        let workspace = TestWorkspace::new();
        workspace.write_file("g.toml", format!("directed = true\nstart = 'A'\ngoals = ['F']\nedges = [{}]\nheuristics.h = {{ {} }}", edges.collect::<Vec<_>>().join(", "), table.collect::<Vec<_>>().join(", ")));
        let mut all_orders = BTreeSet::new();
let mut g = [None; STATE_COUNT];
        g[0] = Some(0);
        enumerate_orders(&costs, &h, &g, &[0], "", &mut all_orders);
        let question = "maps = ['g.toml']\nalgorithm = 'astar'\n";
        let counts: BTreeSet<String> = all_orders.iter().map(|order| order.len().to_string()).collect();
        let candidates: Vec<String> = (0..10).map(|count| count.to_string()).collect();
        prop_assert_eq!(BTreeSet::from_iter(list_accepted_answers(&workspace, &format!("{question}ask = 'expanded'"), &candidates)), counts);
        let mutate_order = |order: &String| [order[..order.len() - 1].to_owned(), format!("{order}B"), order.replace('B', "x").replace('C', "B").replace('x', "C"), order.replace('D', "")];
        let candidates: Vec<String> = all_orders.iter().flat_map(mutate_order).chain(all_orders.clone()).collect::<BTreeSet<_>>().into_iter().collect();
        prop_assert_eq!(BTreeSet::from_iter(list_accepted_answers(&workspace, &format!("{question}ask = 'order'"), &candidates)), all_orders);
    }
}
