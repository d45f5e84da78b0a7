//! One prior alone.

use placate_front::{About, Prior, Result, Structure};

use crate::arguments::{Argument, Arguments};
use crate::misfit;
use crate::value::{Value, list};

impl Argument for Prior {
    fn read(name: &str, value: Value) -> Result<Self> {
        let mut prior = Arguments::read(name, value)?;
        let spline = prior.take::<Option<Arguments>>("spline")?;
        let spline = spline.map(|mut pair| Ok((pair.take("k")?, pair.take("n")?))).transpose();
        let about = About {
            scale: prior.take("scale")?,
            graph: prior.take::<Option<Structure>>("graph")?.map(|graph| graph.graph()).transpose()?,
            dim: prior.take("dim")?,
            family: prior.take("family")?,
            exchangeable: prior.take("exchangeable")?,
            spline: spline.map_err(|_: placate_front::Error| misfit("spline", "two whole numbers"))?,
            kld: prior.take("kld")?,
        };
        Self::new(&prior.take::<String>("statement")?, &about)
    }
}

pub fn evaluate(mut arguments: Arguments) -> Result<Value> {
    let prior: Prior = arguments.take("prior")?;
    let function: fn(&Prior, f64) -> f64 = match arguments.take::<String>("what")?.as_str() {
        "log_density" => |prior, x| prior.ln_pdf(x),
        "cdf" => |prior, x| prior.cdf(x),
        "survival" => |prior, x| prior.survival(x),
        "from_normal" => |prior, z| match z.is_finite() {
            true => prior.from_normal(z).0,
            false => prior.quantile(f64::from(z > 0.0)),
        },
        "export" => return prior.export(&arguments.take::<String>("to")?).map(Value::from),
        _ => return Ok(list! { text: prior.summary(), noun: prior.noun(), words: prior.words() }),
    };
    // NA and NaN pass through, as in R's own distributions.
    let apply = |x: f64| if x.is_nan() { x } else { function(&prior, x) };
    Ok(arguments.take::<Vec<f64>>("x")?.into_iter().map(apply).collect::<Vec<_>>().into())
}
