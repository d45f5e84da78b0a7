//! From a bare parameter name and its options to a kind of hyperparameter.

use std::path::{Path, PathBuf};

use placate::{Error, Result, bym2_scaling, closest};
use placate_io::{read_graph, read_table};
use placate_priors::{Claim, Custom, Event, Kind, Scaling, Smoother, Split, Statement};

const NAMES: [&str; 17] = [
    "sd",
    "precision",
    "variance",
    "phi",
    "dof",
    "rho",
    "cor",
    "pacf",
    "hurst",
    "overdispersion",
    "skewness",
    "shape",
    "range",
    "edf",
    "share",
    "zero",
    "intraclass",
];

/// What some parameters' priors depend on.
#[derive(clap::Args)]
#[command(next_help_heading = "About the parameter")]
#[group(multiple = false)]
pub struct Context {
    /// Show a statement about an sd, variance or precision as a prior on this scale
    #[arg(long, value_name = "SCALE", value_parser = ["sd", "precision"])]
    scale: Option<String>,
    /// The neighbours of a BYM2 effect, for `phi`
    #[arg(long, value_name = "FILE")]
    graph: Option<PathBuf>,
    /// The number of coordinates, for `range` [default: 2]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=3))]
    dim: Option<u8>,
    /// The family, for `shape` [default: weibull]
    #[arg(long, value_name = "NAME", value_parser = ["weibull", "gamma"])]
    family: Option<String>,
    /// The number of variables that share the correlation `rho`
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    exchangeable: Option<u32>,
    /// The numbers of B-splines and of evenly spaced points, for `edf` [default: 20,100]
    #[arg(long, value_name = "K,N", value_parser = spline)]
    spline: Option<(usize, u32)>,
    /// Your own distance, for a parameter of any name: a CSV file with the columns `value` and `kld`
    #[arg(long, value_name = "FILE")]
    kld: Option<PathBuf>,
}

fn spline(text: &str) -> std::result::Result<(usize, u32), &'static str> {
    let sizes = text.split_once(',').and_then(|(k, n)| k.trim().parse().ok().zip(n.trim().parse().ok()));
    let allowed = |(k, n): &(usize, u32)| (4..=200).contains(k) && (3..=1_000_000).contains(n);
    sizes.filter(allowed).ok_or("give 4 to 200 B-splines and 3 to 1000000 points, as in 20,100")
}

impl Context {
    /// The kind of parameter that a statement is about, and its graph's scaling if it has one.
    pub fn kind(&self, statement: &Statement) -> Result<(Kind, Option<Scaling>)> {
        if let Some(file) = &self.kld {
            return Ok((Kind::Custom(custom(file)?.into()), None));
        }
        let name = statement.parameter().rsplit('.').next().unwrap_or_default();
        let at_name = |error: Error| error.at(statement.text(), statement.parameter_span());
        let lagless = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let kind = match if lagless == "pacf" { lagless } else { name } {
            "sd" | "variance" | "precision" => match self.scale.as_deref().unwrap_or(name) {
                "precision" => Kind::Precision,
                _ => Kind::Sd,
            },
            "phi" => {
                let file = self.graph.as_ref().ok_or_else(|| {
                    at_name(Error::input("the prior of `phi` depends on the map").help("add `--graph FILE`"))
                })?;
                let (mixing, scaling) = bym2_scaling(&read_graph(file)?)?;
                return Ok((Kind::Mixing(mixing.into()), Some(scaling)));
            }
            "dof" => Kind::Dof,
            "rho" | "cor" => {
                self.exchangeable.map_or(Kind::Correlation, |size| Kind::Exchangeable { size: size as usize })
            }
            "pacf" => Kind::PartialCorrelation { order: name[lagless.len()..].parse().unwrap_or(1) },
            "hurst" => Kind::Hurst,
            "overdispersion" => Kind::Overdispersion,
            "skewness" => Kind::Skewness,
            "shape" if self.family.as_deref() == Some("gamma") => Kind::GammaShape,
            "shape" => Kind::WeibullShape,
            "range" => Kind::Range { dimension: self.dim.map_or(2, usize::from) },
            "edf" => {
                let (size, count) = self.spline.unwrap_or((20, 100));
                let points: Vec<f64> = (0..count).map(f64::from).collect();
                Kind::Edf(Smoother::p_spline(&points, size).map_err(|error| plain("--spline", error))?.into())
            }
            "share" => Kind::Share(share(statement)),
            "zero" => Kind::Probability,
            "intraclass" => Kind::Intraclass,
            _ => {
                let message = format!("no prior is known for a parameter called `{name}`");
                return Err(at_name(Error::input(message).help(advice(name))));
            }
        };
        match self.stray(name) {
            Some(option) => Err(at_name(Error::input(format!("`--{option}` does not apply to `{name}`")))
                .help("leave it out")),
            None => Ok((kind, None)),
        }
    }

    /// An option that is meant for another parameter.
    fn stray(&self, name: &str) -> Option<&'static str> {
        let options: [(_, _, &[&str]); 6] = [
            ("scale", self.scale.is_some(), &["sd", "variance", "precision"]),
            ("graph", self.graph.is_some(), &["phi"]),
            ("dim", self.dim.is_some(), &["range"]),
            ("family", self.family.is_some(), &["shape"]),
            ("exchangeable", self.exchangeable.is_some(), &["rho", "cor"]),
            ("spline", self.spline.is_some(), &["edf"]),
        ];
        options.into_iter().find(|(_, given, names)| *given && !names.contains(&name)).map(|option| option.0)
    }
}

fn advice(name: &str) -> String {
    Some(closest(name, NAMES)).filter(|advice| advice.ends_with('?')).unwrap_or_else(|| {
        format!("the names are `{}`; for another, give its distance with `--kld FILE`", NAMES.join("`, `"))
    })
}

/// A share shrinks towards the end that the statement favours, since only that one can meet it.
fn share(statement: &Statement) -> Split {
    match *statement.claim() {
        Claim::Chance { event: Event::Below(u), probability } if probability < u => Split::TOWARDS_SECOND,
        Claim::Chance { event: Event::Above(u), probability } if probability > 1.0 - u => {
            Split::TOWARDS_SECOND
        }
        _ => Split::TOWARDS_FIRST,
    }
}

fn custom(file: &Path) -> Result<Custom> {
    let table = read_table(file)?;
    let pairs: Vec<_> = table.numbers("value")?.into_iter().zip(table.numbers("kld")?).collect();
    Custom::from_table(&pairs).map_err(|error| plain(&file.display().to_string(), error))
}

/// A refusal whose cause is not in the statement.
fn plain(place: &str, error: placate_priors::Error) -> Error {
    error.help.into_iter().fold(Error::input(format!("{place}: {}", error.message)), Error::help)
}
