//! GeoJSON. Features are parsed one at a time, so that a large map is never one tree of values.

use std::collections::HashMap;

use placate::Result;
use rayon::prelude::*;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Feature, NEEDS_POLYGONS, Ring};
use crate::source::{Source, excerpt};

pub(super) fn parse(source: Source) -> Result<Vec<Feature>> {
    let members: HashMap<String, &RawValue> = serde_json::from_str(source.text).map_err(|cause| {
        source.error(format_args!("this is not GeoJSON: {cause}")).help("check that the file is complete")
    })?;
    let features = members.get("features").and_then(|list| serde_json::from_str(list.get()).ok());
    let features: Vec<&RawValue> = features.ok_or_else(|| {
        source
            .error("there is no list of `features`")
            .help("export the map as a GeoJSON FeatureCollection; TopoJSON is not read")
    })?;
    let parsed: Vec<_> = features.par_iter().map(|text| feature(text.get())).collect();
    let locate = |(index, feature): (usize, std::result::Result<_, String>)| {
        feature.map_err(|fault| {
            let at = features[index].get().as_ptr().addr() - source.text.as_ptr().addr();
            source
                .error_at(at, format_args!("feature {} {fault}", index + 1))
                .help(format!("correct the feature; {NEEDS_POLYGONS}"))
        })
    };
    parsed.into_iter().enumerate().map(locate).collect()
}

fn feature(text: &str) -> std::result::Result<Feature, String> {
    let feature: Value = serde_json::from_str(text).map_err(|cause| format!("cannot be read ({cause})"))?;
    let mut rings = Vec::new();
    add_rings(feature.get("geometry").ok_or("has no `geometry`")?, &mut rings)?;
    // A feature's own id comes first, so that a property of the same name replaces it.
    let own = feature.get("id").map(|id| ("id", id));
    let named = feature["properties"].as_object().into_iter().flatten().map(|(name, value)| (&**name, value));
    let properties = own.into_iter().chain(named).map(|(name, value)| (name.to_owned(), text_of(value)));
    Ok(Feature { properties: properties.collect(), rings })
}

fn add_rings(geometry: &Value, rings: &mut Vec<Ring>) -> std::result::Result<(), String> {
    let coordinates = &geometry["coordinates"];
    let polygons = match geometry["type"].as_str() {
        None if geometry.is_null() => return Ok(()),
        Some("Polygon") => list(coordinates, ring),
        Some("MultiPolygon") => list(coordinates, |part| list(part, ring)).map(|parts| parts.concat()),
        // Mending an invalid polygon leaves stray lines and points beside it in a collection.
        Some("GeometryCollection") => {
            let parts = geometry["geometries"].as_array().into_iter().flatten();
            let is_stray = |kind: &str| kind.ends_with("Point") || kind.ends_with("LineString");
            return parts
                .filter(|part| !part["type"].as_str().is_some_and(is_stray))
                .try_for_each(|part| add_rings(part, rings));
        }
        kind => return Err(format!("is a {}, not a polygon", excerpt(kind.unwrap_or("?")))),
    };
    rings.extend(polygons.ok_or("has coordinates that are not rings of points")?);
    Ok(())
}

fn ring(points: &Value) -> Option<Ring> {
    list(points, |point| Some([point[0].as_f64()?, point[1].as_f64()?]))
}

fn list<T>(value: &Value, item: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    value.as_array()?.iter().map(item).collect()
}

/// A value as an id, in which `37009.0` is `37009`.
fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => match number.as_f64() {
            Some(real) if number.is_f64() => real.to_string(),
            _ => number.to_string(),
        },
        _ => String::new(),
    }
}
