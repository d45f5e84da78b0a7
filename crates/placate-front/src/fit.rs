//! A fit's tables, scores, report and folder.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use placate::data::{Column, Table};
use placate::{
    Criterion, Error, HeldOut, LeaveOut, Options, Posterior, Result, Route, Scores, Specification,
};
use placate_io::{Document, Frame, read_fit, with_fit_sheets, write_documents, write_fit_with};
use placate_report::{Report, Settings};

use crate::wait::extent_of_data;
use crate::watch::{announce, begin};
use crate::{Graphs, Model, summary};

/// A fitted model. It has the methods of [`Posterior`] too.
#[derive(Clone)]
pub struct Fit(pub(crate) Arc<Posterior>);

impl From<Posterior> for Fit {
    fn from(posterior: Posterior) -> Self {
        Self(Arc::new(posterior))
    }
}

impl Deref for Fit {
    type Target = Posterior;

    fn deref(&self) -> &Posterior {
        &self.0
    }
}

impl Fit {
    /// Builds a model and fits it.
    ///
    /// # Errors
    /// As for [`Specification::fit`].
    pub fn new(
        specification: &Specification,
        table: &Table,
        graphs: &Graphs,
        options: Options<'_>,
    ) -> Result<Self> {
        begin("fitting", extent_of_data(table));
        specification.fit(table, graphs, options).map(Self::from)
    }

    /// The fit that any front end saved in `dir`.
    ///
    /// # Errors
    /// As for [`read_fit`].
    pub fn load(dir: &Path) -> Result<Self> {
        begin("opening the fit", String::new());
        read_fit(dir).map(Self::from)
    }

    /// The fit that [`Posterior::to_bytes`] gave.
    ///
    /// # Errors
    /// As for [`Posterior::from_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Posterior::from_bytes(bytes).map(Self::from)
    }

    /// Writes the tables, the fit itself and perhaps its report in `dir`.
    ///
    /// # Errors
    /// As for [`write_fit_with`], or if the report cannot be made. That does not cost the fit.
    pub fn save(&self, dir: &Path, scores: Option<&Scores>, report: bool) -> Result<()> {
        self.announce(if report { "saving the fit and its report" } else { "saving the fit" });
        let settings = Settings { scores, ..Settings::default() };
        let report = report.then(|| Report::of_fit(self, settings).map(|report| report.html()));
        let page = report.as_ref().and_then(|html| html.as_deref().ok()).map(Document::report);
        write_fit_with(dir, self, scores, &[], page.as_slice())?;
        report.transpose().map(drop).map_err(|error| error.within("the fit is saved, but not its report"))
    }

    pub(crate) fn announce(&self, task: &'static str) {
        announce(task, self.0.model().size());
    }

    /// The model that was fitted.
    pub fn model(&self) -> Model {
        Model(self.0.model().clone())
    }

    /// The fixed effects and then the hyperparameters, as in `parameters.csv`.
    pub fn parameters(&self) -> Frame {
        with_fit_sheets(self, None, |[parameters, ..]| parameters.into())
    }

    /// Each row's linear predictor, as in `predictor.csv`.
    pub fn predictor(&self) -> Frame {
        with_fit_sheets(self, None, |[.., predictor, _]| predictor.into())
    }

    /// Each row's scores, as in `scores.csv`.
    pub fn score_rows(&self, scores: &Scores) -> Frame {
        with_fit_sheets(self, Some(scores), |[.., scores]| scores.into())
    }

    /// The posterior, every prior in words, and the verdict.
    pub fn summary(&self, scores: Option<&Scores>) -> String {
        summary::of_fit(self, scores)
    }

    /// The method that gave the posterior: `laplace`, `quadrature` or `mcmc`.
    pub fn method(&self) -> &'static str {
        match self.verdict().route {
            Route::Approximation => "laplace",
            Route::Corrected => "corrected",
            Route::Quadrature => "quadrature",
            Route::Mcmc(_) => "mcmc",
        }
    }

    /// A hyperparameter's prior probability of being at most each `x`, if it has a prior of its own.
    pub fn prior_cdf(&self, parameter: &str, x: &[f64]) -> Option<Vec<f64>> {
        x.iter().map(|&x| self.0.model().prior_cdf(parameter, x)).collect()
    }

    /// Scores each row when it is left out: alone, and with those that share its value of `leave_out` or
    /// with its `nearest`.
    ///
    /// # Errors
    /// If both are given, `leave_out` has other rows than the data, or as for [`Posterior::scores`].
    pub fn scores(&self, leave_out: Option<&Column>, nearest: Option<usize>) -> Result<Scores> {
        self.announce("scoring");
        let rows = self.0.model().data().rows();
        match (leave_out, nearest) {
            (Some(_), Some(_)) => {
                Err(Error::input("rows are left out by a column or by nearness, and not by both")
                    .help("give one of the two"))
            }
            (Some(column), _) if column.rows() != rows => Err(Error::input(format!(
                "`{}` has {} rows, but the data has {rows}",
                column.name(),
                column.rows()
            ))
            .help("give each row of the data a group")),
            _ => self.0.scores(leave_out.map(LeaveOut::Sharing).or(nearest.map(LeaveOut::Nearest))),
        }
    }

    /// The report, as a whole HTML page. Its maps give the probability of exceeding `exceed`.
    ///
    /// # Errors
    /// As for [`Report::of_fit`].
    pub fn report(&self, exceed: Option<f64>) -> Result<String> {
        self.announce("making the report");
        Report::of_fit(self, Settings { exceed, scores: None }).map(|report| page(&report))
    }
}

pub(crate) fn page(report: &Report) -> String {
    String::from_utf8_lossy(Document::report("").signature).into_owned() + &report.html()
}

/// Writes a whole page from [`Fit::report`] or [`Pool::report`](crate::Pool::report).
///
/// # Errors
/// If that would replace anything but an earlier report, or writing fails.
pub fn write_report(path: &Path, html: &str) -> Result<()> {
    let (file, dir) =
        path.file_name().and_then(|name| name.to_str()).zip(path.parent()).ok_or_else(|| {
            Error::input(format!("`{}` is not a file's name", path.display()))
                .help("give one such as `report.html`")
        })?;
    let Document { signature, body, .. } = Document::report(html);
    write_documents(dir, &[Document { file, signature, body: body.strip_prefix(signature).unwrap_or(body) }])
}

/// WAIC and DIC with their effective parameters, and the log scores of rows left out with their standard errors.
pub fn score_totals(scores: &Scores) -> Frame {
    let criterion = |name, own: &Criterion| (name, [own.value, f64::NAN, own.parameters]);
    let held_out = |name, (total, error): (f64, f64)| (name, [total, error, f64::NAN]);
    let mut rows = vec![
        criterion("waic", &scores.waic),
        criterion("dic", &scores.dic),
        held_out("loo", HeldOut::total(&scores.leave_one_out)),
    ];
    rows.extend(scores.leave_group_out.as_deref().map(|rows| held_out("lgo", HeldOut::total(rows))));
    Frame::new(&["score", "value", "se", "parameters"], rows.len(), |row, record| {
        record.text(rows[row].0).numbers(rows[row].1);
    })
}
