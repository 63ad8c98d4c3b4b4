//! Enumerates the results of a search under every tie-break, for the answer key of a written question.
//!
//! It runs the simulator on a small problem, once for each variant of the algorithm that textbooks give.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use hashbrown::HashSet;

use crate::grade::diagnosis::simulator::{
    CostTerm, DuplicateDetection, Frontier, Node, PriorityFunction, RelaxationCondition,
    SimulatedProblem, Simulator, SimulatorState,
};
use crate::heuristic::{BoundHeuristic, Domain, Heuristic, HeuristicFunction};
use crate::input::Map;
use crate::record::{Message, MessageId, message};
use crate::search::SearchConfig;
use crate::search::algorithm::{DuplicateHandling, Priority};
use crate::space::{PackedState, State, Tolerance, with_space};
use crate::text::format_number;

/// The work limit for one question, in nodes that are read or copied.
const WORK_BUDGET: usize = 30_000_000;

/// The tie-break that a question prescribes.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum TieBreakRule {
    FirstIn,
    LastIn,
    LargerG,
    Alphabetical,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CountedEvent {
    Expanded,
    Generated,
    Popped,
}

/// A search on the first instance of `map`. If `tie_break` is `None`, every tie-break is valid.
pub struct TieEnumerator<'a> {
    pub map: &'a Map,
    pub heuristic: &'a Heuristic,
    pub config: SearchConfig,
    pub tie_break: Option<TieBreakRule>,
}

struct MapProblem<'a> {
    map: &'a Map,
    h: &'a dyn Fn(PackedState) -> f64,
    tie_break: Option<TieBreakRule>,
}

impl MapProblem<'_> {
    /// Returns the sort key of `state` for an alphabetical tie-break. Numbers and cells compare numerically.
    fn get_alphabetical_key(&self, state: PackedState) -> (Vec<i64>, String) {
        let name = self.map.space.get_label(state).to_string().to_lowercase();
        let numbers = name
            .split(['(', ')', ',', ' '])
            .filter(|part| !part.is_empty())
            .map(|part| part.parse().ok());
        (numbers.collect::<Option<_>>().unwrap_or_default(), name)
    }
}

impl SimulatedProblem for MapProblem<'_> {
    type State = PackedState;

    fn get_start(&self) -> PackedState {
        self.map.instances[0].start.unwrap_or_default()
    }

    fn is_goal_state(&self, state: PackedState) -> bool {
        self.map.instances[0].goals.contains(&state)
    }

    fn get_h(&self, state: PackedState) -> f64 {
        (self.h)(state)
    }

    fn list_successors(&self, state: PackedState) -> Cow<'_, [(PackedState, f64)]> {
        let mut successors = self.map.space.list_successors(state);
        if self.tie_break == Some(TieBreakRule::Alphabetical) {
            successors.sort_by_key(|(successor, _)| self.get_alphabetical_key(*successor));
        }
        Cow::Owned(successors)
    }

    fn get_cost_tolerance(&self) -> Tolerance {
        self.map.space.get_tolerance()
    }
}

#[derive(Clone, PartialEq)]
struct ListFrontier {
    /// In insertion order under a prescribed tie-break. Otherwise sorted, so that equivalent branches are equal.
    nodes: Vec<Node<PackedState>>,
    /// True if a replaced node stays until it is popped, as with lazy deletion.
    keeps_stale_nodes: bool,
}

impl Frontier<PackedState> for ListFrontier {
    fn push_node(&mut self, node: Node<PackedState>) {
        self.nodes.push(node);
    }

    fn update_node(&mut self, node: Node<PackedState>) {
        self.nodes.retain_mut(|old| {
            old.is_stale |= old.state == node.state;
            !old.is_stale || self.keeps_stale_nodes
        });
        self.nodes.push(node);
    }
}

fn get_sort_key(node: &Node<PackedState>) -> impl Ord + Hash + use<> {
    let Node { state, g, priority, depth, path_index, is_stale } = *node;
    (state, g.to_bits(), priority.to_bits(), depth, path_index, is_stale)
}

/// The state of the search after one sequence of tie-breaks.
#[derive(Clone, PartialEq)]
struct Branch {
    search: SimulatorState<PackedState, ListFrontier>,
    result: BranchResult,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct BranchResult {
    event_count: u64,
    /// The node at which the search has ended.
    goal: Option<Node<PackedState>>,
}

impl Branch {
    fn get_nodes(&self) -> &[Node<PackedState>] {
        &self.search.frontier.nodes
    }
}

impl Eq for Branch {}

impl Hash for Branch {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.get_nodes().iter().for_each(|node| get_sort_key(node).hash(hasher));
        (self.search.records.len(), self.result.event_count).hash(hasher);
    }
}

