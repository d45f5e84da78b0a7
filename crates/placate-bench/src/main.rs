//! Times the `placate` command that lies beside this one, and prints Markdown tables.

mod cases;
mod experts;
mod fit;
mod graph;
mod measure;
mod region;
mod simulate;

use std::process::ExitCode;

use clap::Parser;

/// Times the `placate` command. Build both with `cargo build --release`.
#[derive(Parser)]
#[command(name = "placate-bench")]
enum Command {
    /// Time `placate fit` on the bundled example and on simulated data
    Fit(fit::Arguments),
    /// Time and test `placate experts` on simulated panels
    #[command(subcommand)]
    Experts(experts::Command),
    /// Time `placate graph` on a simulated map
    Graph(graph::Arguments),
    /// Print the simulated data of examples/region
    Region(region::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Fit(arguments) => fit::run(&arguments),
        Command::Experts(command) => experts::run(command),
        Command::Graph(arguments) => graph::run(&arguments),
        Command::Region(arguments) => region::run(&arguments),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
