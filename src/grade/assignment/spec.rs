//! The schema of an assignment's TOML file.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::executor::InputKind;
use crate::executor::{BoardFormat, SearchArgument};
use crate::grade::diagnosis::{CostKind, GraphFeature, StateType};
use crate::grade::graders::answers::{QuestionKind, TieBreakRule};
use crate::grade::graders::pacman::Targets;
use crate::grade::interface::Interface;
use crate::grade::property::Property;
use crate::heuristic::BuiltinHeuristic;
use crate::input::spec::schema::{Suggested, SuggestedKeys, add_aliases};
use crate::input::spec::{Entry, MapTable, NameOrTable, OneOrMany, OptionalSpanned, PythonTable};
use crate::record::{Fault, Language};
use crate::search::Algorithm;

/// Overrides of penalties and feedback text, by fault name.
pub type FaultTables = IndexMap<String, Spanned<FaultTable>>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "hstar assignment")]
pub struct AssignmentSpec {
    /// What students submit. The default is plain Python functions.
    #[schemars(with = "Option<Suggested<Interface>>")]
    pub interface: OptionalSpanned<String>,
    /// The title of the feedback and the rubric, and the name of the column in Canvas.
    pub title: Option<String>,
    /// The language of the feedback and the rubric.
    #[schemars(with = "Option<Suggested<Language>>")]
    pub language: OptionalSpanned<String>,
    /// The text encoding of maps and CSV files that are not UTF-8.
    pub encoding: Option<String>,
    /// Files and directories to copy into each submission's directory.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub support: Vec<Spanned<String>>,
    /// The CSV file of your manual changes to grades.
    #[schemars(with = "Option<String>")]
    pub regrades: OptionalSpanned<String>,
    /// The deadline, such as 2027-01-04T23:59:00-08:00.
    #[schemars(with = "Option<serde_json::Value>")]
    pub due: OptionalSpanned<toml::Value>,
    /// The column that identifies students in an answer sheet.
    pub student_column: Option<String>,
    /// The interpreter and the limits for students' code.
    #[serde(default)]
    pub python: PythonTable,
    /// Your own penalties and feedback text, by fault name.
    #[serde(default)]
    #[schemars(with = "SuggestedKeys<Fault, FaultTable>")]
    pub faults: FaultTables,
    /// How programs are built, and what they read and print.
    #[schemars(with = "Option<ProgramTable>")]
    pub program: OptionalSpanned<ProgramTable>,
    /// The tasks to grade.
    #[serde(default)]
    #[schemars(with = "Vec<TaskTable>")]
    pub tasks: Vec<Spanned<TaskTable>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FaultTable {
    /// The penalty as a percentage of the task's points. With 0 the fault is reported without a deduction.
    pub percent: Option<f64>,
    /// The penalty in points.
    pub points: Option<f64>,
    /// Feedback text that replaces hstar's explanation.
    pub text: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TaskTable {
    /// The task's name, which is also its column in `grades.csv`.
    #[schemars(with = "String")]
    pub name: Spanned<String>,
    /// The maximum score of the task.
    #[schemars(with = "f64")]
    pub points: Spanned<f64>,
    /// The student's search: file.py:function, or a command.
    #[schemars(with = "Option<String>")]
    pub search: OptionalSpanned<String>,
    /// The student's heuristic. In a written question, the heuristic that the question is about.
    #[schemars(with = "Option<String>")]
    pub heuristic: OptionalSpanned<String>,
    /// The student's successor function.
    #[schemars(with = "Option<String>")]
    pub successors: OptionalSpanned<String>,
    /// The student's problem class.
    #[schemars(with = "Option<String>")]
    pub problem: OptionalSpanned<String>,
    /// In Pacman, the student's method that finds a path to the closest dot.
    #[schemars(with = "Option<String>")]
    pub closest_dot: OptionalSpanned<String>,
    /// In Pacman, the cells that must be visited.
    #[schemars(with = "Option<Suggested<Targets>>")]
    pub targets: OptionalSpanned<String>,
    /// Overrides the assignment's `[program]` for this task.
    #[schemars(with = "Option<ProgramTable>")]
    pub program: OptionalSpanned<ProgramTable>,
    /// What a written question asks for.
    #[schemars(with = "Option<Suggested<QuestionKind>>")]
    pub ask: OptionalSpanned<String>,
    /// Your function that calls the student's: file.py:function.
    #[schemars(with = "Option<String>")]
    pub adapter: OptionalSpanned<String>,
    /// The arguments of the student's function, in order, if they differ from the default.
    #[schemars(with = "Option<Vec<Suggested<SearchArgument>>>")]
    pub arguments: OptionalSpanned<Vec<String>>,
    /// Problems that the feedback may show.
    #[schemars(with = "Option<Vec<NameOrTable<MapTable>>>")]
    pub maps: OptionalSpanned<Vec<Entry<MapTable>>>,
    /// Problems that the feedback never shows.
    #[schemars(with = "Option<Vec<NameOrTable<MapTable>>>")]
    pub hidden_maps: OptionalSpanned<Vec<Entry<MapTable>>>,
    /// Whether `maps` are hidden too.
    #[schemars(with = "Option<bool>")]
    pub hidden: OptionalSpanned<bool>,
    /// The algorithm that the task requires.
    #[schemars(with = "Option<Suggested<Algorithm>>")]
    pub algorithm: OptionalSpanned<String>,
    /// The weight of weighted A*.
    #[schemars(with = "Option<f64>")]
    pub weight: OptionalSpanned<f64>,
    /// The property of h that students may assume.
    #[schemars(with = "Option<Suggested<Property>>")]
    pub assume: OptionalSpanned<String>,
    /// Whether students may assume that a path exists.
    #[schemars(with = "Option<bool>")]
    pub solvable: OptionalSpanned<bool>,
    /// The types of state that the search must handle.
    #[schemars(with = "Option<OneOrMany<Suggested<StateType>>>")]
    pub states: OptionalSpanned<OneOrMany<String>>,
    /// The edge costs that the search must handle.
    #[schemars(with = "Option<Suggested<CostKind>>")]
    pub costs: OptionalSpanned<String>,
    /// What the test graphs may have: parallel edges, self-loops or states without edges.
    #[schemars(with = "Option<OneOrMany<Suggested<GraphFeature>>>")]
    pub allow: OptionalSpanned<OneOrMany<String>>,
    /// The highest edge cost that the search must handle.
    #[schemars(with = "Option<f64>")]
    pub max_cost: OptionalSpanned<f64>,
    /// The largest number of states that the search must handle.
    #[schemars(with = "Option<usize>")]
    pub max_states: OptionalSpanned<usize>,
    /// The property that the student's heuristic must have.
    #[schemars(with = "Option<Suggested<Property>>")]
    pub require: OptionalSpanned<String>,
    /// Limits on the number of expansions, each with its points.
    #[schemars(with = "Option<Vec<ThresholdTable>>")]
    pub thresholds: OptionalSpanned<Vec<Spanned<ThresholdTable>>>,
    /// The format in which the student's function receives a board.
    #[schemars(with = "Option<Suggested<BoardFormat>>")]
    pub board_format: OptionalSpanned<String>,
    /// The column of the answer sheet that holds the answers. The default is the task's name.
    #[schemars(with = "Option<String>")]
    pub column: OptionalSpanned<String>,
    /// The tie-breaking rule that the handout specifies.
    #[schemars(with = "Option<Suggested<TieBreakRule>>")]
    pub tie_break: OptionalSpanned<String>,
    /// Whether the goal counts as expanded.
    #[schemars(with = "Option<bool>")]
    pub count_goal: OptionalSpanned<bool>,
    /// The largest absolute error that is accepted in a written cost.
    #[schemars(with = "Option<f64>")]
    pub tolerance: OptionalSpanned<f64>,
    /// Your own penalties and feedback text for this task, by fault name.
    #[serde(default)]
    #[schemars(with = "SuggestedKeys<Fault, FaultTable>")]
    pub faults: FaultTables,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(transform = add_aliases("expanded", &["nodes"]))]
pub struct ThresholdTable {
    /// The maximum number of expansions.
    #[serde(alias = "nodes")]
    pub expanded: Option<u64>,
    /// A reference heuristic. The limit is the most that A* expands with it under any tie-breaking.
    #[schemars(with = "Option<Suggested<BuiltinHeuristic>>")]
    pub heuristic: OptionalSpanned<String>,
    /// Multiplies the expansions of the reference heuristic.
    pub factor: Option<f64>,
    /// The map on which expansions are counted. The default is the sum over all maps.
    #[schemars(with = "Option<String>")]
    pub map: OptionalSpanned<String>,
    /// The points that are deducted if the limit is exceeded.
    pub points: Option<f64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProgramTable {
    /// The file that students must submit.
    #[schemars(with = "Option<String>")]
    pub file: OptionalSpanned<String>,
    /// The shell command that builds the program.
    #[schemars(with = "Option<String>")]
    pub build: OptionalSpanned<String>,
    /// The kind of problem that the program reads.
    #[schemars(with = "Option<Suggested<InputKind>>")]
    pub input: OptionalSpanned<String>,
    /// Whether the graph is directed. If false, each edge is listed once.
    #[schemars(with = "Option<bool>")]
    pub directed: OptionalSpanned<bool>,
    /// The template of the graph file, with placeholders such as `{edge_lines}`.
    #[schemars(with = "Option<String>")]
    pub map: OptionalSpanned<String>,
    /// The template of the heuristic file, with the same placeholders.
    #[schemars(with = "Option<String>")]
    pub table: OptionalSpanned<String>,
    /// The template of the line for one edge.
    #[schemars(with = "Option<String>")]
    pub edge: OptionalSpanned<String>,
    /// The template of the line for one heuristic value.
    #[schemars(with = "Option<String>")]
    pub estimate: OptionalSpanned<String>,
    /// A regular expression whose capture group matches the cost.
    #[schemars(with = "Option<String>")]
    pub cost: OptionalSpanned<String>,
    /// A regular expression whose capture group matches the path.
    #[schemars(with = "Option<String>")]
    pub path: OptionalSpanned<String>,
    /// A regular expression whose capture group matches each expanded state.
    #[schemars(with = "Option<String>")]
    pub order: OptionalSpanned<String>,
    /// A regular expression that matches the output when there is no path.
    #[schemars(with = "Option<String>")]
    pub none: OptionalSpanned<String>,
}

impl TaskTable {
    /// Returns the entries of `maps` and of `hidden_maps`, each list with whether it is hidden.
    pub fn get_map_lists(&self) -> [(&[Entry<MapTable>], bool); 2] {
        let is_hidden = self.hidden.as_ref().is_some_and(|is_hidden| *is_hidden.get_ref());
        [(&self.maps, is_hidden), (&self.hidden_maps, true)].map(|(maps, is_hidden)| {
            (maps.as_ref().map_or(&[][..], |maps| maps.get_ref()), is_hidden)
        })
    }

    /// Returns the name and the source span of each key that is present and applies only to some kinds of task.
    pub fn list_present_keys(&self) -> Vec<(&'static str, std::ops::Range<usize>)> {
        macro_rules! present_keys {
            ($($key:ident),*) => {
                [$(self.$key.as_ref().map(|value| (stringify!($key), value.span()))),*].into_iter().flatten().collect()
            };
        }
        present_keys!(
            search,
            heuristic,
            successors,
            problem,
            closest_dot,
            targets,
            program,
            ask,
            adapter,
            arguments,
            maps,
            hidden_maps,
            hidden,
            algorithm,
            weight,
            assume,
            solvable,
            states,
            costs,
            allow,
            max_cost,
            max_states,
            require,
            thresholds,
            board_format,
            column,
            tie_break,
            count_goal,
            tolerance
        )
    }
}
