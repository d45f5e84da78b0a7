//! `placate fit`.

use std::path::PathBuf;

use placate_front::{Fit, Graphs, Job, Method, Model, Options, Result, Specification, read_for};
use placate_io::{check_fit_folder, check_fit_spares, check_report_folder};

use crate::print;

#[derive(clap::Args)]
pub struct Arguments {
    /// The model, such as "cases ~ age + offset(log(expected)) + bym2(area, graph='map.gal')"
    formula: String,
    /// The data: CSV with a header row, Parquet, or xlsx (book.xlsx#Sheet); - is standard input
    #[arg(long, value_name = "FILE")]
    data: PathBuf,
    #[arg(long, value_name = "NAME", help = format!("The likelihood: {}", placate::families().join(", ")))]
    family: String,
    /// The link, if not the family's usual one: logit, probit or cloglog
    #[arg(long, value_name = "NAME")]
    link: Option<String>,
    /// A prior, such as "P(area.sd > 1) = 0.01" or "age ~ normal(0, 1)"; repeat for more
    #[arg(long = "prior", value_name = "STATEMENT")]
    priors: Vec<String>,
    /// A folder for parameters.csv, effects.csv, predictor.csv and the saved fit
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Add report.html to that folder: one page that works offline
    #[arg(long, requires = "out")]
    report: bool,
    /// Leave out rows in which a predictor is missing, and do not refuse them
    #[arg(long)]
    drop_missing: bool,
    /// auto: the fast approximation, then an exact method if it fails its self-check; laplace: the
    /// fast approximation regardless; mcmc: NUTS
    #[arg(long, value_name = "NAME", default_value = "auto")]
    method: Method,
    /// Seeds MCMC; the other methods use no random numbers
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// Fit nothing: print the model's size, its priors, and what they imply
    #[arg(long)]
    dry_run: bool,
    /// Also print WAIC, DIC and the leave-one-out score; --out then holds each row's in scores.csv
    #[arg(long)]
    scores: bool,
    /// As --scores, and also score each row with all that share its value in this column left out
    #[arg(long, value_name = "COLUMN")]
    leave_out: Option<String>,
    /// As --scores, and also score each row with the N rows most correlated with it left out
    #[arg(long, value_name = "N", conflicts_with = "leave_out")]
    leave_out_nearest: Option<usize>,
}

pub fn run(arguments: Arguments, job: &Job) -> Result<()> {
    let Arguments { formula, data, family, link, priors, out, drop_missing, method, seed, .. } = arguments;
    out.as_deref().map(|dir| check_fit_spares(dir, &[&data])).transpose()?;
    out.as_deref().map(check_fit_folder).transpose()?;
    out.as_deref().filter(|_| arguments.report).map(check_report_folder).transpose()?;
    let table = read_for(&data, &formula, arguments.leave_out.as_slice())?;
    let specification =
        Specification { formula, family, link, priors, drop_missing, ..Specification::default() };
    if arguments.dry_run {
        return print(&Model::new(&specification, &table, &Graphs::default())?.summary(seed));
    }
    let sharing = arguments.leave_out.map(|name| table.column(&name).cloned()).transpose()?;

    let fit = Fit::new(&specification, &table, &Graphs::default(), job.options(method, seed))?;
    let is_scored = arguments.scores || sharing.is_some() || arguments.leave_out_nearest.is_some();
    let scores = is_scored.then(|| fit.scores(sharing.as_ref(), arguments.leave_out_nearest)).transpose();
    // Scores that fail must not cost the fit.
    let (scores, scored) = scores.map_or_else(|error| (None, Err(error)), |scores| (scores, Ok(())));
    let saved = out.map_or(Ok(()), |dir| fit.save(&dir, scores.as_ref(), arguments.report));
    crate::warn_if_unreliable(&fit);
    saved.and(scored).and(print(&fit.summary(scores.as_ref())))
}
