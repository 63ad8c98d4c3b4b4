//! The search algorithms.
//!
//! There is one best-first loop and one IDA* loop. A*, UCS, greedy search, weighted A*, BFS, DFS and the
//! teaching variants are policies of the best-first loop, and bidirectional A* runs two instances of it.

pub mod algorithm;
mod best_first;
mod bidirectional;
mod dispatch;
mod entry;
mod frontier;
mod heap;
mod ida_star;
mod limits;
mod nodes;
mod observer;
mod policy;
mod query;

pub use algorithm::{Algorithm, SearchConfig};
pub use best_first::BestFirstSearch;
pub use dispatch::{run_astar, run_search};
pub use entry::FifoEntry;
pub use limits::{SearchBudget, SearchLimits};
pub use nodes::NodeTable;
pub use observer::{NullObserver, SearchObserver, TraceRecorder};
pub use policy::{RelaxationRule, SearchPolicy, TieBreak};
pub use query::{Query, SearchResult};