/// The first step of an expansion order that no tie-break allows.
struct WrongStep {
    correct_step_count: usize,
    message: Message,
}

/// Simulates one variant of the algorithm.
struct VariantSimulation<'a> {
    problem: &'a MapProblem<'a>,
    simulator: Simulator<'a, MapProblem<'a>>,
    priority: PriorityFunction,
    /// The symbol of the priority in feedback: f, g or h.
    priority_name: &'static str,
    has_early_goal_test: bool,
    counted_event: Option<CountedEvent>,
}

impl VariantSimulation<'_> {
    fn create_root_branch(&mut self) -> Branch {
        let keeps_stale_nodes = self.counted_event == Some(CountedEvent::Popped);
        let frontier = ListFrontier { nodes: Vec::new(), keeps_stale_nodes };
        Branch { search: self.simulator.start_search(frontier), result: BranchResult::default() }
    }

    /// Returns the frontier indices of the nodes that `branch` may pop next. It is empty if the search has ended.
    fn list_candidates(&self, branch: &Branch) -> Vec<usize> {
        if branch.result.goal.is_some() {
            return Vec::new();
        }
        let nodes = branch.get_nodes();
        let tolerance = self.problem.get_cost_tolerance();
        let min_priority = nodes.iter().map(|node| node.priority).fold(f64::INFINITY, f64::min);
        let tied_indices = (0..nodes.len())
            .filter(|&index| !tolerance.is_less(min_priority, nodes[index].priority));
        let selected_index = match self.problem.tie_break {
            None => return tied_indices.collect(),
            Some(TieBreakRule::LastIn) => tied_indices.max(),
            Some(TieBreakRule::LargerG) => {
                tied_indices.min_by(|&a, &b| nodes[b].g.total_cmp(&nodes[a].g))
            }
            // A FIFO queue keeps the order of the parents, so only the successors of each are sorted.
            Some(TieBreakRule::Alphabetical) if self.priority.cost_term != CostTerm::Depth => {
                tied_indices
                    .min_by_key(|&index| self.problem.get_alphabetical_key(nodes[index].state))
            }
            Some(_) => tied_indices.min(),
        };
        selected_index.into_iter().collect()
    }

    /// Pops the node at `index` from the frontier of `branch`, and expands it unless it is stale or a goal.
    fn pop_node(&mut self, branch: &mut Branch, index: usize) {
        let Branch { search, result } = branch;
        let count_event = |event| u64::from(self.counted_event == Some(event));
        let node = search.frontier.nodes.remove(index);
        result.event_count += count_event(CountedEvent::Popped);
        if node.is_stale {
            return;
        }
        if self.problem.is_goal_state(node.state) {
            result.goal = Some(node);
            return;
        }
        result.event_count += count_event(CountedEvent::Expanded);
        self.simulator.expand_node(search, &node, |relaxation| {
            result.event_count += count_event(CountedEvent::Generated);
            if self.has_early_goal_test && self.problem.is_goal_state(relaxation.state) {
                result.goal = result.goal.or(relaxation.accepted_node);
            }
        });
        if search.frontier.nodes.is_empty()
            && let Some(f_bound) = search.next_f_bound
        {
            *search = SimulatorState { f_bound, ..self.create_root_branch().search };
        }
        if self.problem.tie_break.is_none() {
            search.frontier.nodes.sort_unstable_by_key(get_sort_key);
        }
    }

    /// Returns the result of every branch, or `None` if that exceeds `WORK_BUDGET`.
    fn list_results(&mut self) -> Option<Vec<BranchResult>> {
        let mut stack = vec![self.create_root_branch()];
        let mut seen = HashSet::new();
        let mut results = Vec::new();
        let mut remaining_budget = WORK_BUDGET;
        while let Some(mut branch) = stack.pop() {
            let frontier_size = branch.get_nodes().len();
            remaining_budget = remaining_budget.checked_sub(frontier_size / 8 + 20)?;
            match self.list_candidates(&branch)[..] {
                [] => results.push(branch.result),
                [index] => {
                    self.pop_node(&mut branch, index);
                    stack.push(branch);
                }
                ref indices => {
                    for &index in indices {
                        let copy_cost = 4 * (frontier_size + branch.search.records.len());
                        remaining_budget = remaining_budget.checked_sub(copy_cost)?;
                        let mut child = branch.clone();
                        self.pop_node(&mut child, index);
                        if seen.insert(child.clone()) {
                            stack.push(child);
                        }
                    }
                }
            }
        }
        Some(results)
    }

    fn format_priority(&self, node: &Node<PackedState>) -> String {
        match self.priority.cost_term {
            CostTerm::Depth | CostTerm::NegativeDepth => format!("depth = {}", node.depth),
            _ => format!("{} = {}", self.priority_name, format_number(node.priority)),
        }
    }

    /// Explains why `branch` cannot pop `state` as step number `step`.
    fn describe_wrong_step(&self, branch: &Branch, step: usize, state: PackedState) -> Message {
        let space = &self.problem.map.space;
        let name = space.get_label(state);
        let Some(&preferred_index) = self.list_candidates(branch).first() else {
            return message!(MessageId::AnswerTooLong, step = step, state = name);
        };
        let nodes = branch.get_nodes().iter().filter(|node| node.state == state);
        let Some(selected) = nodes.min_by(|a, b| a.priority.total_cmp(&b.priority)) else {
            return message!(MessageId::AnswerNotInFrontier, step = step, state = name);
        };
        let preferred = &branch.get_nodes()[preferred_index];
        let preferred_name = space.get_label(preferred.state);
        if self.format_priority(selected) == self.format_priority(preferred) {
            return message!(
                MessageId::AnswerTie,
                step = step,
                state = name,
                other = preferred_name
            );
        }
        message!(
            MessageId::AnswerOutOfOrder,
            step = step,
            state = name,
            worth = self.format_priority(selected),
            other = preferred_name,
            other_worth = self.format_priority(preferred)
        )
    }

    /// Returns the first wrong step of `order`, or `None` if some branch pops it. `order` may omit the goal.
    fn find_wrong_step(&mut self, order: &[PackedState]) -> Option<WrongStep> {
        let mut branches = vec![self.create_root_branch()];
        for (step, &state) in (1..).zip(order) {
            let mut children = HashSet::new();
            for branch in &branches {
                if self.has_early_goal_test
                    && step == order.len()
                    && branch.result.goal.is_some_and(|goal| goal.state == state)
                {
                    return None;
                }
                for index in self.list_candidates(branch) {
                    if branch.get_nodes()[index].state == state {
                        let mut child = branch.clone();
                        self.pop_node(&mut child, index);
                        children.insert(child);
                    }
                }
            }
            if children.is_empty() {
                let message = self.describe_wrong_step(&branches[0], step, state);
                return Some(WrongStep { correct_step_count: step - 1, message });
            }
            branches = children.into_iter().collect();
            branches.sort_by_cached_key(|branch| {
                branch.get_nodes().iter().map(get_sort_key).collect::<Vec<_>>()
            });
        }
        let may_end = |branch: &Branch| {
            let candidates = self.list_candidates(branch);
            let is_goal =
                |&index: &usize| self.problem.is_goal_state(branch.get_nodes()[index].state);
            candidates.is_empty() || candidates.iter().any(is_goal)
        };
        (!branches.iter().any(may_end)).then(|| WrongStep {
            correct_step_count: order.len(),
            message: message!(MessageId::AnswerTooShort, step = order.len()),
        })
    }
}

