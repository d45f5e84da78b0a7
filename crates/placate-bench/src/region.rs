//! `placate-bench region`: simulates `examples/region/cases.csv` on the map of North Carolina.

use std::io::{Error, Result, Write};
use std::path::Path;

use serde_json::Value;

use crate::simulate::Simulation;

/// Each age group, its share of the population, and its yearly cases per 100,000.
const AGES: [(&str, f64, f64); 4] =
    [("0-24", 0.31, 4.0), ("25-44", 0.26, 18.0), ("45-64", 0.26, 75.0), ("65+", 0.17, 240.0)];
/// Each year, and its log relative risk.
const YEARS: [(i32, f64); 5] = [(2019, -0.12), (2020, -0.08), (2021, 0.02), (2022, 0.06), (2023, 0.12)];
/// The longitude, latitude, width in degrees and log relative risk of each bump in the risk.
const BUMPS: [[f64; 4]; 3] = [[-77.4, 36.1, 0.8, 0.5], [-79.2, 34.7, 0.5, 0.4], [-82.4, 35.6, 1.0, -0.35]];

#[derive(clap::Args)]
pub struct Arguments {
    /// Seeds the simulated data
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let map: Value = serde_json::from_str(include_str!("../../../examples/sids/sids.geojson"))?;
    let mut simulation = Simulation::new(Path::new(""), 1.0, arguments.seed);
    let mut out = std::io::stdout().lock();
    writeln!(out, "Simulated cases by county and age group: not real data,,,,,\n,,,,,")?;
    writeln!(out, "county,fips,year,age,cases,population")?;
    for feature in map["features"].as_array().into_iter().flatten() {
        let County { name, fips, centre: [east, north], people } =
            County::new(feature).ok_or_else(|| Error::other("the example's map and data do not match"))?;
        let bump = |[x, y, width, height]: [f64; 4]| {
            height * (-0.5 * ((east - x).hypot(north - y) / width).powi(2)).exp()
        };
        let risk = BUMPS.map(bump).iter().sum::<f64>() + simulation.normal(0.08);
        // Small counties are older, so crude rates mislead.
        let ageing = -0.08 * (people / 6e4).ln() + simulation.normal(0.05);
        let (growth, trend) = (0.008 + simulation.normal(0.006), simulation.normal(0.03));
        for (year, level) in YEARS {
            let time = f64::from(year - 2021);
            for ((age, share, rate), seniority) in AGES.into_iter().zip([-1.0, -0.5, 0.5, 1.5]) {
                let population = (people * share * (ageing * seniority + growth * time).exp()).round();
                let cases = simulation.count((population * rate / 1e5).ln() + risk + level + trend * time);
                writeln!(out, "{name},{fips},{year},{age},{cases},{population}")?;
            }
        }
    }
    Ok(())
}

struct County<'a> {
    name: &'a str,
    fips: &'a str,
    centre: [f64; 2],
    people: f64,
}

impl<'a> County<'a> {
    fn new(feature: &'a Value) -> Option<Self> {
        let (name, fips) = (feature["properties"]["NAME"].as_str()?, feature["properties"]["FIPS"].as_str()?);
        let ring = feature["geometry"]["coordinates"][0][0].as_array()?;
        let mean = |axis: usize| {
            ring.iter().filter_map(|point| point[axis].as_f64()).sum::<f64>() / ring.len() as f64
        };
        // Expected infant deaths follow births, and so give each county a plausible size.
        let row =
            include_str!("../../../examples/sids/data.csv").lines().find(|row| row.starts_with(fips))?;
        let people = 12_000.0 * row.split(',').nth(2)?.parse::<f64>().ok()?;
        Some(Self { name, fips, centre: [mean(0), mean(1)], people })
    }
}
