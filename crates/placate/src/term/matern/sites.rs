//! Where the rows are. Longitude and latitude become kilometres, by an azimuthal equidistant projection.

use super::Point;
use crate::math::{dot, largest};
use crate::term::Arguments;
use crate::{Error, Result};

/// The Earth's mean radius, in km.
const RADIUS: f64 = 6371.0088;
/// The furthest that a site may be from the centre, in km. Distances there are stretched by up to 4%.
const FURTHEST: f64 = 3000.0;
const LONGITUDES: [&str; 5] = ["lon", "long", "lng", "longitude", "decimallongitude"];
const LATITUDES: [&str; 3] = ["lat", "latitude", "decimallatitude"];

pub(super) struct Sites {
    /// Each row's place in the plane.
    pub points: Vec<Point>,
    pub globe: Option<Globe>,
}

impl Sites {
    pub fn new(arguments: &Arguments<'_>) -> Result<Self> {
        let mut columns = arguments.columns::<2>()?.each_ref();
        let is_named = |k: usize, names: &[&str]| {
            let name = columns[k].as_column().unwrap_or_default().to_lowercase();
            name.split(|c: char| !c.is_alphabetic()).any(|word| names.contains(&word))
        };
        let swapped = is_named(0, &LATITUDES) && is_named(1, &LONGITUDES);
        let named = swapped || is_named(0, &LONGITUDES) && is_named(1, &LATITUDES);
        let in_degrees = arguments.flag("lonlat")?.unwrap_or(named);
        if in_degrees && swapped {
            columns.reverse();
        }
        let (first, second) = (arguments.numbers(columns[0])?, arguments.numbers(columns[1])?);
        let points: Vec<Point> = first.into_iter().zip(second).map(Point::from).collect();
        if !in_degrees {
            return Ok(Self { points, globe: None });
        }

        for (k, what, limit) in [(0, "longitude", 360.0), (1, "latitude", 90.0)] {
            if let Some(row) = points.iter().position(|point| point[k].abs() > limit) {
                let cell = arguments.place(columns[k], row);
                return Err(Error::input(format!("{cell}: {} is not a {what} in degrees", points[row][k]))
                    .help("put longitude first, or add `lonlat=false` if the coordinates are projected"));
            }
        }
        let (fitted, globe) = (arguments.inputs.fitted, Globe::new(&points[..arguments.inputs.fitted]));
        let points: Vec<Point> = points.into_iter().map(|point| globe.project(point)).collect();
        let distance = |row: usize| points[row][0].hypot(points[row][1]);
        match (0..fitted).max_by(|&a, &b| distance(a).total_cmp(&distance(b))).filter(|&row| distance(row) > FURTHEST) {
            Some(row) => Err(Error::input(format!(
                "{}: this site is {:.0} km from the centre of the sites, and a flat map serves only to {FURTHEST} km",
                arguments.place(columns[0], row),
                distance(row)
            ))
            .help("look for a mistyped site, fit regions apart, or project the coordinates yourself")),
            None => Ok(Self { points, globe: Some(globe) }),
        }
    }
}

/// The directions east, north and up at the centre of the sites.
pub(super) struct Globe([[f64; 3]; 3]);

fn frame([longitude, latitude]: Point) -> [[f64; 3]; 3] {
    let ((sin, cos), (rise, run)) = (longitude.to_radians().sin_cos(), latitude.to_radians().sin_cos());
    [[-sin, cos, 0.0], [-rise * cos, -rise * sin, run], [run * cos, run * sin, rise]]
}

fn degrees([x, y, z]: [f64; 3]) -> Point {
    [y.atan2(x), z.atan2(x.hypot(y))].map(f64::to_degrees)
}

impl Globe {
    /// Centred in three dimensions, where the date line and the poles are nothing special.
    fn new(sites: &[Point]) -> Self {
        let ups: Vec<[f64; 3]> = sites.iter().map(|&site| frame(site)[2]).collect();
        let middle = |k: usize| largest(ups.iter().map(|up| up[k])) - largest(ups.iter().map(|up| -up[k]));
        Self(frame(degrees([0, 1, 2].map(middle))))
    }

    fn project(&self, site: Point) -> Point {
        let [east, north, up] = self.0.map(|axis| dot(&axis, &frame(site)[2]));
        let (sin, cos) = north.atan2(east).sin_cos();
        [cos, sin].map(|part| part * RADIUS * east.hypot(north).atan2(up))
    }

    /// The longitude and latitude of a point of the plane.
    pub fn unproject(&self, [x, y]: Point) -> Point {
        let ((sin, cos), (out, up)) = (y.atan2(x).sin_cos(), (x.hypot(y) / RADIUS).sin_cos());
        degrees([0, 1, 2].map(|k| dot(&self.0.map(|axis| axis[k]), &[out * cos, out * sin, up])))
    }
}
