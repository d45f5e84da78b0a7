//! The parameters' posteriors as a table, and drawn over their priors.

use maud::{Markup, html};
use placate::{Model, Posterior, Summary};
use statrs::distribution::{Continuous, Normal};

use super::measure;
use super::sample::{MOST_COEFFICIENTS, Sample};
use crate::chart::Mark;
use crate::page::Section;
use crate::plot::{Plot, short};
use crate::{Chart, Series};

/// The most fixed effects that are drawn.
const MOST_DRAWN: usize = 12;
const STEPS: usize = 80;

pub(super) fn table(posterior: &Posterior) -> Section {
    let part = |title: &str, rows: Vec<(&str, Summary)>, ratio: Option<&str>| -> Markup {
        html! {
            thead { tr {
                @for name in [title, "mean", "sd", "2.5%", "median", "97.5%"] { th { (name) } }
                th { @if let Some(ratio) = ratio { (ratio) " (95%)" } }
            } }
            tbody { @for (name, summary) in rows { tr {
                th { (name) }
                @for (column, cell) in summary.texts().iter().enumerate() { td.main[column == 3] { (cell.replace('-', "−")) } }
                td { @if ratio.is_some() && name != "Intercept" && summary.q975.max(-summary.q025) < 16.0 {
                    (short(summary.q500.exp())) " (" (short(summary.q025.exp())) " to " (short(summary.q975.exp())) ")"
                } }
            } } }
        }
    };
    let (fixed, hypers): (Vec<_>, Vec<_>) =
        (posterior.coefficients().take(MOST_COEFFICIENTS).collect(), posterior.hyperparameters().collect());
    let ratio = measure(posterior).filter(|_| fixed.iter().any(|own| own.0 != "Intercept"));
    let mut section = Section::new("Posterior");
    section.say(
        "Fixed effects are on the link's scale. Hyperparameters give the size and shape of the other terms.",
    );
    section.add(html! { div.table { table {
        @if !fixed.is_empty() { (part("Fixed effects", fixed, ratio)) }
        @if !hypers.is_empty() { (part("Hyperparameters", hypers, None)) }
    } } });
    if let more @ 1.. = posterior.model().size().coefficients.saturating_sub(MOST_COEFFICIENTS) {
        section.say(format!("{more} more fixed effects are in parameters.csv."));
    }
    section
}

pub(super) fn priors(posterior: &Posterior, sample: &Sample) -> Section {
    let (model, mut section) = (posterior.model(), Section::new("Priors"));
    let coefficients = model.size().coefficients;
    let listed = model
        .priors()
        .enumerate()
        .filter(|(row, prior)| prior.stated || !(MOST_COEFFICIENTS..coefficients).contains(row));
    section.add(html! { div.table { table { tbody {
        @for (_, prior) in listed { tr {
            th { (prior.parameter) }
            td.words { span.tag.stated[prior.stated] { @if prior.stated { "stated" } @else { "default" } } }
            td.words { (prior.words) }
        } }
    } } } });

    let drawn = posterior.parameters().enumerate().filter(|(position, (_, summary))| {
        !(MOST_DRAWN..coefficients).contains(position) && summary.q975 > summary.q025
    });
    let plot = |(position, (name, _)): (usize, (&str, Summary))| {
        let prior = &sample.priors[position];
        comparison(model, name, &sample.parameters[position], prior, position < coefficients)
    };
    section.say(format!(
        "Each posterior, smoothed from {} draws, over its prior in grey. Where the two are alike, the data \
         have said little. A weak prior lies flat along the axis.",
        sample.count
    ));
    if coefficients > MOST_DRAWN {
        section.say(format!("Only the first {MOST_DRAWN} fixed effects are drawn."));
    }
    if sample.priors.iter().all(Vec::is_empty) {
        section.say("The model is too large to simulate from its prior, so only hyperparameters with a prior of their own have one drawn.");
    }
    section.show(3, drawn.map(plot).collect());
    section
}

fn comparison(model: &Model, name: &str, draws: &[f64], prior_draws: &[f64], is_normal: bool) -> Plot {
    let mut sorted = draws.to_vec();
    sorted.sort_by(f64::total_cmp);
    let quantile = |share: f64| sorted[(share * (sorted.len() - 1) as f64) as usize];
    let spread = quantile(0.75) - quantile(0.25);
    // The range is the posterior's, less any long tail, and stops where the prior does.
    let (mut low, mut high) = (
        quantile(0.002).max(quantile(0.25) - 3.0 * spread) - spread,
        quantile(0.998).min(quantile(0.75) + 5.0 * spread) + spread,
    );
    let cdf = |value: f64| model.prior_cdf(name, value);
    let mut walls = Vec::new();
    for edge in [-1.0, 0.0, 1.0, 2.0] {
        if cdf(edge) == Some(0.0) && edge > low || edge == 0.0 && name.ends_with(".sd") && low < 0.0 {
            low = edge;
            walls.push(edge);
        } else if cdf(edge) == Some(1.0) && edge < high && edge >= quantile(1.0) {
            high = edge;
            walls.push(edge);
        }
    }
    let step = (high - low) / STEPS as f64;
    let grid = || (0..STEPS).map(|k| low + step * (k as f64 + 0.5));
    let smooth = |draws: &[f64], x: f64| {
        let width = spread * (draws.len() as f64).powf(-0.2);
        let kernel =
            |x: f64| draws.iter().map(|draw| Normal::standard().pdf((x - draw) / width)).sum::<f64>();
        // What would spill over an end of the range is reflected back.
        (kernel(x) + walls.iter().map(|wall| kernel(2.0 * wall - x)).sum::<f64>())
            / (width * draws.len() as f64)
    };
    let normal = (is_normal && !prior_draws.is_empty()).then(|| Summary::of_draws(&mut prior_draws.to_vec()));
    let normal = normal.and_then(|own| Normal::new(own.mean, own.sd).ok());
    let prior = |x: f64| match (cdf(x - step / 2.0).zip(cdf(x + step / 2.0)), normal) {
        (Some((below, above)), _) => (above - below) / step,
        (None, Some(normal)) => normal.pdf(x),
        (None, None) => smooth(prior_draws, x),
    };

    let line: Vec<_> = grid().map(|x| (x, smooth(draws, x))).collect();
    let ceiling = 2.5 * line.iter().map(|point| point.1).fold(0.0, f64::max);
    let under: Vec<_> = grid().map(|x| (x, prior(x).clamp(0.0, ceiling))).collect();
    let band = line.iter().map(|&(x, y)| (x, 0.0, y)).collect();
    let ground = [(high - step / 2.0, 0.0), (low + step / 2.0, 0.0)];
    let chart =
        Chart::new(name, "", "density").small().marked(Mark::Area, under.iter().copied().chain(ground));
    chart.marked(Mark::Guide, under).with(Series { name: String::new(), line, band }).plot()
}
