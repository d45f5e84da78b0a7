//! The peers that are R packages. Each has a script of models, which `peer.R` runs.

use std::fs;
use std::io::Result;
use std::path::Path;

use super::{Arguments, side_by_side};
use crate::cases::chosen;
use crate::measure::{Measurement, Run, placate, rounded, unfinished};

pub struct Package {
    pub name: &'static str,
    models: &'static str,
}

pub const PACKAGES: [Package; 4] = [
    Package { name: "R-INLA", models: include_str!("../../scripts/inla.R") },
    Package { name: "lme4", models: include_str!("../../scripts/lme4.R") },
    Package { name: "glmmTMB", models: include_str!("../../scripts/glmmtmb.R") },
    Package { name: "mgcv", models: include_str!("../../scripts/mgcv.R") },
];

const NOTES: &str = "\
placate's time is its whole process. A peer's is one call, with R started and the data read, and R-INLA's \
engine is the part of that spent in its C program. Memory is that of the largest process, which may be R. \
R-INLA has placate's priors on the hyperparameters and its own wide ones on the coefficients, and both give \
posterior medians. lme4, glmmTMB and mgcv give point estimates, with no priors.";

impl Package {
    /// With no more arguments this prints the package's version, and then the cases that it can fit.
    fn script<'a>(&self, folder: &'a Path) -> Result<Run<'a>> {
        fs::write(folder.join("peer.R"), include_str!("../../scripts/peer.R"))?;
        fs::write(folder.join("models.R"), self.models)?;
        Ok(Run::new("Rscript", folder).with(["peer.R"]))
    }
}

pub fn compare(arguments: &Arguments) -> Result<()> {
    let mut present = Vec::new();
    for package in PACKAGES.iter().filter(|package| arguments.wants(package.name)) {
        match package.script(tempfile::tempdir()?.path())?.once() {
            Ok(found) => {
                let (version, cases) = found.output.split_once('\n').unwrap_or_default();
                println!("- {} {version}", package.name);
                present.push((package, cases.to_owned()));
            }
            Err(_) => println!("- {} is skipped: Rscript cannot load it", package.name),
        }
    }
    if present.is_empty() {
        return Ok(());
    }
    println!(
        "\n| Case | Rows | placate (s) | Its MB | Peer | Peer (s) | Ratio | Engine (s) | Ratio | Peer's MB | Ratio \
        | placate's estimates / the peer's |\n|---|--:|--:|--:|---|--:|--:|--:|--:|--:|--:|---|"
    );
    for case in chosen(&arguments.names) {
        let able: Vec<_> =
            present.iter().filter(|peer| peer.1.lines().any(|name| name == case.name)).collect();
        if able.is_empty() {
            continue;
        }
        let folder = tempfile::tempdir()?;
        let (folder, limit) = (folder.path(), arguments.limit);
        let start = format!("| {} | {}", case.name, case.simulate(folder, arguments.data)?);
        let ours = match case.fit(folder)?.within(limit).median(arguments.repeats) {
            Ok(ours) => ours,
            Err(error) => {
                println!("{start} | {} |", unfinished(&error));
                continue;
            }
        };
        let start = format!("{start} | {} | {:.0}", rounded(ours.seconds), ours.megabytes);
        for (package, _) in able {
            let theirs = package.script(folder)?.with([case.name]).with([placate()?.display()]).within(limit);
            let cells = theirs.once().and_then(|theirs| cells(folder, &ours, &theirs));
            println!("{start} | {} | {} |", package.name, cells.unwrap_or_else(|error| unfinished(&error)));
        }
    }
    println!("\n{NOTES}");
    Ok(())
}

fn cells(folder: &Path, ours: &Measurement, theirs: &Measurement) -> Result<String> {
    let with_ratio = |theirs: f64, ours: f64| format!("{} | {}", rounded(theirs), rounded(theirs / ours));
    let estimates = theirs.reported().filter(|(name, _)| !["seconds", "engine"].contains(name));
    Ok([
        with_ratio(theirs.value("seconds")?, ours.seconds),
        theirs.value("engine").map_or("|".to_owned(), |engine| with_ratio(engine, ours.seconds)),
        with_ratio(theirs.megabytes, ours.megabytes),
        side_by_side(folder, estimates)?,
    ]
    .join(" | "))
}
