//! What the user should know of a fit besides its numbers.

use super::Posterior;

/// The names that one note lists.
const LISTED: usize = 10;

impl Posterior {
    /// An exact answer on a mesh that is too coarse is still the wrong answer.
    pub(crate) fn judging_meshes(mut self) -> Self {
        if self.verdict.reliable && self.coarse_meshes().next().is_some() {
            let rest = self.verdict.text.trim_start_matches("Reliable. ");
            (self.verdict.text, self.verdict.reliable) =
                (format!("NOT RELIABLE: a mesh is too coarse; see the notes. {rest}"), false);
        }
        self
    }

    /// The model's [notes](crate::Model::notes), and any on separation or on priors that the data contradict.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.model.notes().to_vec();
        notes.extend(self.coarse_meshes());
        let priors = self.model.coefficients.iter().zip(&self.model.coefficient_sds);
        let vague = self
            .coefficients()
            .zip(priors)
            .filter(|((_, summary), (prior, sd))| !prior.stated && summary.sd > 0.3 * *sd);
        let vague: Vec<&str> = vague.map(|((name, _), _)| name).collect();
        if !vague.is_empty() {
            let (names, more) = (
                vague[..vague.len().min(LISTED)].join(", "),
                if vague.len() > LISTED { ", ..." } else { "" },
            );
            notes.push(format!("{names}{more}: not pinned down by the data (separation, collinearity or too few rows), so the default prior matters"));
        }
        for (hyper, _) in self.model.hypers.free().zip(self.median_z()).filter(|(_, z)| z.abs() > 3.1) {
            let name = &hyper.description.parameter;
            notes.push(format!(
                "{name}: the data put it where its prior has under 0.1% of its mass, so check that prior"
            ));
        }
        notes
    }
}
