//! Models that are large in some way other than their rows, and those that take an exact method.

use std::fs;
use std::io::Result;

use super::Input;
use crate::cases::fit;
use crate::simulate::Simulation;

pub fn inputs() -> Vec<Input> {
    let sum = |count, term: fn(usize) -> String| (0..count).map(term).collect::<Vec<_>>().join(" + ");
    let slopes = |count| format!("count ~ {} + (1 | group)", sum(count, |k| format!("x{k}")));
    let groups = |count| format!("count ~ {}", sum(count, |k| format!("(1 | g{k})")));
    let grouped = |name, sizes, family, options: &[&str]| {
        Input::new("rows", sizes, sparse_groups)
            .job(name, &[&fit("y ~ x + (1 | group)", family), options].concat())
    };
    vec![
        Input::new("rows", [500, 10_000], |simulation, rows| columns(simulation, rows, 50))
            .job("shape 50 columns", &fit(&slopes(50), "poisson")),
        Input::new("rows", [1_000, 2_000], |simulation, rows| columns(simulation, rows, 300))
            .job("shape 300 columns", &fit(&slopes(300), "poisson")),
        Input::new("levels", [20, 400], levels)
            .job("shape fixed factor", &fit("count ~ x + factor(level) + (1 | group)", "poisson")),
        Input::new("components", [20, 500], components)
            .job("shape besag components", &fit("count ~ besag(area, graph='map.csv')", "poisson"))
            .job("shape bym2 components", &fit("count ~ bym2(area, graph='map.csv')", "poisson")),
        Input::new("rows", [500, 5_000], |simulation, rows| crossed(simulation, rows, 10))
            .job("shape 10 hyperparameters", &fit(&groups(10), "poisson")),
        Input::new("rows", [500, 2_000], |simulation, rows| crossed(simulation, rows, 20))
            .job("shape 20 hyperparameters", &fit(&groups(20), "poisson")),
        grouped("shape sparse binary groups", [500, 10_000], "binomial", &[]),
        grouped("shape MCMC", [100, 200], "binomial", &["--method", "mcmc"]),
    ]
}

fn columns(simulation: &mut Simulation<'_>, rows: usize, count: usize) -> Result<()> {
    let groups = simulation.groups(50, 0.4);
    let slopes: Vec<f64> = (0..count).map(|_| simulation.normal(0.5 / (count as f64).sqrt())).collect();
    let header = (0..count).map(|k| format!("x{k}")).chain(["count", "group"].map(String::from));
    simulation.table(header, rows, |draw, _| {
        let (values, (group, effect)) =
            (Vec::from_iter((0..count).map(|_| draw.normal(1.0))), draw.member(&groups));
        let eta = 1.5 + effect + values.iter().zip(&slopes).map(|(value, slope)| value * slope).sum::<f64>();
        values.into_iter().chain([draw.count(eta), group])
    })
}

/// Ten rows for each level.
fn levels(simulation: &mut Simulation<'_>, count: usize) -> Result<()> {
    let (groups, mut level) = (simulation.groups(30, 0.3), 0.0);
    simulation.table(["count", "x", "level", "group"], 10 * count, |draw, row| {
        if row % 10 == 0 {
            level = 2.0 + draw.normal(0.5);
        }
        let (x, (group, effect)) = (draw.normal(1.0), draw.member(&groups));
        [draw.count(level + 0.3 * x + effect), x, (row / 10) as f64, group]
    })
}

/// Each component is a chain of 1 to 9 areas.
fn components(simulation: &mut Simulation<'_>, count: usize) -> Result<()> {
    let (mut edges, mut risks) = (String::from("from,to\n"), Vec::new());
    for component in 0..count {
        let first = risks.len();
        edges += &format!("{first},\n");
        risks.push(simulation.normal(0.2));
        for area in first..first + component % 9 {
            edges += &format!("{area},{}\n", area + 1);
            risks.push(risks[area] + simulation.normal(0.25));
        }
    }
    fs::write(simulation.folder.join("map.csv"), edges)?;
    simulation
        .table(["count", "area"], risks.len(), |draw, area| [draw.count(2.5 + risks[area]), area as f64])
}

/// Crossed factors of 20 levels, whose sds run down to nothing.
fn crossed(simulation: &mut Simulation<'_>, rows: usize, count: usize) -> Result<()> {
    let factors: Vec<_> = (0..count).map(|k| simulation.groups(20, 0.3 * k as f64 / count as f64)).collect();
    simulation.table((0..count).map(|k| format!("g{k}")).chain(["count".to_owned()]), rows, |draw, _| {
        let (levels, effects): (Vec<f64>, Vec<f64>) =
            factors.iter().map(|factor| draw.member(factor)).unzip();
        levels.into_iter().chain([draw.count(1.5 + effects.iter().sum::<f64>())])
    })
}

/// Five binary rows for each of many groups that differ widely, which the fast approximation finds hard.
fn sparse_groups(simulation: &mut Simulation<'_>, rows: usize) -> Result<()> {
    let groups = simulation.groups(rows / 5, 3.0);
    simulation.table(["y", "x", "group"], rows, |draw, _| {
        let (x, (group, effect)) = (draw.normal(1.0), draw.member(&groups));
        [draw.binary(0.5 * x + effect - 2.0), x, group]
    })
}
