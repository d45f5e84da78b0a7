//! Work on some threads, while another tells how it is going and watches for interrupts.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use placate::{Error, Method, Options, Progress, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::wait::Stage;
use crate::watch::Watch;
use crate::wording::as_arguments;

const POLL: Duration = Duration::from_millis(50);
const MOST_THREADS: usize = 1024;
/// What the command has on its main thread.
const STACK: usize = 8 << 20;

thread_local! {
    /// Kept between jobs, since new threads cost as much as a small fit. It is not shared between
    /// callers, so there is no lock for a forked child to inherit.
    static IDLE: Cell<Option<Workers>> = const { Cell::new(None) };
}

/// The link from running work to its caller.
pub struct Job {
    interrupted: Arc<AtomicBool>,
    progress: Box<dyn Fn(Progress) + Send + Sync>,
}

impl Job {
    fn new(watch: Arc<Watch>) -> Self {
        Self { interrupted: Arc::default(), progress: Box::new(move |progress| watch.hear(progress)) }
    }

    /// Options with which a fit sends its notes to the caller, and stops when asked.
    pub fn options(&self, method: Method, seed: u64) -> Options<'_> {
        let (progress, interrupted) = (Some(&*self.progress as _), Some(&*self.interrupted));
        Options { method, seed, progress, interrupted, ..Options::default() }
    }
}

/// Does `work` on this thread. Meanwhile another calls `show` 20 times a second, with any note on the wait in the
/// command's words, and the stage.
pub fn attend<T>(
    mut show: impl FnMut(Option<&str>, Option<Stage>) + Send,
    work: impl FnOnce(&Job) -> T,
) -> T {
    let watch = &Watch::new();
    std::thread::scope(|scope| {
        let (_running, ended) = channel::<()>();
        // If this thread cannot start, the work still can.
        _ = std::thread::Builder::new().spawn_scoped(scope, move || {
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                show(watch.note(watch.elapsed()).as_deref(), watch.stage());
            }
        });
        watch.over(|| work(&Job::new(watch.clone())))
    })
}

/// Does `work` on so many `threads`, by default one for each core. Meanwhile this thread calls `poll` 20 times
/// a second, with any note on the wait. If that returns true, the result is `None` at once:
/// a fit then stops, and other work ends unseen.
///
/// # Errors
/// If the work fails or panics, or the threads cannot be started.
pub fn run<T: Send + 'static>(
    threads: Option<usize>,
    mut poll: impl FnMut(Option<&str>) -> bool,
    work: impl FnOnce(&Job) -> Result<T> + Send + 'static,
) -> Result<Option<T>> {
    let workers = IDLE.take().filter(|idle| idle.is_here() && idle.threads == threads);
    let workers = workers.map_or_else(|| Workers::start(threads), Ok)?;
    let ((sender, outcomes), watch) = (channel(), Watch::new());
    let (job, of_work) = (Job::new(watch.clone()), watch.clone());
    let interrupted = job.interrupted.clone();
    workers.pool.as_ref().expect("only dropping takes the pool").spawn(move || {
        let outcome =
            of_work.over(|| catch_unwind(AssertUnwindSafe(|| work(&job)))).unwrap_or_else(|panic| {
                let cause =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                Err(Error::failure(format!("a fault in placate: {}", cause.unwrap_or("it panicked"))))
            });
        _ = sender.send(outcome);
    });
    loop {
        let note = match outcomes.recv_timeout(POLL) {
            Ok(outcome) => {
                IDLE.set(Some(workers));
                return outcome.map(Some);
            }
            Err(RecvTimeoutError::Timeout) => watch.note(watch.elapsed()).as_deref().map(as_arguments),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::failure("the work ended without a result"));
            }
        };
        if poll(note.as_deref()) {
            // These workers end with their job, and the next job has fresh ones.
            interrupted.store(true, Ordering::Relaxed);
            return Ok(None);
        }
    }
}

struct Workers {
    pool: Option<ThreadPool>,
    threads: Option<usize>,
    process: u32,
}

impl Workers {
    fn start(threads: Option<usize>) -> Result<Self> {
        if let Some(count) = threads.filter(|count| !(1..=MOST_THREADS).contains(count)) {
            return Err(Error::input(format!("there cannot be {count} threads"))
                .help(format!("ask for 1 to {MOST_THREADS}")));
        }
        let pool = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).stack_size(STACK).build();
        let pool = pool.map_err(|cause| Error::failure(format!("cannot start the threads: {cause}")))?;
        Ok(Self { pool: Some(pool), threads, process: std::process::id() })
    }

    /// A forked child inherits the pool, but not its threads.
    fn is_here(&self) -> bool {
        self.process == std::process::id()
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        if !self.is_here() {
            // Ending it would wait for locks that threads of the parent held.
            std::mem::forget(self.pool.take());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_has_the_threads_asked_for() {
        for threads in [3, 1, 3] {
            assert_eq!(
                run(Some(threads), |_| false, |_| Ok(rayon::current_num_threads())),
                Ok(Some(threads))
            );
        }
        assert!(run(Some(0), |_| false, |_| Ok(())).is_err_and(|error| error.is_bad_input()));
    }

    #[test]
    fn a_panic_is_an_error() {
        let error = run::<()>(None, |_| false, |_| panic!("out of {}", "range")).unwrap_err();
        assert!(!error.is_bad_input() && error.to_string().contains("out of range"));
    }

    #[test]
    fn work_on_this_thread_is_told_of_while_it_runs() {
        let (tell, told) = channel();
        let show = move |note: Option<&str>, _| _ = note.map(|note| tell.send(note.to_owned()));
        let is_told = attend(show, |job| {
            job.options(Method::Auto, 1).progress.unwrap()(Progress::Forecast(Duration::from_secs(7200)));
            told.iter().any(|note| note == "MCMC is likely to take about 2 hours more")
        });
        assert!(is_told);
    }

    #[test]
    fn an_interrupt_reaches_the_work_and_holds_up_no_other() {
        let ((release, held), (tell, told)) = (channel::<()>(), channel());
        let work = move |job: &Job| {
            let options = job.options(Method::Auto, 1);
            options.progress.unwrap()(Progress::Forecast(Duration::from_secs(3600)));
            _ = held.recv();
            _ = tell.send(options.interrupted.unwrap().load(Ordering::Relaxed));
            Ok(())
        };
        assert_eq!(run(Some(1), |note| note.is_some(), work), Ok(None));
        assert_eq!(run(Some(1), |_| false, |_| Ok(7)), Ok(Some(7)));
        drop(release);
        assert_eq!(told.recv(), Ok(true));
    }
}
