//! `placate experts`.

use std::path::PathBuf;

use placate_experts::check_pool_folder;
use placate_front::{Beliefs, Job, Method, Options, Pool, Pooling, Reading, Result};
use placate_io::{check_fit_spares, check_report_folder};

use crate::print;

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
        format: String,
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
    #[arg(long, value_name = "DELTA", default_value_t = Pooling::default().censoring_margin)]
    censoring_margin: f64,
    /// A prior, such as "P(expert.sd > 0.5) = 0.01"; repeat for more
    #[arg(long = "prior", value_name = "STATEMENT")]
    priors: Vec<String>,
    /// Joint draws to keep
    #[arg(long, value_name = "N", default_value_t = Pooling::default().draws)]
    draws: usize,
    /// auto, laplace or mcmc, as for `fit`
    #[arg(long, value_name = "NAME", default_value = "auto")]
    method: Method,
    /// Seeds the draws
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
}

pub fn run(command: Command, job: &Job) -> Result<()> {
    match command {
        Command::Pool(arguments) => pool(arguments, job),
        Command::Query { dir, node, given, contributions } => {
            let answer = Beliefs::open(&dir)?.query(&node, &given)?;
            answer.notes.iter().chain(answer.largest.iter().filter(|_| !contributions)).for_each(note);
            crate::printed(
                if contributions { answer.contributions } else { answer.states }.write(std::io::stdout()),
            )
        }
        Command::Export { dir, format } => {
            let (text, notes) = Beliefs::open(&dir)?.export(&format)?;
            notes.iter().for_each(note);
            print(&text)
        }
    }
}

fn pool(arguments: PoolArguments, job: &Job) -> Result<()> {
    let PoolArguments {
        out,
        favourable,
        covariates,
        group,
        percent,
        censoring_margin,
        priors,
        draws,
        method,
        seed,
        ..
    } = arguments;
    out.as_deref().map(|dir| check_fit_spares(dir, &[&arguments.network, &arguments.answers])).transpose()?;
    out.as_deref().map(check_pool_folder).transpose()?;
    out.as_deref().filter(|_| arguments.report).map(check_report_folder).transpose()?;
    let pooling = Pooling {
        reading: Reading { percent, covariates, group },
        favourable,
        priors,
        censoring_margin,
        draws,
    };
    let pool = Pool::read(&arguments.network, &arguments.answers, &pooling, job.options(method, seed))?;
    let saved = out.map_or(Ok(()), |dir| pool.save(&dir, arguments.report));
    crate::warn_if_unreliable(&pool.fit());
    saved.and(print(&pool.summary()))
}

fn note(text: impl std::fmt::Display) {
    crate::tell(format_args!("note: {text}"));
}
