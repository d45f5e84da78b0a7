//! From a specification and data to a model.

use placate_priors::number;
use placate_sparse::{Analysis, Pattern};

use super::design::shared_pairs;
use super::fixed::Fixed;
use super::hyperpriors::Owner;
use super::latent::Placed;
use super::refine::Mesh;
use super::response::Response;
use super::source::Recorder;
use super::statements::Statements;
use super::working::working_weights;
use super::{Design, Hyperpriors, LatentPrior, Model, Place};
use crate::data::{Graphs, Table};
use crate::family::{self, Companion, Family, Observations};
use crate::formula::Formula;
use crate::hyper::Unit;
use crate::math::{Rows, add_scaled, dot};
use crate::term::{self, Inputs, Named};
use crate::{Error, Result};

/// The most hyperparameters that are not fixed.
const MOST_HYPERPARAMETERS: usize = 30;
/// The most entries of the sparse factor. Each thread holds it and its selected inverse.
const LARGEST_FACTOR: usize = 800_000_000;
/// The most that offsets may differ on a link's scale: a ratio of 5e21 between two exposures.
const WIDEST_OFFSETS: f64 = 50.0;

/// A model in words.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Specification {
    /// Such as `cases ~ age + offset(log(expected)) + bym2(area, graph='map.gal')`.
    pub formula: String,
    /// One of [`families`](crate::families).
    pub family: String,
    /// The link, if not the family's usual one.
    pub link: Option<String>,
    /// Statements such as `P(area.sd > 1) = 0.01`. Parameters without one get their defaults.
    pub priors: Vec<String>,
    /// Whether to leave out rows in which a predictor is missing, and not refuse them.
    pub drop_missing: bool,
    /// In the `beta` family, a response of exactly 0 or 1 is taken to be within this of that value. It
    /// should be half the step in which responses were recorded, and is 0.005 by default.
    pub censoring_margin: Option<f64>,
}

impl Specification {
    /// A model with default priors.
    pub fn new(formula: impl Into<String>, family: impl Into<String>) -> Self {
        Self { formula: formula.into(), family: family.into(), ..Self::default() }
    }

    /// Adds a prior statement.
    pub fn prior(mut self, statement: impl Into<String>) -> Self {
        self.priors.push(statement.into());
        self
    }

    /// Joins the specification to its data, and analyses the sparse structure.
    ///
    /// # Errors
    /// If the formula, family or a prior is not valid, or does not suit the data.
    pub fn build(&self, table: &Table, graphs: &dyn Graphs) -> Result<Model> {
        let formula = Formula::parse(&self.formula)?;
        let (family_name, link, family) = family::find(&self.family, self.link.as_deref())?;
        let mut statements = Statements::parse(&self.priors)?;
        let response = Response::new(&formula, family_name, family)?;
        let family = response.family;
        let (given, recorder) = (table, Recorder::new(graphs));
        let usable = response.usable(table, self.drop_missing)?;
        let (observations, table) = (response.observations(&usable, self.censoring_margin)?, &*usable.table);
        let mut offsets = vec![0.0; table.rows()];
        for offset in &formula.offsets {
            add_scaled(&mut offsets, 1.0, &formula.evaluate(offset, table)?);
        }
        if let Some(offset) = formula.offsets.first().filter(|_| !family.has_units()) {
            check_offsets(&offsets, table).map_err(|error| error.at(&formula.text, offset.span()))?;
        }
        let (centre, unit) = typical_predictor(family, &observations, &offsets)
            .map_err(|error| error.at(&formula.text, formula.response.span.clone()))?;

        let working_weights = &|| working_weights(family, &observations, &offsets, (centre, unit));
        let inputs = Inputs {
            formula: &formula,
            table,
            fitted: usable.fitted,
            graphs: &recorder,
            unit,
            working_weights,
        };
        let fixed = Fixed::new(&inputs, centre, &mut statements)?;
        let mut notes = Vec::from_iter(
            (usable.dropped > 0).then(|| format!("rows left out for a missing value: {}", usable.dropped)),
        );
        notes.extend(response.note(&observations).into_iter().chain(fixed.notes));

        let (mut owners, mut size, mut count) = (Vec::new(), fixed.field.size, 0);
        let mut fields = vec![Placed { field: fixed.field, first: 0, hypers: 0..0 }];
        let (mut designs, mut summaries, mut terms) =
            (vec![(0, fixed.sparse)], fixed.coefficients, Vec::new());
        let mut meshes = Vec::new();
        let mut places = Vec::new();
        for Named { name, sets, term } in term::build_all(&inputs)? {
            meshes.extend(Mesh::of(&name, &term, unit));
            let first = size;
            places.push(Place { name: name.clone(), first, sets: sets.len() });
            size += term.field.size;
            fields.push(Placed { field: term.field, first, hypers: count..count + term.hypers.len() });
            count += term.hypers.len();
            owners.push(Owner { name: name.clone(), hypers: term.hypers, derived: term.derived });
            designs.push((first, term.design));
            term.effects.iter().for_each(|effect| summaries.push(shifted(effect, first)));
            notes.extend(term.notes.iter().map(|note| format!("{name}: {note}")));
            terms.extend(sets.into_iter().map(|set| (set, term.levels.clone())));
        }
        let of_family = family.hypers(unit);
        let family_hypers = count..count + of_family.len();
        owners.push(Owner { name: "family".to_owned(), hypers: of_family, derived: Vec::new() });
        let hypers = Hyperpriors::new(owners, &mut statements, size >= usable.fitted)?;
        statements.finish()?;
        notes.extend(hypers.notes());
        check_size(size, hypers.free().count())?;

        let row =
            |row: usize| designs.iter().flat_map(move |(first, design)| shifted(design.row(row), *first));
        let sparse: Rows = (0..table.rows()).map(row).collect();
        drop(designs);
        let width = fixed.dense.len();
        let with_dense = (0..size).flat_map(|node| (0..width.min(node)).map(move |dense| (dense, node)));
        let pairs = with_dense
            .chain(fields.iter().flat_map(Placed::pairs))
            .chain(shared_pairs(&sparse, width))
            .chain(shared_pairs(&summaries, width));
        let pattern = Pattern::from_pairs(size, pairs);
        let constraints: Vec<_> = fields.iter().flat_map(Placed::constraints).collect();
        let (analysis, rows) = rayon::join(
            || Analysis::new(&pattern, &constraints, width),
            || Design::new(&fixed.dense, sparse, &pattern, width),
        );
        let analysis = analysis.ok().filter(|analysis| analysis.factor_count() <= LARGEST_FACTOR).ok_or_else(|| {
            Error::input("the model is too large: its sparse factor would have more than 800 million entries, and need over 6 GB for each thread")
                .help("crossed terms with many levels each cost the most; merge levels or drop a term")
        })?;

        let exposures = offsets.clone();
        offsets.resize(rows.len() + summaries.len(), 0.0);
        let mut model = Model {
            specification: Self { link: Some(link.to_owned()), ..self.clone() },
            source: recorder.finish(&formula, given),
            formula: formula.clone(),
            exposures,
            family,
            family_hypers,
            observations,
            fixed_nodes: fixed.mean.len(),
            rows,
            summaries: Design::new(&[], summaries, &pattern, width),
            offsets,
            prior: LatentPrior::new(fields, &pattern),
            hypers,
            pattern,
            analysis,
            row_numbers: table.row_numbers().to_vec(),
            coefficients: fixed.priors,
            coefficient_sds: fixed.prior_sds,
            terms,
            places,
            notes,
            meshes,
        };
        // Measuring x from its prior mean lets inference take that mean to be zero.
        let (mut mean, mut offsets) = (fixed.mean, model.offsets.clone());
        mean.resize(size, 0.0);
        model.evaluate(&mean, &mut offsets);
        model.offsets = offsets;
        Ok(model)
    }
}

