//! Points, segments and boxes in the plane.

use rstar::AABB;

pub(super) type Point = [f64; 2];
/// A boundary. Once a map is read, its last point is its first.
pub(super) type Ring = Vec<Point>;
pub(super) type Segment = [Point; 2];
pub(super) type Bounds = AABB<Point>;

pub(super) fn segments(line: &[Point]) -> impl Iterator<Item = Segment> + '_ {
    line.windows(2).map(|ends| [ends[0], ends[1]])
}

pub(super) fn grown(bounds: &Bounds, margin: f64) -> Bounds {
    Bounds::from_corners(bounds.lower().map(|x| x - margin), bounds.upper().map(|x| x + margin))
}

pub(super) fn diagonal(bounds: &Bounds) -> f64 {
    distance(bounds.lower(), bounds.upper())
}

fn distance(p: Point, q: Point) -> f64 {
    ((p[0] - q[0]).powi(2) + (p[1] - q[1]).powi(2)).sqrt()
}

fn along([a, b]: Segment, share: f64) -> Point {
    [a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])]
}

fn distance_to(p: Point, [a, b]: Segment) -> f64 {
    if p == a || p == b {
        return 0.0;
    }
    let (dx, dy) = (b[0] - a[0], b[1] - a[1]);
    let share = ((p[0] - a[0]) * dx + (p[1] - a[1]) * dy) / (dx * dx + dy * dy);
    distance(p, if share > 0.0 { along([a, b], share.min(1.0)) } else { a })
}

/// Each end of two segments, with its distance from the other segment.
pub(super) fn ends(s: Segment, t: Segment) -> [(Point, f64); 4] {
    [(s[0], t), (s[1], t), (t[0], s), (t[1], s)].map(|(end, other)| (end, distance_to(end, other)))
}

/// Where two segments pass through each other.
pub(super) fn crossing(s: Segment, t: Segment) -> Option<Point> {
    let side = |[a, b]: Segment, p: Point| (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0]);
    let (from, to) = (side(t, s[0]), side(t, s[1]));
    (from * to < 0.0 && side(s, t[0]) * side(s, t[1]) < 0.0).then(|| along(s, from / (from - to)))
}

/// Whether `p` is inside by the even-odd rule, which needs no winding order and no valid polygon.
pub(super) fn contains(rings: &[Ring], p: Point) -> bool {
    let is_to_the_right = |[a, b]: &Segment| {
        (a[1] > p[1]) != (b[1] > p[1]) && p[0] < along([*a, *b], (p[1] - a[1]) / (b[1] - a[1]))[0]
    };
    rings.iter().flat_map(|ring| segments(ring)).filter(is_to_the_right).count() % 2 == 1
}
