//! Families against other programs' estimates on simulated data, and the forms that a response takes.
//! The estimates are those of glmmTMB 1.1.14 and survival 3.8.12, converted to placate's parameters.

use std::collections::HashMap;

use placate::data::Table;
use placate::{Method, Options, Posterior, Specification};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand_distr::{Beta, Binomial, Exp1, Gamma, Poisson, SkewNormal, StandardNormal, StudentT};

use crate::{assert_near, fit, fit_specified, normals, seeded, table};

const ROWS: usize = 1200;

/// Responses about η = 0.5 + 0.4x + an effect of g. `time` and `seen` are y under independent censoring.
fn simulate(group_sd: f64, draw: impl Fn(f64, &mut ChaCha8Rng) -> f64) -> Table {
    let rng = &mut seeded(11);
    let (effects, x) = (normals(ROWS / 20, rng), normals(ROWS, rng));
    let g: Vec<f64> = (0..ROWS).map(|row| (row / 20) as f64).collect();
    let y: Vec<f64> =
        (0..ROWS).map(|row| draw(0.5 + 0.4 * x[row] + group_sd * effects[row / 20], rng)).collect();
    let time: Vec<f64> = y.iter().map(|y| y.min(3.0 * rng.sample::<f64, _>(Exp1))).collect();
    let seen: Vec<f64> = y.iter().zip(&time).map(|(y, time)| f64::from(y == time)).collect();
    table(&[("y", &y), ("x", &x), ("g", &g), ("time", &time), ("seen", &seen)])
}

/// A maximum likelihood estimate is not a posterior median, but with this many rows it is within 0.4 sd.
#[track_caller]
fn assert_peer(posterior: &Posterior, estimates: &[(&str, f64)]) {
    for &(name, estimate) in estimates {
        let found = posterior.parameter(name).unwrap();
        let sd = (found.q975 - found.q025) / 3.92;
        assert!((found.q500 - estimate).abs() < 0.4 * sd, "{name}: found {found:?}, peer {estimate}");
    }
}

fn weibull(shape: f64) -> impl Fn(f64, &mut ChaCha8Rng) -> f64 {
    move |eta, rng| (rng.sample::<f64, _>(Exp1) / eta.exp()).powf(shape.recip())
}

fn inflated(mean: f64, rng: &mut ChaCha8Rng) -> f64 {
    f64::from(rng.random_bool(0.75)) * rng.sample(Poisson::new(mean).unwrap())
}

fn proportion(eta: f64, precision: f64, rng: &mut ChaCha8Rng) -> f64 {
    let mean = 1.0 / (1.0 + (-eta).exp());
    rng.sample(Beta::new(mean * precision, (1.0 - mean) * precision).unwrap())
}

#[test]
fn student_t_agrees_with_glmmtmb() {
    let data = simulate(0.5, |eta, rng| eta + 0.7 * rng.sample::<f64, _>(StudentT::new(4.0).unwrap()));
    assert_peer(
        &fit("y ~ x + (1 | g)", "student_t", &[], &data),
        &[
            ("Intercept", 0.3888),
            ("x", 0.3589),
            ("g.sd", 0.4751),
            ("family.sd", 0.9397),
            ("family.dof", 4.9210),
        ],
    );
}

#[test]
fn skew_normal_agrees_with_glmmtmb() {
    let data = simulate(0.5, |eta, rng| rng.sample(SkewNormal::new(eta, 1.5, -3.0).unwrap()));
    assert_peer(
        &fit("y ~ x + (1 | g)", "skew_normal", &[], &data),
        &[
            ("Intercept", -0.7343),
            ("x", 0.3482),
            ("g.sd", 0.5014),
            ("family.sd", 0.9712),
            ("family.skewness", -0.6682),
        ],
    );
}

#[test]
fn gamma_agrees_with_glmmtmb() {
    let data = simulate(0.5, |eta, rng| rng.sample(Gamma::new(2.5, eta.exp() / 2.5).unwrap()));
    assert_peer(
        &fit("y ~ x + (1 | g)", "gamma", &[], &data),
        &[("Intercept", 0.3735), ("x", 0.4276), ("g.sd", 0.4821), ("family.shape", 2.5710)],
    );
}

