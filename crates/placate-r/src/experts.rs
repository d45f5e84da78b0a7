//! Pools of expert opinion, and the networks that they fill.

use std::path::PathBuf;

use placate_front::{Beliefs, Job, Pool, Pooling, Reading, Result};

use crate::arguments::{Argument, Arguments};
use crate::value::{Held, Value, list};
use crate::{fit, misfit};

impl Argument for Pool {
    fn read(name: &str, value: Value) -> Result<Self> {
        match value {
            Value::Held(Held::Pool(pool)) => Ok(pool),
            _ => Err(misfit(name, "a pool")),
        }
    }
}

impl Argument for Beliefs {
    fn read(name: &str, value: Value) -> Result<Self> {
        let mut network = Arguments::read(name, value)?;
        if let Some(pool) = network.take::<Option<Pool>>("pool")? {
            return Ok(pool.beliefs());
        }
        match network.take::<Option<PathBuf>>("path")? {
            Some(path) => Self::open(&path),
            None => Self::parse(&network.take::<String>("text")?),
        }
    }
}

pub fn pool(mut arguments: Arguments, job: &Job) -> Result<Value> {
    let pooling = Pooling {
        reading: Reading {
            percent: arguments.take("percent")?,
            covariates: arguments.take("covariates")?,
            group: arguments.take("group")?,
        },
        favourable: arguments.take("favourable")?,
        priors: arguments.take("priors")?,
        censoring_margin: arguments.take("censoring_margin")?,
        draws: arguments.take("ndraws")?,
    };
    let options = job.options(arguments.choice("method")?, arguments.take("seed")?);
    let pool = Pool::new(&arguments.take("network")?, &arguments.take("answers")?, &pooling, options)?;
    Ok(list! {
        consensus: pool.consensus(),
        biases: pool.biases(),
        findings: pool.findings().to_vec(),
        text: pool.summary(),
        fit: fit::overview(pool.fit()),
        held: Held::Pool(pool),
    })
}

pub fn save(mut arguments: Arguments) -> Result<Value> {
    let pool: Pool = arguments.take("pool")?;
    pool.save(&arguments.take::<PathBuf>("dir")?, arguments.take("report")?).map(Value::from)
}

pub fn query(mut arguments: Arguments) -> Result<Value> {
    let (beliefs, node, given): (Beliefs, String, Vec<String>) =
        (arguments.take("network")?, arguments.take("node")?, arguments.take("given")?);
    let answer = beliefs.query(&node, &given)?;
    Ok(list! { states: answer.states, contributions: answer.contributions, notes: answer.notes })
}

pub fn export(mut arguments: Arguments) -> Result<Value> {
    let (text, notes) = arguments.take::<Beliefs>("network")?.export(&arguments.take::<String>("format")?)?;
    Ok(list! { text: text, notes: notes })
}
