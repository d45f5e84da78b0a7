//! R's values, held apart from R so that any thread may use them.

use placate_front::{Fit, Frame, Pool, Result, Values};
use savvy::{NotAvailableValue, NullSexp, OwnedListSexp, Sexp, TypedSexp, savvy};

use crate::arguments::Arguments;

/// An R vector or list, without attributes but for a list's names.
pub enum Value {
    Null,
    Flags(Vec<bool>),
    /// R's missing integer is `i32::MIN`.
    Integers(Vec<i32>),
    Numbers(Vec<f64>),
    Text(Vec<String>),
    Bytes(Vec<u8>),
    List(Vec<(String, Value)>),
    Held(Held),
    /// Missing text, a missing flag, or a type that no argument has.
    Unusable,
}

/// A result that stays in Rust, and that R points to.
#[derive(Clone)]
pub enum Held {
    Fit(Fit),
    Pool(Pool),
}

/// The target of every external pointer of ours. R does not check their types, so there is only this one.
#[savvy]
struct Pointee(Held);

/// A named [`Value::List`].
macro_rules! list {
    ($($name:ident: $value:expr),* $(,)?) => {
        $crate::value::Value::List(vec![$((stringify!($name).to_owned(), $value.into())),*])
    };
}
pub(crate) use list;

impl Value {
    /// Copies a value out of R. Its text must be UTF-8 already.
    pub fn read(value: Sexp) -> savvy::Result<Self> {
        Ok(match value.into_typed() {
            TypedSexp::Null(_) => Self::Null,
            TypedSexp::Logical(x) if !x.as_slice_raw().iter().any(i32::is_na) => Self::Flags(x.to_vec()),
            TypedSexp::Integer(x) => Self::Integers(x.to_vec()),
            TypedSexp::Real(x) => Self::Numbers(x.to_vec()),
            TypedSexp::String(x) if !x.iter().any(|text| text.is_na()) => {
                Self::Text(x.iter().map(str::to_owned).collect())
            }
            TypedSexp::Raw(x) => Self::Bytes(x.to_vec()),
            TypedSexp::List(x) => Self::List(
                x.iter()
                    .map(|(name, item)| Ok((name.to_owned(), Self::read(item)?)))
                    .collect::<savvy::Result<_>>()?,
            ),
            TypedSexp::ExternalPointer(x) => Self::Held(<&Pointee>::try_from(Sexp(x.inner()))?.0.clone()),
            _ => Self::Unusable,
        })
    }

    /// Copies this into R.
    pub fn write(self) -> savvy::Result<Sexp> {
        match self {
            Self::Null | Self::Unusable => Ok(NullSexp.into()),
            Self::Flags(x) => x.try_into(),
            Self::Integers(x) => x.try_into(),
            Self::Numbers(x) => x.try_into(),
            Self::Text(x) => x.try_into(),
            Self::Bytes(x) => x.try_into(),
            Self::Held(held) => Pointee(held).try_into(),
            Self::List(items) => {
                let mut list = OwnedListSexp::new(items.len(), true)?;
                for (index, (name, item)) in items.into_iter().enumerate() {
                    list.set_name_and_value(index, &name, item.write()?)?;
                }
                list.into()
            }
        }
    }
}

macro_rules! conversions {
    ($($source:ty => $convert:expr),* $(,)?) => {
        $(impl From<$source> for Value {
            fn from(source: $source) -> Self {
                $convert(source)
            }
        })*
    };
}

conversions! {
    () => |()| Value::Null,
    bool => |flag| Value::Flags(vec![flag]),
    f64 => |number| Value::Numbers(vec![number]),
    usize => |count| Value::from(vec![count]),
    &str => |text: &str| Value::from(text.to_owned()),
    String => |text| Value::Text(vec![text]),
    Vec<f64> => Value::Numbers,
    Vec<String> => Value::Text,
    Vec<usize> => |counts: Vec<usize>| {
        Value::Integers(counts.into_iter().map(|count| count.try_into().unwrap_or(i32::na())).collect())
    },
    Held => Value::Held,
    Values => |values| match values {
        Values::Numbers(x) => Value::Numbers(x.into_iter().map(nan_as_missing).collect()),
        Values::Integers(x) => Value::from(x),
        Values::Text(x) => Value::from(x),
    },
    Frame => |frame: Frame| {
        Value::List(frame.columns.into_iter().map(|(name, values)| (name, values.into())).collect())
    },
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::Null, Into::into)
    }
}

fn nan_as_missing(number: f64) -> f64 {
    if number.is_nan() { f64::na() } else { number }
}

pub fn to_bytes(mut arguments: Arguments) -> Result<Value> {
    Ok(Value::Bytes(match arguments.take("held")? {
        Held::Fit(fit) => fit.to_bytes(),
        Held::Pool(pool) => pool.to_bytes()?,
    }))
}

pub fn from_bytes(mut arguments: Arguments) -> Result<Value> {
    let bytes: Vec<u8> = arguments.take("bytes")?;
    Ok(Value::Held(match arguments.take("is_pool")? {
        false => Held::Fit(Fit::from_bytes(&bytes)?),
        true => Held::Pool(Pool::from_bytes(&bytes)?),
    }))
}
