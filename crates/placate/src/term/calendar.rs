//! Dates as a time index. They become numbers in the longest unit that the fitted dates show, so that
//! months of unequal length are still even steps.

use time::{Date, Month, Weekday};

use super::Arguments;
use crate::formula::Expr;
use crate::{Error, Result};

/// The days in an average month.
const MONTH: f64 = 365.25 / 12.0;

/// The scale on which dates are counted, from the first that has a response.
pub(super) struct Calendar {
    origin: Date,
    unit: Unit,
    /// Whether the dates are the last days of their months.
    at_month_end: bool,
    /// Whether the dates are written without a day.
    dayless: bool,
}

#[derive(Clone, Copy)]
enum Unit {
    Days(i32),
    Months(i32),
}

impl Calendar {
    /// The calendar and each row's place on it, or `None` if the column does not hold dates.
    pub fn read(arguments: &Arguments<'_>, column: &Expr) -> Result<Option<(Self, Vec<f64>)>> {
        let cells = column.as_column().and_then(|name| arguments.inputs.table.column(name).ok());
        if !cells.is_some_and(|cells| cells.number(0).is_none() && fields(&cells.cell(0)).is_some()) {
            return Ok(None);
        }
        let (labels, codes) = arguments.levels(column)?;
        let quote = |level: usize| {
            let row = codes.iter().position(|&code| code as usize == level).unwrap_or(0);
            format!("{}: `{}`", arguments.place(column, row), labels[level])
        };
        let read = |day_first| -> std::result::Result<Vec<Date>, usize> {
            labels.iter().enumerate().map(|(level, label)| date(label, day_first).ok_or(level)).collect()
        };
        let help = "write dates as 2024-01-31, months as 2024-01 and weeks as 2024-W05";
        let dates = match (read(true), read(false)) {
            (Ok(one), Ok(other)) => match one.iter().zip(&other).position(|(a, b)| a != b) {
                Some(level) => {
                    let message = format!("{} may mean {} or {}", quote(level), one[level], other[level]);
                    return Err(Error::input(message).help(help));
                }
                None => one,
            },
            (Ok(dates), _) | (_, Ok(dates)) => dates,
            (Err(a), Err(b)) => {
                return Err(Error::input(format!("{} cannot be read as a date", quote(a.max(b)))).help(help));
            }
        };
        let fitted = &codes[..arguments.inputs.fitted];
        let dayless = fitted.iter().all(|&code| labels[code as usize].len() <= "2024-01".len());
        let calendar =
            Self::of(&fitted.iter().map(|&code| dates[code as usize]).collect::<Vec<_>>(), dayless);
        let values = codes.iter().map(|&code| calendar.value(dates[code as usize])).collect();
        Ok(Some((calendar, values)))
    }

    fn of(dates: &[Date], dayless: bool) -> Self {
        let origin = dates.iter().copied().min().unwrap_or(Date::MIN);
        let all = |holds: &dyn Fn(Date) -> bool| dates.iter().all(|&date| holds(date));
        let at_month_end = all(&|date| date.day() == date.month().length(date.year()));
        let unit = if at_month_end || all(&|date| date.day() == origin.day()) {
            Unit::Months(if all(&|date| date.month() == origin.month()) { 12 } else { 1 })
        } else {
            Unit::Days(if all(&|date| date.weekday() == origin.weekday()) { 7 } else { 1 })
        };
        Self { origin, unit, at_month_end, dayless }
    }

    /// The unit of `step=` and `period=`.
    pub fn unit(&self) -> &'static str {
        match self.unit {
            Unit::Days(1) => "days",
            Unit::Days(_) => "weeks",
            Unit::Months(1) => "months",
            Unit::Months(_) => "years",
        }
    }

    fn value(&self, date: Date) -> f64 {
        let since = |earlier: Date| f64::from(date.to_julian_day() - earlier.to_julian_day());
        match self.unit {
            Unit::Days(length) => since(self.origin) / f64::from(length),
            Unit::Months(length) => {
                let months = month_number(date) - month_number(self.origin);
                (f64::from(months) + self.after(months).map_or(0.0, since) / MONTH) / f64::from(length)
            }
        }
    }

    /// The date at a place, to the nearest day.
    pub fn label(&self, value: f64) -> String {
        let (start, days) = match self.unit {
            Unit::Days(length) => (Some(self.origin), value * f64::from(length)),
            Unit::Months(length) => {
                let months = value * f64::from(length);
                (self.after(months.round() as i32), (months - months.round()) * MONTH)
            }
        };
        let day = start.and_then(|start| start.to_julian_day().checked_add(days.round() as i32));
        match day.and_then(|day| Date::from_julian_day(day).ok()) {
            Some(date) if self.dayless && date.day() == 1 => {
                format!("{:04}-{:02}", date.year(), date.month() as u8)
            }
            Some(date) => date.to_string(),
            None => format!("{value} {} after {}", self.unit(), self.origin),
        }
    }

    /// The origin's counterpart so many months later.
    fn after(&self, months: i32) -> Option<Date> {
        let number = month_number(self.origin).checked_add(months)?;
        let (year, month) = (number.div_euclid(12), Month::January.nth_next(number.rem_euclid(12) as u8));
        let day = if self.at_month_end { 31 } else { self.origin.day() };
        Date::from_calendar_date(year, month, day.min(month.length(year))).ok()
    }
}

fn month_number(date: Date) -> i32 {
    12 * date.year() + date.month() as i32 - 1
}

/// The two or three parts of anything shaped like a date, without its time of day.
fn fields(cell: &str) -> Option<Vec<&str>> {
    let fields: Vec<&str> = cell.split([' ', 'T']).next()?.split(['-', '/', '.']).collect();
    let is_digits = |field: &&str| field.trim_start_matches('W').parse::<u16>().is_ok();
    (matches!(fields.len(), 2 | 3) && fields.iter().all(is_digits)).then_some(fields)
}

/// A month stands for its first day, and an ISO week for its Monday. Any time must be midnight.
fn date(cell: &str, day_first: bool) -> Option<Date> {
    let time = cell.split_once([' ', 'T']).map_or("", |(_, time)| time);
    if !time.chars().all(|c| "0:.+Z ".contains(c)) {
        return None;
    }
    let [year, month, day] = match fields(cell)?[..] {
        [year, week] if week.starts_with('W') && year.len() == 4 => {
            return Date::from_iso_week_date(year.parse().ok()?, week[1..].parse().ok()?, Weekday::Monday)
                .ok();
        }
        [year, month] | [month, year] if year.len() == 4 => [year, month, "1"],
        [year, month, day] if year.len() == 4 => [year, month, day],
        [a, b, year] if year.len() == 4 => {
            if day_first {
                [year, b, a]
            } else {
                [year, a, b]
            }
        }
        _ => return None,
    };
    let month = Month::try_from(month.parse::<u8>().ok()?).ok()?;
    Date::from_calendar_date(year.parse().ok()?, month, day.parse().ok()?).ok()
}
