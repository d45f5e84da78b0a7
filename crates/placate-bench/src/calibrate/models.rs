//! The models to calibrate, from the registries of families and terms.

use placate::{Model, Result, Specification};

use crate::study::{Setting, column};

const ROWS: usize = 48;
const SIDE: usize = 4;
/// A family takes the first of these that it accepts.
const RESPONSES: [&str; 2] = ["y | trials(n)", "y"];

/// A family, and a term to fit with it.
pub struct Subject {
    pub family: &'static str,
    pub term: &'static str,
}

/// Each family with a group effect, and each example of a term with counts and with measurements.
pub fn subjects() -> Vec<Subject> {
    let mut pairs: Vec<_> = placate::families().into_iter().map(|family| (family, "(1 | group)")).collect();
    for (_, term) in placate::terms() {
        for pair in [("poisson", term), ("gaussian", term)] {
            if !pairs.contains(&pair) {
                pairs.push(pair);
            }
        }
    }
    pairs.into_iter().map(|(family, term)| Subject { family, term }).collect()
}

impl Subject {
    pub fn name(&self) -> String {
        format!("{} {}", self.family, self.term)
    }

    /// The setting with every prior stated, so that none depends on the response, and its model on a
    /// placeholder response.
    pub fn stated(&self) -> Result<(Setting, Model)> {
        let placeholders: [fn(usize) -> f64; 3] =
            [|row| (1 + row % 3) as f64, |row| (1 + row % 3) as f64 / 4.0, |row| (row % 2) as f64];
        let attempts = RESPONSES.iter().flat_map(|response| placeholders.map(|values| (response, values)));
        let restate = |(response, values): (&&str, fn(usize) -> f64)| {
            let (mut setting, y) = (self.setting(response), (0..ROWS).map(values).collect::<Vec<_>>());
            let model = setting.build(&y)?;
            let coefficients = model.size().coefficients;
            for (place, prior) in model.priors().enumerate() {
                let statement = match prior.parameter.as_str() {
                    "Intercept" => Some("Intercept ~ normal(1, 1)".to_owned()),
                    name if place < coefficients => Some(format!("{name} ~ normal(0, 0.5)")),
                    // A trend's fixed, wide sd would give responses that no one meets.
                    name if prior.words.contains("fixed at") => Some(format!("`{name}` = 0.5")),
                    _ => prior.statement.clone(),
                };
                setting.specification.priors.extend(statement);
            }
            setting.build(&y).map(|model| (setting, model))
        };
        attempts.map(restate).reduce(Result::or).expect("there are forms to try")
    }

    fn setting(&self, response: &str) -> Setting {
        // Multiples of irrational numbers fill an interval evenly, and in no order.
        let scattered = |name, square: f64, low: f64| {
            column(name, ROWS, |row| low + (1.0 - low) * ((row + 1) as f64 * square.sqrt()).fract())
        };
        let columns = vec![
            column("group", ROWS, |row| (row / 6) as f64),
            column("time", ROWS, |row| (row % 12) as f64),
            column("area", ROWS, |row| (row / 3) as f64),
            column("n", ROWS, |row| (3 + row % 5) as f64),
            scattered("x", 2.0, -1.0),
            scattered("east", 3.0, 0.0),
            scattered("north", 5.0, 0.0),
            scattered("dose", 7.0, -1.0),
        ];
        let specification = Specification::new(format!("{response} ~ dose + {}", self.term), self.family);
        Setting { specification, columns, side: SIDE }
    }
}
