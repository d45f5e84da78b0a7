//! Where trust is decided: which method gives the answer, and what the verdict says of it.

use std::sync::Mutex;

use super::{Conclusion, conclude};
use crate::inference::check::{Cause, SelfCheck};
use crate::inference::fast::{Approximation, Conditional, approximate};
use crate::inference::tolerances::check::ALLOWANCE;
use crate::inference::{Diagnostics, Method, Options, Progress};
use crate::integration::Point;
use crate::testing::{assert_close, model_of, simulated_model};
use crate::{Model, Route, Verdict};

/// So few that MCMC would leave an error of 0.32 sd.
const FEW_DRAWS: f64 = 600.0;

/// A model that quadrature does not suit, and its fast answer, which passes the self-check.
fn passing() -> (Model, Approximation) {
    let model = simulated_model("rw1(time)", "poisson", "log", 1);
    let fast = approximate(model.system().unwrap(), &Options::default()).unwrap();
    assert!(SelfCheck::of_approximation(&fast).passes());
    (model, fast)
}

#[test]
fn auto_hands_crossed_effects_with_two_modes_to_mcmc_and_says_so() {
    // The first group's two rows disagree, and either may be the outlier.
    let column = |value: fn(usize) -> f64| (0..24).map(value).collect::<Vec<_>>();
    let columns = [
        ("y", column(|row| (row / 2 * 7 % 5) as f64 + 0.1 * (row as f64).sin() + 4.0 * f64::from(row == 0))),
        ("g", column(|row| (row / 2) as f64)),
        ("h", column(|row| (row % 3) as f64)),
    ];
    let priors = ["family.dof = 3", "family.sd = 0.3", "h.sd = 0.1"];
    let model = || model_of("y ~ (1 | g) + (1 | h)", "student_t", &priors, &columns);
    let told = Mutex::new(Vec::new());
    let progress = |progress: Progress| told.lock().unwrap().push(progress);
    let options = Options { effective_draws: 400, progress: Some(&progress), ..Options::default() };

    let auto = model().fit(options).unwrap();
    let Verdict { route, reliable, fast_error, text } = auto.verdict();
    assert!(matches!(route, Route::Mcmc(_)) && *reliable && fast_error.unwrap() > 0.1, "{text}");
    assert!(text.contains("MCMC (NUTS) was therefore used") && text.contains("seed 1"), "{text}");
    let place = |is_it: fn(&Progress) -> bool| told.lock().unwrap().iter().position(is_it).unwrap();
    assert!(
        place(|told| matches!(told, Progress::Doubt(_)))
            < place(|told| matches!(told, Progress::Forecast(_)))
    );

    let asked = model().fit(Options { method: Method::Mcmc, ..options }).unwrap();
    assert_eq!(auto.estimate.targets, asked.estimate.targets);
    assert_eq!(asked.verdict().fast_error, None);
}

#[test]
fn the_fast_answer_is_kept_only_while_mcmc_could_do_no_better() {
    let (model, mut fast) = passing();
    let (targets, options) = (fast.estimate(model.system().unwrap()).targets, Options::default());
    for (error, is_reliable) in [(0.099, true), (0.101, false), (0.3, false)] {
        fast.integral.error = error / ALLOWANCE;
        let Conclusion { estimate, verdict, .. } = conclude(&model, &fast, FEW_DRAWS, &options).unwrap();
        assert_eq!(estimate.targets, targets);
        assert_eq!((verdict.route, verdict.reliable), (Route::Approximation, is_reliable));
        assert_close(verdict.fast_error.unwrap(), error, 1e-12);
        assert_eq!(verdict.text.starts_with("NOT RELIABLE"), !is_reliable);
        assert_eq!(verdict.text.contains("It was kept"), !is_reliable, "{}", verdict.text);
    }

    // MCMC then takes over, and admits that it stopped short.
    fast.integral.error = 0.4;
    let verdict = conclude(&model, &fast, FEW_DRAWS, &options).unwrap().verdict;
    assert!(matches!(verdict.route, Route::Mcmc(Diagnostics { draws: ..=600, .. })) && !verdict.reliable);
    assert!(
        verdict.text.contains("the Monte Carlo error is still large") && verdict.text.contains("its limit")
    );
}

#[test]
fn each_cause_of_error_fails_the_fast_answer_by_name() {
    fn everywhere(fast: &mut Approximation, spoil: fn(&mut Point<Conditional>)) {
        fast.integral.points.iter_mut().for_each(|(_, point)| spoil(point));
    }
    type Spoiler = fn(&mut Approximation);
    let faults: [(Cause, Spoiler); 10] = [
        (Cause::Ridge, |fast| fast.integral.error = 0.2),
        (Cause::FailedMass, |fast| fast.integral.failed_mass = 0.03),
        (Cause::Unsettled, |fast| everywhere(fast, |point| point.found.residual = 0.02)),
        (Cause::Skewed, |fast| everywhere(fast, |point| point.found.component.skewness[3] = -1.3)),
        (Cause::Skewed, |fast| fast.cross_skewness.values[3] = 0.8),
        (Cause::Skewed, |fast| fast.cross_skewness.error = 0.6),
        (Cause::Biased, |fast| everywhere(fast, |point| point.correction = 5.0 * point.z[0])),
        (Cause::Outliers, |fast| everywhere(fast, |point| point.found.outlier_error = 0.2)),
        (Cause::Outliers, |fast| fast.power = 0.5),
        (Cause::FailedMass, |fast| fast.integral.failed_mass = f64::NAN),
    ];
    for (cause, spoil) in faults {
        let (model, mut fast) = passing();
        spoil(&mut fast);
        let options = Options { method: Method::Laplace, ..Options::default() };
        let Verdict { reliable, text, .. } = conclude(&model, &fast, FEW_DRAWS, &options).unwrap().verdict;
        assert!(
            !reliable && text.starts_with("NOT RELIABLE") && text.contains(cause.words()),
            "{cause:?}: {text}"
        );
    }
}

#[test]
fn each_fault_of_the_chains_fails_mcmc_by_name() {
    let mixed = Diagnostics { draws: 8000, r_hat: 1.019, effective_draws: 1000.0, divergences: 40 };
    let verdict = |diagnostics| Verdict::of_sampling(None, diagnostics, 0.01, &Options::default());
    assert!(verdict(mixed).reliable && verdict(mixed).text.starts_with("Reliable."));
    for (diagnostics, words) in [
        (Diagnostics { r_hat: 1.02, ..mixed }, "the chains disagree"),
        (Diagnostics { r_hat: f64::NAN, ..mixed }, "the chains disagree"),
        (Diagnostics { effective_draws: 999.0, ..mixed }, "the Monte Carlo error is still large"),
        (Diagnostics { divergences: 41, ..mixed }, "many trajectories diverged"),
    ] {
        let Verdict { reliable, text, .. } = verdict(diagnostics);
        assert!(!reliable && text.starts_with(&format!("NOT RELIABLE: {words}.")), "{text}");
    }
}
