//! Values computed separately in high precision.

use placate_priors::{Kind, normal};

use crate::{
    assert_near, assert_relative,
    graphs::{self, Graph},
    prior,
};

fn rows(table: &str, separator: char) -> impl Iterator<Item = Vec<&str>> {
    table.lines().skip(1).map(move |line| line.split(separator).collect())
}

fn numbers<const N: usize>(cells: &[&str]) -> [f64; N] {
    std::array::from_fn(|i| cells[i].parse().unwrap())
}

#[test]
fn pc_priors_match_the_reference() {
    for row in rows(include_str!("data/pc.csv"), ',') {
        let arguments: Vec<&str> = row[1].split(';').map(|pair| pair.split_once('=').unwrap().1).collect();
        let [u, alpha] = numbers(&arguments);
        let (event, kind) = match row[0] {
            "sd" => (format!("x > {u}"), Kind::Sd),
            "precision" => (format!("x < {}", u.powi(-2)), Kind::Precision),
            "bym2" => (format!("x < {u}"), graphs::kind(&Graph::new(arguments[2]))),
            "cor0" => (format!("abs(x) > {u}"), Kind::Correlation),
            "cor1" => (format!("x > {u}"), Kind::Correlation),
            "overdispersion" => (format!("x > {u}"), Kind::Overdispersion),
            other => panic!("unknown prior {other}"),
        };
        let prior = prior(&format!("P({event}) = {alpha}"), &kind);
        let [x, ln_pdf, cdf] = numbers(&row[2..]);
        let tolerance = if row[0] == "bym2" { 1e-5 } else { 1e-6 };
        assert_near(prior.ln_pdf(x), ln_pdf, tolerance, &row);
        assert_relative(prior.cdf(x), cdf, tolerance, &row);
    }
}

#[test]
fn traditional_priors_match_mpmath() {
    for row in rows(include_str!("data/traditional.csv"), ';') {
        let prior = prior(row[0], if row[0].starts_with("rho") { &Kind::Correlation } else { &Kind::Sd });
        let [x, ln_pdf, z] = numbers(&row[1..]);
        assert_near(prior.ln_pdf(x), ln_pdf, 1e-10 * ln_pdf.abs().max(1.0), &row);
        assert_near(prior.to_normal(x), z, 1e-10 * z.abs().max(1.0), &row);
        let (back, slope) = prior.from_normal(z);
        assert_near(back, x, 1e-10 * if x == 0.0 { 1.0 } else { x.abs() }, &row);
        assert_relative(slope, (normal::ln_pdf(z) - ln_pdf).exp(), 1e-9, &row);
    }
}

#[test]
fn the_standard_normal_matches_mpmath() {
    for row in rows(include_str!("data/normal.csv"), ';') {
        let [z, cdf, ln_cdf] = numbers(&row);
        assert_relative(normal::ln_cdf(z), ln_cdf, 2e-15, z);
        assert_relative(normal::quantile_of_ln(ln_cdf), z, 2e-15, z);
        if cdf.is_normal() && z < 2.0 {
            assert_relative(normal::cdf(z), cdf, 2e-15, z);
            assert_relative(normal::quantile(cdf), z, 2e-15, z);
        }
    }
    assert_eq!([0.0, 0.5, 1.0].map(normal::quantile), [f64::NEG_INFINITY, 0.0, f64::INFINITY]);
    assert_eq!([f64::NEG_INFINITY, f64::INFINITY].map(normal::cdf), [0.0, 1.0]);
    assert!([-0.1, 1.1, f64::NAN].map(normal::quantile).iter().all(|z| z.is_nan()));
}

#[test]
fn an_sd_far_above_its_prior_scale_keeps_its_precision() {
    // P(sd > x) = 0.01ˣ, and log Φ(−500) is from mpmath.
    let x = -125_007.133_550_631_58 / 0.01_f64.ln();
    let prior = prior("P(sd > 1) = 0.01", &Kind::Sd);
    assert_relative(prior.from_normal(500.0).0, x, 1e-13, "x");
    assert_relative(prior.from_normal(500.0).1, 500.001_999_984 / 100_f64.ln(), 1e-10, "dx/dz");
    assert_relative(prior.to_normal(x), 500.0, 1e-13, "z");
}
