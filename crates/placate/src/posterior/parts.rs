//! A fit taken apart by row and by term, for checking and drawing it. A *fitted row* counts from 0
//! among the rows that have a response, in the order of the data.

use super::Draw;
use crate::Model;
use crate::family::Companion;
use crate::formula::LatentTerm;

impl Model {
    /// The response of each fitted row.
    pub fn responses(&self) -> Vec<f64> {
        self.observations.all().iter().map(|(datum, _)| datum.y).collect()
    }

    /// The name of each of the formula's latent terms.
    pub fn term_names(&self) -> impl Iterator<Item = &str> {
        self.places.iter().map(|place| place.name.as_str())
    }

    /// The formula's term behind each of [`Posterior::effects`](super::Posterior::effects). A term with slopes is behind several.
    pub fn effect_terms(&self) -> impl Iterator<Item = &LatentTerm> {
        let terms = self.formula().latent.iter().zip(&self.places);
        terms.flat_map(|(term, place)| std::iter::repeat_n(term, place.sets))
    }
}

impl Draw<'_> {
    /// The expected response in these fitted rows; for counts out of trials, the count.
    pub fn expected(&self, rows: &[usize]) -> Vec<f64> {
        let model = self.model;
        let hypers = model.family_values(&model.hypers.values(&self.z));
        let has_trials = model.family.companion() == Some(Companion::Trials);
        let trials = |row: usize| {
            let own = model.observations.block(row..row + 1).iter().next();
            own.filter(|_| has_trials).map_or(1.0, |(datum, _)| datum.companion)
        };
        rows.iter().map(|&row| trials(row) * model.family.mean(self.targets[row], hypers)).collect()
    }

    /// What the fixed effects, and then each of [`Model::term_names`], add to these fitted rows' linear
    /// predictors. With the offset, the parts sum to it.
    pub fn parts(&self, rows: &[usize]) -> Vec<Vec<f64>> {
        let model = self.model;
        let mut parts = vec![vec![0.0; rows.len()]; model.places.len() + 1];
        for (position, &row) in rows.iter().enumerate() {
            parts[0][position] = model.offsets[row] - model.exposures[row];
            for (node, weight) in model.rows.row(row) {
                parts[model.places.partition_point(|place| place.first <= node)][position] +=
                    weight * self.x[node];
            }
        }
        parts
    }
}
