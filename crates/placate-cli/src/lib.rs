//! The `placate` command: arguments and printing around `placate-front`.

#![deny(clippy::print_stderr, clippy::print_stdout)]

mod compare;
mod draws;
mod expected;
mod experts;
mod fit;
mod graph;
mod predict;
mod prior;
mod progress;
mod report;
mod sensitivity;

use std::ffi::OsString;
use std::io::{ErrorKind, Write};

use clap::{Parser, Subcommand};
use placate::{Error, Result};
use placate_front::{Findings, Fit, UNRELIABLE, printable};
use placate_sparse::Kernel;

/// Fits latent Gaussian models with penalised-complexity priors.
#[derive(Parser)]
#[command(name = "placate", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Threads to use; results are the same for any number [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// At the end, count the sparse factorisations and inverses, and their time, on standard error
    #[arg(long, global = true)]
    timing: bool,
    /// Say nothing of how long work is taking; warnings and errors still appear
    #[arg(long, global = true)]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Fit a model; print its posterior, every prior in words, and a verdict
    Fit(fit::Arguments),
    /// Predict rows, groups or contrasts from a saved fit, as CSV
    Predict(predict::Arguments),
    /// Write a saved fit's report: one HTML file with its maps, effects, priors and checks
    Report(report::Arguments),
    /// Export joint draws from a saved fit, as CSV
    Draws(draws::Arguments),
    /// Rank saved fits by how well they predict rows that are left out
    Compare(compare::Arguments),
    /// Show how far a saved fit's conclusions move when each prior is made tighter or looser
    Sensitivity(sensitivity::Arguments),
    /// Find which areas of a map are neighbours
    Graph(graph::Arguments),
    /// Work out expected counts by indirect standardisation
    Expected(expected::Arguments),
    /// Pool expert opinions into a Bayesian network, and query it
    #[command(subcommand)]
    Experts(experts::Command),
    /// Look at one prior alone: its density, quantiles, draws, a plot, or code for other programs
    Prior(prior::Arguments),
}

/// Runs the command on a process's arguments, its own name first, and gives the exit status. It is meant to
/// be all that the process does: it starts `rayon`'s global pool, and exits at once if the arguments are wrong.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    match run(Arguments::parse_from(arguments)).and_then(|()| printed(std::io::stdout().flush())) {
        Ok(()) => 0,
        Err(error) => {
            tell(format_args!("error: {error}"));
            if error.is_bad_input() { 2 } else { 1 }
        }
    }
}

fn run(Arguments { command, threads, timing, quiet }: Arguments) -> Result<()> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads.map_or(0, usize::from))
        .use_current_thread()
        .build_global()
        .map_err(|cause| Error::failure(format!("cannot start the threads: {cause}")))?;
    progress::watched(quiet, |job| match command {
        Command::Fit(arguments) => fit::run(arguments, job),
        Command::Predict(arguments) => predict::run(arguments),
        Command::Report(arguments) => report::run(arguments),
        Command::Draws(arguments) => draws::run(arguments),
        Command::Compare(arguments) => compare::run(arguments),
        Command::Sensitivity(arguments) => sensitivity::run(arguments, job),
        Command::Graph(arguments) => graph::run(arguments),
        Command::Expected(arguments) => expected::run(arguments),
        Command::Experts(command) => experts::run(command, job),
        Command::Prior(arguments) => prior::run(arguments),
    })?;
    if timing {
        for (name, kernel) in [("factorisations", Kernel::Factorisation), ("inverses", Kernel::Inverse)] {
            let (count, time) = kernel.tally();
            tell(format_args!("{name} = {count}\nseconds in {name} = {:.6}", time.as_secs_f64()));
        }
    }
    Ok(())
}

/// Writes a line on standard error. One that cannot be written must not cost the work.
fn tell(line: impl std::fmt::Display) {
    _ = progress::BAR.suspend(|| writeln!(std::io::stderr(), "{}", printable(&line.to_string())));
}

fn print(text: &str) -> Result<()> {
    progress::clear();
    printed(std::io::stdout().write_all(printable(text).as_bytes()))
}

fn print_sheet(sheet: &placate_io::Sheet<'_>) -> Result<()> {
    progress::clear();
    printed(sheet.write(std::io::stdout()))
}

fn print_findings(Findings { table, text }: &Findings, as_csv: bool) -> Result<()> {
    progress::clear();
    if as_csv { printed(table.write(std::io::stdout())) } else { print(text) }
}

fn load(dir: &std::path::Path) -> Result<Fit> {
    Fit::load(dir).inspect(warn_if_unreliable)
}

fn warn_if_unreliable(fit: &Fit) {
    if !fit.verdict().reliable {
        tell(format_args!("warning: {UNRELIABLE}"));
    }
}

/// A reader of standard output that stops early, as `head` does, is no failure.
fn printed(outcome: std::io::Result<()>) -> Result<()> {
    match outcome {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::failure(format!("cannot print: {cause}")))
        }
        _ => Ok(()),
    }
}
