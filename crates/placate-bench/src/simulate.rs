//! Seeded effects, maps and responses. Rows go straight to disk, to keep this process small.

use std::borrow::Borrow;
use std::f64::consts::TAU;
use std::fs::File;
use std::io::{BufWriter, Result, Write};
use std::path::Path;

use rand::distr::weighted::WeightedIndex;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, Gamma, Poisson, StandardNormal};

/// The size and seed of a benchmark's data.
#[derive(Clone, Copy, clap::Args)]
pub struct Data {
    /// Multiplies the rows and levels of the simulated data
    #[arg(long, default_value_t = 1.0, value_parser = scale)]
    pub scale: f64,
    /// Seeds the simulated data
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
}

fn scale(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|scale| *scale > 0.0 && *scale <= 100.0)
        .ok_or("it must be above 0, and at most 100")
}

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

    pub fn sample(&mut self, law: impl Distribution<f64>) -> f64 {
        self.rng.sample(law)
    }

    /// A number between 0 and `end`.
    pub fn uniform(&mut self, end: f64) -> f64 {
        end * self.rng.random::<f64>()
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
        let mut risks: Vec<f64> = (0..side * side).map(|_| self.normal(0.15)).collect();
        self.add_surface(&mut risks, 0.35);
        Ok(risks)
    }

    /// Adds waves of log-uniform length to a square lattice. Like a Besag field, they have equal variance
    /// in each octave.
    pub fn add_surface(&mut self, risks: &mut [f64], sd: f64) {
        let side = risks.len().isqrt();
        for _ in 0..WAVES {
            let [length, direction, phase] = self.rng.random::<[f64; 3]>();
            let wave = Wave::new(0.5 / (side as f64).powf(length), direction, phase);
            for (area, risk) in risks.iter_mut().enumerate() {
                *risk += sd * wave.at((area % side) as f64, (area / side) as f64);
            }
        }
    }

    /// A field whose covariance is Matérn of smoothness 1, as waves drawn from its spectrum, in which the
    /// share of the variance below the angular frequency ω is ω² / (κ² + ω²).
    pub fn matern(&mut self, sd: f64, range: f64) -> impl Fn(f64, f64) -> f64 + use<> {
        let waves: [Wave; WAVES] = std::array::from_fn(|_| {
            let [share, direction, phase] = self.rng.random::<[f64; 3]>();
            Wave::new((8.0 * share / (1.0 - share)).sqrt() / (TAU * range), direction, phase)
        });
        move |east, north| sd * waves.iter().map(|wave| wave.at(east, north)).sum::<f64>()
    }

    /// Writes `data.csv`.
    pub fn table<Row: IntoIterator<Item = f64>>(
        &mut self,
        header: impl IntoIterator<Item = impl Borrow<str>>,
        rows: usize,
        row: impl FnMut(&mut Self, usize) -> Row,
    ) -> Result<()> {
        self.named_table("data.csv", header, rows, row)
    }

    /// Writes a CSV file, to three decimals.
    pub fn named_table<Row: IntoIterator<Item = f64>>(
        &mut self,
        name: &str,
        header: impl IntoIterator<Item = impl Borrow<str>>,
        rows: usize,
        mut row: impl FnMut(&mut Self, usize) -> Row,
    ) -> Result<()> {
        let mut file = BufWriter::new(File::create(self.folder.join(name))?);
        writeln!(file, "{}", Vec::from_iter(header).join(","))?;
        for index in 0..rows {
            let cells = row(self, index).into_iter().map(|value| ((value * 1e3).round() / 1e3).to_string());
            writeln!(file, "{}", Vec::from_iter(cells).join(","))?;
        }
        file.flush()
    }
}

/// How many waves add up to a field of variance 1.
const WAVES: usize = 200;

struct Wave {
    cycles: [f64; 2],
    phase: f64,
}

impl Wave {
    /// The direction and phase are in whole turns.
    fn new(frequency: f64, direction: f64, phase: f64) -> Self {
        let (sin, cos) = (TAU * direction).sin_cos();
        Self { cycles: [frequency * cos, frequency * sin], phase }
    }

    fn at(&self, east: f64, north: f64) -> f64 {
        (2.0 / WAVES as f64).sqrt()
            * (TAU * (self.cycles[0] * east + self.cycles[1] * north + self.phase)).cos()
    }
}
