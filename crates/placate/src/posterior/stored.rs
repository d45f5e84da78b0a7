//! A posterior as bytes.
//!
//! They are a signature, the format's version, a CRC-32 of the rest, and the rest in postcard's encoding.
//! That holds what the model was built from and what inference found. Loading builds the model again, and
//! fits nothing. Changing any type in [`Stored`] changes the format, and so needs a new version and a
//! migration from the old.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Estimate, Posterior};
use crate::model::Source;
use crate::{Error, Model, Result, Specification, Verdict};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    specification: Cow<'a, Specification>,
    source: Cow<'a, Source>,
    /// Shows that the model was built again as it was.
    fingerprint: [f64; 3],
    points: Cow<'a, [(f64, Vec<f64>)]>,
    estimate: Cow<'a, Estimate>,
    verdict: Cow<'a, Verdict>,
}

impl Posterior {
    /// How every saved fit begins.
    pub const SIGNATURE: &[u8] = b"placate fit\n";

    /// The whole fit, with the data and graphs that it used, and no other columns.
    pub fn to_bytes(&self) -> Vec<u8> {
        let stored = Stored {
            specification: Cow::Borrowed(&self.model.specification),
            source: Cow::Borrowed(&self.model.source),
            fingerprint: fingerprint(&self.model),
            points: Cow::Borrowed(&self.points),
            estimate: Cow::Borrowed(&self.estimate),
            verdict: Cow::Borrowed(&self.verdict),
        };
        let header = [Self::SIGNATURE, &VERSION.to_le_bytes(), &[0; 4]].concat();
        let body = header.len();
        let mut bytes = postcard::to_extend(&stored, header).expect("a vector takes any bytes");
        let checksum = crc32fast::hash(&bytes[body..]);
        bytes[body - 4..body].copy_from_slice(&checksum.to_le_bytes());
        bytes
    }

    /// The fit that [`Posterior::to_bytes`] saved.
    ///
    /// # Errors
    /// If the bytes are not a saved fit, are damaged, or come from a newer release.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = || {
            Error::input("the saved fit is cut short or damaged")
                .help("copy it again, or fit the model again")
        };
        let foreign =
            || Error::input("this is not a saved fit").help("name a folder that `placate fit --out` wrote");
        let rest = bytes
            .strip_prefix(Self::SIGNATURE)
            .ok_or_else(|| if Self::SIGNATURE.starts_with(bytes) { damaged() } else { foreign() })?;
        let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let version = u32::from_le_bytes(*version);
        if version > VERSION {
            return Err(Error::input(format!(
                "the fit was saved in format {version}, and this release reads up to {VERSION}"
            ))
            .help("upgrade placate"));
        }
        let (_, body) = rest
            .split_first_chunk()
            .filter(|(checksum, body)| u32::from_le_bytes(**checksum) == crc32fast::hash(body))
            .ok_or_else(damaged)?;
        let stored: Stored<'_> = postcard::from_bytes(body).map_err(|_| damaged())?;

        let model = stored.specification.build(&stored.source.table, &stored.source.named)?;
        let agrees = |(now, then): (f64, f64)| (now - then).abs() <= 1e-6 * (1.0 + then.abs());
        if !fingerprint(&model).into_iter().zip(stored.fingerprint).all(agrees)
            || stored.estimate.targets.len() != model.targets()
        {
            return Err(Error::failure("the saved fit's model could not be built again as it was")
                .help("fit the model again"));
        }
        Ok(Self::new(
            Arc::new(model),
            stored.points.into_owned(),
            stored.estimate.into_owned(),
            stored.verdict.into_owned(),
        ))
    }
}

fn fingerprint(model: &Model) -> [f64; 3] {
    let theta = model.hypers.values(&vec![0.5; model.hypers.free().count()]);
    [
        model.pattern.size() as f64,
        model.prior.at(&theta).ln_det,
        model.offsets.iter().map(|offset| offset.abs()).sum(),
    ]
}
