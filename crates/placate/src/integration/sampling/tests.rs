//! The sampler against densities that are known, and its map against differences.

use faer::Mat;

use super::Sampler;
use super::flow::{Flow, Tape};
use crate::integration::surrogate::Frame;
use crate::integration::{Density, Evaluation, Evaluator, Integral, Point, Proxy, Slopes};
use crate::marginal::summarise_weighted;
use crate::math::{Dual, LANES, Lanes, Real, random_stream, white_noise};
use crate::testing::{assert_close, slope};

const SIZE: usize = 5;

/// z₀ and z₄ are standard normal. z₁ is a thin bend about z₀, z₂ is a funnel that z₄ opens, and z₃ is the log of an
/// exponential variable, which has a cliff on one side.
fn twisted(z: &[Dual]) -> Dual {
    let bend = ((z[1] - z[0].square() * 0.5) / 0.2).ln_normal_pdf() - 0.2f64.ln();
    let funnel = (z[2] * (z[4] * -0.5).exp()).ln_normal_pdf() - z[4] * 0.5;
    z[0].ln_normal_pdf() + bend + funnel + z[3] - z[3].exp() + z[4].ln_normal_pdf()
}

/// That density, with a proxy that is tilted by so many nats.
#[derive(Clone, Copy)]
struct Twisted(f64);

impl Proxy for Twisted {
    fn slopes(&self) -> Slopes<'_> {
        Box::new(|z, gradient| {
            let along = |lane: usize, j: usize| {
                let z = Dual::along(&z.iter().map(|z| z.0[lane]).collect::<Vec<_>>(), j);
                twisted(&z) + (z[0] - z[4].square() * 0.3 + z[0] * z[4] * 0.5) * self.0 + 5.0
            };
            gradient
                .iter_mut()
                .enumerate()
                .for_each(|(j, own)| *own = Lanes::from_fn(|lane| along(lane, j).slope));
            Lanes::from_fn(|lane| along(lane, 0).value)
        })
    }
}

impl Density for Twisted {
    type Worker = ();
    type Found = ();
    type Start = ();

    fn worker(&self) {}

    fn evaluate(&self, _: &mut (), z: &[f64], _: &[(f64, &())], _: f64) -> Evaluation<Self> {
        let gradient = (0..SIZE).map(|j| twisted(&Dual::along(z, j)).slope).collect();
        let value = twisted(&Dual::along(z, 0)).value;
        Ok((Point { z: z.to_vec(), value, gradient, correction: 0.0, found: () }, ()))
    }

    fn proxy_points(&self) -> Option<usize> {
        Some(usize::MAX)
    }

    fn proxy(&self, _: &[f64], _: &[f64], _: &()) -> Option<Box<dyn Proxy + '_>> {
        Some(Box::new(*self))
    }

    fn affordable(&self) -> usize {
        usize::MAX
    }

    fn unbounded(&self, _: usize, z: f64) -> f64 {
        z
    }
}

fn sampled(tilt: f64) -> Integral<()> {
    let (density, frame) = (Twisted(tilt), Frame::of_covariance(vec![0.0; SIZE], &Mat::identity(SIZE, SIZE)));
    Sampler::new(&Evaluator::new(&density), &[0.0; SIZE], &frame).unwrap().integrate().unwrap()
}

#[test]
fn a_bend_a_funnel_and_a_cliff_are_sampled_whatever_the_proxy() {
    let (euler, gumbel_sd) = (0.577_215_665, std::f64::consts::PI / 6f64.sqrt());
    let moments = [(0.0, 1.0), (0.5, 0.54f64.sqrt()), (0.0, 0.25f64.exp()), (-euler, gumbel_sd), (0.0, 1.0)];
    // The first proxy is exact, the second is corrected, and the third is given up.
    for tilt in [0.0, 0.2, 1.5] {
        let Integral { cloud, error, .. } = sampled(tilt);
        assert!(error < 0.07, "{error}");
        assert_close(cloud.ln_mass, 0.0, 0.06);
        let summaries: Vec<_> =
            cloud.z.iter().map(|z| summarise_weighted(z, &cloud.weights, |z| z)).collect();
        for (own, (mean, sd)) in summaries.iter().zip(moments) {
            assert_close((own.mean - mean) / sd, 0.0, 0.07);
            assert_close(own.sd / sd, 1.0, 0.07);
        }
        for (got, level) in [(summaries[3].q025, 0.025f64), (summaries[3].q975, 0.975)] {
            assert_close(0.5 * (got - (-(-level).ln_1p()).ln()) / gumbel_sd, 0.0, 0.07);
        }
    }
}

#[test]
fn the_number_of_threads_changes_no_draw() {
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| sampled(1.5))
    };
    let [one, many] = [1, 5].map(|threads| on(threads).cloud);
    assert!(one.z == many.z && one.weights == many.weights && one.ln_mass == many.ln_mass);
}

#[test]
fn a_fitted_flow_has_its_inverse_its_volume_and_its_gradient() {
    let mut rng = random_stream(1, 0);
    let draw = |_| {
        let [a, b, c] = [(); 3].map(|()| Lanes(white_noise(LANES, &mut rng).try_into().unwrap()));
        [a * (c * 0.5).map(f64::exp), (b * 0.3).map(f64::exp) + c * c, c]
    };
    let flow = Flow::fitted(&(0..200).flat_map(draw).collect::<Vec<_>>(), &[1.0 / 1600.0; 1600], 1600.0);
    let forward = |v: [f64; 3]| {
        let (mut tape, mut z) = (Tape::new(3), [Lanes::ZERO; 3]);
        (flow.forward(&v.map(Lanes::all), &mut tape, &mut z).0[0], z, tape)
    };
    let (v, gradient) = ([0.7, -1.2, 1.5], [0.3, -0.8, 0.5].map(Lanes::all));
    let with = |j: usize, value: f64| forward(std::array::from_fn(|k| if k == j { value } else { v[k] }));
    let ((ln_volume, z, mut tape), [mut back, mut pulled]) = (forward(v), [[Lanes::ZERO; 3]; 2]);
    flow.pull_back(&gradient, &mut tape, &mut pulled);
    flow.inverse(&z, &mut tape, &mut back);
    let jacobian = Mat::from_fn(3, 3, |i, j| slope(|value| with(j, value).1[i].0[0], v[j]));
    assert!(jacobian[(0, 2)] > 0.1 && jacobian[(1, 2)] > 1.0, "the funnel and the bend were not found");
    assert_close(ln_volume, jacobian.determinant().ln(), 1e-8);
    for j in 0..3 {
        let ln_density = |value: f64| with(j, value).0 + Lanes::dot(&with(j, value).1, &gradient).0[0];
        assert_close(back[j].0[0], v[j], 1e-12);
        assert_close(pulled[j].0[0], slope(ln_density, v[j]), 1e-8);
    }
}
