//! Code that gives the same prior in another program.

mod density;
mod inla;
mod script;

use crate::{Error, Kind, Prior, Statement, words::exact};
use script::{Script, list, literal};

/// A program that a prior can be written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A `functions` block with the log density.
    Stan,
    /// A Python function that adds the variable to a model.
    Pymc,
    /// An R list for a `hyper` argument.
    Inla,
}

/// How the intrinsic field of a graph is scaled.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaling {
    /// The areas' ids, in the graph's order.
    pub areas: Vec<String>,
    /// Each area's connected component, counted from 0 in order of first appearance.
    pub component: Vec<usize>,
    /// Each component's geometric mean of marginal variances before scaling; 1 for an island.
    pub factors: Vec<f64>,
}

impl Target {
    /// Code for the prior that `statement` gives to a parameter of this kind, and for a graph's scaling.
    ///
    /// # Errors
    /// As [`Prior::new`], and for a fixed value or a distance that is known only by its values.
    pub fn export(
        self,
        statement: &Statement,
        kind: &Kind,
        scaling: Option<&Scaling>,
    ) -> Result<String, Error> {
        let prior = Prior::new(statement, kind)?;
        if prior.fixed().is_some() {
            return Err(
                statement.blame(Error::new("a fixed value has no density to export", "pass it as data"))
            );
        }
        let name = identifier(statement.parameter());
        let code = match self {
            Target::Stan => density::script(self, &prior, kind).map(|script| stan(&name, &prior, script)),
            Target::Pymc => density::script(self, &prior, kind).map(|script| pymc(&name, &prior, script)),
            Target::Inla => inla::code(&name, &prior, kind),
        };
        let code = code.ok_or_else(|| {
            Error::new("this prior has no counterpart to export to", "tabulate its density, and interpolate")
        })?;
        // Python would read an encoding from a comment in the first two lines, so the user's text is third.
        let notes = ["Written by placate.", &prior.words(), statement.text()].map(|note| self.comment(note));
        Ok(notes.concat() + &code + &scaling.map_or_else(String::new, |scaling| self.scaling(&name, scaling)))
    }

    fn comment(self, text: &str) -> String {
        let mark = if self == Target::Stan { "//" } else { "#" };
        format!(
            "{mark} {}\n",
            text.replace(|letter: char| !matches!(letter, ' '..='~') || letter == '\\', "?")
        )
    }

    fn scaling(self, name: &str, Scaling { areas, component, factors }: &Scaling) -> String {
        let note = self
            .comment("Give the unscaled ICAR field u a sum of zero on each component of two or more areas,")
            + &self.comment("and an island a standard normal u. The BYM2 effect is then")
            + &self.comment("sd * (sqrt(1 - phi) * v + sqrt(phi / scaling[component]) * u).");
        let (size, parts) = (areas.len(), factors.len());
        let areas = list(areas.iter().map(|id| quoted(id)));
        let component =
            list(component.iter().map(|part| (part + usize::from(self != Target::Pymc)).to_string()));
        let factors = list(factors.iter().map(|factor| format!("{factor:?}")));
        match self {
            Target::Stan => format!(
                "\n{note}// The areas, in order: {areas}\ntransformed data {{\n  \
                 array[{size}] int {name}_component = {{{component}}};\n  \
                 vector[{parts}] {name}_scaling = [{factors}]';\n}}\n"
            ),
            Target::Pymc => format!(
                "\n\n{note}{name}_areas = [{areas}]\n{name}_component = [{component}]\n{name}_scaling = [{factors}]\n"
            ),
            Target::Inla => format!(
                "\n# With scale.model = TRUE and adjust.for.con.comp = TRUE, R-INLA scales the field itself.\n\
                 {name}_areas <- c({areas})\n{name}_component <- c({component})\n{name}_scaling <- c({factors})\n"
            ),
        }
    }
}

/// A name that is legal in all three languages, and is none of their own.
fn identifier(parameter: &str) -> String {
    let words =
        parameter.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words
        .map(|word| format!("{word}_"))
        .collect::<String>()
        .trim_start_matches(|c: char| !c.is_alphabetic())
        .to_owned()
        + "prior"
}

/// A string literal for Python and R.
fn quoted(text: &str) -> String {
    let escaped = |letter: char| match letter {
        ' '..='~' if !matches!(letter, '"' | '\\') => letter.to_string(),
        _ => format!("\\U{:08x}", u32::from(letter)),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

fn stan(name: &str, prior: &Prior, Script { steps, .. }: Script) -> String {
    let (low, high) = (exact(prior.quantile(0.0)), prior.quantile(1.0));
    let upper = if high.is_finite() { format!(", upper={}", exact(high)) } else { String::new() };
    let body: String = steps.iter().map(|(name, value)| format!("    real {name} = {value};\n")).collect();
    format!(
        "// Declare `real<lower={low}{upper}> x;` and write `x ~ {name}();`.\n\
         functions {{\n  real {name}_lpdf(real x) {{\n{body}    return log_density;\n  }}\n}}\n"
    )
}

fn pymc(name: &str, prior: &Prior, Script { steps, .. }: Script) -> String {
    let [low, median, high] = [0.0, 0.5, 1.0].map(|p| prior.quantile(p));
    let (low, median, high) =
        (literal(low), literal(median), if high.is_finite() { literal(high) } else { "None".into() });
    let body: String = steps.iter().map(|(name, value)| format!("        {name} = {value}\n")).collect();
    format!(
        "import pymc as pm\nimport pytensor.tensor as pt\n\n\n\
         def {name}(name):\n    \"\"\"Adds a variable with this prior to the open pm.Model.\"\"\"\n\n    \
         def logp(x):\n{body}        return log_density\n\n    \
         bounds = pm.distributions.transforms.Interval({low}, {high})\n    \
         return pm.CustomDist(name, logp=logp, default_transform=bounds, initval={median})\n"
    )
}
