//! Named arguments from R. Their types are checked here, once, and refused under the names that users write.

use std::path::PathBuf;
use std::str::FromStr;

use placate_front::{Error, Fit, Result};

use crate::misfit;
use crate::value::{Held, Value};

/// A named list.
pub struct Arguments(Vec<(String, Value)>);

impl From<Value> for Arguments {
    fn from(value: Value) -> Self {
        Self(if let Value::List(items) = value { items } else { Vec::new() })
    }
}

impl Arguments {
    /// Takes out the argument `name`, which is `NULL` if it was not given.
    pub fn take<T: Argument>(&mut self, name: &str) -> Result<T> {
        let position = self.0.iter().position(|item| item.0 == name);
        T::read(name, position.map_or(Value::Null, |position| self.0.swap_remove(position).1))
    }

    /// Takes out an argument that names one of several choices.
    pub fn choice<T: FromStr<Err = Error>>(&mut self, name: &str) -> Result<T> {
        self.take::<String>(name)?.parse()
    }
}

/// A type that an R value can stand for.
pub trait Argument: Sized {
    fn read(name: &str, value: Value) -> Result<Self>;
}

macro_rules! arguments {
    ($($target:ty, $wanted:literal { $($pattern:pat $(if $guard:expr)? => $result:expr),* $(,)? })*) => {
        $(impl Argument for $target {
            fn read(name: &str, value: Value) -> Result<Self> {
                match value {
                    $($pattern $(if $guard)? => Ok($result),)*
                    _ => Err(misfit(name, $wanted)),
                }
            }
        })*
    };
}

arguments! {
    bool, "TRUE or FALSE" { Value::Flags(x) if x.len() == 1 => x[0] }
    f64, "one finite number" {
        Value::Numbers(x) if x.len() == 1 && x[0].is_finite() => x[0],
        Value::Integers(x) if x.len() == 1 && x[0] != i32::MIN => x[0].into(),
    }
    u64, "one whole number, of 0 or more" {
        Value::Numbers(x) if x.len() == 1 && x[0] >= 0.0 && x[0].fract() == 0.0 => x[0] as u64,
        Value::Integers(x) if x.len() == 1 && x[0] >= 0 => x[0] as u64,
    }
    String, "one string" { Value::Text(x) if x.len() == 1 => x[0].clone() }
    PathBuf, "one path" { Value::Text(x) if x.len() == 1 => x[0].clone().into() }
    Vec<String>, "a character vector without NA" { Value::Text(x) => x, Value::Null => Vec::new() }
    Vec<f64>, "numbers" { Value::Numbers(x) => x }
    Vec<i32>, "integers" { Value::Integers(x) => x }
    Vec<u8>, "raw bytes" { Value::Bytes(x) => x }
    Arguments, "a list" { Value::List(items) => Arguments(items) }
    Held, "a fit or a pool" { Value::Held(held) => held }
    Fit, "a fit" { Value::Held(Held::Fit(fit)) => fit, Value::Held(Held::Pool(pool)) => pool.fit() }
}

impl Argument for usize {
    fn read(name: &str, value: Value) -> Result<Self> {
        u64::read(name, value).map(|count| count.try_into().unwrap_or(Self::MAX))
    }
}

impl<T: Argument> Argument for Option<T> {
    fn read(name: &str, value: Value) -> Result<Self> {
        match value {
            Value::Null => Ok(None),
            _ => T::read(name, value).map(Some),
        }
    }
}

/// A list whose items are all of one type.
pub struct Each<T>(pub Vec<T>);

impl<T: Argument> Argument for Each<T> {
    fn read(name: &str, value: Value) -> Result<Self> {
        let items = Arguments::read(name, value)?.0;
        items.into_iter().map(|(_, item)| T::read(name, item)).collect::<Result<_>>().map(Self)
    }
}
