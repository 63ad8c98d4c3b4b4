//! Grades a search algorithm, and states its requirements.

use std::sync::Arc;

use crate::error::Error;
use crate::execution::ExecutionError;
use crate::executor::Executor;
use crate::grade::diagnosis::{
    BASE_LINE_LIMIT, CostKind, GraphFeature, MAX_INTEGER_COST, SearchContract, StateType,
    TaskSuite, build_criteria, grade_search,
};
use crate::grade::entry_point::EntryPoint;
use crate::grade::grader::{FaultySearch, Grader};
use crate::grade::task_map::{describe_maps, describe_moves, get_common_move_options};
use crate::record::{Criterion, Message, MessageId, TaskResult, message};
use crate::search::Algorithm;
use crate::search::algorithm::Strategy;
use crate::space::AnySpace;
use crate::text::{format_number, format_thousands};

pub struct SearchGrader {
    suite: TaskSuite,
    /// The description of the legal moves, if the submission receives a grid.
    movement_rules: Vec<Message>,
}

impl SearchGrader {
    /// Completes `suite`, which holds the cases of the task's maps, with the built-in cases. `spaces` are those of the
    /// maps. Returns `Err` if the submission receives a grid and they have different movement rules.
    pub fn new(mut suite: TaskSuite, spaces: &[Arc<AnySpace>]) -> Result<Self, Error> {
        let grids = if suite.contract.takes_grid() { spaces } else { &[] };
        suite.add_builtin_cases(&get_common_move_options(grids.iter().map(Arc::as_ref))?);
        let movement_rules = grids.iter().flat_map(|grid| describe_moves(grid)).collect();
        Ok(Self { suite, movement_rules })
    }
}

/// Returns the sentences about the types of the states.
fn describe_states(contract: &SearchContract) -> Vec<Message> {
    if contract.capabilities.input_file.is_some() {
        return vec![message!(match contract.state_types[0] {
            StateType::Integers => MessageId::ContractProgramIntegers,
            _ => MessageId::ContractProgramStrings,
        })];
    }
    let mut messages = vec![message!(MessageId::ContractStates)];
    for state_type in &contract.state_types {
        messages.push(message!(match state_type {
            StateType::Strings => MessageId::ContractStrings,
            StateType::Tuples => MessageId::ContractTuples,
            StateType::Integers => MessageId::ContractIntegers,
            StateType::Objects => MessageId::ContractObjects,
        }));
    }
    messages
}

/// Returns the sentences about the states, the edges and the heuristic of the test graphs.
fn describe_graphs(contract: &SearchContract) -> Vec<Message> {
    let mut messages = describe_states(contract);
    let cost_message_id = match contract.cost_kind {
        CostKind::Any => MessageId::ContractCostAny,
        CostKind::Positive => MessageId::ContractCostPositive,
        CostKind::Whole => MessageId::ContractCostInteger,
        CostKind::Unit => MessageId::ContractCostUnit,
    };
    messages.push(message!(cost_message_id, most = format_number(MAX_INTEGER_COST)));
    messages.push(message!(if contract.is_undirected() {
        MessageId::ContractUndirected
    } else if contract.requires_single_goal() {
        MessageId::ContractDigraphOneGoal
    } else {
        MessageId::ContractDigraph
    }));
    for feature in &contract.allowed_features {
        messages.push(message!(match feature {
            GraphFeature::ParallelEdges => MessageId::ContractParallelEdges,
            GraphFeature::SelfLoops => MessageId::ContractSelfLoops,
            GraphFeature::IsolatedStates => MessageId::ContractIsolatedStates,
        }));
    }
    if contract.max_cost.is_finite() {
        messages
            .push(message!(MessageId::ContractMaxCost, cost = format_number(contract.max_cost)));
    } else if contract.cost_kind < CostKind::Whole {
        messages.push(message!(MessageId::ContractHugeCosts));
    }
    if contract.get_spec().is_informed {
        messages.push(message!(if contract.guarantees_consistency {
            MessageId::ContractConsistent
        } else {
            MessageId::ContractAdmissible
        }));
    }
    messages
}

impl Grader for SearchGrader {
    fn build_criteria(&self, points: f64) -> Vec<Criterion> {
        build_criteria(&self.suite.contract, points)
    }

    fn get_algorithm(&self) -> Option<Algorithm> {
        Some(self.suite.contract.config.algorithm)
    }

    fn describe_requirements(&self, entry_point: &EntryPoint) -> Vec<Message> {
        let contract = &self.suite.contract;
        let spec = contract.get_spec();
        let is_native = entry_point.has_native_signature();
        let arguments: Vec<String> = contract
            .list_default_arguments()
            .iter()
            .map(|argument| argument.to_python_name())
            .collect();
        let mut messages = vec![entry_point.describe_requirements(&arguments)];
        messages.extend(entry_point.describe_search_formats());
        if is_native {
            messages.push(message!(MessageId::ContractReturns));
        }
        messages.push(message!(MessageId::ContractRepeated));
        if let Some(requirement) = spec.requirement {
            messages.push(message!(requirement, weight = format_number(contract.config.weight())));
        }
        if contract.takes_grid() {
            if is_native {
                messages.push(message!(MessageId::ContractGrid));
            }
            messages.extend_from_slice(&self.movement_rules);
        } else {
            if is_native {
                messages.push(message!(MessageId::ContractCalls));
            }
            if is_native && spec.strategy == Strategy::Bidirectional {
                messages.push(message!(MessageId::ContractBackward));
            }
            messages.extend(describe_graphs(contract));
        }
        messages.push(message!(if contract.guarantees_path {
            MessageId::ContractSolvable
        } else {
            MessageId::ContractUnsolvable
        }));
        let has_line_limit = !contract.capabilities.runs_in_fresh_process;
        messages.push(message!(
            if has_line_limit { MessageId::ContractLimits } else { MessageId::ContractSize },
            states = format_thousands(self.suite.get_max_state_count() as u64),
            lines = format_thousands(BASE_LINE_LIMIT)
        ));
        messages.extend(describe_maps(&self.suite.iter_map_names()));
        messages
    }

    fn grade_submission(
        &self,
        mut executor: Box<dyn Executor>,
        entry_point: &EntryPoint,
        _faulty_searches: &[FaultySearch],
        task_result: &mut TaskResult,
    ) -> Result<(), ExecutionError> {
        grade_search(&self.suite, &mut *executor, entry_point, task_result)
    }
}
