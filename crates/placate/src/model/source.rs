//! What a model was built from, kept so that it can be saved, and built again with rows to predict.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Model;
use super::response::Response;
use crate::data::{Areas, Column, Graph, Graphs, Precision, Table};
use crate::family::Companion;
use crate::formula::{Form, Formula};
use crate::{Error, Result, closest, family};

/// Only the columns that the formula uses: a saved fit must not carry the rest of someone's data.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Source {
    pub table: Table,
    pub named: Named,
}

/// The graphs and matrices that a formula names.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Named {
    graphs: BTreeMap<String, Arc<Graph>>,
    precisions: BTreeMap<String, Arc<Precision>>,
}

impl Graphs for Named {
    fn graph(&self, name: &str) -> Result<Arc<Graph>> {
        recorded(&self.graphs, name)
    }

    fn precision(&self, name: &str) -> Result<Arc<Precision>> {
        recorded(&self.precisions, name)
    }
}

fn recorded<T>(all: &BTreeMap<String, Arc<T>>, name: &str) -> Result<Arc<T>> {
    let absent = || {
        Error::input(format!("the fit holds no `{name}`")).help(closest(name, all.keys().map(String::as_str)))
    };
    all.get(name).cloned().ok_or_else(absent)
}

/// Passes requests on, and keeps the answers.
pub(super) struct Recorder<'a> {
    inner: &'a dyn Graphs,
    named: RefCell<Named>,
}

impl<'a> Recorder<'a> {
    pub fn new(inner: &'a dyn Graphs) -> Self {
        Self { inner, named: RefCell::default() }
    }

    pub fn finish(self, formula: &Formula, table: &Table) -> Source {
        Source { table: table.keeping(&formula.columns()), named: self.named.into_inner() }
    }
}

impl Graphs for Recorder<'_> {
    fn graph(&self, name: &str) -> Result<Arc<Graph>> {
        self.graph_for(name, Areas::default())
    }

    fn graph_for(&self, name: &str, areas: Areas<'_>) -> Result<Arc<Graph>> {
        let graph = self.inner.graph_for(name, areas)?;
        match self.named.borrow_mut().graphs.insert(name.to_owned(), graph.clone()) {
            Some(earlier) if earlier.ids() != graph.ids() => {
                Err(Error::input(format!("two terms name the areas of `{name}` differently"))
                    .help("give them the same column of ids, or give one a copy of the map"))
            }
            _ => Ok(graph),
        }
    }

    fn precision(&self, name: &str) -> Result<Arc<Precision>> {
        self.inner
            .precision(name)
            .inspect(|matrix| _ = self.named.borrow_mut().precisions.insert(name.to_owned(), matrix.clone()))
    }
}

fn predictors(formula: &Formula) -> Vec<String> {
    formula.predictor_columns().into_iter().map(|column| column.0).collect()
}

impl Model {
    /// The columns of the data that the formula uses.
    pub fn data(&self) -> &Table {
        &self.source.table
    }

    /// The graphs and matrices that the formula names, with which the model can be built again.
    pub fn graphs(&self) -> &dyn Graphs {
        &self.source.named
    }

    /// What the model was built from, for another process. It is not meant to be kept: see [`Posterior::to_bytes`](crate::Posterior::to_bytes).
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_allocvec(&(&self.specification, &self.source)).expect("a vector takes any bytes")
    }

    /// Builds again the model that [`Model::to_bytes`] sent.
    ///
    /// # Errors
    /// If the bytes are anything else.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (specification, source): (crate::Specification, Source) = postcard::from_bytes(bytes)
            .map_err(|_| Error::input("the model is cut short or damaged").help("build it again"))?;
        specification.build(&source.table, &source.named)
    }

    /// Whether `table` has the very predictors that the model was built from.
    pub(crate) fn has_predictors_of(&self, table: &Table) -> bool {
        let same = |name: &String| match (self.data().column(name), table.column(name)) {
            (Ok(own), Ok(other)) => (0..table.rows()).all(|row| own.cell(row) == other.cell(row)),
            _ => false,
        };
        table.row_numbers() == self.data().row_numbers() && predictors(&self.formula).iter().all(same)
    }

    /// The columns that prediction needs of `table`. If offsets do not matter, it need not have their columns.
    pub(crate) fn predictors_of(&self, table: &Table, offsets_matter: bool) -> Result<Table> {
        let elsewhere = predictors(&Formula { offsets: Vec::new(), ..self.formula.clone() });
        let column = |name: &String| match table.column(name) {
            _ if !offsets_matter && !elsewhere.contains(name) && !self.has_predictors_of(table) => {
                let known = self.data().column(name)?.cell(self.row_numbers[0] - 1).into_owned();
                Ok(Column::from_text(name, std::iter::repeat_n(&known, table.rows()).collect()))
            }
            found => found.cloned(),
        };
        Ok(table.with_columns(predictors(&self.formula).iter().map(column).collect::<Result<_>>()?))
    }

    /// The same model, with the rows of `parts` to predict in place of any that it had.
    pub(crate) fn with_rows(&self, parts: &[Table]) -> Result<Self> {
        let fitted = self
            .data()
            .select(&self.row_numbers[..self.fitted()].iter().map(|number| number - 1).collect::<Vec<_>>());
        let specification = crate::Specification { drop_missing: false, ..self.specification.clone() };
        specification.build(&parts.iter().fold(fitted, |all, part| all.followed_by(part)), self.graphs())
    }

    /// The trials or standard error that a new response in each row of `table` would have.
    pub(crate) fn companions(&self, table: &Table) -> Result<Vec<f64>> {
        let (name, _, family) = family::find(&self.specification.family, self.specification.link.as_deref())?;
        let (formula, needed) = (
            &self.formula,
            matches!(self.family.companion(), Some(Companion::Trials | Companion::StandardError)),
        );
        let Some(expr) = Response::new(formula, name, family)?.companion.filter(|_| needed) else {
            return Ok(vec![1.0; table.rows()]);
        };
        let mut values = formula.evaluate(expr, table)?;
        if formula.response.form == Form::Cbind {
            crate::math::add_scaled(&mut values, 1.0, &formula.evaluate(&formula.response.values[0], table)?);
        }
        match values.iter().position(|value| value.is_nan() || *value < 0.0) {
            Some(row) => Err(Error::input(format!(
                "row {}: a new observation needs `{}`, 0 or more",
                table.row_numbers()[row],
                expr.text()
            ))
            .help("fill it in, or predict on the scale `mean`")),
            None => Ok(values),
        }
    }
}
