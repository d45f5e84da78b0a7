//! The evidence's gradient is its derivative, the shortcuts change no answer, and a revisit admits its failures.

use rand::RngExt;

use super::evidence::Evidence;
use super::frozen::Frozen;
use super::sufficient::Sufficient;
use super::{Coupling, FRACTION, Propagator, Revisit, Shortcuts, approximate_with};
use crate::Model;
use crate::family::FAMILIES;
use crate::inference::Options;
use crate::inference::grouped::Groups;
use crate::integration::{Density, Proxy, Restarts, replaced};
use crate::marginal::summarise_mixture;
use crate::math::{Lanes, Real, largest, mean_and_sd, random_stream, white_noise};
use crate::testing::{assert_close, model_of, simulated_model, slope};

#[test]
fn the_gradient_matches_finite_differences() {
    let terms = crate::terms().into_iter().map(|(_, example)| ("poisson", "log", example));
    for (seed, (family, link, term)) in
        terms.chain(FAMILIES.iter().map(|line| (line.0, line.1, "(1 | group)"))).enumerate()
    {
        let model = simulated_model(term, family, link, seed as u64);
        let system = model.system().unwrap();
        let z: Vec<f64> = system.hypers.free().map(|hyper| hyper.start() - 0.3).collect();
        let solve =
            |z: &[f64]| Propagator::new(system, 1.0).solve(&system.hypers.theta_at(z), None, 1e-12).unwrap();
        for (j, exact) in system.hypers.pull_back(&z, &solve(&z).gradient).into_iter().enumerate() {
            println!("{family} {link} {term} {j}");
            assert_close(exact, slope(|value| solve(&replaced(&z, j, value)).ln_evidence, z[j]), 2e-3);
        }
    }
}

#[test]
fn frozen_sites_give_a_gaussian_likelihoods_density_in_every_lane() {
    for (seed, (_, term)) in crate::terms().into_iter().enumerate() {
        let (model, options) =
            (simulated_model(term, "gaussian", "identity", seed as u64), Options::default());
        let system = model.system().unwrap();
        let solve =
            |z: &[f64]| Propagator::new(system, 1.0).solve(&system.hypers.theta_at(z), None, 0.0).unwrap();
        let start: Vec<f64> = system.hypers.free().map(|hyper| hyper.start()).collect();
        let frozen = Frozen::new(
            &Evidence::new(system, &options, Shortcuts::of(system)),
            Sufficient::new(system, &solve(&start).state),
        );
        let mut rng = random_stream(seed as u64, 1);
        let z: Vec<Lanes> =
            start.iter().map(|z| Lanes::from_fn(|_| z + rng.random_range(-0.5..0.3))).collect();
        let mut gradient = z.clone();
        let values = frozen.slopes()(&z, &mut gradient);
        for (lane, value) in values.0.into_iter().enumerate() {
            let z: Vec<f64> = z.iter().map(|z| z.0[lane]).collect();
            let whole = solve(&z);
            assert_close(value, whole.ln_evidence + z.iter().map(|z| z.ln_normal_pdf()).sum::<f64>(), 1e-8);
            for (j, slope) in system.hypers.pull_back(&z, &whole.gradient).into_iter().enumerate() {
                assert_close(gradient[j].0[lane], slope - z[j], 1e-6);
            }
        }
    }
}

#[test]
fn frozen_sites_follow_other_families_and_have_their_own_gradient() {
    for (family, link) in [("poisson", "log"), ("gamma", "log"), ("negbinomial", "log")] {
        let (model, options) = (simulated_model("(1 + x | group)", family, link, 1), Options::default());
        let system = model.system().unwrap();
        let evidence = Evidence::new(system, &options, Shortcuts::of(system));
        let integral = super::approximate(system, &options).unwrap().integral;
        let (mode, covariance) = (&integral.points[0].1.z, integral.cloud.moments().1);
        let sds: Vec<f64> = (0..mode.len()).map(|j| covariance[(j, j)].sqrt()).collect();
        let whole = |z: &[f64]| evidence.slope(&mut evidence.worker(), z, None).unwrap();
        let proxy = evidence.proxy(mode, &sds, &whole(mode).start).unwrap();
        let at = |z: &[f64]| {
            let (z, mut gradient) =
                (Vec::from_iter(z.iter().map(|&z| Lanes::all(z))), vec![Lanes::ZERO; z.len()]);
            (proxy.slopes()(&z, &mut gradient).0[0], gradient)
        };
        let members = integral.cloud.resample(40);
        let gaps = members.iter().map(|z| whole(z).value - at(z).0);
        assert!(mean_and_sd(gaps).1 < 0.2, "{family}");
        for (j, exact) in at(&members[7]).1.into_iter().enumerate() {
            assert_close(
                exact.0[0],
                slope(|value| at(&replaced(&members[7], j, value)).0, members[7][j]),
                1e-4,
            );
        }
    }
}

