//! Observers of search events. Event data is passed as closures, so it is computed only if an observer uses it.

use crate::record::{Direction, SuccessorStatus, Trace, TraceStep, TracedSuccessor};
use crate::space::StateFormat;

/// Receives the events of a search.
pub trait SearchObserver<T> {
    /// False if the observer ignores all events.
    const IS_ACTIVE: bool = true;

    /// Returns true if the search must also report the successors that it could skip.
    #[inline(always)]
    fn needs_all_successors(&self) -> bool {
        false
    }

    /// Called when IDA* starts an iteration with a new bound.
    #[inline(always)]
    fn on_iteration(&mut self, _bound: f64) {}

    /// Called with the direction of the next expansion of a bidirectional search.
    #[inline(always)]
    fn on_direction(&mut self, _direction: Direction) {}

    /// Called when a node is popped from the frontier.
    #[inline(always)]
    fn on_pop(&mut self, _is_goal: bool, _get_g_and_h: impl FnOnce() -> [f64; 2]) {}

    /// Called before the popped state is expanded.
    #[inline(always)]
    fn on_expand(&mut self, _state: T, _get_parent: impl FnOnce() -> Option<T>) {}

    /// Called after each successor is processed.
    #[inline(always)]
    fn on_successor(&mut self, _get_successor: impl FnOnce() -> TracedSuccessor<T>) {}

    /// Called after all successors are processed. The closure takes a maximum count, and returns that many
    /// frontier entries in pop order and the size of the frontier.
    #[inline(always)]
    fn on_frontier(
        &mut self,
        _list_open_entries: impl FnOnce(usize) -> (Vec<TracedSuccessor<T>>, usize),
    ) {
    }

    /// Called when a goal is popped from the frontier.
    #[inline(always)]
    fn on_goal(&mut self, _state: T) {}
}

/// An observer that ignores all events.
pub struct NullObserver;

impl<T> SearchObserver<T> for NullObserver {
    const IS_ACTIVE: bool = false;
}

/// Collects the states that are expanded.
impl<T> SearchObserver<T> for Vec<T> {
    fn on_expand(&mut self, state: T, _get_parent: impl FnOnce() -> Option<T>) {
        self.push(state);
    }
}

/// Records a trace of a search: its first steps, or evenly spaced steps.
pub struct TraceRecorder<'a, S: StateFormat> {
    space: &'a S,
    max_steps: usize,
    sample_interval: u64,
    /// The number of nodes popped so far.
    popped_count: u64,
    /// True if the current step is being recorded, as the last element of the trace.
    is_recording_step: bool,
    trace: Trace,
    direction: Option<Direction>,
    g_and_h: [f64; 2],
    parent: Option<S::State>,
    /// All states in expansion order, if sampling is enabled.
    pub expanded_states: Option<Vec<S::State>>,
    /// The maximum number of frontier entries recorded per step.
    pub max_frontier_entries: usize,
}

impl<'a, S: StateFormat> TraceRecorder<'a, S> {
    /// Returns a recorder that keeps the first `max_steps` steps and the first `max_steps` IDA* bounds.
    pub fn new(space: &'a S, max_steps: usize) -> Self {
        Self {
            space,
            max_steps,
            sample_interval: 1,
            popped_count: 0,
            is_recording_step: true,
            trace: Trace::default(),
            direction: None,
            g_and_h: [0.0; 2],
            parent: None,
            expanded_states: None,
            max_frontier_entries: 30,
        }
    }

    /// Records only every `sample_interval`-th step and the goal, and also collects all expanded states.
    #[must_use]
    pub fn with_sampling(self, sample_interval: u64) -> Self {
        Self { sample_interval, expanded_states: Some(Vec::new()), ..self }
    }

    pub fn into_trace(self) -> Trace {
        self.trace
    }

    fn start_step(&mut self, state: S::State, is_goal: bool) {
        if !self.is_recording_step {
            return;
        }
        let label = self.space.get_label(state);
        if !is_goal {
            self.trace.order.push(label.clone());
        }
        self.trace.steps.push(TraceStep {
            state: label,
            g_h: self.g_and_h,
            is_goal,
            direction: self.direction,
            bound: self.trace.bounds.last().copied(),
            successors: Vec::new(),
            frontier: Vec::new(),
            frontier_g_h: Vec::new(),
            frontier_size: 0,
        });
    }

    fn get_current_step(&mut self) -> Option<&mut TraceStep> {
        self.trace.steps.last_mut().filter(|_| self.is_recording_step)
    }
}

impl<S: StateFormat> SearchObserver<S::State> for TraceRecorder<'_, S> {
    fn needs_all_successors(&self) -> bool {
        self.is_recording_step
    }

    fn on_iteration(&mut self, bound: f64) {
        if self.trace.bounds.len() < self.max_steps {
            self.trace.bounds.push(bound);
        }
    }

    fn on_direction(&mut self, direction: Direction) {
        self.direction = Some(direction);
    }

    fn on_pop(&mut self, is_goal: bool, get_g_and_h: impl FnOnce() -> [f64; 2]) {
        self.popped_count += 1;
        self.trace.is_truncated = self.trace.steps.len() == self.max_steps;
        self.is_recording_step = !self.trace.is_truncated
            && (is_goal || self.popped_count.is_multiple_of(self.sample_interval));
        if self.is_recording_step {
            self.g_and_h = get_g_and_h();
        }
    }

    fn on_expand(&mut self, state: S::State, get_parent: impl FnOnce() -> Option<S::State>) {
        self.parent = get_parent();
        if let Some(expanded_states) = &mut self.expanded_states {
            expanded_states.push(state);
        }
        self.start_step(state, false);
    }

    fn on_successor(&mut self, get_successor: impl FnOnce() -> TracedSuccessor<S::State>) {
        let space = self.space;
        let parent = self.parent;
        if let Some(step) = self.get_current_step() {
            let TracedSuccessor { state, g, h, f, status } = get_successor();
            if parent != Some(state) || status == SuccessorStatus::Queued {
                step.successors.push(TracedSuccessor {
                    state: space.get_label(state),
                    g,
                    h,
                    f,
                    status,
                });
            }
        }
    }

    fn on_frontier(
        &mut self,
        list_open_entries: impl FnOnce(usize) -> (Vec<TracedSuccessor<S::State>>, usize),
    ) {
        let space = self.space;
        let max_count = self.max_frontier_entries;
        if let Some(step) = self.get_current_step() {
            let entries;
            (entries, step.frontier_size) = list_open_entries(max_count);
            (step.frontier, step.frontier_g_h) = entries
                .iter()
                .map(|entry| ((space.get_label(entry.state), entry.f), [entry.g, entry.h]))
                .unzip();
        }
    }

    fn on_goal(&mut self, state: S::State) {
        self.start_step(state, true);
    }
}
