//! What to tell someone who is waiting, and when. Times are given from the start of the work, so this reads no clock.

use std::time::Duration;

use indicatif::{HumanCount, HumanDuration};
use placate::data::Table;
use placate::{Progress, Size};

/// Work that ends within this says nothing.
const PATIENCE: Duration = Duration::from_secs(3);
/// A reminder comes when the wait is so many times as long as at the last note, within this range of gaps.
const REMINDER: (u32, Duration, Duration) = (3, Duration::from_secs(7), Duration::from_secs(300));
/// A forecast is told again when the whole wait looks longer or shorter by this factor.
const REVISION: f64 = 1.5;

/// The part of a task that is under way.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stage {
    /// Such as `integrating`.
    pub name: &'static str,
    /// The steps that are done.
    pub done: usize,
    /// Its steps in all, if that is known.
    pub steps: Option<usize>,
    begun: Duration,
}

/// What the work has reported, and how much of it has been told.
pub(crate) struct Wait {
    /// Completes "still ...".
    task: &'static str,
    /// How large it is, in words.
    extent: String,
    pub stage: Option<Stage>,
    /// Why MCMC follows, until that is told.
    doubt: Option<&'static str>,
    /// When MCMC is expected to end, and when it was said to.
    end: Option<Duration>,
    told_end: Option<Duration>,
    told_extent: String,
    reminder: Duration,
}

impl Wait {
    pub fn new() -> Self {
        let (extent, told_extent, stage, doubt, end, told_end) = Default::default();
        Self { task: "working", extent, stage, doubt, end, told_end, told_extent, reminder: PATIENCE }
    }

    pub fn begin(&mut self, task: &'static str, extent: String) {
        (self.task, self.extent) = (task, extent);
        (self.stage, self.doubt, self.end, self.told_end) = Default::default();
    }

    pub fn hear(&mut self, progress: Progress, now: Duration) {
        match progress {
            Progress::Size(size) => self.begin(self.task, extent("the model", size)),
            Progress::Stage(name, steps) => self.stage = Some(Stage { name, done: 0, steps, begun: now }),
            Progress::Step => self.stage.iter_mut().for_each(|stage| stage.done += 1),
            Progress::Doubt(cause) => self.doubt = Some(cause),
            Progress::Forecast(left) => self.end = Some(now + left),
        }
    }

    /// The next note that is due. A wait that is forecast to be long is told of at once.
    pub fn note(&mut self, now: Duration) -> Option<String> {
        if now.max(self.end.unwrap_or_default()) < PATIENCE {
            return None;
        } else if let Some(cause) = self.doubt.take() {
            return Some(format!(
                "going on to MCMC, because {cause}; --method laplace gives the fast answer"
            ));
        }
        let is_news = |end: &Duration| {
            let is_off = |told: Duration| end.div_duration_f64(told).ln().abs() > REVISION.ln();
            self.told_end.map_or(*end > now, |told| is_off(told) && *end > now + PATIENCE)
        };
        let mut note = if let Some(end) = self.end.filter(is_news) {
            let again = if self.told_end.replace(end).is_some() { "now " } else { "" };
            format!("MCMC is {again}likely to take {} more", about(end - now))
        } else if now >= self.reminder {
            self.status(now)
        } else {
            return None;
        };
        if self.extent != self.told_extent && !self.extent.is_empty() {
            self.told_extent.clone_from(&self.extent);
            note += &format!("; {}", self.extent);
        }
        self.reminder = now + (now * (REMINDER.0 - 1)).clamp(REMINDER.1, REMINDER.2);
        Some(note)
    }

    fn status(&self, now: Duration) -> String {
        let stage = self.stage.map_or(String::new(), |stage| format!(" ({})", stage.name));
        let left = match (self.end, self.stage) {
            (Some(end), _) if end > now => format!(", with {} to go", about(end - now)),
            (None, Some(Stage { done, steps: Some(steps), begun, .. })) if 0 < done && done < steps => {
                let left = now.saturating_sub(begun).mul_f64((steps - done) as f64 / done as f64);
                format!(", with {} to go in this stage", about(left))
            }
            _ => String::new(),
        };
        format!("still {} after {}{stage}{left}", self.task, HumanDuration(now))
    }
}

