//! Exact verification: h*, admissibility, consistency, dominance, expansion bounds and guarantees.

mod branching;
mod distance_table;
mod dominance;
mod expansion_bounds;
mod guarantee;
mod heuristic_check;
mod reachability;

pub use branching::compute_branching_factor;
pub use distance_table::DistanceTable;
pub use dominance::compute_dominance;
pub use expansion_bounds::compute_expansion_bounds;
pub use guarantee::{HeuristicProperty, ReferenceData, evaluate_run, get_guarantee};
pub use heuristic_check::{
    NOT_EVALUATED, check_heuristic, classify_value, is_evaluated, make_witness,
};
pub use reachability::{find_min_step_count, list_reachable_states};
