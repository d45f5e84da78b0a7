//! The models that are timed. All data but `sids` is simulated.

use std::f64::consts::TAU;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Result};
use std::path::Path;

use crate::measure::Run;
use crate::simulate::{Data, Simulation};

pub struct Case {
    pub name: &'static str,
    pub family: &'static str,
    pub formula: &'static str,
    /// Writes `data.csv`, and any graph that the formula names.
    pub write: fn(&mut Simulation<'_>) -> Result<()>,
}

impl Case {
    /// Writes the data, and counts its rows.
    pub fn simulate(&self, folder: &Path, Data { scale, seed }: Data) -> Result<usize> {
        (self.write)(&mut Simulation::new(folder, scale, seed))?;
        Ok(BufReader::new(File::open(folder.join("data.csv"))?).lines().count() - 1)
    }

    /// The command that fits the data in this folder, and saves the result in `fit`.
    pub fn fit<'a>(&self, folder: &'a Path) -> Result<Run<'a>> {
        Ok(Run::placate(folder)?.with(fit(self.formula, self.family)))
    }
}

/// The arguments that fit `data.csv`, and save the result in `fit`.
pub fn fit<'a>(formula: &'a str, family: &'a str) -> [&'a str; 8] {
    ["fit", formula, "--data", "data.csv", "--family", family, "--out", "fit"]
}

/// The cases that these names include. If there are none, all but those that take minutes.
pub fn chosen(names: &[String]) -> impl Iterator<Item = &'static Case> {
    let named = |case: &Case| names.iter().any(|name| name == case.name);
    let any = CASES.iter().any(named);
    CASES.iter().filter(move |case| if any { named(case) } else { !LARGEST.contains(&case.name) })
}

const LARGEST: [&str; 2] = ["country", "million-areas"];
const INTERACTING: &str = "cases ~ offset(log(expected)) + bym2(area, graph='map.csv') + rw1(year) \
    + besag(area, graph='map.csv'):rw1(year)";
const MAPPED: &str = "cases ~ x + offset(log(expected)) + bym2(area, graph='map.csv')";

pub const CASES: &[Case] = &[
    Case {
        name: "sids",
        family: "poisson",
        formula: "deaths ~ nonwhite + offset(log(expected)) + bym2(fips, graph='sids.gal')",
        write: sids,
    },
    Case { name: "groups", family: "negbinomial", formula: "count ~ x + (1 | group)", write: groups },
    Case { name: "season", family: "binomial", formula: "rain ~ rw2(day, cyclic=true)", write: season },
    Case {
        name: "map",
        family: "poisson",
        formula: MAPPED,
        write: |simulation| mapped(simulation, 3_000, true),
    },
    Case {
        name: "map-by-year",
        family: "poisson",
        formula: "cases ~ offset(log(expected)) + bym2(area, graph='map.csv') + rw1(year) + (1 | row)",
        write: map_by_year,
    },
    Case {
        name: "lattice",
        family: "poisson",
        formula: MAPPED,
        write: |simulation| mapped(simulation, 90_000, false),
    },
    Case { name: "series", family: "poisson", formula: "count ~ ar1(time)", write: series },
    Case {
        name: "crossed",
        family: "gaussian",
        formula: "y ~ x + (1 | student) + (1 | lecturer) + (1 | department)",
        write: crossed,
    },
    Case {
        name: "million",
        family: "binomial",
        formula: "y ~ x1 + x2 + x3 + x4 + x5 + (1 | person) + (1 | site)",
        write: million,
    },
    Case {
        name: "matern",
        family: "poisson",
        formula: "count ~ x + matern(east, north, resolution=1, name='field')",
        write: matern,
    },
    Case {
        name: "typeiv",
        family: "poisson",
        formula: INTERACTING,
        write: |simulation| interacting(simulation, 544, 15),
    },
    Case {
        name: "country",
        family: "poisson",
        formula: INTERACTING,
        write: |simulation| interacting(simulation, 8_100, 25),
    },
    Case {
        name: "million-areas",
        family: "poisson",
        formula: MAPPED,
        write: |simulation| mapped(simulation, 1_000_000, true),
    },
];

fn sids(simulation: &mut Simulation<'_>) -> Result<()> {
    fs::write(simulation.folder.join("data.csv"), include_str!("../../../examples/sids/data.csv"))?;
    fs::write(simulation.folder.join("sids.gal"), include_str!("../../../examples/sids/sids.gal"))
}

