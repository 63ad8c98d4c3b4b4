//! Decides from a question's test files which task it is, if hstar models all that they test.

use indexmap::IndexSet;

use super::test_file::TestCase;
use super::unsupported::Unsupported;
use crate::grade::graders::pacman::Targets;
use crate::text::{format_list, normalize_name};

pub const CORNERS_PROBLEM: &str = "CornersProblem";
pub const FOOD_PROBLEM: &str = "FoodSearchProblem";
pub const CLOSEST_DOT_METHOD: &str = "ClosestDotSearchAgent.findPathToClosestDot";

/// Each algorithm's exact names, after [`find_algorithm`] has removed the generic affixes.
const ALGORITHMS: [(&str, &[&str]); 5] = [
    ("dfs", &["dfs", "depth", "depthfirst"]),
    ("bfs", &["bfs", "breadth", "breadthfirst"]),
    ("ucs", &["ucs", "uniformcost"]),
    ("greedy", &["gbfs", "greedy", "greedybestfirst"]),
    ("astar", &["astar"]),
];

/// Keys that any test may have, since they do not change what is correct.
const COMMON_KEYS: &str = "class layout layoutName points disabled timeout name title description comment diagram success failure";
const SEARCH_KEYS: &str =
    "algorithm graph heuristic searchProblemClass costFn leewayFactor exactExpansionOrder";
const HEURISTIC_KEYS: &str =
    "heuristic searchProblemClass basePoints gradingThresholds thresholdPoints multiplier";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TestKind {
    Search,
    CornersProblem,
    CornersHeuristic,
    Heuristic,
    ClosestDot,
}

/// The test classes that hstar models, each with its keys besides [`COMMON_KEYS`].
const TEST_CLASSES: [(&str, TestKind, &str); 8] = [
    ("GraphSearchTest", TestKind::Search, SEARCH_KEYS),
    ("PacmanSearchTest", TestKind::Search, SEARCH_KEYS),
    ("CornerProblemTest", TestKind::CornersProblem, ""),
    ("CornerHeuristicSanity", TestKind::CornersHeuristic, ""),
    ("CornerHeuristicPacman", TestKind::CornersHeuristic, ""),
    ("HeuristicTest", TestKind::Heuristic, HEURISTIC_KEYS),
    ("HeuristicGrade", TestKind::Heuristic, HEURISTIC_KEYS),
    ("ClosestDotTest", TestKind::ClosestDot, ""),
];

/// What a question asks students to write.
pub enum Question<'a> {
    Search { function: &'a str, algorithm: &'static str },
    CornersProblem,
    Heuristic { function: &'a str, targets: Targets },
    ClosestDot,
}

/// Returns the algorithm that a search named `function` implements, if its name is in [`ALGORITHMS`].
fn find_algorithm(function: &str) -> Option<&'static str> {
    let name = normalize_name(function);
    let name = name.strip_prefix("by").unwrap_or(&name);
    let name = ["graphsearch", "search"]
        .iter()
        .find_map(|suffix| name.strip_suffix(suffix))
        .unwrap_or(name);
    ALGORITHMS.iter().find(|(_, names)| names.contains(&name)).map(|(algorithm, _)| *algorithm)
}

fn classify_test(case: &TestCase) -> Result<TestKind, Unsupported> {
    let path = case.path.display();
    let class = case.get_class();
    let (_, kind, keys) = TEST_CLASSES
        .iter()
        .find(|(name, ..)| *name == class)
        .ok_or_else(|| format!("`{path}` has the unknown test class `{class}`"))?;
    let is_known = |key: &&str| {
        keys.split(' ').chain(COMMON_KEYS.split(' ')).any(|known_key| known_key == *key)
    };
    match case.test.keys().find(|key| !is_known(key)) {
        Some(key) => Err(format!("`{path}` has the key `{key}`, which hstar does not model")),
        None => Ok(*kind),
    }
}

/// Returns the one value that `cases` have for `key`.
fn get_common_value<'a>(cases: &'a [TestCase], key: &str) -> Result<&'a str, Unsupported> {
    let values: IndexSet<&str> = cases.iter().filter_map(|case| case.test.get(key)).collect();
    match values.len() {
        0 => Err(format!("its tests have no `{key}`")),
        1 => Ok(values[0]),
        _ => Err(format!("its tests differ in their `{key}`: {}", format_list(values))),
    }
}

impl<'a> Question<'a> {
    /// Identifies the question whose tests are `cases`.
    pub fn classify(cases: &'a [TestCase]) -> Result<Self, Unsupported> {
        let kinds = cases.iter().map(classify_test).collect::<Result<IndexSet<_>, _>>()?;
        match kinds.iter().collect::<Vec<_>>()[..] {
            [] => Err("it has no `.test` file".to_owned()),
            [TestKind::Search] => {
                let function = get_common_value(cases, "algorithm")?;
                let algorithm = find_algorithm(function).ok_or_else(|| {
                    format!(
                        "`{function}` is not a known name of DFS, BFS, UCS, greedy search or A*"
                    )
                })?;
                Ok(Self::Search { function, algorithm })
            }
            [TestKind::CornersProblem] => Ok(Self::CornersProblem),
            [TestKind::CornersHeuristic] => {
                Ok(Self::Heuristic { function: "cornersHeuristic", targets: Targets::Corners })
            }
            [TestKind::Heuristic] => {
                let targets = match get_common_value(cases, "searchProblemClass")? {
                    CORNERS_PROBLEM => Targets::Corners,
                    FOOD_PROBLEM => Targets::Food,
                    class => return Err(format!("hstar has no model of the problem `{class}`")),
                };
                Ok(Self::Heuristic { function: get_common_value(cases, "heuristic")?, targets })
            }
            [TestKind::ClosestDot] => Ok(Self::ClosestDot),
            _ => {
                let classes: IndexSet<&str> = cases.iter().map(TestCase::get_class).collect();
                Err(format!("it mixes tests of different tasks: {}", format_list(classes)))
            }
        }
    }

    /// Returns what Pacman must visit, or `None` for a search.
    pub fn get_targets(&self) -> Option<Targets> {
        match self {
            Self::Search { .. } => None,
            Self::CornersProblem => Some(Targets::Corners),
            Self::Heuristic { targets, .. } => Some(*targets),
            Self::ClosestDot => Some(Targets::Food),
        }
    }

    /// Returns the problem class that the task instantiates, if it has one.
    pub fn get_problem_class(&self) -> Option<&'static str> {
        match self {
            Self::Search { .. } | Self::ClosestDot => None,
            Self::Heuristic { targets: Targets::Food, .. } => Some(FOOD_PROBLEM),
            Self::Heuristic { .. } | Self::CornersProblem => Some(CORNERS_PROBLEM),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::find_algorithm;

    #[test]
    fn only_exact_names_identify_an_algorithm() {
        let known_names = [
            ("depthFirstSearch", "dfs"),
            ("breadth_first_graph_search", "bfs"),
            ("ucs", "ucs"),
            ("greedyBestFirstSearch", "greedy"),
            ("aStarSearch", "astar"),
        ];
        for (function, algorithm) in known_names {
            assert_eq!(find_algorithm(function), Some(algorithm));
        }
        let unknown_names = "depthLimitedSearch depthFirstTreeSearch bidirectionalAStar wastar \
            weightedAStarSearch idaStarSearch aStarSearch2 recursivebfs recursiveBestFirst \
            bestFirstSearch enforcedHillClimbing iterativeDeepeningSearch search";
        for function in unknown_names.split(' ') {
            assert_eq!(find_algorithm(function), None, "{function}");
        }
    }
}
