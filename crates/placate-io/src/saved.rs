//! Saved fits.

use std::path::Path;

use placate::{Error, Posterior, Result};

/// The file, in a fit's folder, that holds all that the other commands need.
pub(crate) const FILE: &str = "fit.placate";

/// The fit that [`write_fit`](crate::write_fit) saved in `dir`. It needs none of the original files.
///
/// # Errors
/// If there is none, it is damaged, or a newer release saved it.
pub fn read_fit(dir: &Path) -> Result<Posterior> {
    let path = if dir.is_file() { dir.to_owned() } else { dir.join(FILE) };
    let bytes = std::fs::read(&path).map_err(|cause| {
        Error::input(format!("cannot read `{}`: {}", path.display(), cause.kind()))
            .help("name a folder that `placate fit --out` wrote")
    })?;
    Posterior::from_bytes(&bytes).map_err(|error| error.within(format_args!("`{}`", path.display())))
}
