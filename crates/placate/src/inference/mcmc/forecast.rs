//! How long sampling will take: the steps that are left, at the pace of those being taken, and then the closing work.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::inference::tolerances::mcmc::*;
use crate::inference::{Options, Progress};

/// The lengths of a chain's runs, in steps.
#[derive(Debug, Clone, Copy)]
pub(super) struct Schedule {
    /// The effective draws that are wanted.
    pub wanted: f64,
    pub first: usize,
    /// Of all runs together, after warm-up.
    pub most: usize,
    /// The most draws that are kept.
    pub most_kept: usize,
}

impl Schedule {
    /// For draws that take so many `passes` over the rows, and have so many `nodes`.
    pub fn new(wanted: f64, affordable: f64, passes: f64, nodes: usize) -> Self {
        let draws = affordable.min(MOST_PER_EFFECTIVE * wanted) / (passes / USUAL_PASSES).max(1.0);
        let most = draws.max(FEWEST_DRAWS) as usize / CHAINS;
        let first = ((FIRST_PER_EFFECTIVE * wanted) as usize / CHAINS).clamp(FEWEST_STEPS, most);
        Self { wanted, first, most, most_kept: (KEPT_RUNS * first).min(MEMORY / (CHAINS * nodes)) }
    }

    pub fn warm_up(self) -> usize {
        (self.first / RUN_PER_WARM_UP).max(FEWEST_STEPS)
    }

    /// Whether the limit is plainly too low, at so many effective draws for each step.
    pub fn is_hopeless(self, per_step: f64) -> bool {
        per_step * (self.most as f64) < HOPELESS * ENOUGH * self.wanted
    }

    /// The steps in all that would be enough at that rate.
    pub fn needed(self, per_step: f64) -> f64 {
        OVERSHOOT * self.wanted / per_step
    }

    /// The run that follows those `done`.
    pub fn next(self, done: usize, per_step: f64) -> usize {
        let (so_far, room) = (done as f64, self.most - done);
        ((self.needed(per_step) - so_far).clamp(RUN_RANGE.0 * so_far, RUN_RANGE.1 * so_far) as usize)
            .min(room)
    }

    /// The steps in all that are likely, if the rate is known or the limits leave little doubt.
    pub fn expected(self, per_step: Option<f64>) -> Option<f64> {
        let (first, most) = (self.first as f64, self.most as f64);
        match per_step {
            None => (most <= FORECAST_FACTOR.powi(2) * first).then(|| (first * most).sqrt()),
            Some(per_step) if self.is_hopeless(per_step) => Some(first),
            Some(per_step) => Some(self.needed(per_step).max(first).min(most)),
        }
    }
}

/// What has been measured so far.
pub(super) struct Outlook {
    pub schedule: Schedule,
    /// The effective draws for each step of the chains.
    pub per_step: Option<f64>,
    /// The closing work for each draw that a chain keeps.
    pub per_kept: Duration,
}

impl Outlook {
    pub fn new(schedule: Schedule) -> Self {
        Self { schedule, per_step: None, per_kept: Duration::ZERO }
    }

    /// Of a run that leaves so many steps of warm-up to take, and so many of sampling done.
    pub fn sequel(&self, warm_up: usize, done: usize) -> Option<Sequel> {
        let steps = self.schedule.expected(self.per_step)?.max(done as f64);
        let closing = self.per_kept.mul_f64(steps.min(self.schedule.most_kept as f64));
        Some(Sequel { steps: warm_up as f64 + steps - done as f64, closing })
    }
}

/// What is expected to follow a run.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sequel {
    /// Each chain's.
    pub steps: f64,
    /// The time of the diagnostics, the summaries and the bridge.
    pub closing: Duration,
}

impl Sequel {
    /// The time left, when a run of `length` steps in each chain has `taken` so many over all chains.
    fn left(self, length: usize, taken: usize, elapsed: Duration) -> Duration {
        let steps = (length as f64 + self.steps) * CHAINS as f64 - taken as f64;
        elapsed.mul_f64(steps / taken as f64) + self.closing
    }
}

/// What to call at each step of a run. It reports the step, and now and then the time left.
pub(super) fn pace(options: &Options<'_>, length: usize, sequel: Option<Sequel>) -> impl Fn() + Sync {
    let (start, taken) = (Instant::now(), AtomicUsize::new(0));
    move || {
        options.report(Progress::Step);
        let taken = taken.fetch_add(1, Relaxed) + 1;
        if let Some(sequel) = sequel.filter(|_| taken % (CHAINS * length).div_ceil(FORECASTS) == 0) {
            options.report(Progress::Forecast(sequel.left(length, taken, start.elapsed())));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The steps that sampling takes, if its rate never changes.
    fn taken(schedule: Schedule, per_step: f64) -> f64 {
        let mut done = schedule.first;
        while per_step * (done as f64) < schedule.wanted
            && done < schedule.most
            && !schedule.is_hopeless(per_step)
        {
            done += schedule.next(done, per_step);
        }
        done as f64
    }

    #[test]
    fn the_expected_steps_are_those_that_sampling_takes() {
        for affordable in [600.0, 5e3, 5e4, 1e7] {
            let schedule = Schedule::new(5000.0, affordable, 10.0, 100);
            for per_step in [0.001, 0.03, 0.2, 1.0, 2.6, 4.0] {
                let ratio = |rate| schedule.expected(rate).map(|steps| steps / taken(schedule, per_step));
                assert!((0.75..1.3).contains(&ratio(Some(per_step)).unwrap()), "{schedule:?}, {per_step}");
                assert!(ratio(None).is_none_or(|ratio| (1.0 / 3.0..=3.0).contains(&ratio)));
            }
            // Where steps are dear, the limit is near, and the first forecast need not wait for the rate.
            assert_eq!(schedule.expected(None).is_some(), affordable < 1e7);
        }
    }

    #[test]
    fn the_time_left_follows_the_pace_and_includes_the_closing_work() {
        let (sequel, seconds) =
            (Sequel { steps: 300.0, closing: Duration::from_secs(7) }, Duration::from_secs);
        assert_eq!(sequel.left(100, 25 * CHAINS, seconds(1)), seconds(15 + 7));
        assert_eq!(sequel.left(100, 50 * CHAINS, seconds(4)), seconds(28 + 7));
    }
}
