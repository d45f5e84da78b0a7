//! A covariate f in the log of the range or of the sd, as slope·f(s). Base model: stationarity.
//!
//! f is centred and scaled over the region. The slope is N(0, ω²) with a PC prior on ω. The data speak
//! only of the slope, so ω is integrated out, and leaves one hyperparameter and no ridge.

use std::sync::Arc;

use placate_priors::joint::Nonstationary;
use placate_priors::{Custom, Kind, number};
use spade::{DelaunayTriangulation, FloatTriangulation};

use super::Point;
use super::mesh::snapped;
use crate::formula::Value;
use crate::hyper::Hyper;
use crate::math::{largest, mean_and_sd, normalise};
use crate::term::Arguments;
use crate::{Error, Result};

pub(super) struct Covariate {
    /// At each node.
    pub values: Vec<f64>,
    pub slope: Hyper,
    pub note: String,
}

impl Covariate {
    /// The column named by the option `key`, if any. `inside` lists the nodes that tile the region.
    pub fn new(
        arguments: &Arguments<'_>,
        key: &str,
        sites: &[Point],
        nodes: &[Point],
        inside: &[usize],
    ) -> Result<Option<Self>> {
        let Some(setting) = arguments.call.options.iter().find(|setting| setting.key == key) else {
            return Ok(None);
        };
        let refuse = |message: String, help: String| {
            Error::input(message).help(help).at(&arguments.inputs.formula.text, setting.span.clone())
        };
        let Value::Column(name) = &setting.value else {
            let help = format!(
                "write the column's name without quotes; to fix the {key}, state a prior such as `field.{key} = 2`"
            );
            return Err(refuse(format!("`{key}` takes a column, on which the {key} depends"), help));
        };
        let at_sites = arguments.inputs.table.numbers(name)?;
        let mut values = carried(sites, &at_sites, nodes);
        let region: Vec<Vec<f64>> = inside.iter().map(|&node| vec![values[node]]).collect();
        let (factor, chance) = Nonstationary::DEFAULT;
        let rate = Nonstationary::new(&region, &vec![1.0; inside.len()])
            .and_then(|prior| prior.rate(factor, chance))
            .map_err(|_| {
                refuse(format!("`{name}` does not vary from place to place"), "remove this option".to_owned())
            })?;
        let (mean, sd) = mean_and_sd(region.iter().map(|value| value[0]));
        values.iter_mut().for_each(|value| *value = (*value - mean) / sd);

        let steep = factor / largest(inside.iter().map(|&node| values[node].abs()));
        let slope = Hyper {
            default: Some(format!("P(abs({{}}) > {}) = {chance}", number(steep))),
            ..Hyper::new(&format!("{key}.slope"), marginal(rate), 0.3 * steep)
        };
        let note = format!(
            "its {key} is the one at `{name}` = {}, and {key}.slope is the change in its log for each {} of `{name}`",
            number(mean),
            number(sd)
        );
        Ok(Some(Self { values, slope, note }))
    }
}

/// Values at the nodes: linear between the sites, and the nearest site's beyond them. Rows at one site are averaged.
fn carried(sites: &[Point], values: &[f64], nodes: &[Point]) -> Vec<f64> {
    let mut rows: Vec<_> = sites.iter().map(|&site| snapped(site)).zip(values).collect();
    rows.sort_by(|a, b| a.0.x.total_cmp(&b.0.x).then(a.0.y.total_cmp(&b.0.y)));
    let (sites, means): (Vec<_>, Vec<f64>) = rows
        .chunk_by(|a, b| a.0 == b.0)
        .map(|rows| (rows[0].0, mean_and_sd(rows.iter().map(|row| *row.1)).0))
        .unzip();
    let triangles = DelaunayTriangulation::<_>::bulk_load_stable(sites).expect("finite sites");
    let linear = triangles.barycentric();
    let value = |&node: &Point| {
        let between = linear.interpolate(|site| means[site.index()], snapped(node));
        between.or_else(|| triangles.nearest_neighbor(snapped(node)).map(|site| means[site.index()]))
    };
    nodes.iter().filter_map(value).collect()
}

/// For ω ~ Exp(rate), P(|slope| > t) = E exp(−rate·t/|z|). Minus its log is a distance that is exponential.
fn marginal(rate: f64) -> Kind {
    // The trapezium rule in log |z|.
    let sizes: Vec<f64> = (-120..=30).map(|step| (0.1 * f64::from(step)).exp()).collect();
    let ln_mean =
        |t: f64| normalise(&mut sizes.iter().map(|z| z.ln() - 0.5 * z * z - t / z).collect::<Vec<_>>());
    let whole = ln_mean(0.0);
    let kld = |slope: f64| 0.5 * (whole - ln_mean(rate * slope.abs())).powi(2);
    let distance = Custom::from_function(0.0, (f64::NEG_INFINITY, f64::INFINITY), kld);
    Kind::Custom(Arc::new(distance.expect("a tail probability falls")))
}