fn get_duplicate_detection(handling: DuplicateHandling) -> DuplicateDetection {
    use RelaxationCondition::{Always, CheaperBeyondTolerance as Cheaper, Never};
    let (open, closed) = match handling {
        DuplicateHandling::KeepFirst | DuplicateHandling::KeepFirstWithEarlyGoalTest => {
            (Never, Never)
        }
        DuplicateHandling::ReplaceOpen => (Always, Never),
        DuplicateHandling::RelaxOpen => (Cheaper, Never),
        DuplicateHandling::RelaxAndReopen => (Cheaper, Cheaper),
        DuplicateHandling::KeepAll => return DuplicateDetection::Disabled,
        DuplicateHandling::PruneCycles => return DuplicateDetection::CurrentPath,
    };
    DuplicateDetection::Table { open, closed }
}

impl TieEnumerator<'_> {
    /// Returns the result of `simulate` for each variant of the algorithm, with hstar's own variant first.
    fn simulate_variants<T>(
        &self,
        counted_event: Option<CountedEvent>,
        stores_paths: bool,
        simulate: impl Fn(VariantSimulation) -> T,
    ) -> Vec<T> {
        fn bind_heuristic<S: Domain, T>(
            space: &S,
            enumerator: &TieEnumerator,
            callback: impl Fn(&dyn Fn(PackedState) -> f64) -> T,
        ) -> T {
            let query = enumerator.map.instances[0].to_query();
            let h = BoundHeuristic::new(space, enumerator.heuristic, query.goals());
            callback(&|state| h.estimate_cost(State::from_packed(state)))
        }
        let spec = self.config.algorithm.get_spec();
        // Within one iteration, IDA* selects nodes as DFS does.
        let priority = if spec.is_depth_first() {
            PriorityFunction::new(CostTerm::NegativeDepth, 0.0)
        } else {
            PriorityFunction::from_config(&self.config)
        };
        let simulate_all = |h: &dyn Fn(PackedState) -> f64| {
            let problem = MapProblem { map: self.map, h, tie_break: self.tie_break };
            let simulate_variant = |&handling: &DuplicateHandling| {
                let detection = get_duplicate_detection(handling);
                simulate(VariantSimulation {
                    problem: &problem,
                    simulator: Simulator::new(&problem, priority, detection, stores_paths),
                    priority,
                    priority_name: match spec.priority {
                        Priority::HeuristicOnly => "h",
                        _ if spec.is_informed => "f",
                        _ => "g",
                    },
                    has_early_goal_test: handling == DuplicateHandling::KeepFirstWithEarlyGoalTest,
                    counted_event,
                })
            };
            spec.variants.iter().map(simulate_variant).collect()
        };
        with_space!(&*self.map.space, |space| bind_heuristic(space, self, simulate_all))
    }

    /// Returns every possible final count of `counted_event`, or `None` if there are too many branches.
    pub fn list_counts(&self, counted_event: CountedEvent) -> Option<BTreeSet<u64>> {
        let results = self
            .simulate_variants(Some(counted_event), false, |mut variant| variant.list_results());
        let results: Vec<_> = results.into_iter().collect::<Option<_>>()?;
        Some(results.iter().flatten().map(|result| result.event_count).collect())
    }

    /// Returns every possible path and its cost, or `None` if there are too many branches. A search that finds no
    /// path gives an empty path of infinite cost.
    pub fn list_paths(&self) -> Option<Vec<(Vec<PackedState>, f64)>> {
        let paths = self.simulate_variants(None, true, |mut variant| {
            let results = variant.list_results()?;
            let get_path = |result: &BranchResult| {
                let Some(goal) = result.goal else { return (Vec::new(), f64::INFINITY) };
                let mut path: Vec<_> = variant.simulator.iter_reversed_path(&goal).collect();
                path.reverse();
                (path, goal.g)
            };
            Some(results.iter().map(get_path).collect::<Vec<_>>())
        });
        Some(paths.into_iter().collect::<Option<Vec<_>>>()?.concat())
    }

    /// Returns one valid order of popped states, including the goal, or `None` if the search is too long.
    pub fn find_valid_order(&self) -> Option<Vec<PackedState>> {
        let mut orders = self.simulate_variants(None, false, |mut variant| {
            let mut branch = variant.create_root_branch();
            let mut order = Vec::new();
            let mut remaining_budget = WORK_BUDGET;
            while let Some(&index) = variant.list_candidates(&branch).first() {
                remaining_budget = remaining_budget.checked_sub(branch.get_nodes().len() + 20)?;
                order.push(branch.get_nodes()[index].state);
                variant.pop_node(&mut branch, index);
            }
            Some(order)
        });
        orders.swap_remove(0)
    }

    /// Returns `None` if `order` is valid for some variant. Otherwise describes its first wrong step, in the variant
    /// that accepts the longest prefix.
    pub fn find_first_wrong_step(&self, order: &[PackedState]) -> Option<Message> {
        let wrong_steps =
            self.simulate_variants(None, false, |mut variant| variant.find_wrong_step(order));
        let wrong_steps: Vec<_> = wrong_steps.into_iter().collect::<Option<_>>()?;
        let latest_step = wrong_steps.into_iter().rev().max_by_key(|step| step.correct_step_count);
        latest_step.map(|step| step.message)
    }
}