#[test]
fn the_grouped_gradient_matches_finite_differences() {
    for (seed, line) in FAMILIES.iter().enumerate() {
        let model = simulated_model("(1 | group)", line.0, line.1, seed as u64);
        let system = model.system().unwrap();
        let z: Vec<f64> = system.hypers.free().map(|hyper| hyper.start()).collect();
        let state =
            Propagator::new(system, 1.0).solve(&system.hypers.theta_at(&z), None, 1e-3).unwrap().state;
        let (groups, at) = (Groups::new(system, &state), [&state.mean[..system.fixed_nodes], &z].concat());
        for (j, exact) in groups.ln_density(&at).unwrap().1.into_iter().enumerate() {
            println!("{} {} {j}", line.0, line.1);
            assert_close(
                exact,
                slope(|value| groups.ln_density(&replaced(&at, j, value)).unwrap().0, at[j]),
                1e-4,
            );
        }
    }
}

#[test]
fn the_fractional_gradient_matches_finite_differences() {
    let model = simulated_model("(1 | group)", "student_t", "identity", 1);
    let system = model.system().unwrap();
    let z: Vec<f64> = system.hypers.free().map(|hyper| hyper.start()).collect();
    let solve =
        |z: &[f64]| Propagator::new(system, FRACTION).solve(&system.hypers.theta_at(z), None, 1e-12).unwrap();
    for (j, exact) in system.hypers.pull_back(&z, &solve(&z).gradient).into_iter().enumerate() {
        assert_close(exact, slope(|value| solve(&replaced(&z, j, value)).ln_evidence, z[j]), 2e-3);
    }
}

/// Binary outcomes in `levels` groups, with an sd of 1 between them.
fn outcomes(rows: usize, levels: usize) -> Model {
    let mut rng = random_stream(1, 0);
    let (effects, x) = (white_noise(levels, &mut rng), white_noise(rows, &mut rng));
    let chance = |row: usize| 1.0 / (1.0 + (1.0 - 0.5 * x[row] - effects[row % levels]).exp());
    let y = (0..rows).map(|row| f64::from(rng.random_bool(chance(row)))).collect();
    let g = (0..rows).map(|row| (row % levels) as f64).collect();
    model_of("y ~ x + (1 | g)", "binomial", &[], &[("y", y), ("x", x), ("g", g)])
}

#[test]
fn the_shortcuts_for_large_models_change_no_answer() {
    for (levels, drops_probes) in [(8, true), (15_000, false)] {
        let model = outcomes(60_000, levels);
        let (system, options) = (model.system().unwrap(), Options::default());
        let none = Shortcuts {
            tolerance: 1e-4,
            drops_probes: false,
            restarts: Restarts::PriorMedianOrTails,
            screens_valleys: false,
            ..Shortcuts::of(system)
        };
        let [cut, whole] =
            [Shortcuts::of(system), none].map(|own| approximate_with(system, &options, own).unwrap());
        // Where each level has few rows, the correction matters and must stay.
        assert_eq!(cut.integral.points.iter().all(|(_, point)| point.correction == 0.0), drops_probes);
        let [cut, whole] = [cut, whole].map(|fast| fast.estimate(system));
        for (cut, whole) in
            cut.targets.iter().chain(&cut.hypers).zip(whole.targets.iter().chain(&whole.hypers))
        {
            for (found, exact) in cut.values().into_iter().zip(whole.values()) {
                assert_close((found - exact) / whole.sd, 0.0, 0.05);
            }
        }
        assert_close(cut.ln_marginal_likelihood - whole.ln_marginal_likelihood, 0.0, 0.3);
    }
}

/// Gaussian rows with no effect of `a` or of the unbalanced `b`, an effect of `c`, and so much noise.
fn measurements(formula: &str, family: &str, noise: f64) -> Model {
    const ROWS: usize = 2400;
    let mut rng = random_stream(2, 0);
    let [x, errors, effects] = [(); 3].map(|()| white_noise(ROWS, &mut rng));
    let column = |value: &dyn Fn(usize) -> f64| (0..ROWS).map(value).collect::<Vec<_>>();
    let y = column(&|row| 20.0 + x[row] + effects[row % 601] + noise * errors[row]);
    let columns = [
        ("a", column(&|row| (row % 7) as f64)),
        ("b", column(&|row| (row as f64).sqrt().floor())),
        ("c", column(&|row| (row % 601) as f64)),
        ("w", column(&|row| (1 + row % 3) as f64)),
        ("some", column(&|row| if row % 601 < 5 { f64::NAN } else { y[row] })),
        ("line", column(&|row| 1.0 + 2.0 * x[row])),
        ("x", x.clone()),
        ("y", y.clone()),
    ];
    model_of(formula, family, &[], &columns)
}

