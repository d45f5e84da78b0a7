//! A model before it is fitted.

use std::ops::Deref;
use std::sync::Arc;

use placate::data::Table;
use placate::{Options, Result, Specification};
use placate_io::Frame;

use crate::wait::extent_of_data;
use crate::watch::{announce, begin};
use crate::{Fit, Graphs, summary};

/// A checked model with its data. It has the methods of [`placate::Model`] too.
#[derive(Clone)]
pub struct Model(pub(crate) Arc<placate::Model>);

impl Deref for Model {
    type Target = placate::Model;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Model {
    /// Builds a model, and fits nothing.
    ///
    /// # Errors
    /// As for [`Specification::build`].
    pub fn new(specification: &Specification, table: &Table, graphs: &Graphs) -> Result<Self> {
        begin("building the model", extent_of_data(table));
        Ok(Self(Arc::new(specification.build(table, graphs)?)))
    }

    /// The model that [`placate::Model::to_bytes`] sent.
    ///
    /// # Errors
    /// If the bytes are anything else.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Ok(Self(Arc::new(placate::Model::from_bytes(bytes)?)))
    }

    /// The fit that [`Fit::new`] would give.
    ///
    /// # Errors
    /// As for that.
    pub fn fit(&self, options: Options<'_>) -> Result<Fit> {
        announce("fitting", self.size());
        self.specification().fit(self.data(), self.graphs(), options).map(Fit::from)
    }

    /// The model's size, its priors, and what they imply.
    pub fn summary(&self, seed: u64) -> String {
        announce("drawing from the priors", self.size());
        summary::of_model(self, seed)
    }

    /// Each parameter's prior in words, whether it was stated, and a statement of it if there is one.
    pub fn priors(&self) -> Frame {
        let priors: Vec<_> = self.0.priors().collect();
        Frame::new(&["name", "source", "words", "statement"], priors.len(), |row, record| {
            let prior = priors[row];
            record.text(&prior.parameter).text(summary::source(prior)).text(&prior.words);
            record.text(prior.statement.as_deref().unwrap_or_default());
        })
    }

    /// What the priors imply on the scale of the response, beside what the data show.
    pub fn implications(&self, seed: u64) -> Frame {
        announce("drawing from the priors", self.size());
        let all = self.0.implications(seed);
        Frame::new(&["quantity", "q025", "q500", "q975", "observed"], all.len(), |row, record| {
            let (summary, observed) = (all[row].summary, all[row].observed.unwrap_or(f64::NAN));
            record.text(&all[row].quantity).numbers([summary.q025, summary.q500, summary.q975, observed]);
        })
    }
}
