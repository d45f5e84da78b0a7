//! Shapefiles: outlines in `.shp`, properties in `.dbf`, and their encoding in `.cpg`.

use std::path::Path;

use placate::Result;
use shapefile::dbase::{self, FieldValue};
use shapefile::{PolygonRing, Reader, Shape, ShapeReader};

use super::{Feature, NEEDS_POLYGONS, Ring, error};

pub(super) fn read(path: &Path) -> Result<Vec<Feature>> {
    let damaged = |cause: shapefile::Error| {
        error(path, format_args!("the Shapefile cannot be read: {cause}"))
            .help("keep its `.shp`, `.shx`, `.dbf` and `.cpg` files whole, in one folder, under one name")
    };
    let records = Reader::from_path(path).and_then(|mut reader| reader.read()).map_err(damaged)?;
    // The two files are joined by position alone, so a lost record would rename every later area.
    let shapes = ShapeReader::from_path(path).map_err(damaged)?.iter_shapes().take(records.len() + 1).count();
    let table =
        dbase::Reader::from_path(path.with_extension("dbf")).map_err(|cause| damaged(cause.into()))?;
    if shapes != records.len() || table.header().num_records as usize != records.len() {
        return Err(error(path, "the `.shp` and `.dbf` files have different numbers of records")
            .help("export the map again"));
    }
    let feature = |(index, (shape, record)): (usize, (Shape, dbase::Record))| {
        let rings = match shape {
            Shape::NullShape => Vec::new(),
            Shape::Polygon(shape) => flatten(shape.rings(), |point| [point.x, point.y]),
            Shape::PolygonM(shape) => flatten(shape.rings(), |point| [point.x, point.y]),
            Shape::PolygonZ(shape) => flatten(shape.rings(), |point| [point.x, point.y]),
            other => {
                let message = format!("feature {} is a `{}`, not a polygon", index + 1, other.shapetype());
                return Err(error(path, message).help(NEEDS_POLYGONS));
            }
        };
        Ok(Feature {
            properties: record.into_iter().map(|(name, value)| (name, text_of(value))).collect(),
            rings,
        })
    };
    records.into_iter().enumerate().map(feature).collect()
}

fn flatten<P>(rings: &[PolygonRing<P>], place: impl Fn(&P) -> [f64; 2]) -> Vec<Ring> {
    rings.iter().map(|ring| ring.points().iter().map(&place).collect()).collect()
}

fn text_of(value: FieldValue) -> String {
    match value {
        FieldValue::Character(Some(text)) | FieldValue::Memo(text) => text,
        FieldValue::Numeric(Some(number)) | FieldValue::Double(number) => number.to_string(),
        FieldValue::Float(Some(number)) => number.to_string(),
        FieldValue::Integer(number) => number.to_string(),
        _ => String::new(),
    }
}
