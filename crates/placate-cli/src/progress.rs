//! Notes on a long wait, and a progress bar if standard error is a terminal.

use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use placate_front::{Job, Stage};

/// How long work runs before the bar appears.
const PATIENCE: Duration = Duration::from_millis(400);
/// The length given to a stage that does not know its own. The bar grows if that is too short.
const USUAL_STEPS: usize = 16;

/// There is one, as there is one standard error.
pub static BAR: LazyLock<ProgressBar> = LazyLock::new(|| {
    let style = ProgressStyle::with_template("{msg:28} [{bar:30}] {elapsed}").expect("a valid template");
    ProgressBar::with_draw_target(Some(1), ProgressDrawTarget::hidden())
        .with_style(style.progress_chars("=> "))
});

/// Does `work`, and unless it is `quiet` shows how it is going.
pub fn watched<T>(quiet: bool, work: impl FnOnce(&Job) -> T) -> T {
    let bar = &*BAR;
    let show = |note: Option<&str>, stage: Option<Stage>| {
        if quiet {
            return;
        } else if let Some(note) = note {
            crate::tell(format_args!("note: {note}"));
        }
        if let Some(Stage { name, done, steps, .. }) =
            stage.filter(|_| !bar.is_finished() && bar.elapsed() > PATIENCE)
        {
            if bar.is_hidden() {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.set_length(steps.unwrap_or(USUAL_STEPS.max(done + 1)) as u64);
            bar.set_position(done as u64);
            bar.set_message(name);
        }
    };
    let result = placate_front::attend(show, work);
    clear();
    result
}

/// Ends the bar, before results are printed.
pub fn clear() {
    BAR.finish_and_clear();
}
