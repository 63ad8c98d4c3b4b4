//! Plain result types. Searches, checks and graders produce them, and reports only read them.

mod check;
mod experiment;
mod fault;
mod finding;
mod geometry;
mod grade_change;
mod grading;
mod instance;
mod label;
mod message;
mod results_file;
mod rubric;
mod run;
mod trace;
mod visualization;

pub use check::{
    CheckResult, Dominance, DominanceRelation, DominanceWitness, SuboptimalPath, Verdict, Witness,
    WitnessKind,
};
pub use experiment::{
    AnswerKeyEntry, ExpectationResult, Experiment, InstanceRecord, Optimum, ReferenceCost, Series,
    SeriesParameter,
};
pub use fault::Fault;
pub use finding::{Evidence, Finding, Severity};
pub use geometry::{CoordinateSystem, Geometry, GraphGeometry, GridGeometry};
pub use grade_change::{ChangeReason, GradeChange};
pub use grading::{StudentIdentity, StudentResult, TaskResult, round_points};
pub use instance::InstanceDescriptor;
pub use label::{Label, join_labels};
pub use message::{Language, Message};
pub(crate) use message::{MessageId, message};
pub use results_file::ResultsFile;
pub use rubric::{Criterion, Rubric, TaskRubric};
pub use run::{
    ExpansionBounds, Guarantee, Run, RunEvaluation, SearchCounts, SearchSettings, Status,
};
pub use trace::{Direction, SuccessorStatus, Trace, TraceStep, TracedSuccessor};
pub use visualization::{
    AccuracyLevel, ExpansionComparison, Figure, Heatmap, HeatmapData, HistogramBin, RecordedSearch,
    SelectionReason, Visualization,
};
