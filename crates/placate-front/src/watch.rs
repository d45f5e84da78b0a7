//! What running work has reported, for the thread that waits on it.

use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use placate::{Progress, Size};

use crate::wait::{Stage, Wait, extent};

thread_local! {
    /// That of the job which this thread is doing, so that each task can name itself whoever calls it.
    static CURRENT: RefCell<Option<Arc<Watch>>> = const { RefCell::new(None) };
}

pub(crate) struct Watch {
    start: Instant,
    /// Those not yet passed on. They come too fast to take a lock.
    steps: AtomicUsize,
    wait: Mutex<Wait>,
}

impl Watch {
    pub fn new() -> Arc<Self> {
        Arc::new(Self { start: Instant::now(), steps: AtomicUsize::new(0), wait: Mutex::new(Wait::new()) })
    }

    /// Does `work` on this thread, and hears of the tasks that it begins.
    pub fn over<T>(self: &Arc<Self>, work: impl FnOnce() -> T) -> T {
        let outer = CURRENT.replace(Some(self.clone()));
        let result = work();
        CURRENT.set(outer);
        result
    }

    pub fn hear(&self, progress: Progress) {
        match progress {
            Progress::Step => _ = self.steps.fetch_add(1, Relaxed),
            _ => self.wait().hear(progress, self.elapsed()),
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.start.elapsed()
    }

    /// The note that is due at that time from the start.
    pub fn note(&self, now: Duration) -> Option<String> {
        self.wait().note(now)
    }

    pub fn stage(&self) -> Option<Stage> {
        self.wait().stage
    }

    fn wait(&self) -> MutexGuard<'_, Wait> {
        let (mut wait, steps) =
            (self.wait.lock().unwrap_or_else(PoisonError::into_inner), self.steps.swap(0, Relaxed));
        wait.stage.iter_mut().for_each(|stage| stage.done += steps);
        wait
    }
}

/// Says what this thread's job is now doing, in words that complete "still ...", and to a model of what size.
pub fn announce(task: &'static str, size: Size) {
    begin(task, extent("the model", size));
}

pub(crate) fn begin(task: &'static str, extent: String) {
    CURRENT.with_borrow(|watch| watch.as_ref().map(|watch| watch.wait().begin(task, extent)));
}

/// Passes on the progress of a task that has no [`Options`](placate::Options).
pub(crate) fn report(progress: Progress) {
    CURRENT.with_borrow(|watch| watch.as_ref().map(|watch| watch.hear(progress)));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Cells, Fit, Graphs, Options, Predict, Specification, Table, column, compare};

    /// What would be said if `work` had taken a minute.
    fn note_on<T>(work: impl FnOnce(Options<'_>) -> crate::Result<T>) -> (T, String) {
        let watch = Watch::new();
        let options = Options { progress: Some(&|progress| watch.hear(progress)), ..Options::default() };
        (watch.over(|| work(options)).unwrap(), watch.note(Duration::from_secs(60)).unwrap())
    }

    #[test]
    fn each_task_says_what_it_is_and_how_large() {
        let numbers = |name, value: fn(u32) -> u32| {
            column(name, Cells::Numbers((0..24).map(|row| value(row).into()).collect()))
        };
        let table =
            Table::new(vec![numbers("y", |row| 9 + row % 5).unwrap(), numbers("g", |row| row / 4).unwrap()])
                .unwrap();
        let specification = Specification::new("y ~ (1 | g)", "poisson");
        let (fit, fitting) = note_on(|options| Fit::new(&specification, &table, &Graphs::default(), options));
        let named = [("a".to_owned(), fit.clone()), ("b".to_owned(), fit.clone())];
        for (task, note) in [
            ("fitting", fitting),
            ("fitting", note_on(|options| fit.model().fit(options)).1),
            ("predicting", note_on(|_| fit.predict(&Predict::default())).1),
            ("predicting", note_on(|_| fit.predict_in_parts(&Predict::default(), |_| Ok(()))).1),
            ("drawing", note_on(|_| fit.draws(10, true, false, 1)).1),
            ("scoring", note_on(|_| fit.scores(None, None)).1),
            ("comparing", note_on(|_| compare(&named)).1),
            ("varying the priors", note_on(|options| fit.sensitivity(options)).1),
            ("making the report", note_on(|_| fit.report(None)).1),
        ] {
            assert!(note.starts_with(&format!("still {task} after 60 seconds")), "{note}");
            assert!(note.contains("24 rows, 7 effects, 1 hyperparameter and "), "{note}");
        }
    }
}