fn shifted(row: impl Iterator<Item = (usize, f64)>, first: usize) -> impl Iterator<Item = (usize, f64)> {
    row.map(move |(node, weight)| (first + node, weight))
}

/// The centre and the unit of the linear predictor without its offset, judged from each row alone.
fn typical_predictor(
    family: &dyn Family,
    observations: &Observations,
    offsets: &[f64],
) -> Result<(f64, Unit)> {
    let (rows, hypers) = (observations.all(), family.rough_hypers(observations.all()));
    let rough = rows
        .iter()
        .zip(offsets)
        .map(|((datum, weight), offset)| (family.rough_eta(datum, hypers) - offset, weight));
    let (rough, weights): (Vec<f64>, Vec<f64>) = rough.unzip();
    let mean = |values: &[f64]| dot(values, &weights) / weights.iter().sum::<f64>();
    let centre = mean(&rough);
    let mut sd = mean(&rough.iter().map(|eta| (eta - centre).powi(2)).collect::<Vec<_>>()).sqrt();
    if family.companion() == Some(Companion::StandardError) {
        // Estimates that agree by chance do not show that the scale is finer than their errors.
        sd = sd.max(observations.least_companion);
    }
    match family.has_units() {
        false => Ok((centre, Unit::Link)),
        true if sd <= 1e-14 * centre.abs() => {
            Err(Error::input("the response is the same in every row, so it has no noise to estimate")
                .help("check that the formula names the right column"))
        }
        true if !(1e-50..1e50).contains(&sd) => {
            Err(Error::input(format!("the response's sd, {sd:e}, is outside 1e-50 to 1e50"))
                .help("look for a mistyped value, or change its units"))
        }
        true => Ok((centre, Unit::Response(sd))),
    }
}

/// Refuses offsets that cannot have been meant for a link's scale.
fn check_offsets(offsets: &[f64], table: &Table) -> Result<()> {
    let order = |a: &usize, b: &usize| offsets[*a].total_cmp(&offsets[*b]);
    match ((0..offsets.len()).min_by(order), (0..offsets.len()).max_by(order)) {
        (Some(low), Some(high)) if offsets[high] - offsets[low] > WIDEST_OFFSETS => {
            let [low, high] = [low, high]
                .map(|row| format!("{} in row {}", number(offsets[row]), table.row_numbers()[row]));
            Err(Error::input(format!("the offset runs from {low} to {high}, too far for the link's scale"))
                .help("for an exposure or expected count, write `offset(log(column))`"))
        }
        _ => Ok(()),
    }
}

fn check_size(nodes: usize, hyperparameters: usize) -> Result<()> {
    if nodes == 0 {
        Err(Error::input("the formula has no effect to estimate").help("keep the intercept, or add a term"))
    } else if hyperparameters > MOST_HYPERPARAMETERS {
        Err(Error::input(format!(
            "the model has {hyperparameters} hyperparameters, and the limit is {MOST_HYPERPARAMETERS}"
        ))
        .help("drop a term, or fix a value with a prior such as `g.sd = 0.3`"))
    } else {
        Ok(())
    }
}
