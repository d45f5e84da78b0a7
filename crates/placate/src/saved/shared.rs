//! The types that formats 1 and 2 have in common: what a model was built from, and the verdict. They never change.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::form::{Form, Saved, choices, records};
use crate::data::{self, Library};
use crate::{Result, inference, plan, posterior};

records! {
    plan::Specification as Specification {
        formula: String,
        family: String,
        link: Option<String>,
        priors: Vec<String>,
        drop_missing: bool,
        censoring_margin: Option<f64>,
    }
    posterior::Verdict as Verdict { route: posterior::Route, reliable: bool, fast_error: Option<f64>, text: String }
    inference::Diagnostics as Diagnostics { draws: usize, r_hat: f64, effective_draws: f64, divergences: usize }
}

choices! {
    posterior::Route as Route { Approximation, Quadrature, Mcmc(diagnostics: inference::Diagnostics), Corrected }
}

/// It borrows what it saves, which may be large.
#[derive(Serialize, Deserialize)]
pub(super) struct Table<'a> {
    columns: Vec<(String, Cells<'a>)>,
    row_numbers: Cow<'a, [usize]>,
}

#[derive(Serialize, Deserialize)]
enum Cells<'a> {
    Numbers(Cow<'a, [f64]>),
    /// All the cells run together, and where each ends.
    Text(Cow<'a, str>, Cow<'a, [usize]>),
    Categories(Cow<'a, [String]>, Cow<'a, [Option<u32>]>),
}

impl<'a> Table<'a> {
    pub fn of(table: &'a data::Table) -> Self {
        let cells = |column: &'a data::Column| match column.cells() {
            data::Cells::Numbers(values) => Cells::Numbers(values.into()),
            data::Cells::Text(text) => Cells::Text(text.joined().into(), text.ends().into()),
            data::Cells::Categories(labels, codes) => Cells::Categories(labels.into(), codes.into()),
        };
        let columns =
            table.columns().iter().map(|column| (column.name().to_owned(), cells(column))).collect();
        Self { columns, row_numbers: table.row_numbers().into() }
    }

    pub fn restore(self) -> Result<data::Table> {
        let cells = |saved: Cells<'_>| match saved {
            Cells::Numbers(values) => data::Cells::Numbers(values.into()),
            Cells::Text(joined, ends) => {
                data::Cells::Text(data::Text::from_parts(joined.into(), ends.into()))
            }
            Cells::Categories(labels, codes) => data::Cells::Categories(labels.into(), codes.into()),
        };
        let columns =
            self.columns.into_iter().map(|(name, saved)| data::Column::from_cells(name, cells(saved)));
        Ok(data::Table::new(columns.collect())?.numbered(self.row_numbers.into()))
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Named {
    graphs: BTreeMap<String, Graph>,
    precisions: BTreeMap<String, Precision>,
}

#[derive(Serialize, Deserialize)]
struct Graph {
    ids: Vec<String>,
    edges: Vec<(usize, usize)>,
    outlines: Vec<Vec<Vec<[f64; 2]>>>,
    notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Precision {
    ids: Vec<String>,
    entries: Vec<(usize, usize, f64)>,
}

impl Form for Library {
    type Saved = Named;

    fn save(&self) -> Named {
        let graph = |own: &data::Graph| Graph {
            ids: own.ids().into(),
            edges: own.edges().into(),
            outlines: own.outlines().into(),
            notes: own.notes().into(),
        };
        let precision = |own: &data::Precision| Precision {
            ids: own.graph().ids().into(),
            entries: own.entries().into(),
        };
        Named {
            graphs: self.graphs.iter().map(|(name, own)| (name.clone(), graph(own))).collect(),
            precisions: self.precisions.iter().map(|(name, own)| (name.clone(), precision(own))).collect(),
        }
    }

    fn restore(saved: Named, _: &Library) -> Result<Self> {
        let mut library = Self::default();
        for (name, Graph { ids, edges, outlines, notes }) in saved.graphs {
            library.graphs.insert(
                name,
                Arc::new(data::Graph::new(ids, edges)?.with_outlines(outlines).with_notes(notes)),
            );
        }
        for (name, Precision { ids, entries }) in saved.precisions {
            library.precisions.insert(name, Arc::new(data::Precision::new(ids, entries)?));
        }
        Ok(library)
    }
}
