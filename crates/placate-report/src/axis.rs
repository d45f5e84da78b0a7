//! A linear axis that ends on round numbers.

/// The ticks are the multiples `first..=last` of `step`.
pub(crate) struct Axis {
    first: i64,
    last: i64,
    step: f64,
}

impl Axis {
    /// An axis with about five steps of 1, 2 or 5 times a power of ten, which holds the finite values.
    pub fn covering(values: impl Iterator<Item = f64>) -> Self {
        let finite = values.filter(|value| value.abs() < 1e300);
        let range = finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = range.unwrap_or((0.0, 1.0));
        let size = low.abs().max(high.abs());
        let width = if high - low > 1e-12 * size + 1e-300 { high - low } else { size.max(1.0) };
        let power = 10_f64.powf((width / 6.0).log10().floor());
        let step = power * [1.0, 2.0, 5.0].into_iter().find(|m| 6.0 * m * power >= width).unwrap_or(10.0);
        let first = (low / step + 1e-9).floor() as i64;
        Self { first, last: ((high / step - 1e-9).ceil() as i64).max(first + 1), step }
    }

    /// How far along the axis a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        (value / self.step - self.first as f64) / (self.last - self.first) as f64
    }

    /// Each tick's value and label.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let (step, size) = (self.step, self.step * self.first.abs().max(self.last.abs()) as f64);
        let exponent = (step.log10() + 1e-9).floor();
        (self.first..=self.last).map(move |multiple| {
            let value = multiple as f64 * step;
            let label = match multiple {
                0 => "0".to_owned(),
                _ if (1e-3..1e6).contains(&size) => format!("{value:.*}", (-exponent).max(0.0) as usize),
                _ => format!("{value:.*e}", ((value.abs().log10() + 1e-9).floor() - exponent) as usize),
            };
            (value, label.replace('-', "−"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Axis;

    #[test]
    fn ticks_are_round_and_cover_the_values() {
        for (values, labels) in [
            (&[0.0, 0.3][..], "0 0.05 0.10 0.15 0.20 0.25 0.30"),
            (&[-0.97, f64::NAN, 0.9], "−1.0 −0.5 0 0.5 1.0"),
            (&[1991.0, 2020.0], "1990 1995 2000 2005 2010 2015 2020"),
            (&[0.0, 1.9e7], "0 5e6 1.0e7 1.5e7 2.0e7"),
            (&[3.0], "3.0 3.5"),
            (&[], "0 0.2 0.4 0.6 0.8 1.0"),
        ] {
            let ticks: Vec<String> =
                Axis::covering(values.iter().copied()).ticks().map(|tick| tick.1).collect();
            assert_eq!(ticks.join(" "), labels);
        }
    }
}