#[test]
fn betabinomial_agrees_with_glmmtmb() {
    let data = simulate(0.5, |eta, rng| {
        let p = proportion(eta, 6.0, rng);
        rng.sample(Binomial::new(12, p).unwrap()) as f64
    });
    assert_peer(
        &fit("y | trials(12) ~ x + (1 | g)", "betabinomial", &[], &data),
        &[("Intercept", 0.4051), ("x", 0.4264), ("g.sd", 0.4577), ("family.rho", 0.1415)],
    );
}

#[test]
fn zi_poisson_agrees_with_glmmtmb() {
    let data = simulate(0.5, |eta, rng| inflated(2.0 * eta.exp(), rng));
    assert_peer(
        &fit("y ~ x + (1 | g)", "zi_poisson", &[], &data),
        &[("Intercept", 1.0726), ("x", 0.3961), ("g.sd", 0.4967), ("family.zero_probability", 0.2535)],
    );
}

#[test]
fn zi_negbinomial_agrees_with_glmmtmb() {
    let data = simulate(0.5, |eta, rng| inflated(rng.sample(Gamma::new(3.0, eta.exp()).unwrap()), rng));
    assert_peer(
        &fit("y ~ x + (1 | g)", "zi_negbinomial", &[], &data),
        &[
            ("Intercept", 1.5242),
            ("x", 0.3411),
            ("g.sd", 0.4681),
            ("family.zero_probability", 0.2457),
            ("family.overdispersion", 0.3231),
        ],
    );
}

#[test]
fn exponential_agrees_with_survreg() {
    let data = simulate(0.0, weibull(1.0));
    assert_peer(
        &fit("Surv(time, seen) ~ x", "exponential", &[], &data),
        &[("Intercept", 0.4948), ("x", 0.4166)],
    );
}

#[test]
fn weibull_agrees_with_survreg() {
    let data = simulate(0.0, weibull(1.7));
    assert_peer(
        &fit("Surv(time, seen) ~ x", "weibull", &[], &data),
        &[("Intercept", 0.5016), ("x", 0.4297), ("family.shape", 1.7496)],
    );
}

#[test]
fn lognormal_agrees_with_survreg() {
    let data = simulate(0.0, |eta, rng| (eta + 1.3 * rng.sample::<f64, _>(StandardNormal)).exp());
    assert_peer(
        &fit("Surv(time, seen) ~ x", "lognormal", &[], &data),
        &[("Intercept", 0.5285), ("x", 0.3371), ("family.sd", 1.2790)],
    );
    assert_same(&fit("y ~ x", "lognormal", &[], &data), &fit("log(y) ~ x", "gaussian", &[], &data), 0.05);
}

/// The estimates maximise the censored likelihood, written with R's `pbeta` and `dbeta`.
#[test]
fn rounded_proportions_are_censored() {
    let data = simulate(0.0, |eta, rng| (20.0 * proportion(3.0 * eta, 4.0, rng)).round() / 20.0);
    let model = Specification { censoring_margin: Some(0.025), ..Specification::new("y ~ x", "beta") };
    let posterior = fit_specified(&model, &data);
    let ones = data.numbers("y").unwrap().iter().filter(|&&y| y == 1.0).count();
    assert!(posterior.notes()[0].contains(&format!("1 ({ones})")));
    assert_peer(&posterior, &[("Intercept", 1.4898), ("x", 1.2627), ("family.precision", 4.3076)]);
}

#[track_caller]
fn assert_same(found: &Posterior, expected: &Posterior, tolerance: f64) {
    for (name, summary) in expected.coefficients() {
        assert_near(&found.parameter(name).unwrap(), &summary, tolerance, name);
    }
}

