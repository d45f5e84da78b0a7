//! `placate report`.

use std::path::PathBuf;

use placate::Result;
use placate_experts::Beliefs;
use placate_io::{Document, check_report_folder, write_documents};
use placate_report::{Report, Settings};

use crate::print;

/// How a plot that may be replaced is told from someone else's file.
const SVG_SIGNATURE: &[u8] = b"<!-- placate report -->\n";

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder that `placate fit --out` or `placate experts pool --out` wrote; it gains report.html
    dir: PathBuf,
    /// Also save each plot in this folder, as SVG
    #[arg(long, value_name = "FOLDER")]
    svg: Option<PathBuf>,
    /// Map the probability of exceeding this [default: 1 for relative risks, else the median rate]
    #[arg(long, value_name = "C", allow_hyphen_values = true)]
    exceed: Option<f64>,
}

pub fn run(Arguments { dir, svg, exceed }: Arguments) -> Result<()> {
    let posterior = crate::load(&dir)?;
    check_report_folder(&dir)?;
    placate_front::announce("making the report", posterior.model().size());
    let beliefs = Beliefs::load(&dir).ok().filter(|_| posterior.model().data().column("expert").is_ok());
    let report = match &beliefs {
        Some(beliefs) => Report::of_beliefs(beliefs, &posterior)?,
        None => Report::of_fit(&posterior, Settings { exceed, scores: None })?,
    };
    if let Some(folder) = svg {
        let plots = report.svgs();
        let documents: Vec<_> = plots
            .iter()
            .map(|(file, svg)| Document { file, signature: SVG_SIGNATURE, body: svg.as_bytes() })
            .collect();
        write_documents(&folder, &documents)?;
    }
    let html = report.html();
    let page = Document::report(&html);
    // The report that pooling wrote says more than one made from its folder can.
    if !(beliefs.is_some() && dir.join(page.file).exists()) {
        write_documents(&dir, &[page])?;
    }
    print(&format!("{}\n", dir.join(page.file).display()))
}
