//! A prior in words and a few numbers.

use placate_priors::{Kind, Overfitting, Prior, Scaling, rounded};

const USUAL: [f64; 7] = super::Prior::USUAL;

pub fn summary(prior: &Prior, kind: &Kind, scaling: Option<&Scaling>) -> String {
    let mut lines = vec![prior.words()];
    if let Some(check) = prior.overfitting(kind, 1.0) {
        lines.push(format!("\nQuantiles of {}", kind.noun()));
        lines.push(row("", USUAL.map(|p| format!("{}%", rounded(100.0 * p, 4)))));
        lines.push(row("", USUAL.map(|p| rounded(prior.quantile(p), 4))));
        if !prior.has_finite_sd() {
            let infinite = if prior.has_finite_mean() { "sd is" } else { "mean and sd are" };
            lines.push(format!("  The prior's {infinite} infinite."));
        }
        lines.extend(overfitting(&check));
    }
    lines.extend(scaling.map(factors));
    lines.join("\n") + "\n"
}

fn row<const N: usize>(label: &str, cells: [String; N]) -> String {
    cells.iter().fold(format!("  {label}"), |line, cell| format!("{line} {cell:>10}"))
}

fn overfitting(check: &Overfitting) -> [String; 6] {
    let distances = [0.001, 0.01, 0.1, 0.5].map(|p| check.pc.quantile(p));
    let verdict = match check.slope {
        _ if check.forces_complexity() => "it has no density at the base model, so it forces complexity",
        ..0.99 => "it has a spike at the base model",
        _ => "it leaves room for the base model",
    };
    let slope = if check.slope.is_finite() { format!("{:.2}", check.slope) } else { "without bound".into() };
    [
        format!("\nOverfitting check: the chance of being near {}", check.base_model),
        row("within distance", distances.map(|d| rounded(d, 3))),
        row("this prior     ", distances.map(|d| rounded(check.prior.within(d), 3))),
        row("PC prior       ", distances.map(|d| rounded(check.pc.within(d), 3))),
        format!("  Slope of log chance on log distance at the base: {slope} (a PC prior's is 1)."),
        format!("  Verdict: {verdict}."),
    ]
}

fn factors(scaling: &Scaling) -> String {
    const LISTED: usize = 10;
    let listed: Vec<String> = scaling.factors.iter().take(LISTED).map(|&factor| rounded(factor, 7)).collect();
    let more = if scaling.factors.len() > LISTED { ", ... (exported code lists all)" } else { "" };
    format!("\nScaling factor of each connected part of the map: {}{more}", listed.join(", "))
}
