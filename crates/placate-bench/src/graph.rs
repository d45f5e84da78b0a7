//! `placate-bench graph`.

use std::fs::File;
use std::io::{BufWriter, Result, Write};
use std::path::Path;

use crate::measure::Run;

/// The segments in each side of a cell.
const PIECES: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    /// The polygons of the simulated map
    #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    polygons: u32,
    /// Runs to take the median of
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,
}

pub fn run(&Arguments { polygons, repeats }: &Arguments) -> Result<()> {
    let folder = tempfile::tempdir()?;
    write_map(&folder.path().join("map.geojson"), polygons as usize)?;
    println!("| Rule | Polygons | Vertices each | 1 thread (s) | 2 threads (s) | Peak memory (MB) |");
    println!("|---|--:|--:|--:|--:|--:|");
    for rule in ["queen", "rook"] {
        let time = |threads| {
            let graph = ["graph", "map.geojson", "--id", "id", "--out", &format!("{rule}{threads}.gal")];
            Run::placate(folder.path())?
                .with(graph)
                .with(["--rule", rule, "--threads", threads])
                .median(repeats)
        };
        let (one, two) = (time("1")?, time("2")?);
        let (vertices, megabytes) = (4 * PIECES, one.megabytes.max(two.megabytes));
        println!(
            "| {rule} | {polygons} | {vertices} | {:.2} | {:.2} | {megabytes:.0} |",
            one.seconds, two.seconds
        );
    }
    Ok(())
}

/// A square lattice, bent so that no boundary is straight.
pub fn write_map(path: &Path, polygons: usize) -> Result<()> {
    let side = (polygons as f64).sqrt().ceil() as usize;
    let mut file = BufWriter::new(File::create(path)?);
    write!(file, r#"{{"type":"FeatureCollection","features":["#)?;
    for area in 0..polygons {
        let vertex = |index: usize| {
            let step = index % PIECES;
            let (x, y) =
                [(step, 0), (PIECES, step), (PIECES - step, PIECES), (0, PIECES - step)][index / PIECES % 4];
            let (x, y) = ((area % side * PIECES + x) as f64, (area / side * PIECES + y) as f64);
            format!("[{:.4},{:.4}]", x + 0.3 * (1.7 * x + 2.9 * y).sin(), y + 0.3 * (2.3 * x - 1.3 * y).sin())
        };
        let ring = (0..=4 * PIECES).map(vertex).collect::<Vec<_>>().join(",");
        let comma = if area == 0 { "" } else { "," };
        let geometry = format!(r#"{{"type":"Polygon","coordinates":[[{ring}]]}}"#);
        writeln!(file, r#"{comma}{{"type":"Feature","properties":{{"id":{area}}},"geometry":{geometry}}}"#)?;
    }
    writeln!(file, "]}}")?;
    file.flush()
}
