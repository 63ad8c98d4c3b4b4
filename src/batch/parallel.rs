//! Runs jobs on all threads.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

/// Calls `run_job` on each of `jobs` in parallel, and passes each result to `consume` in the order of `jobs`,
/// as soon as all earlier results are consumed. No new job starts after `consume` returns `Err`.
pub fn run_in_order<J: Sync, R: Send, E>(
    jobs: &[J],
    run_job: impl Fn(&J) -> R + Sync,
    mut consume: impl FnMut(&J, R) -> Result<(), E>,
) -> Result<(), E> {
    let thread_count = rayon::current_num_threads().min(jobs.len());
    if thread_count <= 1 {
        return jobs.iter().try_for_each(|job| consume(job, run_job(job)));
    }
    let next_job_index = &AtomicUsize::new(0);
    let run_job = &run_job;
    rayon::in_place_scope(|scope| {
        let (sender, results) = mpsc::sync_channel(256);
        for sender in vec![sender; thread_count] {
            scope.spawn(move |_| {
                loop {
                    let index = next_job_index.fetch_add(1, Ordering::Relaxed);
                    if jobs.get(index).is_none_or(|job| sender.send((index, run_job(job))).is_err())
                    {
                        break;
                    }
                }
            });
        }
        let mut pending_results = BTreeMap::new();
        let mut next_result_index = 0;
        for (index, result) in results {
            pending_results.insert(index, result);
            while let Some(result) = pending_results.remove(&next_result_index) {
                consume(&jobs[next_result_index], result)?;
                next_result_index += 1;
            }
        }
        Ok(())
    })
}

/// Locks `mutex` even if it is poisoned, so that a panic in one job does not fail the others.
pub fn lock_ignoring_poison<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
