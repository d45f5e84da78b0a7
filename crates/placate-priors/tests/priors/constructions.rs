//! Joint priors, priors from the user's own distance, and the overfitting check.

use placate_priors::{
    Custom, Kind, Prior, Smoother, Split, Statement,
    joint::{self, CorrelationMatrix, Nonstationary, Partials},
    normal,
};
use rand::{SeedableRng, rngs::ChaCha8Rng};
use rand_distr::{Distribution, StandardNormal};

use crate::{assert_near, assert_relative, prior};

#[test]
fn an_autoregression_solves_the_yule_walker_equations() {
    // Partials ½ and 0.2 give ρ₁ = ½ and ρ₂ = 0.4, so a = (0.4, 0.2) and 1 − a·ρ = 0.72.
    let (coefficients, variance) = joint::durbin_levinson(&[0.5, 0.2]);
    for (actual, expected) in [(coefficients[0], 0.4), (coefficients[1], 0.2), (variance, 0.72)] {
        assert_near(actual, expected, 1e-15, "AR(2)");
    }
    for (prior, chance) in Partials::autoregression(6).priors.iter().zip([0.5, 0.4, 0.3, 0.2, 0.1, 0.1]) {
        assert_near(2.0 * prior.cdf(-0.5), chance, 1e-12, "default");
    }
}

#[test]
fn a_correlation_matrix_meets_its_statement_and_its_density_matches_its_draws() {
    let (law, mut rng) = (CorrelationMatrix::new(3, 0.5, 0.2).unwrap(), ChaCha8Rng::seed_from_u64(1));
    let draws: Vec<_> = (0..200_000).map(|_| law.draw(|| StandardNormal.sample(&mut rng))).collect();
    let share = |event: &dyn Fn(&[f64]) -> bool| draws.iter().filter(|z| event(z)).count() as f64 / 2e5;
    let determinant = |z: &[f64]| {
        let rows = joint::cholesky_factor(z);
        let [a, b, c] = [(1, 0), (2, 0), (2, 1)]
            .map(|(i, j)| rows[i].iter().zip(&rows[j]).map(|(x, y)| x * y).sum::<f64>());
        1.0 + 2.0 * a * b * c - a * a - b * b - c * c
    };
    assert_near(share(&|z| determinant(z) < 0.5), 0.2, 0.004, "statement");
    let cell = |index: i32| [1, 20, 400].map(|stride| 0.1 + 0.02 * (f64::from(index / stride % 20) + 0.5));
    let mass: f64 = (0..8000).map(|index| law.ln_pdf(&cell(index)).exp() * 8e-6).sum();
    assert_relative(share(&|z| z.iter().all(|z| (0.1..0.5).contains(&z.abs()))), 8.0 * mass, 0.02, "boxes");

    let single = prior("P(abs(rho) > 0.5) = 0.3", &Kind::Correlation);
    assert_near(
        CorrelationMatrix::new(2, 0.75, 0.3).unwrap().ln_pdf(&[0.7]),
        single.ln_pdf(0.7),
        1e-12,
        "pair",
    );
}

#[test]
fn gaussian_models_give_the_priors_known_in_closed_form() {
    let exchangeable = |rho| {
        (vec![0.0; 3], (0..3).map(|i| (0..3).map(|j| if i == j { 1.0 } else { rho }).collect()).collect())
    };
    let split = |w: f64| (vec![0.0; 2], vec![vec![1.0, 0.3 * w], vec![0.3 * w, 1.0 + 2.0 * w]]);
    let shift = |m: f64| (vec![m, m], vec![vec![1.0, 1.0], vec![1.0, 1.0]]);
    let share = |base| Kind::Share(Split::between(base, &split(0.0).1, &split(1.0).1).unwrap());
    for (text, kind, custom) in [
        (
            "P(abs(x) > 0.3) = 0.2",
            Kind::Exchangeable { size: 3 },
            Custom::from_gaussians(0.0, (-0.5, 1.0), exchangeable),
        ),
        ("P(x > 0.3) = 0.2", share(0.0), Custom::from_gaussians(0.0, (0.0, 1.0), split)),
        ("P(x > 0.7 or x < 0.2) = 0.2", share(0.4), Custom::from_gaussians(0.4, (0.0, 1.0), split)),
        ("P(x > 0.3) = 0.2", Kind::Sd, Custom::from_gaussians(0.0, (0.0, f64::INFINITY), shift)),
    ] {
        let (exact, built) = (prior(text, &kind), prior(text, &Kind::Custom(custom.unwrap().into())));
        for x in [0.01, 0.2, 0.6, 0.9, 0.99].map(|p| exact.quantile(p)) {
            assert_near(built.ln_pdf(x), exact.ln_pdf(x), 1e-4, (text, x));
        }
    }
    let appears = |v: f64| (vec![0.0; 2], vec![vec![1.0, 0.0], vec![0.0, v]]);
    assert!(Custom::from_gaussians(0.0, (0.0, 1.0), appears).unwrap_err().message.contains("infinite"));
    assert!(
        Custom::from_function(0.0, (0.0, 9.0), |x| x.sin().powi(2)).unwrap_err().message.contains("increase")
    );
}

#[test]
fn the_gamma_shape_follows_its_divergence_from_the_exponential() {
    // The KLD of Gamma(k, k) from Exponential(1), by the trapezoid rule in log y.
    let distance = |k: f64| {
        let ln_pdf = |t: f64| k * k.ln() - libm::lgamma(k) + (k - 1.0) * t - k * t.exp();
        let term = |t: f64| (ln_pdf(t) + t).exp() * (ln_pdf(t) + t.exp()) * 0.005;
        (2.0 * (-20_000..1500).map(|i| term(0.005 * f64::from(i))).sum::<f64>()).sqrt()
    };
    let prior = prior("P(shape > 2 or shape < 0.5) = 0.1", &Kind::GammaShape);
    let rate = |k: f64| -(2.0 * normal::cdf(-prior.to_normal(k).abs())).ln() / distance(k);
    for k in [0.4, 0.9995, 7.0, 3000.0] {
        assert_relative(rate(k), rate(2.0), 1e-7, k);
    }
}

