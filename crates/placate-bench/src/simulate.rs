//! Seeded effects, maps and responses. Rows go straight to disk, to keep this process small.

use std::f64::consts::TAU;
use std::fs::File;
use std::io::{BufWriter, Result, Write};
use std::path::Path;

use rand::distr::weighted::WeightedIndex;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::{Gamma, Poisson, StandardNormal};

/// Writes one case's files.
pub struct Simulation<'a> {
    pub folder: &'a Path,
    scale: f64,
    rng: ChaCha8Rng,
}

/// Groups of unequal sizes, each with an effect.
pub struct Groups {
    sizes: WeightedIndex<f64>,
    effects: Vec<f64>,
}

impl<'a> Simulation<'a> {
    pub fn new(folder: &'a Path, scale: f64, seed: u64) -> Self {
        Self { folder, scale, rng: ChaCha8Rng::seed_from_u64(seed) }
    }

    /// A number of rows or levels, at this scale.
    pub fn scaled(&self, count: usize) -> usize {
        ((count as f64 * self.scale).round() as usize).max(10)
    }

    pub fn normal(&mut self, sd: f64) -> f64 {
        sd * self.rng.sample::<f64, _>(StandardNormal)
    }

    pub fn count(&mut self, ln_mean: f64) -> f64 {
        self.rng.sample(Poisson::new(ln_mean.exp()).expect("a moderate mean"))
    }

    pub fn binary(&mut self, logit: f64) -> f64 {
        f64::from(self.rng.random_bool(1.0 / (1.0 + (-logit).exp())))
    }

    /// An observed and an expected count, at this log relative risk.
    pub fn cases(&mut self, risk: f64) -> (f64, f64) {
        let ln_expected = 2.0 + self.normal(0.8);
        (self.count(ln_expected + risk), ln_expected.exp())
    }

    pub fn groups(&mut self, levels: usize, sd: f64) -> Groups {
        let sizes = (&mut self.rng).sample_iter(Gamma::new(3.0, 1.0).expect("a positive shape")).take(levels);
        let sizes = WeightedIndex::new(sizes).expect("positive sizes");
        Groups { sizes, effects: (0..levels).map(|_| self.normal(sd)).collect() }
    }

    /// A random group's id and effect.
    pub fn member(&mut self, groups: &Groups) -> (f64, f64) {
        let level = self.rng.sample(&groups.sizes);
        (level as f64, groups.effects[level])
    }

    /// Writes `map.csv`, a square lattice of about this many areas, and returns each one's log relative
    /// risk. An `irregular` map has a random diagonal in each square, for six neighbours on average.
    pub fn map(&mut self, areas: usize, irregular: bool) -> Result<Vec<f64>> {
        let side = (self.scaled(areas) as f64).sqrt().round() as usize;
        let mut file = BufWriter::new(File::create(self.folder.join("map.csv"))?);
        writeln!(file, "from,to")?;
        for area in 0..side * side {
            let (has_right, has_below) = (area % side + 1 < side, area / side + 1 < side);
            let diagonal = if self.rng.random() { (area, area + side + 1) } else { (area + 1, area + side) };
            let edges = [
                has_right.then_some((area, area + 1)),
                has_below.then_some((area, area + side)),
                (irregular && has_right && has_below).then_some(diagonal),
            ];
            edges.into_iter().flatten().try_for_each(|(a, b)| writeln!(file, "{a},{b}"))?;
        }
        file.flush()?;

        // Like a Besag field, waves of log-uniform length have equal variance in each octave.
        const WAVES: usize = 200;
        let mut risks: Vec<f64> = (0..side * side).map(|_| self.normal(0.15)).collect();
        for _ in 0..WAVES {
            let [length, direction, phase] = self.rng.random::<[f64; 3]>();
            let (frequency, (sin, cos)) = (0.5 / (side as f64).powf(length), (TAU * direction).sin_cos());
            for (area, risk) in risks.iter_mut().enumerate() {
                let along = sin * (area / side) as f64 + cos * (area % side) as f64;
                *risk += 0.35 * (2.0 / WAVES as f64).sqrt() * (TAU * (frequency * along + phase)).cos();
            }
        }
        Ok(risks)
    }

    /// Writes `data.csv`, to three decimals.
    pub fn table<const N: usize>(
        &mut self,
        header: [&str; N],
        rows: usize,
        mut row: impl FnMut(&mut Self, usize) -> [f64; N],
    ) -> Result<()> {
        let mut file = BufWriter::new(File::create(self.folder.join("data.csv"))?);
        writeln!(file, "{}", header.join(","))?;
        for index in 0..rows {
            let cells = row(self, index).map(|value| ((value * 1e3).round() / 1e3).to_string());
            writeln!(file, "{}", cells.join(","))?;
        }
        file.flush()
    }
}
