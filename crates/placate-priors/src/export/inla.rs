//! Priors for R-INLA, which takes them on each parameter's internal scale θ.

use super::script::list;
use crate::{Kind, Prior, prior::Origin, words::exact};

/// The table's steps on either side of its centre.
const STEPS: i32 = 400;

/// x = `low` + exp(`rate` θ), or x = `low` + (`high` − `low`)/(1 + exp(−θ)) if `high` is finite.
struct Internal {
    low: f64,
    high: f64,
    rate: f64,
    words: &'static str,
}

impl Internal {
    fn of(kind: &Kind) -> Option<Self> {
        let (rate, words) = match kind {
            Kind::Sd => (-0.5, "the log precision"),
            Kind::Precision | Kind::GammaShape => (1.0, "the log of the precision parameter"),
            Kind::Overdispersion => (-1.0, "the log size of `nbinomial`"),
            Kind::Dof => (1.0, "log(dof - 2)"),
            Kind::Range { .. } => (1.0, "the log range"),
            Kind::WeibullShape => (0.1, "10 log(shape)"),
            Kind::Skewness => {
                return Some(Self {
                    low: -0.988,
                    high: 0.988,
                    rate: 1.0,
                    words: "the logit of the skewness within 0.988",
                });
            }
            Kind::Edf(_) | Kind::Custom(_) | Kind::Share(_) => return None,
            _ => (1.0, "the logit of the parameter within its range"),
        };
        let (low, high) = kind.support();
        Some(Self { low, high, rate, words })
    }

    /// x and log |dx/dθ|.
    fn at(&self, theta: f64) -> (f64, f64) {
        let (odds, width) = ((self.rate * theta).exp(), self.high - self.low);
        if width.is_finite() {
            (self.low + width * odds / (1.0 + odds), width.ln() + theta - 2.0 * odds.ln_1p())
        } else {
            (self.low + odds, self.rate.abs().ln() + self.rate * theta)
        }
    }
}

pub(super) fn code(name: &str, prior: &Prior, kind: &Kind) -> Option<String> {
    match (&prior.origin, kind) {
        (Origin::Pc(_), Kind::Sd | Kind::Precision) => {
            let sd = if let Kind::Sd = kind { prior.quantile(0.99) } else { prior.quantile(0.01).powf(-0.5) };
            let usage = format!("# Use as hyper = list(prec = {name}).");
            Some(format!("{usage}\n{name} <- list(prior = \"pc.prec\", param = c({}, 0.01))\n", exact(sd)))
        }
        (Origin::Pc(_), Kind::Range { .. }) => {
            let usage = format!("# Use as inla.spde2.pcmatern(mesh, prior.range = {name}, ...).");
            Some(format!("{usage}\n{name} <- c({}, 0.5)\n", exact(prior.quantile(0.5))))
        }
        _ => Internal::of(kind).map(|internal| table(name, prior, &internal)),
    }
}

/// R-INLA's own versions of most PC priors differ from the exact ones, so the density is tabulated.
fn table(name: &str, prior: &Prior, internal: &Internal) -> String {
    let centre = if internal.high.is_finite() { 0.0 } else { (prior.quantile(0.5) - internal.low).ln() };
    // The points are closest at the centre, where a two-sided prior has its kink.
    let theta = |step| {
        (centre + 25.0 * (4.0 * f64::from(step) / f64::from(STEPS)).sinh() / 4_f64.sinh()) / internal.rate
    };
    let point = |theta| (theta, internal.at(theta));
    let points = (-STEPS..=STEPS)
        .map(theta)
        .map(point)
        .map(|(theta, (x, ln_slope))| (theta, prior.ln_pdf(x) + ln_slope));
    let mut points: Vec<(f64, f64)> = points.filter(|&(_, ln_pdf)| ln_pdf > -1e6).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let column = |pick: fn(&(f64, f64)) -> f64| {
        let lines =
            points.chunks(6).map(|chunk| list(chunk.iter().map(|point| format!("{:.9}", pick(point)))));
        lines.collect::<Vec<_>>().join(",\n    ")
    };
    format!(
        "# The log density of {}. Use as this parameter's entry in `hyper`.\n{name} <- local({{\n  \
         theta <- c(\n    {}\n  )\n  log_density <- c(\n    {}\n  )\n  \
         list(prior = paste(c(\"table:\", theta, log_density), collapse = \" \"), param = numeric(0))\n}})\n",
        internal.words,
        column(|point| point.0),
        column(|point| point.1),
    )
}
