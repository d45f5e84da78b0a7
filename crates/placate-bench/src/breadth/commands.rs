//! The commands other than a plain fit.

use std::io::Result;

use super::Input;
use crate::cases::fit;
use crate::experts::panel::{Design, airport, tree};
use crate::experts::{POOL, USUAL};
use crate::graph::write_map;
use crate::measure::Run;
use crate::simulate::Simulation;

const YEARS: usize = 10;
const MAPPED: &str = "cases ~ x + offset(log(expected)) + bym2(area, graph='map.csv') + rw1(year)";

/// Arguments that have no spaces within them.
fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

pub fn inputs() -> Vec<Input> {
    let refit = |options| [&fit(MAPPED, "poisson")[..6], &words(options)].concat();
    vec![
        Input::new("rows", [500, 4_000], saved_fits)
            .job("command predict", &words("predict fit"))
            .job("command predict, exceedance", &words("predict fit --scale rate --exceed 1.2"))
            .job("command predict, later years", &words("predict fit --data later.csv"))
            .job("command predict, observations", &words("predict fit --scale observation"))
            .job("command predict, by area", &words("predict fit --data data.csv --by area"))
            .job(
                "command predict, contrasts",
                &words("predict fit --data later.csv --versus data.csv --by area"),
            )
            .job("command draws", &words("draws fit"))
            .job("command draws, 500 of all effects", &words("draws fit --effects --count 500"))
            .job("command report", &words("report fit"))
            .job("command compare", &words("compare fit simpler"))
            .job("command sensitivity", &words("sensitivity fit"))
            .job("command fit, dry run", &refit("--dry-run"))
            .job("command fit, scores", &refit("--scores")),
        Input::new("rows", [500, 1_000], mapped_years)
            .job("command fit, scores by area", &refit("--leave-out area"))
            .job("command fit, scores by nearest rows", &refit("--leave-out-nearest 5")),
        Input::new("rows", [1_000, 100_000], saved_field)
            .job("command predict, Matérn field", &words("predict fit --data new.csv")),
        Input::new("polygons", [100, 10_000], |simulation, count| {
            write_map(&simulation.folder.join("map.geojson"), count)
        })
        .job("command graph", &words("graph map.geojson --id id --out map.gal")),
        Input::new("rows", [1_000, 100_000], strata)
            .job("command expected", &words("expected --data data.csv --strata age --by area,year")),
        Input::new("areas", [100, 10_000], |simulation, areas| simulation.map(areas, true).map(drop)).job(
            "command prior, phi",
            &["prior", "P(phi < 0.5) = 2/3", "--graph", "map.csv", "--draws", "10000"],
        ),
        Input::new("experts", [10, 100], |simulation, experts| {
            Design { experts, ..USUAL }.write(simulation.folder, &airport(), false, 1).map(drop)
        })
        .job("command experts pool", &POOL),
        Input::new("nodes", [20, 100], saved_pool)
            .job("command experts query", &words("experts query pool n0 --given n9=no"))
            .job("command experts query, contributions", &words("experts query pool n0 --contributions"))
            .job("command experts report", &words("report pool")),
    ]
}

/// A map by year, and as many rows again for the years that follow.
fn mapped_years(simulation: &mut Simulation<'_>, rows: usize) -> Result<()> {
    let risks = simulation.map(rows / YEARS, true)?;
    for (file, first_year) in [("data.csv", 0), ("later.csv", YEARS)] {
        let header = ["cases", "expected", "x", "area", "year"];
        simulation.named_table(file, header, YEARS * risks.len(), |draw, row| {
            let (x, area, year) =
                (draw.normal(1.0), row % risks.len(), (first_year + row / risks.len()) as f64);
            let (cases, expected) = draw.cases(0.2 * x + risks[area] + 0.1 * (0.5 * year).sin());
            [cases, expected, x, area as f64, year]
        })?;
    }
    Ok(())
}

/// The same, with two fits.
fn saved_fits(simulation: &mut Simulation<'_>, rows: usize) -> Result<()> {
    mapped_years(simulation, rows)?;
    let simpler = fit("cases ~ x + offset(log(expected)) + (1 | area)", "poisson");
    Run::placate(simulation.folder)?.with(&simpler[..7]).with(["simpler"]).once()?;
    Run::placate(simulation.folder)?.with(fit(MAPPED, "poisson")).once().map(drop)
}

/// A field fitted at 2,000 sites, and this many new ones.
fn saved_field(simulation: &mut Simulation<'_>, rows: usize) -> Result<()> {
    let field = simulation.matern(0.6, 10.0);
    simulation.table(["count", "east", "north"], 2_000, |draw, _| {
        let (east, north) = (draw.uniform(40.0), draw.uniform(40.0));
        [draw.count(1.0 + field(east, north)), east, north]
    })?;
    simulation.named_table("new.csv", ["east", "north"], rows, |draw, _| {
        [40.0; 2].map(|side| draw.uniform(side))
    })?;
    Run::placate(simulation.folder)?
        .with(fit("count ~ matern(east, north, resolution=1)", "poisson"))
        .once()
        .map(drop)
}

/// Ten age groups for each area and year.
fn strata(simulation: &mut Simulation<'_>, rows: usize) -> Result<()> {
    simulation.table(["cases", "population", "age", "year", "area"], rows, |draw, row| {
        let (age, population) = ((row % 10) as f64, draw.count(7.0));
        [
            draw.count(population.ln() + 0.3 * age - 7.0),
            population,
            age,
            (row / 10 % YEARS) as f64,
            (row / 10 / YEARS) as f64,
        ]
    })
}

/// Ten experts' answers for every cell of a tree's tables, pooled.
fn saved_pool(simulation: &mut Simulation<'_>, nodes: usize) -> Result<()> {
    Design { experts: 10, ..USUAL }.write(simulation.folder, &tree(nodes), true, 1)?;
    Run::placate(simulation.folder)?.with(POOL).once().map(drop)
}
