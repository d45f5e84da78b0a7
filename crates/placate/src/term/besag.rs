//! `besag(area)`, a scaled intrinsic autoregression, and `bym2(area)`, which mixes it with independent
//! effects: sd·(√(1 − φ)·v + √φ·u). Base models: no effect, and φ = 0.

use std::sync::Arc;

use placate_priors::{Kind, Mixing};

use super::icar::Icar;
use super::{Arguments, Field, Term};
use crate::data::Graph;
use crate::formula::Expr;
use crate::hyper::Hyper;
use crate::math::{Dual, Real, Rows};
use crate::{Error, Result, closest};

pub(super) fn besag(arguments: &Arguments<'_>) -> Result<Term> {
    let map = Map::new(arguments)?;
    let (field, hypers) = (map.icar.field(), vec![Hyper::sd(arguments.inputs.unit)]);
    let effects = Rows::identity(field.size);
    Ok(map.term(field, hypers, effects))
}

pub(super) fn bym2(arguments: &Arguments<'_>) -> Result<Term> {
    let map = Map::new(arguments)?;
    let size = map.graph.ids().len();
    let part = |sd: Dual, share: Dual| vec![sd * (share.ln() * 0.5).exp()];
    let spatial = map.icar.field().driven_by(move |theta| part(theta[0], theta[1]));
    let independent = Field::independent(size).driven_by(move |theta| part(theta[0], -theta[1] + 1.0));
    let mixing = Kind::Mixing(Arc::new(Mixing::interpolate(&map.icar)));
    let hypers = vec![Hyper::sd(arguments.inputs.unit), Hyper::new("phi", mixing, 0.5)];
    let effects = (0..size).map(|area| [(area, 1.0), (size + area, 1.0)]).collect();
    Ok(map.term(spatial.beside(independent), hypers, effects))
}

/// A graph joined to the data.
struct Map {
    graph: Arc<Graph>,
    icar: Icar,
    area_of_row: Vec<u32>,
    fitted: usize,
}

impl Map {
    fn new(arguments: &Arguments<'_>) -> Result<Self> {
        let [column] = arguments.columns()?;
        let graph = arguments.graph(&arguments.levels(column)?.0)?;
        let area_of_row = positions(arguments, column, &graph)?;
        if graph.edges().is_empty() {
            return Err(
                Error::input("no two areas of the graph are neighbours").help("use an `iid` term instead")
            );
        }
        Ok(Self { icar: Icar::new(&graph)?, graph, area_of_row, fitted: arguments.inputs.fitted })
    }

    fn term(self, field: Field, hypers: Vec<Hyper>, effects: Rows) -> Term {
        let ids = self.graph.ids();
        let list = |what: &str, areas: &[usize]| {
            const LISTED: usize = 20;
            let names: Vec<&str> = areas.iter().take(LISTED).map(|&area| ids[area].as_str()).collect();
            let more = if areas.len() > LISTED {
                format!(" and {} more", areas.len() - LISTED)
            } else {
                String::new()
            };
            (!areas.is_empty()).then(|| format!("{what}: {}{more}", names.join(", ")))
        };
        let mut seen = vec![false; ids.len()];
        self.area_of_row[..self.fitted].iter().for_each(|&area| seen[area as usize] = true);
        let parts = self.icar.components.len();
        let notes = [
            list("islands, whose effects are independent of the rest", &self.icar.islands),
            (parts > 1).then(|| {
                format!("the map has {parts} connected parts, each scaled and summing to zero on its own")
            }),
            list("areas with no data", &(0..ids.len()).filter(|&area| !seen[area]).collect::<Vec<_>>()),
        ];
        Term::by_level(field, hypers, ids.to_vec(), effects, &self.area_of_row)
            .noting(self.graph.notes().iter().cloned().chain(notes.into_iter().flatten()))
    }
}

/// Where each row's id stands in the graph.
pub(super) fn positions(arguments: &Arguments<'_>, column: &Expr, graph: &Graph) -> Result<Vec<u32>> {
    let (labels, codes) = arguments.levels(column)?;
    let areas: Vec<Option<usize>> = labels.iter().map(|label| find(graph, label)).collect();
    let area = |(row, &code): (usize, &u32)| {
        areas[code as usize].map(|area| area as u32).ok_or_else(|| {
            let (label, place) = (&labels[code as usize], arguments.place(column, row));
            Error::input(format!("{place}: area `{label}` is not in the graph{}", unmatched(&labels, graph)))
                .help(advice(label, &labels, graph))
        })
    };
    codes.iter().enumerate().map(area).collect()
}

/// pandas writes whole numbers as `37009.0` once their column has held a missing value.
fn find(graph: &Graph, label: &str) -> Option<usize> {
    graph
        .position(label)
        .or_else(|| graph.position(label.strip_suffix(".0").filter(|id| id.parse::<u64>().is_ok())?))
}

/// The ids that only the data has, each with the nearest spelling among those that only the graph has.
fn unmatched(labels: &[String], graph: &Graph) -> String {
    const LISTED: usize = 10;
    let known: foldhash::HashSet<usize> = labels.iter().filter_map(|label| find(graph, label)).collect();
    let spare: Vec<&String> =
        graph.ids().iter().enumerate().filter(|(area, _)| !known.contains(area)).map(|(_, id)| id).collect();
    let lost: Vec<&String> = labels.iter().filter(|label| find(graph, label).is_none()).collect();
    let line = |side: &str, ids: &[&String], others: &[&String]| {
        let show = |id: &&String| {
            let lower = id.to_lowercase();
            let distances =
                others.iter().map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), other));
            match distances.min().filter(|(distance, other)| 2 * distance <= id.len().max(other.len())) {
                Some((_, other)) => format!("`{id}` (nearest: `{other}`)"),
                None => format!("`{id}`"),
            }
        };
        let shown: Vec<String> = ids.iter().take(LISTED).map(show).collect();
        let more =
            if ids.len() > LISTED { format!(" and {} more", ids.len() - LISTED) } else { String::new() };
        if ids.is_empty() {
            String::new()
        } else {
            format!("\n  only in the {side}: {}{more}", shown.join(", "))
        }
    };
    line("data", &lost, &spare) + &line("graph", &spare, &[])
}

/// The usual reasons for an id to be missing: numbering from another origin, lost zeros, a typing error.
fn advice(label: &str, labels: &[String], graph: &Graph) -> String {
    let ids = || graph.ids().iter().map(String::as_str);
    let Ok(number) = label.parse::<f64>() else { return closest(label, ids()) };
    let (data_has_zero, graph_has_zero) =
        (labels.iter().any(|label| label == "0"), graph.position("0").is_some());
    if let Some(same) = ids().find(|id| id.parse() == Ok(number)) {
        format!("ids are matched as text, and the graph writes this one `{same}`")
    } else if data_has_zero != graph_has_zero {
        let (zero, one) = if graph_has_zero { ("graph", "data") } else { ("data", "graph") };
        format!("the {zero} has an area `0` and the {one} does not: number both from the same origin")
    } else {
        closest(label, ids())
    }
}
