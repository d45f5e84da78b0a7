//! Each prior's log density as a [`Script`].

use std::f64::consts::{FRAC_PI_2, LN_2, PI, TAU};

use super::{
    Target,
    script::{Script, literal},
};
use crate::{
    Kind, Prior, Traditional,
    numeric::{Chebyshev, chebyshev, incomplete::ln_beta},
    pc::{
        self, Distance, Pc, dof, hurst, overdispersion, shape,
        skewness::{STRETCH, skewness_of, t_of},
    },
    prior::Origin,
    scale::Scale,
};

pub(super) fn script(target: Target, prior: &Prior, kind: &Kind) -> Option<Script> {
    let mut script = Script::new(target);
    match prior.origin {
        Origin::Pc(ref pc) => penalised(&mut script, pc, kind)?,
        Origin::Named { named, scale, ln_kept } => traditional(&mut script, named, scale, ln_kept, kind)?,
        Origin::Fixed => return None,
    }
    Some(script)
}

fn penalised(s: &mut Script, pc: &Pc, kind: &Kind) -> Option<()> {
    distance(s, &*pc.distance, kind)?;
    let [below, above] = [false, true].map(|upper| literal(pc.ln_density_at_base(upper)));
    if below == above {
        s.set("constant", &above);
    } else {
        s.choose("constant", &format!("x > {}", literal(pc.distance.base())), &above, &below);
    }
    s.set("log_density", &format!("constant - {} * d + log(slope)", literal(pc.rate())));
    Some(())
}

/// Assigns the distance to `d`, and the size of its derivative to `slope`.
fn distance(s: &mut Script, distance: &dyn Distance, kind: &Kind) -> Option<()> {
    let two_sided = distance.sides().len() == 2;
    let power = |s: &mut Script, p: f64| {
        s.set("d", &format!("x^{}", literal(-p))).set("slope", &format!("{p:?} * d / x"));
    };
    let root = |s: &mut Script, base: f64| {
        s.set("d", if base == 0.0 { "sqrt(x)" } else { "sqrt(1 - x)" }).set("slope", "0.5 / d");
    };
    match kind {
        Kind::Sd => _ = s.set("d", "x").set("slope", "1.0"),
        Kind::Precision => power(s, 0.5),
        Kind::Range { dimension } => power(s, 0.5 * *dimension as f64),
        Kind::Correlation if !two_sided => root(s, 1.0),
        Kind::Probability => root(s, 0.0),
        Kind::Share(split) if split.eigenvalues.is_none() => root(s, split.base()),
        Kind::Intraclass => _ = s.set("d", "sqrt(x / (1 - x))").set("slope", "0.5 / (d * (1 - x)^2)"),
        Kind::Correlation | Kind::PartialCorrelation { .. } => exchangeable(s, 1.0),
        Kind::Exchangeable { size } => exchangeable(s, *size as f64 - 1.0),
        Kind::Mixing(mixing) => {
            let (a, b, length, ln_ratio) = mixing.fitted();
            s.set("high", &format!("1 - x + x * {a:?}")).set("low", &format!("1 - x + x * {b:?}"));
            s.set("t", &format!("{:?} * log(high / low) - 1", 2.0 / length));
            from_ln_ratio(s, ln_ratio, &format!("{:?} * x / (high * low)", 2.0 * (a - b) / length));
        }
        Kind::Skewness => skewness(s),
        Kind::Hurst => {
            s.set("e", "2 * x - 1").set("t", "2 * e - 1").g_over_square("g", "-e");
            s.polynomial("p", &chebyshev::monomials(&hurst::CHEBYSHEV), "t").set("d", "e * sqrt(g + p)");
            s.set("slope", "(1 / (1 - e) + 2 * p + 2 * e * p_slope) / sqrt(g + p)");
        }
        Kind::Overdispersion => mixing_law(s, "x", "1"),
        Kind::GammaShape if !two_sided => mixing_law(s, "1 / x", "v^2"),
        Kind::Dof => {
            let squared = format!(
                "{:?} - (k + 1) * (digamma((k + 1) / 2) - digamma(k / 2)) - log(k - 2) \
                 - 2 * (lgamma(k / 2) - lgamma((k + 1) / 2))",
                1.0 + LN_2
            );
            let derivative =
                &format!("1 / (k - 2) + (k + 1) / 2 * ({} - {})", trigamma("(k + 1) / 2"), trigamma("k / 2"));
            piecewise(s, ("x >= 30", "1 / x", "e^2", &dof::SERIES), (&squared, derivative));
        }
        Kind::WeibullShape => {
            let euler = shape::EULER;
            let squared = format!("2 * (exp(lgamma(1 + 1 / k)) - 1 + log(k) + {euler:?} * (1 / k - 1))");
            let derivative =
                format!("2 * (exp(lgamma(1 + 1 / k)) * digamma(1 + 1 / k) - k + {euler:?}) / k^2");
            let near = ("abs(1 / x - 1) < 0.01", "1 / x - 1", "x^(-2.0)", &shape::WEIBULL_SERIES[..]);
            piecewise(s, near, (&squared, &derivative));
        }
        Kind::GammaShape => {
            let far = (
                "2 * (log(k) - lgamma(k) + (k - 1) * (digamma(k) - 1))",
                &format!("2 * (k - 1) * ({} - 1 / k)", trigamma("k"))[..],
            );
            piecewise(s, ("abs(x - 1) < 0.001", "x - 1", "1", &shape::GAMMA_SERIES), far);
        }
        Kind::Share(_) | Kind::Edf(_) | Kind::Custom(_) => return None,
    }
    Some(())
}

