//! Which rows are put right together.
//!
//! Two rows with skewness Γᵢ and Γⱼ, and correlation ρ, leave propagation's sds out by up to ΓᵢΓⱼρ²/4. Those for which
//! that matters are linked, the closest first, for as long as importance sampling can cope with the cluster.

use super::interplay::{interplay, is_slight};
use crate::inference::fast::{Coupling, LANES, Propagator};
use crate::inference::tolerances::local::*;

/// The rows of each cluster, the largest first. No row is in two.
pub(super) struct Clusters(pub Vec<Vec<usize>>);

/// Two rows, and their squared correlation.
type Link = (usize, usize, f64);

impl Clusters {
    /// The finest that leave little [`interplay`] between them, or else the coarsest. Also returns that.
    pub fn find(solved: &Propagator<'_>) -> (Self, Vec<f64>) {
        let sds = solved.component().sds;
        let cross = Coupling::new(solved).cross_skewness(&sds).values;
        let skewness: Vec<f64> =
            solved.skewness().iter().zip(cross).map(|(own, cross)| (own + cross).abs()).collect();
        let at = |grain: Grain| {
            let clusters = Self::at(solved, &skewness, grain);
            let interplay = interplay(solved, &clusters, &sds);
            (clusters, interplay)
        };
        let fine = at(FINE);
        if is_slight(&fine.1) { fine } else { at(COARSE) }
    }

    /// Given the size of each row's whole skewness.
    fn at(solved: &Propagator<'_>, skewness: &[f64], grain: Grain) -> Self {
        let own = solved.skewness();
        let mut links = links(solved, skewness, grain.linked);
        links.sort_by(|a, b| b.2.total_cmp(&a.2));

        let mut members: Vec<Vec<usize>> = (0..own.len()).map(|row| vec![row]).collect();
        let mut cluster: Vec<usize> = (0..own.len()).collect();
        // To first order, the variance of the importance weights.
        let mut loads: Vec<f64> = own.iter().zip(skewness).map(|(own, all)| own.abs() * all / 6.0).collect();
        // The sets of close rows in each cluster. Each needs a direction or two.
        let mut parts = vec![1; own.len()];
        for (first, second, square) in links {
            let mut pair = [cluster[first], cluster[second]];
            pair.sort_by_key(|&cluster| members[cluster].len());
            let [smaller, larger] = pair;
            let joint = parts[smaller] + parts[larger] - usize::from(square > CLOSE);
            if smaller != larger
                && loads[smaller] + loads[larger] <= grain.most_load
                && joint <= grain.most_parts
            {
                parts[larger] = joint;
                let moved = std::mem::take(&mut members[smaller]);
                moved.iter().for_each(|&row| cluster[row] = larger);
                members[larger].extend(moved);
                loads[larger] += loads[smaller];
            }
        }
        members
            .retain(|rows| rows.len() > 1 || rows.first().is_some_and(|&row| own[row].abs() > SKEWED_ALONE));
        members.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
        Self(members)
    }

    pub fn rows(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    /// The batches in which they are solved.
    pub fn batches(&self) -> usize {
        self.0.len().div_ceil(LANES)
    }

    /// The cluster of each of so many rows.
    pub fn of_rows(&self, rows: usize) -> Vec<Option<usize>> {
        let mut found = vec![None; rows];
        for (cluster, rows) in self.0.iter().enumerate() {
            rows.iter().for_each(|&row| found[row] = Some(cluster));
        }
        found
    }
}

/// One solve finds a row's links. The most skewed go first, and stand for those that are nearly the same as they.
fn links(solved: &Propagator<'_>, skewness: &[f64], linked: f64) -> Vec<Link> {
    let (gaussian, variances) = (&solved.gaussian, &solved.variances);

    let mut waiting: Vec<usize> = (0..skewness.len()).filter(|&row| skewness[row].powi(2) > linked).collect();
    waiting.sort_by(|&a, &b| skewness[a].total_cmp(&skewness[b]));
    let (mut links, mut is_covered) = (Vec::new(), vec![false; skewness.len()]);
    loop {
        let leaders: Vec<usize> =
            std::iter::from_fn(|| waiting.pop()).filter(|&row| !is_covered[row]).take(LANES).collect();
        if leaders.is_empty() {
            return links;
        }
        let covariances = gaussian.covariances::<LANES>(&leaders);
        for row in 0..skewness.len() {
            for (&leader, covariance) in leaders.iter().zip(gaussian.system.rows.apply_row(row, &covariances))
            {
                let square = covariance * covariance / (variances[leader] * variances[row]);
                if skewness[leader] * skewness[row] * square > linked || square > CLOSE {
                    links.push((leader, row, square));
                    is_covered[row] |= square > SAME;
                }
            }
        }
    }
}
