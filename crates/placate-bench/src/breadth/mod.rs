//! `placate-bench breadth`: every family, term and command on a small input, a large one, and ten times that.

mod commands;
mod families;
mod shapes;
mod terms;

use std::fs;
use std::io::{Error, ErrorKind, Result};
use std::path::{Path, PathBuf};

use crate::measure::{Measurement, Run, rounded, unfinished};
use crate::simulate::{Data, Simulation};

#[derive(clap::Args)]
pub struct Arguments {
    /// Run only the jobs whose names contain one of these, such as `family`, `term`, `shape` or `command`
    names: Vec<String>,
    #[command(flatten)]
    data: Data,
    /// What does the jobs. For a package, the time is that of its call, and the memory the interpreter's
    #[arg(long, value_enum, default_value_t = Front::Command)]
    through: Front,
    /// Stop any run after this long, and leave out that job's larger sizes
    #[arg(long, value_name = "SECONDS", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Keep the inputs in this folder, and print each run's command on standard error
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Front {
    /// The `placate` beside this program
    Command,
    /// The package in the `python3` on the path
    Python,
    /// The package in the `Rscript` on the path
    R,
}

impl Front {
    /// A program that takes the command's arguments.
    fn program(self, folder: &Path) -> Result<Run<'_>> {
        let (interpreter, file, script) = match self {
            Self::Command => return Run::placate(folder),
            Self::Python => ("python3", "breadth.py", include_str!("../../scripts/breadth.py")),
            Self::R => ("Rscript", "breadth.R", include_str!("../../scripts/breadth.R")),
        };
        fs::write(folder.join(file), script)?;
        Ok(Run::new(interpreter, folder).with([file]))
    }
}

/// Writes an input of some size.
type Write = dyn Fn(&mut Simulation<'_>, usize) -> Result<()>;

/// Files that can be written at any size, and the jobs to time on them.
struct Input {
    /// What the size counts.
    unit: &'static str,
    /// The small size and the large one.
    sizes: [usize; 2],
    write: Box<Write>,
    jobs: Vec<Job>,
}

struct Job {
    name: String,
    /// Those of the `placate` command.
    arguments: Vec<String>,
}

impl Input {
    fn new(
        unit: &'static str,
        sizes: [usize; 2],
        write: impl Fn(&mut Simulation<'_>, usize) -> Result<()> + 'static,
    ) -> Self {
        Self { unit, sizes, write: Box::new(write), jobs: Vec::new() }
    }

    fn job(mut self, name: impl Into<String>, arguments: &[&str]) -> Self {
        self.jobs
            .push(Job { name: name.into(), arguments: arguments.iter().map(ToString::to_string).collect() });
        self
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { names, data: Data { scale, seed }, keep, .. } = arguments;
    let mut inputs: Vec<Input> = [families::inputs(), terms::inputs(), shapes::inputs(), commands::inputs()]
        .into_iter()
        .flatten()
        .collect();
    let is_known =
        |name: &&String| inputs.iter().flat_map(|input| &input.jobs).any(|job| job.name.contains(*name));
    if let Some(name) = names.iter().find(|name| !is_known(name)) {
        return Err(Error::other(format!(
            "no job's name contains `{name}`: try family, term, shape or command"
        )));
    }
    for input in &mut inputs {
        input.jobs.retain(|job| names.is_empty() || names.iter().any(|name| job.name.contains(name)));
    }
    println!(
        "| Job | Small, large | Small (s) | Large (s) | 10 × large (s) | Growth | Large (MB) | 10 × large (MB) | Growth \
        | Notes |\n|---|---|--:|--:|--:|--:|--:|--:|--:|---|"
    );
    let mut failures = 0;
    for (index, input) in inputs.iter().enumerate().filter(|input| !input.1.jobs.is_empty()) {
        let temporary = tempfile::tempdir()?;
        let [small, large] = input.sizes.map(|size| ((size as f64 * scale) as usize).max(input.sizes[0] / 2));
        let mut folders = Vec::new();
        for size in [small, large, 10 * large] {
            let folder = keep.as_deref().unwrap_or(temporary.path()).join(format!("{index}-{size}"));
            fs::create_dir_all(&folder)?;
            (input.write)(&mut Simulation::new(&folder, 1.0, *seed), size)?;
            folders.push(folder);
        }
        for job in &input.jobs {
            let mut runs = Vec::new();
            for folder in &folders {
                if runs.iter().all(Result::is_ok) {
                    runs.push(arguments.time(job, folder));
                }
            }
            failures +=
                runs.iter().filter(|run| matches!(run, Err(e) if e.kind() != ErrorKind::TimedOut)).count();
            println!(
                "| {} | {small}, {large} {} | {} |",
                job.name.replace('|', "\\|"),
                input.unit,
                cells(&runs)
            );
        }
    }
    if failures == 0 { Ok(()) } else { Err(Error::other(format!("{failures} of the runs failed"))) }
}

impl Arguments {
    fn time(&self, job: &Job, folder: &Path) -> Result<Measurement> {
        let run = self.through.program(folder)?.with(&job.arguments).within(self.limit);
        if self.keep.is_some() {
            eprintln!("{run}");
        }
        let whole = run.once()?;
        let seconds = if self.through == Front::Command { whole.seconds } else { whole.value("seconds")? };
        Ok(Measurement { seconds, ..whole })
    }
}

fn cells(runs: &[Result<Measurement>]) -> String {
    let [large, largest] = [1, 2].map(|size| runs.get(size)?.as_ref().ok());
    let growth =
        |of: fn(&Measurement) -> f64| large.zip(largest).map(|(a, b)| format!("{:.1}", of(b) / of(a)));
    let times =
        (0..3).map(|size| Some(runs.get(size)?.as_ref().map_or_else(unfinished, |run| rounded(run.seconds))));
    let memory = [large, largest].map(|run| run.map(|run| format!("{:.0}", run.megabytes)));
    let cells = times.chain([growth(|run| run.seconds)]).chain(memory).chain([growth(|run| run.megabytes)]);
    cells.map(Option::unwrap_or_default).chain([notes(runs)]).collect::<Vec<_>>().join(" | ")
}

/// The sizes at which a fit's verdict tells of an exact method, or of doubt.
fn notes(runs: &[Result<Measurement>]) -> String {
    let note = |word: &str| {
        let found = runs.iter().zip(["small", "large", "10 × large"]);
        let found = found.filter(|(run, _)| run.as_ref().is_ok_and(|run| run.output.contains(word)));
        let sizes: Vec<&str> = found.map(|pair| pair.1).collect();
        (!sizes.is_empty()).then(|| format!("{word}: {}", sizes.join(", ")))
    };
    ["quadrature", "NUTS", "NOT RELIABLE"].into_iter().filter_map(note).collect::<Vec<_>>().join("; ")
}