/// Stan's trigamma has only eight digits near 5, so the recurrence moves its argument well past that.
fn trigamma(v: &str) -> String {
    let steps: String = (0..8).map(|step| format!("1 / ({v} + {step})^2 + ")).collect();
    format!("({steps}trigamma({v} + 8))")
}

/// For m + 1 variables; a single correlation is the case of two.
fn exchangeable(s: &mut Script, m: f64) {
    s.g_over_square("g", &format!("{m:?} * x")).g_over_square("h", "-x");
    s.set("ratio", &format!("sqrt({m:?} * ({m:?} * g + h))")).set("d", "abs(x) * ratio");
    s.set("slope", &format!("{:?} / ((1 + {m:?} * x) * (1 - x) * ratio)", 0.5 * m * (m + 1.0)));
}

/// From log(d/|x|) as a polynomial in `t`, and x·dt/dx.
fn from_ln_ratio(s: &mut Script, ln_ratio: &Chebyshev, elasticity: &str) {
    s.polynomial("p", &chebyshev::monomials(&ln_ratio.coefficients), "t");
    s.set("d", "abs(x) * exp(p)").set("slope", &format!("exp(p) * (1 + p_slope * {elasticity})"));
}

/// log(d/|γ|) is smooth in κ = √(1 − δ²), so a polynomial stands in for the integrals.
fn skewness(s: &mut Script) {
    let ln_ratio = |node: f64| {
        let skewness = skewness_of(t_of(0.5 * (node + 1.0)));
        (pc::Skewness.at(skewness).0 / skewness).ln()
    };
    let ln_ratio = Chebyshev::through(&Chebyshev::nodes(24).map(ln_ratio).collect::<Vec<_>>());
    s.set("w", &format!("(({STRETCH:?} * x)^2 + 1e-100)^(1.0 / 3.0)"));
    s.set("kappa", &format!("sqrt(1 - {FRAC_PI_2:?} * w / (1 + w))")).set("t", "2 * kappa - 1");
    from_ln_ratio(s, &ln_ratio, &format!("{} * w / (kappa * (1 + w)^2)", literal(-PI / 3.0)));
}

