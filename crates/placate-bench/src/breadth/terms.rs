//! Each example in the registry of terms, on counts that vary with the columns that it names.

use std::fs;
use std::io::Result;

use super::Input;
use crate::cases::fit;
use crate::simulate::Simulation;

pub fn inputs() -> Vec<Input> {
    placate::terms().into_iter().map(|(_, example)| input(example)).collect()
}

fn input(example: &'static str) -> Input {
    // The examples are written for small data in memory.
    let term = example
        .replace("nodes=60", "resolution=1")
        .replace("graph='map'", "graph='map.csv'")
        .replace("precision='map'", "precision='precision.csv'");
    let is_costly = is_product(example) || ["matern", "by"].iter().any(|word| has(example, word));
    let sizes = [500, if is_costly { 2_000 } else { 10_000 }];
    Input::new("rows", sizes, move |simulation, rows| write(example, simulation, rows))
        .job(format!("term `{term}`"), &fit(&format!("count ~ dose + {term}"), "poisson"))
}

fn has(example: &str, word: &str) -> bool {
    example.split(|c: char| !c.is_alphanumeric()).any(|own| own == word)
}

fn is_product(example: &str) -> bool {
    example.contains("):")
}

/// The numbers of groups, areas and times, which grow with the rows. A column that is not named has one level.
fn levels(example: &str, rows: usize) -> [usize; 3] {
    let levels = if is_product(example) {
        [rows / 10, rows / 10, 10]
    } else if has(example, "group") && has(example, "time") {
        [(rows / 4).isqrt(); 3]
    } else {
        [rows / 20, rows / if has(example, "by") { 50 } else { 4 }, rows / 5]
    };
    std::array::from_fn(|k| if has(example, ["group", "area", "time"][k]) { levels[k] } else { 1 })
}

fn write(example: &str, simulation: &mut Simulation<'_>, rows: usize) -> Result<()> {
    let [groups, areas, times] = levels(example, rows);
    let weight = |column| f64::from(has(example, column));
    let groups: Vec<[f64; 2]> = (0..groups).map(|_| [0.4, 0.2].map(|sd| simulation.normal(sd))).collect();
    let risks = if areas > 1 { simulation.map(areas, true)? } else { vec![0.0] };
    if has(example, "precision") {
        write_laplacian(simulation, risks.len())?;
    }
    // Space is a square with four rows to each unit of area. Time and `east` alone are lines through the field.
    let (side, field) =
        (if has(example, "north") { (rows as f64 / 4.0).sqrt() } else { 1.0 }, simulation.matern(0.4, 15.0));
    let trend: Vec<f64> = (0..times).map(|time| field(time as f64 / 2.0, -100.0)).collect();
    simulation.table(["count", "dose", "x", "group", "area", "time", "east", "north"], rows, |draw, row| {
        let (time, [dose, x]) = (row % times, [1.0; 2].map(|sd| draw.normal(sd)));
        let (group, area) = (row / times % groups.len(), row / times % risks.len());
        let [east, north] = [side; 2].map(|side| draw.uniform(side));
        let place = if has(example, "north") {
            field(east, north)
        } else {
            weight("east") * 0.5 * (6.0 * east).sin()
        };
        let slope = weight("x") * (groups[group][1] + 0.5 * trend[time]);
        let over_time = (1.0 - weight("x")) * trend[time];
        let eta = 1.5 + 0.2 * dose + slope * x + groups[group][0] + risks[area] + over_time + place;
        [draw.count(eta), dose, x, group as f64, area as f64, time as f64, east, north]
    })
}

/// Writes `precision.csv`, the Laplacian of `map.csv` with a little added to its diagonal.
fn write_laplacian(simulation: &Simulation<'_>, areas: usize) -> Result<()> {
    let (mut diagonal, mut text) = (vec![0.1; areas], String::from("i,j,value\n"));
    for edge in csv::Reader::from_path(simulation.folder.join("map.csv"))?.deserialize() {
        let (a, b): (usize, usize) = edge?;
        diagonal[a] += 1.0;
        diagonal[b] += 1.0;
        text += &format!("{a},{b},-1\n");
    }
    text.extend(diagonal.iter().enumerate().map(|(area, value)| format!("{area},{area},{value}\n")));
    fs::write(simulation.folder.join("precision.csv"), text)
}
