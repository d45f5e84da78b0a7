//! What to write instead of the idioms of other packages.

pub(super) const BACK_QUOTES: &str = "if this is part of a column's name, put the whole name in back-quotes";

/// Advice for a symbol that is not in the language.
pub(super) fn for_symbol(symbol: &str) -> &'static str {
    match symbol {
        "%in%" => "for b nested in a write `a/b`; to pick out levels write `I((g == 'u') + (g == 'v'))`",
        "$" => "write the column's name alone, as in `age` for `data$age`",
        "&" => "multiply the conditions, as in `I((x > 0) * (z > 0))`",
        "!" => "use the opposite comparison, as in `I(x != 0)`",
        "[" | "]" | "{" | "}" => "group with round brackets; put a name that has others in back-quotes",
        _ => BACK_QUOTES,
    }
}

/// Advice for a function that is known from elsewhere but is not in the language.
pub(super) fn for_function(name: &str) -> Option<&'static str> {
    Some(match name {
        "poly" => "write the powers out, as in `x + I(x^2)`, or fit a curve with `rw2(x)`",
        "bs" | "ns" | "rcs" | "pspline" => "fit a curve with `rw2(x)`",
        "relevel" | "C" => "write `factor(x)`, or `factor(x, ref='a')` to choose the reference level",
        "as.character" | "ordered" | "as.ordered" => {
            "write `factor(x)`, or number the levels in order and write `rw1(x)`"
        }
        "as.numeric" | "as.integer" | "as.double" => "write the column alone: numbers are read as numbers",
        "interaction" => "write `a:b`",
        "cut" => "add the bands to the data as a column, or write conditions such as `I(x > 40)`",
        "ifelse" => "a comparison is 0 or 1, so write `I(x > 0)` or `I(z * (x > 0))`",
        "ln" | "np.log" => "write `log(x)`, which is the natural logarithm",
        "f" => "call the model by its name, as in `rw1(t)` for `f(t, model='rw1')`",
        "mean" | "median" | "sd" => "write `scale(x)` to standardise, or `scale(x, scale=false)` to centre",
        _ => return None,
    })
}
