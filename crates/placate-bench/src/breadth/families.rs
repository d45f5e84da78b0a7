//! Each family of the registry, with a slope and a group for every 20 rows.

use rand_distr::{Beta, Exp1, Gamma, SkewNormal, StudentT};

use super::Input;
use crate::cases::fit;
use crate::simulate::Simulation;

const TRIALS: usize = 12;
/// The least amount that three decimals tell from zero.
const LEAST: f64 = 0.001;

pub fn inputs() -> Vec<Input> {
    placate::families().into_iter().map(input).collect()
}

fn input(family: &'static str) -> Input {
    let (response, end) = match family {
        "binomial" | "betabinomial" => ("y | trials(n)", f64::INFINITY),
        "exponential" | "weibull" => ("Surv(y, event)", 1.0),
        _ => ("y", f64::INFINITY),
    };
    let input = Input::new("rows", [500, 20_000], move |simulation, rows| {
        let groups = simulation.groups(rows / 20, 0.4);
        simulation.table(["y", "event", "n", "x", "group"], rows, |draw, _| {
            let (x, (group, effect)) = (draw.normal(1.0), draw.member(&groups));
            let y = outcome(family, draw, 0.8 + 0.3 * x + effect);
            [y.min(end), f64::from(y < end), TRIALS as f64, x, group]
        })
    });
    input.job(format!("family {family}"), &fit(&format!("{response} ~ x + (1 | group)"), family))
}

/// A response at this linear predictor. A family that is not named here gets log-normal amounts.
fn outcome(family: &str, draw: &mut Simulation<'_>, eta: f64) -> f64 {
    const VALID: &str = "valid parameters";
    let frailty = |draw: &mut Simulation<'_>| draw.sample(Gamma::new(4.0, 0.25).expect(VALID));
    let chance = 1.0 / (1.0 + (-eta).exp());
    let share = |draw: &mut Simulation<'_>| {
        draw.sample(Beta::new(10.0 * chance, 10.0 * (1.0 - chance)).expect(VALID))
    };
    let successes =
        |chance, draw: &mut Simulation<'_>| (0..TRIALS).map(|_| f64::from(draw.uniform(1.0) < chance)).sum();
    match family {
        "gaussian" => eta + draw.normal(0.7),
        "student_t" => eta + 0.5 * draw.sample(StudentT::new(5.0).expect(VALID)),
        "skew_normal" => eta + draw.sample(SkewNormal::new(-0.7, 1.0, 2.0).expect(VALID)),
        "gamma" => (eta.exp() * frailty(draw)).max(LEAST),
        "beta" => share(draw).clamp(LEAST, 1.0 - LEAST),
        "poisson" => draw.count(eta),
        "negbinomial" => {
            let ln_mean = eta + frailty(draw).ln();
            draw.count(ln_mean)
        }
        "zi_poisson" | "zi_negbinomial" => draw.binary(1.4) * outcome(&family["zi_".len()..], draw, eta),
        "binomial" => successes(chance, draw),
        "betabinomial" => successes(share(draw), draw),
        "exponential" => (draw.sample(Exp1) / eta.exp()).max(LEAST),
        "weibull" => (draw.sample(Exp1) / eta.exp()).powf(1.0 / 1.5).max(LEAST),
        _ => (eta + draw.normal(0.5)).exp().max(LEAST),
    }
}
