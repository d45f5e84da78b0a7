//! The `placate` command: a thin layer over the library.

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
mod summary;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use placate::{Error, Result};

/// Inference frees and takes large buffers at every step, which the system's allocator pays for in page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Fits latent Gaussian models with penalised-complexity priors.
#[derive(Parser)]
#[command(name = "placate", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Threads to use; results are the same for any number [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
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

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", printable(&error.to_string()));
            ExitCode::from(if error.is_bad_input() { 2 } else { 1 })
        }
    }
}

fn run(Arguments { command, threads }: Arguments) -> Result<()> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads.map_or(0, usize::from))
        .use_current_thread()
        .build_global()
        .map_err(|cause| Error::failure(format!("cannot start the threads: {cause}")))?;
    match command {
        Command::Fit(arguments) => fit::run(arguments),
        Command::Predict(arguments) => predict::run(arguments),
        Command::Report(arguments) => report::run(arguments),
        Command::Draws(arguments) => draws::run(arguments),
        Command::Compare(arguments) => compare::run(arguments),
        Command::Sensitivity(arguments) => sensitivity::run(arguments),
        Command::Graph(arguments) => graph::run(arguments),
        Command::Expected(arguments) => expected::run(arguments),
        Command::Experts(command) => experts::run(command),
        Command::Prior(arguments) => prior::run(arguments),
    }
}

fn print(text: &str) -> Result<()> {
    printed(std::io::stdout().write_all(printable(text).as_bytes()))
}

fn print_sheet(sheet: &placate_io::Sheet<'_>) -> Result<()> {
    printed(sheet.write(std::io::stdout()))
}

fn warn_if_unreliable(posterior: &placate::Posterior) {
    if !posterior.verdict().reliable {
        eprintln!("warning: this posterior is not reliable; see the fit's verdict");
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

/// Users' text must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}")
}