#[test]
fn a_spline_has_the_degrees_of_freedom_that_it_is_asked_for() {
    // With one penalised direction, edf = 2 + sd²/(sd² + 9).
    let smoother = Smoother::new(2, &[9.0, f64::INFINITY]).unwrap();
    assert_relative(smoother.sd_for_edf(2.2).unwrap(), 1.5, 1e-12, "sd");
    assert!(smoother.sd_for_edf(3.0).unwrap_err().help.unwrap().contains("between 2 and 3"));
    // Solving (BᵀB + R/sd²)X = BᵀB densely, with SciPy's B-splines, gives X the trace 8 at this sd.
    let points: Vec<f64> = (0..100).map(f64::from).collect();
    assert_relative(
        Smoother::p_spline(&points, 20).unwrap().sd_for_edf(8.0).unwrap(),
        0.677006182534,
        1e-9,
        "P-spline",
    );
    assert_eq!(Smoother::p_spline(&points[..7], 20).unwrap().limits(), (2.0, 7.0));
}

#[test]
fn non_stationarity_meets_its_statement_in_any_units() {
    // Two equal areas whiten to ±1, so the largest departure is ω|z|.
    let rate = |a, b| Nonstationary::new(&[vec![a], vec![b]], &[1.0, 1.0]).unwrap().rate(0.7, 0.05).unwrap();
    let (rate, recoded) = (rate(0.0, 1.0), rate(500.0, -3e4));
    let term = |z: f64| 2.0 * (normal::ln_pdf(z) - rate * 0.7 / z).exp() * 0.01;
    assert_near((1..900).map(|i| term(0.01 * f64::from(i))).sum(), 0.05, 0.003, "statement");
    assert_relative(recoded, rate, 1e-12, "units");
    assert!(Nonstationary::new(&[vec![1.0, 2.0], vec![2.0, 4.0], vec![4.0, 8.0]], &[1.0; 3]).is_err());
}

#[test]
fn stick_breaking_gives_every_part_the_same_prior() {
    for (parts, a) in [(2, 1.0), (3, 0.7561), (4, 0.6789), (5, 0.6417)] {
        assert_near(joint::dirichlet_concentration(parts), a, 5e-5, parts);
    }
    let mean = |statement: &Statement| {
        let prior = Prior::new(statement, &Kind::Share(Split::TOWARDS_FIRST)).unwrap();
        (0..1000).map(|i| prior.quantile((f64::from(i) + 0.5) / 1e3) / 1e3).sum::<f64>()
    };
    for (statement, left) in joint::stick_breaking(&["a", "b", "c"]).iter().zip([4.0, 3.0, 2.0]) {
        assert_near(mean(statement), 1.0 / left, 1e-4, statement);
    }
}

#[test]
fn the_overfitting_check_finds_the_power_at_the_base() {
    let check = |text, kind| prior(text, &kind).overfitting(&kind, 1.0).unwrap();
    for (text, kind, slope) in [
        ("sd ~ half_cauchy(1)", Kind::Sd, 1.0),
        ("sd ~ half_normal(1e-9)", Kind::Sd, 1.0),
        ("sd ~ gamma(0.5, 1)", Kind::Sd, 0.5),
        ("variance ~ exponential(1)", Kind::Sd, 2.0),
        ("precision ~ half_cauchy(1)", Kind::Precision, 2.0),
        ("rho ~ uniform(-1, 1)", Kind::Correlation, 1.0),
        ("shape ~ gamma(2, 2)", Kind::WeibullShape, 1.0),
        ("zero ~ beta(1, 1)", Kind::Probability, 2.0),
    ] {
        assert_near(check(text, kind).slope, slope, 1e-3, text);
    }
    for text in ["precision ~ gamma(0.001, 0.001)", "sd ~ uniform(1, 2)", "sd ~ lognormal(0, 1)"] {
        assert!(check(text, Kind::Sd).forces_complexity(), "{text}");
    }
    // P(sd < 0.002) = exp(−5e-5/0.002²), and 1 − 0.01^0.002 under the PC prior.
    let gamma = check("precision ~ gamma(1, 5e-5)", Kind::Sd);
    assert_relative(gamma.prior.within(0.002), (-12.5_f64).exp(), 1e-10, "gamma");
    assert_relative(gamma.pc.within(0.002), 1.0 - 0.01_f64.powf(0.002), 1e-10, "PC");
}

#[test]
fn heavy_tails_have_no_mean() {
    for (text, kind, moments) in [
        ("P(dof < 10) = 0.5", Kind::Dof, [false, false]),
        ("dof ~ gamma(2, 0.1)", Kind::Dof, [true, true]),
        ("P(range < 9) = 0.05", Kind::Range { dimension: 2 }, [false, false]),
        ("P(range < 9) = 0.05", Kind::Range { dimension: 3 }, [true, false]),
        ("P(shape < 1) = 0.05", Kind::GammaShape, [false, false]),
        ("P(sd > 1) = 0.01", Kind::Sd, [true, true]),
        ("sd ~ half_t(2, 1)", Kind::Sd, [true, false]),
    ] {
        let prior = prior(text, &kind);
        assert_eq!([prior.has_finite_mean(), prior.has_finite_sd()], moments, "{text}");
    }
}