fn about(time: Duration) -> String {
    format!("about {}", HumanDuration(time.max(Duration::from_secs(1))))
}

/// The size of data that have no model yet.
pub(crate) fn extent_of_data(table: &Table) -> String {
    format!("the data have {}", counted(table.rows(), "row"))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count as u64), if count == 1 { "" } else { "s" })
}

/// A model's size in words.
pub(crate) fn extent(
    subject: &str,
    Size { fitted, predicted, latent, hyperparameters, factor, .. }: Size,
) -> String {
    let [rows, effects, hypers, numbers] = [
        (fitted + predicted, "row"),
        (latent, "effect"),
        (hyperparameters, "hyperparameter"),
        (factor, "number"),
    ]
    .map(|(count, noun)| counted(count, noun));
    format!("{subject} has {rows}, {effects}, {hypers} and {numbers} in its sparse factor")
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: Size = Size {
        fitted: 1_000_000,
        predicted: 5,
        coefficients: 2,
        latent: 1200,
        hyperparameters: 1,
        factor: 45_000,
    };
    const EXTENT: &str = "; the model has 1,000,005 rows, 1,200 effects, 1 hyperparameter and 45,000 numbers in its sparse factor";

    /// Each note and its second, in a fit that lasts so many and reports these things at those.
    fn notes(seconds: u64, events: &[(u64, Progress)]) -> Vec<(u64, String)> {
        let (mut wait, mut notes) = (Wait::new(), Vec::new());
        wait.begin("fitting", String::new());
        for second in 0..=seconds {
            let now = Duration::from_secs(second);
            events.iter().filter(|event| event.0 == second).for_each(|event| wait.hear(event.1, now));
            notes.extend(std::iter::from_fn(|| wait.note(now)).map(|note| (second, note)));
        }
        notes
    }

    fn forecast(seconds: u64) -> Progress {
        Progress::Forecast(Duration::from_secs(seconds))
    }

    #[test]
    fn quick_work_is_silent_even_under_mcmc() {
        assert_eq!(
            notes(2, &[(0, Progress::Size(SIZE)), (0, Progress::Doubt("of a test")), (1, forecast(1))]),
            []
        );
    }

    #[test]
    fn long_work_gives_its_size_once_and_its_stage_ever_less_often() {
        let notes = notes(1000, &[(0, Progress::Size(SIZE)), (1, Progress::Stage("integrating", None))]);
        assert_eq!(notes.iter().map(|note| note.0).collect::<Vec<_>>(), [3, 10, 30, 90, 270, 570, 870]);
        assert_eq!(notes[0].1, format!("still fitting after 3 seconds (integrating){EXTENT}"));
        assert_eq!(notes[1].1, "still fitting after 10 seconds (integrating)");
    }

    #[test]
    fn a_stage_of_known_length_gives_its_time_left() {
        let notes = notes(3, &[(1, Progress::Stage("summarising", Some(5))), (2, Progress::Step)]);
        assert_eq!(
            notes[0].1,
            "still fitting after 3 seconds (summarising), with about 8 seconds to go in this stage"
        );
    }

    #[test]
    fn a_long_forecast_is_told_at_once_and_again_when_it_changes_much() {
        let events = [
            (0, Progress::Size(SIZE)),
            (0, Progress::Doubt("of a test")),
            (1, forecast(20)),
            (2, forecast(22)),
            (5, forecast(50)),
            (16, forecast(8)),
        ];
        let expected = [
            (1, "going on to MCMC, because of a test; --method laplace gives the fast answer".to_owned()),
            (1, format!("MCMC is likely to take about 20 seconds more{EXTENT}")),
            (5, "MCMC is now likely to take about 50 seconds more".to_owned()),
            (15, "still fitting after 15 seconds, with about 40 seconds to go".to_owned()),
            (16, "MCMC is now likely to take about 8 seconds more".to_owned()),
        ];
        assert_eq!(notes(24, &events), expected);
    }

    #[test]
    fn a_model_that_is_learnt_again_is_sized_again() {
        let notes = notes(10, &[(0, Progress::Size(Size { latent: 9, ..SIZE })), (5, Progress::Size(SIZE))]);
        assert!(notes[0].1.contains(" 9 effects") && notes[1].1.ends_with(EXTENT), "{notes:?}");
    }
}
