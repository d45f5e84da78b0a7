//! The time and memory of a whole process.

use std::fmt;
use std::fs::File;
use std::io::{Error, ErrorKind, Read, Result, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

/// The status with which GNU `timeout` says that it stopped its program.
const TIMED_OUT: i32 = 124;
/// How many bytes are kept from the end of a program's output.
const KEPT: u64 = 1 << 20;

pub struct Measurement {
    /// The wall time.
    pub seconds: f64,
    /// The largest resident set of any one process. Linux counts this process's own peak too, so that must
    /// stay small.
    pub megabytes: f64,
    /// The end of the standard output, and then that of the standard error.
    pub output: String,
}

/// A program to run in a folder.
pub struct Run<'a> {
    program: PathBuf,
    arguments: Vec<String>,
    folder: &'a Path,
    limit: Option<u32>,
}

/// The `placate` that lies beside this program.
pub fn placate() -> Result<PathBuf> {
    let path = std::env::current_exe()?.with_file_name(format!("placate{}", std::env::consts::EXE_SUFFIX));
    let missing = Error::other(format!("there is no {}: build the whole workspace", path.display()));
    path.is_file().then_some(path).ok_or(missing)
}

impl<'a> Run<'a> {
    pub fn new(program: impl Into<PathBuf>, folder: &'a Path) -> Self {
        Self { program: program.into(), arguments: Vec::new(), folder, limit: None }
    }

    pub fn placate(folder: &'a Path) -> Result<Self> {
        Ok(Self::new(placate()?, folder))
    }

    pub fn with(mut self, arguments: impl IntoIterator<Item = impl ToString>) -> Self {
        self.arguments.extend(arguments.into_iter().map(|argument| argument.to_string()));
        self
    }

    /// Stops the program and its children after this long, with an error of the kind `TimedOut`.
    pub fn within(self, seconds: u32) -> Self {
        Self { limit: Some(seconds), ..self }
    }

    pub fn once(&self) -> Result<Measurement> {
        let mut command = Command::new(self.limit.map_or(&*self.program, |_| Path::new("timeout")));
        if let Some(seconds) = self.limit {
            command.arg(seconds.to_string()).arg(&self.program);
        }
        let (output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        command.args(&self.arguments).current_dir(self.folder).stdin(Stdio::null());
        command.stdout(output.try_clone()?).stderr(errors.try_clone()?);
        let start = Instant::now();
        let child = command.spawn();
        let unable =
            |cause| Error::other(format!("cannot run {} ({cause})", command.get_program().display()));
        let usage = child.map_err(unable)?.wait4()?;
        let (seconds, megabytes) = (start.elapsed().as_secs_f64(), usage.rusage.maxrss as f64 / 1e6);
        match (usage.status.code(), self.limit) {
            (Some(0), _) => {
                Ok(Measurement { seconds, megabytes, output: end_of(output)? + &end_of(errors)? })
            }
            (Some(TIMED_OUT), Some(limit)) => Err(Error::new(ErrorKind::TimedOut, format!("over {limit}"))),
            _ => Err(Error::other(format!("{self} ended with {}\n{}", usage.status, end_of(errors)?.trim()))),
        }
    }

    /// The run whose time is the median, or the slower of the middle two.
    pub fn median(&self, repeats: u16) -> Result<Measurement> {
        let mut runs = (0..repeats).map(|_| self.once()).collect::<Result<Vec<_>>>()?;
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Ok(runs.swap_remove(runs.len() / 2))
    }
}

/// The command as one would type it. No argument here has a character that is special within double quotes.
impl fmt::Display for Run<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cd \"{}\" && \"{}\"", self.folder.display(), self.program.display())?;
        self.arguments.iter().try_for_each(|argument| {
            let plain = argument.chars().all(|c| c.is_alphanumeric() || "-_./=,".contains(c));
            if plain { write!(f, " {argument}") } else { write!(f, " \"{argument}\"") }
        })
    }
}

fn end_of(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(KEPT)))?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl Measurement {
    /// The numbers that a script printed, each on a line as `name = value`.
    pub fn reported(&self) -> impl Iterator<Item = (&str, f64)> {
        let pairs = self.output.lines().filter_map(|line| line.split_once(" = "));
        pairs.filter_map(|(name, value)| Some((name, value.trim().parse().ok()?)))
    }

    /// The number that a script printed under this name.
    pub fn value(&self, name: &str) -> Result<f64> {
        let found = self.reported().find(|pair| pair.0 == name);
        found.map(|pair| pair.1).ok_or_else(|| Error::other(format!("the script gave no {name}")))
    }
}

/// What a table's cell says of a run that did not finish. A failure is also explained on standard error.
pub fn unfinished(error: &Error) -> String {
    if error.kind() == ErrorKind::TimedOut {
        return error.to_string();
    }
    eprintln!("{error}");
    "failed".to_owned()
}

/// Three significant digits, or all that come before the point.
pub fn rounded(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.abs().log10().floor()).clamp(0.0, 4.0) as usize)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    fn shell(script: &str) -> Run<'static> {
        Run::new("sh", Path::new(".")).with(["-c", script])
    }

    #[test]
    fn numbers_are_read_from_among_a_scripts_other_output() {
        let found = shell("echo 'Loading x = y'; echo 'area:year.sd = 1e-2'").once().unwrap();
        assert_eq!(found.reported().collect::<Vec<_>>(), [("area:year.sd", 0.01)]);
        assert!(found.value("seconds").is_err());
    }

    #[test]
    fn a_failure_is_told_from_a_run_that_was_stopped() {
        let failure = shell("echo no''thing >&2; exit 3").within(600).once().err().unwrap();
        assert!(failure.to_string().ends_with("nothing"));
        assert_eq!(unfinished(&failure), "failed");
        assert_eq!(unfinished(&shell("sleep 600").within(1).once().err().unwrap()), "over 1");
    }
}
