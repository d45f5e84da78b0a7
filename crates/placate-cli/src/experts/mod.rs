//! `placate experts`.

mod summary;

use std::path::{Path, PathBuf};

use placate::{Error, Method, Options, Result, Summary};
use placate_experts::{
    Answers, Beliefs, Cell, Format, Network, Pool, Query, Reading, Settings, check_pool_folder,
};
use placate_io::{Document, Record, Sheet, check_report_folder};
use placate_report::Report;

use crate::print;
use crate::progress::Bar;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Pool the experts' answers into a consensus for each node or cell
    Pool(PoolArguments),
    /// Print the probability of a node given evidence, with its uncertainty, as CSV
    Query {
        /// The folder that `pool` wrote, or a network file whose tables are taken as certain
        dir: PathBuf,
        /// The node to ask about
        node: String,
        /// Evidence; repeat for more
        #[arg(long, value_name = "NODE=STATE")]
        given: Vec<String>,
        /// Print each pooled cell's share of the uncertainty instead: what to ask again
        #[arg(long)]
        contributions: bool,
    },
    /// Print the network with the posterior mean of each pooled table
    Export {
        /// The folder that `pool` wrote, or a network file to convert
        dir: PathBuf,
        /// bif, xmlbif, net or xdsl
        #[arg(long, value_name = "NAME", default_value = "bif")]
        format: Format,
    },
}

#[derive(clap::Args)]
pub struct PoolArguments {
    /// The network: BIF, XMLBIF, Hugin NET, GeNIe XDSL, or an edge list `parent,child`
    #[arg(long, value_name = "FILE")]
    network: PathBuf,
    /// A CSV file of `expert,node,probability` with optional `given` and `state`, or one column for each node
    #[arg(long, value_name = "FILE")]
    answers: PathBuf,
    /// A folder for consensus.csv, biases.csv, the fit's tables and what `query` needs
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Add report.html to that folder: one page that works offline
    #[arg(long, requires = "out")]
    report: bool,
    /// The state towards which an optimist leans, if it is not the node's first; repeat for more
    #[arg(long, value_name = "NODE=STATE")]
    favourable: Vec<String>,
    /// A column that describes the experts and may explain their bias; repeat for more
    #[arg(long = "covariate", value_name = "COLUMN")]
    covariates: Vec<String>,
    /// A column that puts the experts in groups, whose members may share a bias
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Every answer is a percentage, even one such as 0.5
    #[arg(long)]
    percent: bool,
    /// An answer of 0 or 1 means one within this of it: half the step of the answers, as a proportion
    #[arg(long, value_name = "DELTA", default_value_t = Settings::default().censoring_margin)]
    censoring_margin: f64,
    /// A prior, such as "P(expert.sd > 0.5) = 0.01"; repeat for more
    #[arg(long = "prior", value_name = "STATEMENT")]
    priors: Vec<String>,
    /// Joint draws to keep
    #[arg(long, value_name = "N", default_value_t = Settings::default().draws)]
    draws: usize,
    /// auto, laplace or mcmc, as for `fit`
    #[arg(long, value_name = "NAME", default_value = "auto")]
    method: Method,
    /// Seeds the draws
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Pool(arguments) => pool(arguments),
        Command::Query { dir, node, given, contributions } => {
            query(&open(&dir)?, &node, &given, contributions)
        }
        Command::Export { dir, format } => {
            let (network, from_file) = open(&dir)?.mean_network()?;
            let text = network.write(format)?;
            note_borrowed(&network, &from_file);
            print(&text)
        }
    }
}

fn pool(arguments: PoolArguments) -> Result<()> {
    let PoolArguments {
        out, covariates, group, percent, censoring_margin, priors, draws, method, seed, ..
    } = arguments;
    out.as_deref().map(check_pool_folder).transpose()?;
    out.as_deref().filter(|_| arguments.report).map(check_report_folder).transpose()?;
    let bar = Bar::new();
    let network = Network::read(&arguments.network)?;
    let favourable =
        network.settings(&arguments.favourable.join(",")).map_err(|error| error.within("--favourable"))?;
    let answers = Answers::read(&arguments.answers, &network, &Reading { percent, covariates, group })?;
    let options =
        Options { method, seed, progress: Some(&|progress| bar.show(progress)), ..Options::default() };
    let pool =
        Pool::new(&network, &answers, &Settings { favourable, priors, censoring_margin, draws, options })?;
    let report = arguments.report.then(|| Report::of_pool(&pool, &summary::findings(&pool)));
    let html = report.transpose()?.map(|report| report.html());
    out.map(|dir| pool.save_with(&dir, html.as_deref().map(Document::report).as_slice())).transpose()?;
    drop(bar);
    if !pool.posterior.verdict().reliable {
        eprintln!("warning: this posterior is not reliable; see the verdict");
    }
    print(&summary::of_pool(&pool))
}

fn open(path: &Path) -> Result<Beliefs> {
    if path.is_file() { Network::read(path).map(Beliefs::from) } else { Beliefs::load(path) }
}

fn query(beliefs: &Beliefs, node: &str, given: &[String], list_contributions: bool) -> Result<()> {
    let network = beliefs.network();
    let (node, evidence) =
        (network.node(node)?, network.settings(&given.join(",")).map_err(|error| error.within("--given"))?);
    let Query { states, contributions, from_file } = beliefs.query(node, &evidence)?;
    note_borrowed(network, &from_file);
    if list_contributions {
        return print_csv(&["node", "given", "share"], contributions.len(), &|row, record| {
            let (cell, share) = contributions[row];
            record.text(&network.nodes()[cell.node].name).text(&network.given(cell)).number(share);
        });
    }
    let largest = contributions
        .iter()
        .take(3)
        .map(|&(cell, share)| format!("`{}` ({:.0}%)", network.label(cell), 100.0 * share));
    if let Some(largest) = largest.reduce(|list, next| format!("{list}, {next}")) {
        note(&format!("the largest shares of the uncertainty: {largest}"));
    }
    print_csv(&[&["state"][..], &Summary::COLUMNS].concat(), states.len(), &|state, record| {
        states[state]
            .values()
            .into_iter()
            .fold(record.text(&network.nodes()[node].states[state]), Record::number);
    })
}

fn note_borrowed(network: &Network, cells: &[Cell]) {
    if !cells.is_empty() {
        note(&format!(
            "cells that no expert gave are taken from the network file, as certain: {}",
            network.list(cells)
        ));
    }
}

/// A network's names hold no control characters, so they are safe to print.
fn note(text: &str) {
    eprintln!("note: {text}");
}

fn print_csv(header: &[&str], rows: usize, row: &(dyn Fn(usize, &mut Record) + Sync)) -> Result<()> {
    let mut bytes = Vec::new();
    Sheet { file: "", header, rows, row }
        .write(&mut bytes)
        .map_err(|cause| Error::failure(format!("cannot print: {cause}")))?;
    print(&String::from_utf8_lossy(&bytes))
}