/// The overdispersion's distance at `v`, whose derivative in x has the size `change`.
fn mixing_law(s: &mut Script, v: &str, change: &str) {
    s.set("v", v).choose("w", "v < 0.05", "v^2", "0.0").set("k", "1 / v").polynomial(
        "p",
        &overdispersion::SERIES,
        "w",
    );
    s.choose("squared", "v < 0.05", "v + w * p", "2 * (log(k) - digamma(k))");
    s.choose(
        "rise",
        "v < 0.05",
        "1 + 2 * v * (p + w * p_slope)",
        &format!("2 * k * (k * {} - 1)", trigamma("k")),
    );
    s.set("d", "sqrt(squared)").set("slope", &format!("{change} * rise / (2 * d)"));
}

/// Near the base, d² = e² Σ cⱼ eʲ with |de/dx| = `change`; elsewhere, d² and its derivative are given in `k`.
fn piecewise(
    s: &mut Script,
    (near, e, change, series): (&str, &str, &str, &[f64]),
    (squared, derivative): (&str, &str),
) {
    s.choose("e", near, e, "0.0").polynomial("p", series, "e");
    s.choose("k", near, "3.0", "x").set("far", &format!("sqrt({squared})"));
    s.choose("d", near, "abs(e) * sqrt(p)", "far");
    let near_slope = format!("{change} * (p + e * p_slope / 2) / sqrt(p)");
    s.choose("slope", near, &near_slope, &format!("abs({derivative}) / (2 * far)"));
}

fn traditional(
    s: &mut Script,
    named: Traditional,
    scale: Option<Scale>,
    ln_kept: f64,
    kind: &Kind,
) -> Option<()> {
    let half_t = |df: f64, scale: f64| {
        let constant = (2.0 / (scale * df.sqrt())).ln() - ln_beta(0.5, 0.5 * df);
        (constant, format!("{} * log1p((v / {scale:?})^2 / {df:?})", literal(-0.5 * (df + 1.0))))
    };
    let gamma = |shape: f64, rate: f64| {
        (shape * rate.ln() - libm::lgamma(shape), format!("{} * log(v) - {rate:?} * v", literal(shape - 1.0)))
    };
    let (constant, kernel) = match named {
        Traditional::HalfNormal { scale } => {
            ((2.0 / (scale * TAU.sqrt())).ln(), format!("(-0.5) * (v / {scale:?})^2"))
        }
        Traditional::HalfCauchy { scale } => half_t(1.0, scale),
        Traditional::HalfT { df, scale } => half_t(df, scale),
        Traditional::Exponential { rate } => gamma(1.0, rate),
        Traditional::Gamma { shape, rate } => gamma(shape, rate),
        Traditional::LogNormal { meanlog, sdlog } => (
            -(sdlog * TAU.sqrt()).ln(),
            format!("(-0.5) * ((log(v) - {}) / {sdlog:?})^2 - log(v)", literal(meanlog)),
        ),
        Traditional::Uniform { lower, upper } => (-(upper - lower).ln(), "0 * v".into()),
        Traditional::Beta { a, b } => {
            let (low, high) = kind.support();
            let [left, from, right, to] = [a - 1.0, low, b - 1.0, high].map(literal);
            let constant = -ln_beta(a, b) - (a + b - 1.0) * (high - low).ln();
            (constant, format!("{left} * log(v - {from}) + {right} * log({to} - v)"))
        }
        Traditional::Normal { .. } => return None,
    };
    let jacobian =
        scale.map_or_else(String::new, |Scale { power, .. }| format!(" + log({:?} * v / x)", power.abs()));
    s.set("v", &scale.map_or_else(|| "x".into(), |scale| format!("x^{}", literal(scale.power))));
    s.set("log_density", &format!("{} + {kernel}{jacobian}", literal(constant - ln_kept)));
    Some(())
}