fn groups(simulation: &mut Simulation<'_>) -> Result<()> {
    let groups = simulation.groups(simulation.scaled(60), 0.5);
    simulation.table(["count", "x", "group"], simulation.scaled(240), |draw, _| {
        let (x, (group, effect), frailty) = (draw.normal(1.0), draw.member(&groups), draw.normal(0.4));
        [draw.count(1.5 + 0.3 * x + effect + frailty), x, group]
    })
}

fn season(simulation: &mut Simulation<'_>) -> Result<()> {
    let days = simulation.scaled(365);
    simulation.table(["rain", "day"], 2 * days, |draw, row| {
        [draw.binary((TAU * row as f64 / days as f64).sin() - 1.0), (row % days) as f64]
    })
}

fn mapped(simulation: &mut Simulation<'_>, areas: usize, irregular: bool) -> Result<()> {
    let risks = simulation.map(areas, irregular)?;
    simulation.table(["cases", "expected", "x", "area"], risks.len(), |draw, area| {
        let x = draw.normal(1.0);
        let (cases, expected) = draw.cases(0.2 * x + risks[area]);
        [cases, expected, x, area as f64]
    })
}

fn map_by_year(simulation: &mut Simulation<'_>) -> Result<()> {
    let (risks, mut trend) = (simulation.map(3_000, true)?, 0.0);
    simulation.table(["cases", "expected", "area", "year", "row"], 10 * risks.len(), |draw, row| {
        let (year, area, noise) = (row / risks.len(), row % risks.len(), draw.normal(0.1));
        if area == 0 {
            trend += draw.normal(0.05);
        }
        let (cases, expected) = draw.cases(risks[area] + trend + noise);
        [cases, expected, area as f64, year as f64, row as f64]
    })
}

/// Each year adds a new surface to the risks, which is a type IV interaction.
fn interacting(simulation: &mut Simulation<'_>, areas: usize, years: usize) -> Result<()> {
    let (mut risks, mut trend) = (simulation.map(areas, true)?, 0.0);
    simulation.table(["cases", "expected", "area", "year"], years * risks.len(), |draw, row| {
        let (year, area) = (row / risks.len(), row % risks.len());
        if area == 0 {
            trend += draw.normal(0.05);
            draw.add_surface(&mut risks, 0.08);
        }
        let (cases, expected) = draw.cases(risks[area] + trend);
        [cases, expected, area as f64, year as f64]
    })
}

/// With nodes 1 apart, a square of side 130 and its margin take about 25,000 of them.
fn matern(simulation: &mut Simulation<'_>) -> Result<()> {
    let (side, field) = ((simulation.scaled(130 * 130) as f64).sqrt(), simulation.matern(0.6, 15.0));
    simulation.table(["count", "x", "east", "north"], simulation.scaled(20_000), |draw, _| {
        let (x, east, north) = (draw.normal(1.0), draw.uniform(side), draw.uniform(side));
        [draw.count(1.0 + 0.3 * x + field(east, north)), x, east, north]
    })
}

fn series(simulation: &mut Simulation<'_>) -> Result<()> {
    let (sd, rho) = (0.6, 0.9);
    let mut level = simulation.normal(sd);
    simulation.table(["count", "time"], simulation.scaled(100_000), |draw, time| {
        level = rho * level + draw.normal(sd * f64::sqrt(1.0 - rho * rho));
        [draw.count(1.5 + level), time as f64]
    })
}

fn crossed(simulation: &mut Simulation<'_>) -> Result<()> {
    let groups = [(simulation.scaled(2_972), 0.33), (simulation.scaled(1_128), 0.5), (14, 0.1)]
        .map(|(levels, sd)| simulation.groups(levels, sd));
    simulation.table(["y", "x", "student", "lecturer", "department"], simulation.scaled(73_421), |draw, _| {
        let [(student, a), (lecturer, b), (department, c)] =
            groups.each_ref().map(|groups| draw.member(groups));
        let x = draw.binary(0.0);
        [3.0 - 0.1 * x + a + b + c + draw.normal(1.2), x, student, lecturer, department]
    })
}

fn million(simulation: &mut Simulation<'_>) -> Result<()> {
    let groups =
        [(10_000, 0.8), (200, 0.4)].map(|(levels, sd)| simulation.groups(simulation.scaled(levels), sd));
    let header = ["y", "x1", "x2", "x3", "x4", "x5", "person", "site"];
    simulation.table(header, simulation.scaled(1_000_000), |draw, _| {
        let [(person, a), (site, b)] = groups.each_ref().map(|groups| draw.member(groups));
        let [x1, x2, x3, x4, x5] = [1.0; 5].map(|sd| draw.normal(sd));
        [draw.binary(0.4 * (x5 - x1) + 0.2 * (x4 - x2) + a + b - 1.0), x1, x2, x3, x4, x5, person, site]
    })
}
