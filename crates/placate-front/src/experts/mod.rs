//! Expert opinions: pooling them, and querying the network that results.

mod beliefs;
mod summary;

use std::path::Path;
use std::sync::Arc;

pub use beliefs::{Answer, Beliefs};
use placate::data::Table;
use placate::{Error, Options, Posterior, Result};
use placate_experts::{Answers, Network, Reading, Settings};
use placate_io::{Document, Frame};
use placate_report::Report;

use crate::Fit;
use crate::watch::{announce, begin};

/// How to read answers and pool them. [`Settings`] has the details.
#[derive(Debug, Clone)]
pub struct Pooling {
    /// How to read them.
    pub reading: Reading,
    /// Each `node=state` towards which an optimist leans.
    pub favourable: Vec<String>,
    /// Statements that replace default priors.
    pub priors: Vec<String>,
    /// An answer of 0 or 1 means one within this of it.
    pub censoring_margin: f64,
    /// The number of joint draws.
    pub draws: usize,
}

impl Default for Pooling {
    fn default() -> Self {
        let Settings { priors, censoring_margin, draws, .. } = Settings::default();
        Self { reading: Reading::default(), favourable: Vec::new(), priors, censoring_margin, draws }
    }
}

/// Pooled opinions.
#[derive(Clone)]
pub struct Pool(Arc<placate_experts::Pool>);

impl Pool {
    /// Pools a table of answers about a network.
    ///
    /// # Errors
    /// As for [`Answers::new`] and [`placate_experts::Pool::new`].
    pub fn new(network: &Beliefs, answers: &Table, pooling: &Pooling, options: Options<'_>) -> Result<Self> {
        let network = network.network();
        Self::of_answers(network, &Answers::new(answers, network, &pooling.reading)?, pooling, options)
    }

    /// The same, from two files.
    ///
    /// # Errors
    /// As for [`Pool::new`], or if a file cannot be read.
    pub fn read(network: &Path, answers: &Path, pooling: &Pooling, options: Options<'_>) -> Result<Self> {
        let network = &Network::read(network)?;
        Self::of_answers(network, &Answers::read(answers, network, &pooling.reading)?, pooling, options)
    }

    fn of_answers(
        network: &Network,
        answers: &Answers,
        pooling: &Pooling,
        options: Options<'_>,
    ) -> Result<Self> {
        begin("pooling", String::new());
        let Pooling { favourable, priors, censoring_margin, draws, .. } = pooling.clone();
        let favourable =
            network.settings(&favourable.join(",")).map_err(|error| error.within("--favourable"))?;
        let settings = Settings { favourable, priors, censoring_margin, draws, options };
        Ok(Self(Arc::new(placate_experts::Pool::new(network, answers, &settings)?)))
    }

    /// Each state of each cell that was answered, as in `consensus.csv`.
    pub fn consensus(&self) -> Frame {
        self.0.with_sheets(|[consensus, _]| consensus.into())
    }

    /// Each expert's bias, as in `biases.csv`.
    pub fn biases(&self) -> Frame {
        self.0.with_sheets(|[_, biases]| biases.into())
    }

    /// The fit, the consensus and the findings.
    pub fn summary(&self) -> String {
        summary::of_pool(&self.0)
    }

    /// Whether there is an expert effect, whether the structure helped, and who stands out.
    pub fn findings(&self) -> [String; 3] {
        summary::findings(&self.0)
    }

    /// The regression behind the consensus.
    pub fn fit(&self) -> Fit {
        self.0.posterior.clone().into()
    }

    /// The network with its pooled cells, to query.
    pub fn beliefs(&self) -> Beliefs {
        self.0.beliefs.clone().into()
    }

    /// The report, as a whole HTML page.
    ///
    /// # Errors
    /// As for [`Report::of_pool`].
    pub fn report(&self) -> Result<String> {
        announce("making the report", self.0.posterior.model().size());
        Report::of_pool(&self.0, &self.findings()).map(|report| crate::fit::page(&report))
    }

    /// Writes the tables, what queries need and perhaps the report in `dir`.
    ///
    /// # Errors
    /// As for [`placate_experts::Pool::save`] and [`Pool::report`]. A report that fails does not cost the pool.
    pub fn save(&self, dir: &Path, report: bool) -> Result<()> {
        announce("saving the pool", self.0.posterior.model().size());
        let report = report.then(|| Report::of_pool(&self.0, &self.findings()).map(|report| report.html()));
        let page = report.as_ref().and_then(|html| html.as_deref().ok()).map(Document::report);
        self.0.save_with(dir, page.as_slice())?;
        report.transpose().map(drop).map_err(|error| error.within("the pool is saved, but not its report"))
    }

    /// The whole pool, for another process.
    ///
    /// # Errors
    /// If the network cannot be written.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let placate_experts::Pool { beliefs, consensus, experts, expert_effect, structure, notes, posterior } =
            &*self.0;
        let parts =
            (posterior.to_bytes(), beliefs.to_bytes()?, consensus, experts, expert_effect, structure, notes);
        Ok(postcard::to_allocvec(&parts).expect("a vector takes any bytes"))
    }

    /// The pool that [`Pool::to_bytes`] sent.
    ///
    /// # Errors
    /// If the bytes are anything else.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (posterior, beliefs, consensus, experts, expert_effect, structure, notes) =
            postcard::from_bytes(bytes).map_err(|_| {
                Error::input("the pool is cut short or damaged").help("pool the answers again")
            })?;
        let (posterior, beliefs) =
            (Posterior::from_bytes(posterior)?, placate_experts::Beliefs::from_bytes(beliefs)?);
        let pool =
            placate_experts::Pool { beliefs, consensus, experts, expert_effect, structure, notes, posterior };
        Ok(Self(Arc::new(pool)))
    }
}
