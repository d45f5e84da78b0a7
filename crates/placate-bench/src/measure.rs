//! The time and memory of a whole `placate` process.

use std::io::{Error, Result};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

pub struct Measurement {
    /// The median wall time.
    pub seconds: f64,
    /// The largest resident set. Linux counts this process's own peak too, so that must stay small.
    pub megabytes: f64,
}

/// Runs `placate` in `folder`, `repeats` times.
pub fn measure(folder: &Path, arguments: &[&str], repeats: u16) -> Result<Measurement> {
    let program = std::env::current_exe()?.with_file_name(format!("placate{}", std::env::consts::EXE_SUFFIX));
    let (mut times, mut bytes) = (Vec::new(), 0);
    for _ in 0..repeats {
        let start = Instant::now();
        let child = Command::new(&program).args(arguments).current_dir(folder).stdout(Stdio::null()).spawn();
        let missing =
            |cause| format!("cannot run {} ({cause}): build the whole workspace", program.display());
        let usage = child.map_err(|cause| Error::other(missing(cause)))?.wait4()?;
        times.push(start.elapsed().as_secs_f64());
        bytes = usage.rusage.maxrss.max(bytes);
        if !usage.status.success() {
            return Err(Error::other(format!("placate {arguments:?} ended with {}", usage.status)));
        }
    }
    times.sort_by(f64::total_cmp);
    let seconds = times[(times.len() - 1) / 2].midpoint(times[times.len() / 2]);
    Ok(Measurement { seconds, megabytes: bytes as f64 / 1e6 })
}
