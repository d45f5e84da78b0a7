//! A fit stops when it is asked to.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use placate::{Method, Options, Progress};

use crate::routes::Example;

#[test]
fn an_interrupted_fit_stops_within_a_step_on_each_thread() {
    for stage in ["finding the mode", "integrating", "sampling"] {
        let (interrupted, later_steps) = (AtomicBool::new(false), AtomicUsize::new(0));
        let progress = |progress| {
            later_steps.fetch_add(usize::from(interrupted.load(Relaxed)), Relaxed);
            interrupted.fetch_or(matches!(progress, Progress::Stage(name, _) if name == stage), Relaxed);
        };
        let options = Options {
            method: Method::Mcmc,
            progress: Some(&progress),
            interrupted: Some(&interrupted),
            ..Options::default()
        };
        let error = Example::Fast.model(&Example::Fast.y()).fit(options).err().unwrap();
        assert_eq!((error.to_string().as_str(), later_steps.load(Relaxed)), ("the fit was interrupted", 0));
    }
}