#[test]
fn known_errors_give_the_inverse_variance_mean() {
    let (y, s) = ([0.3, -0.1, 0.5, 0.2, 0.9], [0.1, 0.3, 0.2, 0.15, 0.6]);
    let data = table(&[("y", &y), ("s", &s), ("study", &[1.0, 2.0, 3.0, 4.0, 5.0])]);
    let precisions = s.map(|s| 1.0 / (s * s + 0.04));
    let total = precisions.iter().sum::<f64>() + 1.0;
    let mean = crate::dense::dot(&precisions, &y) / total;
    for (family, extra) in [("gaussian", None), ("student_t", Some("family.dof = 1000000"))] {
        let priors: Vec<_> =
            ["study.sd = 0.2", "Intercept ~ normal(0, 1)"].into_iter().chain(extra).collect();
        let posterior = fit("y | se(s) ~ (1 | study)", family, &priors, &data);
        let found = posterior.parameter("Intercept").unwrap();
        assert!((found.mean - mean).abs() < 1e-4 && (found.sd - total.powf(-0.5)).abs() < 1e-4, "{found:?}");
        assert!(posterior.parameter("family.sd").is_none());
    }
}

#[test]
fn a_weight_counts_as_that_many_rows_in_every_family() {
    let rng = &mut seeded(5);
    let (x, w): (_, Vec<f64>) = (normals(60, rng), (0..60).map(|row| f64::from(row % 4)).collect());
    let counts: Vec<f64> = (0..60).map(|_| f64::from(rng.random_range(0..9))).collect();
    let g: Vec<f64> = (0..60).map(|row| f64::from(row / 10)).collect();
    let repeat = |values: &[f64]| -> Vec<f64> {
        values.iter().zip(&w).flat_map(|(&value, &w)| std::iter::repeat_n(value, w as usize)).collect()
    };
    let weighted = table(&[("y", &counts), ("x", &x), ("g", &g), ("w", &w)]);
    let repeated =
        table(&[("y", &repeat(&counts)), ("x", &repeat(&x)), ("g", &repeat(&g)), ("w", &[1.0; 90])]);
    for family in placate::families() {
        let response = match family {
            "binomial" | "betabinomial" => "y | trials(8) +",
            "beta" => "y / 8 |",
            "lognormal" | "exponential" | "weibull" => "Surv(y + 1, I(x < 1)) |",
            "gamma" => "I(y + 1) |",
            _ => "y |",
        };
        let formula = format!("{response} weights(w) ~ x + (1 | g)");
        let [found, expected] = [&weighted, &repeated].map(|data| {
            let model = Specification::new(&formula, family).build(data, &HashMap::new()).unwrap();
            model.fit(Options { method: Method::Laplace, ..Options::default() }).unwrap()
        });
        println!("{family}");
        assert_same(&found, &expected, 0.1);
        crate::assert_evidence(&found, expected.ln_marginal_likelihood(), 0.1, family);
    }
}

#[test]
fn years_and_days_give_the_same_weibull_fit() {
    let data = simulate(0.0, weibull(4.0));
    let [years, days] =
        ["time", "time * 365"].map(|time| fit(&format!("Surv({time}, seen) ~ x"), "weibull", &[], &data));
    for name in ["x", "family.shape"] {
        assert_near(&days.parameter(name).unwrap(), &years.parameter(name).unwrap(), 0.1, name);
    }
}

#[test]
fn unsuitable_responses_are_refused_by_name() {
    let data = table(&[("y", &[2.0, 0.0, 1.0]), ("status", &[1.0, 2.0, 2.0]), ("none", &[0.0; 3])]);
    for (response, family, expected) in [
        ("Surv(y + 1, status)", "weibull", "`status`, row 2: an event must be 1"),
        ("y", "exponential", "row 2: the response must be above 0"),
        ("Surv(y, none)", "gamma", "does not take this form"),
        ("y | se(none)", "gaussian", "`none`, row 1: a standard error must be above 0"),
        ("y | se(status)", "skew_normal", "takes no `se`"),
        ("y | weights(none)", "poisson", "every weight is 0"),
        ("y", "beta", "row 1: a beta response must lie between 0 and 1"),
    ] {
        let built = Specification::new(format!("{response} ~ 1"), family).build(&data, &HashMap::new());
        let message = built.err().expect("a refusal").to_string();
        assert!(message.contains(expected), "{message}");
    }
}
