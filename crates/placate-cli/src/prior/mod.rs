//! `placate prior`: one prior, without a model.

mod describe;
mod parameter;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use placate::{Error, Result, statement_error};
use placate_priors::{Kind, Prior, Statement, Target};
use placate_report::{figure, prior_charts};
use rand::{SeedableRng, rngs::ChaCha8Rng};
use rand_distr::{Distribution, StandardNormal};

use crate::print;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("output").args(["at", "quantiles", "draws", "export"]))]
pub struct Arguments {
    /// The prior, such as "P(sd > 1) = 0.01" or "precision ~ gamma(1, 5e-5)"
    statement: String,
    /// Print CSV of the log density and the cdf at these values
    #[arg(long, value_name = "X,Y", value_delimiter = ',', allow_hyphen_values = true, value_parser = value)]
    at: Vec<f64>,
    /// Print CSV of the quantiles at these probabilities
    #[arg(long, value_name = "P,Q", value_delimiter = ',', value_parser = probability, num_args = 0..=1)]
    quantiles: Option<Vec<f64>>,
    /// Print CSV of this many independent draws
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    draws: Option<u32>,
    /// The seed of the draws
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Print code that gives the same prior in another program
    #[arg(long, value_name = "PROGRAM")]
    export: Option<Program>,
    /// Draw the prior, and its overfitting check, in an SVG file
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    context: parameter::Context,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Program {
    Stan,
    Pymc,
    Inla,
}

/// The probabilities shown when none are asked for.
const USUAL: [f64; 7] = [0.01, 0.025, 0.25, 0.5, 0.75, 0.975, 0.99];

fn value(text: &str) -> std::result::Result<f64, &'static str> {
    text.trim().parse().ok().filter(|x: &f64| !x.is_nan()).ok_or("write numbers as 0.5 or 5e-5")
}

fn probability(text: &str) -> std::result::Result<f64, &'static str> {
    value(text).ok().filter(|p| (0.0..=1.0).contains(p)).ok_or("a probability is a number from 0 to 1")
}

pub fn run(
    Arguments { statement: text, at, quantiles, draws, seed, export, plot, context }: Arguments,
) -> Result<()> {
    let refusal = |error| statement_error(error, &text);
    let statement = Statement::parse(&text).map_err(refusal)?;
    let (kind, scaling) = context.kind(&statement)?;
    let prior = Prior::new(&statement, &kind).map_err(refusal)?;
    if let Some(file) = plot {
        draw(&file, &prior, &kind)?;
    }
    print(&if !at.is_empty() {
        csv("x,logpdf,cdf", at.iter().map(|&x| [x, prior.ln_pdf(x), prior.cdf(x)]))
    } else if let Some(asked) = quantiles {
        let probabilities = if asked.is_empty() { &USUAL[..] } else { &asked };
        csv("p,quantile", probabilities.iter().map(|&p| [p, prior.quantile(p)]))
    } else if let Some(count) = draws {
        let normals = StandardNormal.sample_iter(ChaCha8Rng::seed_from_u64(seed));
        csv(kind.noun(), normals.take(count as usize).map(|z| [prior.from_normal(z).0]))
    } else if let Some(program) = export {
        let target = match program {
            Program::Stan => Target::Stan,
            Program::Pymc => Target::Pymc,
            Program::Inla => Target::Inla,
        };
        target.export(&statement, &kind, scaling.as_ref()).map_err(refusal)?
    } else {
        describe::summary(&prior, &kind, scaling.as_ref())
    })
}

/// Each number has the fewest digits that read back exactly.
fn csv<const N: usize>(header: &str, rows: impl Iterator<Item = [f64; N]>) -> String {
    rows.fold(format!("{header}\n"), |mut text, row| {
        let _ = writeln!(text, "{}", row.map(|x| format!("{x:?}")).join(","));
        text
    })
}

fn draw(file: &Path, prior: &Prior, kind: &Kind) -> Result<()> {
    if !file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
        return Err(Error::input(format!("the plot is SVG, but is to be called `{}`", file.display()))
            .help("give a name that ends in `.svg`"));
    }
    let check = prior
        .overfitting(kind, 1.0)
        .ok_or_else(|| Error::input("a fixed value has no density to plot").help("leave out `--plot`"))?;
    std::fs::write(file, figure(&prior_charts(prior, kind, &check)).into_string()).map_err(|cause| {
        Error::input(format!("cannot write `{}`: {cause}", file.display()))
            .help("check that its folder exists")
    })
}
