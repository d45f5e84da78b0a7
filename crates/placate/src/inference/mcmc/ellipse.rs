//! Elliptical slice sampling of the hyperparameters, about a Student-t fitted to their posterior
//! (Nishihara, Murray and Adams). It needs no gradient and no step size, and always moves.

use std::f64::consts::TAU;

use faer::Mat;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand_distr::ChiSquared;

use crate::integration::Cloud;
use crate::math::dense::{map_eigenvalues, times};
use crate::math::{Real, add_scaled, dot, white_noise};

const DEGREES: f64 = 6.0;

pub(super) struct Ellipse {
    centre: Vec<f64>,
    root: Mat<f64>,
    inverse_root: Mat<f64>,
    ln_constant: f64,
}

impl Ellipse {
    pub fn new(cloud: &Cloud) -> Self {
        let (centre, covariance) = cloud.moments();
        let (size, root) =
            (centre.len() as f64, map_eigenvalues(&covariance, |value| value.max(1e-20).sqrt()));
        let mut ln_constant = (0.5 * (DEGREES + size)).log_gamma()
            - (0.5 * DEGREES).log_gamma()
            - 0.5 * size * (0.5 * TAU * DEGREES).ln();
        let inverse_root = map_eigenvalues(&root, |value| {
            ln_constant -= value.ln();
            value.recip()
        });
        Self { centre, root, inverse_root, ln_constant }
    }

    /// A draw from the Student-t, and its log density there.
    pub fn draw(&self, rng: &mut ChaCha8Rng) -> (Vec<f64>, f64) {
        let z = self.at(&self.direction(DEGREES, DEGREES, rng));
        (z.clone(), self.ln_pdf(&z))
    }

    pub fn ln_pdf(&self, z: &[f64]) -> f64 {
        let u = self.standardised(z);
        self.ln_constant - 0.5 * (DEGREES + z.len() as f64) * (dot(&u, &u) / DEGREES).ln_1p()
    }

    /// Moves z, whose log density is `current`, and returns the new one. The last call of `ln_density` is at the new z.
    pub fn step(
        &self,
        z: &mut Vec<f64>,
        current: f64,
        rng: &mut ChaCha8Rng,
        mut ln_density: impl FnMut(&[f64]) -> f64,
    ) -> f64 {
        let u = self.standardised(z);
        let other = self.direction(DEGREES + z.len() as f64, DEGREES + dot(&u, &u), rng);
        let level = current - self.ln_pdf(z) + rng.random::<f64>().ln();
        let mut angle = TAU * rng.random::<f64>();
        let (mut low, mut high) = (angle - TAU, angle);
        while high - low > 1e-9 {
            let trial = self.at(&u
                .iter()
                .zip(&other)
                .map(|(u, other)| u * angle.cos() + other * angle.sin())
                .collect::<Vec<_>>());
            let value = ln_density(&trial);
            if value - self.ln_pdf(&trial) > level {
                *z = trial;
                return value;
            }
            *(if angle < 0.0 { &mut low } else { &mut high }) = angle;
            angle = low + (high - low) * rng.random::<f64>();
        }
        ln_density(z)
    }

    /// White noise whose variance is `spread` over a χ² with these degrees of freedom.
    fn direction(&self, degrees: f64, spread: f64, rng: &mut ChaCha8Rng) -> Vec<f64> {
        let scale = (spread / rng.sample(ChiSquared::new(degrees).expect("positive degrees"))).sqrt();
        white_noise(self.centre.len(), rng).into_iter().map(|noise| scale * noise).collect()
    }

    fn at(&self, u: &[f64]) -> Vec<f64> {
        let mut z = times(&self.root, u);
        add_scaled(&mut z, 1.0, &self.centre);
        z
    }

    fn standardised(&self, z: &[f64]) -> Vec<f64> {
        times(
            &self.inverse_root,
            &z.iter().zip(&self.centre).map(|(z, centre)| z - centre).collect::<Vec<_>>(),
        )
    }
}
