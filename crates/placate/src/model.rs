//! A plan with its data, under the names that the user knows.

use std::sync::OnceLock;

use crate::Result;
use crate::data::{Graphs, Library, Table};
use crate::formula::Formula;
use crate::plan::{Learnt, Plan, PriorDescription, Specification, total_offsets};
use crate::rules::{RULES, Rules};
pub use crate::system::Size;
use crate::system::System;
use crate::term::{Reader, Refinable, Refinements, Term, labels};

/// A latent Gaussian model that is ready to fit. [`Specification::build`] makes one.
pub struct Model {
    pub(crate) plan: Plan,
    /// Only the columns that the formula uses: a saved fit must not carry the rest of someone's data.
    data: Table,
    pub(crate) library: Library,
    formula: Formula,
    size: Size,
    /// The position in the data of each row that is used, the fitted ones first.
    pub(crate) order: Vec<usize>,
    /// What a fit may refine, unless the plan is final, as one that was saved or altered is.
    pub(crate) refinable: Option<Vec<Refinable>>,
    /// Each term's levels, as text.
    levels: OnceLock<Vec<Vec<String>>>,
    /// A saved fit's is compiled only when more than its tables is asked for.
    system: OnceLock<System>,
}

impl Specification {
    /// Joins the specification to its data, and analyses the sparse structure.
    ///
    /// # Errors
    /// If the formula, family or a prior is not valid, or does not suit the data.
    pub fn build(&self, table: &Table, graphs: &dyn Graphs) -> Result<Model> {
        self.build_under(&RULES, &Refinements::default(), table, graphs)
    }

    pub(crate) fn build_under(
        &self,
        rules: &Rules,
        refinements: &Refinements,
        table: &Table,
        graphs: &dyn Graphs,
    ) -> Result<Model> {
        let Learnt { plan, refinable } = Plan::learn(self, table, graphs, rules, refinements)?;
        let data = table.keeping(&Formula::parse(&self.formula)?.columns());
        let system = System::compile(&plan, table)?;
        Ok(Model { refinable: Some(refinable), ..Model::compiled(plan, data, system)? })
    }
}

impl Model {
    /// A model whose size is known already.
    pub(crate) fn new(plan: Plan, data: Table, size: Size) -> Result<Self> {
        let (formula, order) =
            (Formula::parse(&plan.specification.formula)?, plan.selection.order(data.rows()));
        let (levels, system) = Default::default();
        Ok(Self {
            library: plan.library(),
            plan,
            data,
            formula,
            size,
            order,
            refinable: None,
            levels,
            system,
        })
    }

    pub(crate) fn compiled(plan: Plan, data: Table, system: System) -> Result<Self> {
        let size = system.size();
        Ok(Self { system: system.into(), ..Self::new(plan, data, size)? })
    }

    pub(crate) fn planned(plan: Plan, data: Table) -> Result<Self> {
        let system = System::compile(&plan, &data)?;
        Self::compiled(plan, data, system)
    }

    pub(crate) fn system(&self) -> Result<&System> {
        if let Some(system) = self.system.get() {
            return Ok(system);
        }
        let system = System::compile(&self.plan, &self.data)?;
        Ok(self.system.get_or_init(|| system))
    }

    #[cfg(test)]
    pub(crate) fn is_compiled(&self) -> bool {
        self.system.get().is_some()
    }

    /// What the model was built from, with its link filled in.
    pub fn specification(&self) -> &Specification {
        &self.plan.specification
    }

    /// Its formula, parsed.
    pub fn formula(&self) -> &Formula {
        &self.formula
    }

    /// The columns of the data that the formula uses.
    pub fn data(&self) -> &Table {
        &self.data
    }

    /// The graphs and matrices that the formula names, with which the model can be built again.
    pub fn graphs(&self) -> &dyn Graphs {
        &self.library
    }

    /// How large the model is.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Every parameter's prior.
    pub fn priors(&self) -> impl Iterator<Item = &PriorDescription> {
        let coefficients = self.plan.fixed.coefficients.iter().map(|own| &own.description);
        coefficients.chain(self.plan.hypers.sources.iter().map(|own| &own.definition.description))
    }

    /// The prior probability that a hyperparameter is at most `value`, if it has a prior of its own.
    pub fn prior_cdf(&self, parameter: &str, value: f64) -> Option<f64> {
        let source = self.plan.hypers.sources.iter().find(|source| source.name() == parameter)?;
        Some(source.prior.cdf(value))
    }

    /// What the user should know of how the data and formula were read: islands, gaps, collinear columns.
    pub fn notes(&self) -> &[String] {
        &self.plan.notes
    }

    /// The response of each row that has one, in the order of the data.
    pub fn responses(&self) -> Vec<f64> {
        let (table, fitted) = self.plan.selection.arrange(&self.data);
        let outcomes =
            self.plan.response.outcomes(Reader { text: &self.formula.text, table: &table, fitted });
        outcomes.expect("they were read when the plan was learnt")
    }

    /// The offset of each row that is used.
    pub(crate) fn exposures(&self) -> Result<Vec<f64>> {
        let (table, fitted) = self.plan.selection.arrange(&self.data);
        total_offsets(&self.plan.offsets, Reader { text: &self.formula.text, table: &table, fitted })
    }

    /// The name of each of the formula's latent terms.
    pub fn term_names(&self) -> impl Iterator<Item = &str> {
        self.plan.terms.iter().map(|term| term.name.as_str())
    }

    /// The number by which the user knows a row, from its place among the [targets](System).
    pub(crate) fn row_number(&self, row: usize) -> usize {
        self.data.row_numbers()[self.order[row]]
    }

    /// Each set of effects: its name, its term and its levels.
    pub(crate) fn sets(&self) -> impl Iterator<Item = (&str, &Term, &[String])> {
        let terms = &self.plan.terms;
        let levels =
            self.levels.get_or_init(|| terms.iter().map(|term| labels(&term.dimensions())).collect());
        terms
            .iter()
            .zip(levels)
            .flat_map(|(term, levels)| term.sets.iter().map(move |set| (&set[..], term, &levels[..])))
    }

    /// How many coefficients and effects there are.
    pub(crate) fn summaries(&self) -> usize {
        self.size.coefficients + self.sets().map(|set| set.2.len()).sum::<usize>()
    }

    /// The coefficients' part of a list with one value for each target, which may lack the rows.
    pub(crate) fn coefficients<'v, T>(&self, targets: &'v [T]) -> impl Iterator<Item = (&str, &'v T)> {
        let names = self.plan.fixed.coefficients.iter().map(|own| own.description.parameter.as_str());
        names.zip(&targets[targets.len() - self.summaries()..])
    }

    /// Each of the [sets](Model::sets), with its part of such a list.
    pub(crate) fn effects<'v, T>(
        &self,
        targets: &'v [T],
    ) -> impl Iterator<Item = (&str, &Term, &[String], &'v [T])> {
        let mut rest = &targets[targets.len() - self.summaries() + self.size.coefficients..];
        self.sets().map(move |(name, term, levels)| {
            let own;
            (own, rest) = rest.split_at(levels.len());
            (name, term, levels, own)
        })
    }

    /// The rows' part of such a list, with their numbers, in the order of the data.
    pub(crate) fn predictor<'v, T>(&self, targets: &'v [T]) -> Vec<(usize, &'v T)> {
        let mut rows: Vec<_> = self.order.iter().copied().zip(targets).collect();
        rows.sort_by_key(|row| row.0);
        rows.iter_mut().for_each(|row| row.0 = self.data.row_numbers()[row.0]);
        rows
    }
}