#[test]
fn points_without_rows_change_no_answer() {
    for (formula, family, noise, is_rowless) in [
        ("y ~ x + (1 | a) + (1 | b)", "gaussian", 1.0, true),
        ("some ~ x + (1 | a) + (1 | c)", "gaussian", 1.0, true),
        ("y | weights(w) ~ s(x) + (1 | a)", "lognormal", 1.0, true),
        ("y | se(w) ~ x + offset(x) + rw1(b)", "gaussian", 1.0, true),
        ("y ~ x + (x | a) + (x | b)", "gaussian", 1.0, true),
        // Rounding would spoil the sufficient statistics.
        ("y ~ x + (1 | c)", "gaussian", 1e-6, false),
    ] {
        let model = measurements(formula, family, noise);
        let (system, options) = (model.system().unwrap(), Options::default());
        let fast = approximate_with(system, &options, Shortcuts::of(system)).unwrap();
        assert_eq!(fast.components().len() < fast.integral.points.len(), is_rowless, "{formula}");

        // Every point again, from its rows.
        let (mut solver, mut components) = (Propagator::new(system, 1.0), Vec::new());
        for (weight, point) in &fast.integral.points {
            let ln_evidence =
                solver.solve(&system.hypers.theta_at(&point.z), None, 1e-9).unwrap().ln_evidence;
            let ln_prior: f64 = point.z.iter().map(|z| z.ln_normal_pdf()).sum();
            assert!(!is_rowless || (point.value - ln_evidence - ln_prior).abs() < 1e-4, "{formula}");
            components.push((*weight, solver.component()));
        }
        let whole = summarise_mixture(&components.iter().map(|own| (own.0, &own.1)).collect::<Vec<_>>());
        for (cut, whole) in fast.estimate(system).targets.iter().zip(whole) {
            for (found, exact) in cut.values().into_iter().zip(whole.values()) {
                assert!((found - exact).abs() <= 0.03 * whole.sd, "{formula}: {cut:?}, {whole:?}");
            }
        }
    }
}

#[test]
fn an_exact_fit_of_many_rows_is_refused() {
    for formula in ["line ~ x + (1 | a)", "y ~ x + (1 | c)"] {
        let error = measurements(formula, "gaussian", 0.0).fit(Options::default()).err().unwrap();
        assert!(error.to_string().contains("matches the response"), "{formula}: {error}");
    }
}

#[test]
fn the_local_rule_for_cross_skewness_is_near_and_knows_its_error() {
    let model = outcomes(600, 100);
    let (system, mut solved) = (model.system().unwrap(), Propagator::new(model.system().unwrap(), 1.0));
    solved.settle(&system.hypers.theta(&[1.0]), None, 1e-6).unwrap();
    let (coupling, variances) =
        (Coupling::new(&solved), solved.component().sds.iter().map(|sd| sd * sd).collect::<Vec<_>>());
    let (local, exact) =
        (coupling.locally_tested(&variances), coupling.exactly(&(0..system.targets()).collect::<Vec<_>>()));
    let error = largest(local.values.iter().zip(&exact).map(|(local, exact)| (local - exact).abs()));
    let most = largest(exact.iter().map(|skewness| skewness.abs()));
    assert!(
        error < 0.2 * most && local.error > 0.5 * error,
        "{error} of {most} was estimated as {}",
        local.error
    );
}

#[test]
fn a_point_that_does_not_settle_again_is_an_error_if_it_has_weight() {
    // Under little noise, each pair's effect has a mode at either of its responses.
    let y = (0..40)
        .map(|row| f64::from(row / 2 % 5) + f64::from(row % 2) * (1.0 + 0.2 * f64::from(row)))
        .collect();
    let g = (0..40).map(|row| f64::from(row / 2)).collect();
    let model = model_of("y ~ (1 | g)", "student_t", &["g.sd = 5", "family.dof = 3"], &[("y", y), ("g", g)]);
    let visited = |weight: f64, is_certified: bool| {
        let (points, mut count) = ([(1.0 - weight, vec![20.0]), (weight, vec![1.0])], 0);
        Revisit { system: model.system().unwrap(), points: &points, is_certified }
            .each(|_, _, _| count += 1)?;
        Ok::<_, crate::Error>(count)
    };
    assert!(visited(0.3, true).unwrap_err().to_string().contains("did not settle again"));
    assert_eq!(visited(1e-3, true).unwrap(), 2);
    // A fit that failed its self-check has warned of this already.
    assert_eq!(visited(0.3, false).unwrap(), 2);
}
