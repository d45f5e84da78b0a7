//! Which of a map's properties holds the areas' ids.

use foldhash::HashSet;
use placate::{Result, closest};

use super::{Map, error};
use crate::source::excerpt;

impl Map {
    /// Each feature's value of a property, which none may lack.
    pub(super) fn ids(&self, property: &str) -> Result<&[String]> {
        let ids = self.properties.get(property).ok_or_else(|| {
            error(&self.path, format_args!("the map has no property `{property}`"))
                .help(closest(property, self.properties.keys().map(String::as_str)))
        })?;
        match ids.iter().position(String::is_empty) {
            Some(index) => Err(error(&self.path, format_args!("feature {} has no `{property}`", index + 1))
                .help("give it one, delete the feature, or choose another property")),
            None => Ok(ids),
        }
    }

    /// The one property whose values match the most of the data's ids.
    ///
    /// # Errors
    /// If none matches any, or two match equally well and name the areas differently.
    pub fn property_matching(&self, labels: &[String]) -> Result<&str> {
        // A loose match finds the property that was meant, so that the join can explain what differs.
        let loose = |id: &str| id.trim_end_matches(".0").trim_start_matches('0').to_lowercase();
        let score = |values: &[String]| {
            let exact: HashSet<&String> = values.iter().collect();
            let near: HashSet<String> =
                values.iter().filter(|id| !id.is_empty()).map(|id| loose(id)).collect();
            let count = |is_match: &dyn Fn(&String) -> bool| labels.iter().filter(|id| is_match(id)).count();
            (count(&|id| near.contains(&loose(id))), count(&|id| exact.contains(id)))
        };
        let scored: Vec<_> =
            self.properties.iter().map(|(name, values)| (score(values), name, values)).collect();
        let top = scored.iter().map(|entry| entry.0).max().filter(|top| top.0 > 0);
        let mut best = scored.iter().filter(|entry| Some(entry.0) == top);
        let Some((_, name, values)) = best.next() else {
            let example =
                |(name, values): (&String, &Vec<String>)| format!("`{name}` ({})", excerpt(&values[0]));
            let known: Vec<String> = self.properties.iter().take(12).map(example).collect();
            let first = excerpt(labels.first().map_or("", String::as_str));
            return Err(error(&self.path, format_args!("no property holds the data's ids, such as {first}"))
                .help(if known.is_empty() {
                    "export the map with a property that names each area".to_owned()
                } else {
                    format!("use a column that matches one of {}", known.join(", "))
                }));
        };
        match best.find(|other| other.2 != *values) {
            None => Ok(name),
            Some((_, other, _)) => {
                Err(error(&self.path, format_args!("both `{name}` and `{other}` match the data's ids"))
                    .help(format!("say which is meant, as in `id='{name}'`")))
            }
        }
    }
}
