//! The figure of `placate-bench nothing-there`: a panel for each truth and prior, and a dot for each map.

/// A prior's name, and the total sd and the spatial share that it reports for each map.
pub type Strip = (&'static str, Vec<[f64; 2]>);

const WIDTH: f64 = 220.0;
const HEIGHT: f64 = 150.0;
const LARGEST_SD: f64 = 0.8;
const COLOURS: [&str; 3] = ["#0072b2", "#d55e00", "#009e73"];

/// The truths come in the order: no effect, unstructured with sd 0.3, spatial with sd 0.3.
pub fn draw(panels: &[(&str, Vec<Strip>)]) -> String {
    let mut svg = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 800 290' font-family='sans-serif' \
        font-size='12' text-anchor='middle'>\n<rect width='800' height='290' fill='white'/>\n\
        <text transform='translate(16 115) rotate(-90)'>Spatial share</text>\n"
        .to_owned();
    let place = |[sd, share]: [f64; 2]| (WIDTH * (sd / LARGEST_SD).min(1.0), HEIGHT * (1.0 - share));
    let text = |x: f64, y: f64, words: &str| format!("<text x='{x:.0}' y='{y:.0}'>{words}</text>\n");
    for (index, (truth, strips)) in panels.iter().enumerate() {
        svg += &format!("<g transform='translate({} 40)'>\n", 55 + 255 * index);
        svg += &format!("<rect width='{WIDTH}' height='{HEIGHT}' fill='none' stroke='#999'/>\n");
        svg += &(text(WIDTH / 2.0, -16.0, truth) + &text(WIDTH / 2.0, HEIGHT + 40.0, "Total sd"));
        for sd in [0.0, 0.2, 0.4, 0.6, 0.8] {
            svg += &text(place([sd, 0.0]).0, HEIGHT + 22.0, &sd.to_string());
        }
        for share in [0.0, 0.5, 1.0] {
            svg += &text(-16.0, place([0.0, share]).1 + 4.0, &share.to_string());
        }
        for ((_, maps), colour) in strips.iter().zip(COLOURS) {
            svg += &format!("<g fill='{colour}' fill-opacity='0.45'>");
            svg.extend(
                maps.iter()
                    .map(|&map| place(map))
                    .map(|(x, y)| format!("<circle cx='{x:.1}' cy='{y:.1}' r='2.5'/>")),
            );
            svg += "</g>\n";
        }
        // With no effect there is no true share, so that truth is a line.
        let (x, y) = place([0.3, f64::from(index == 2)]);
        let mark =
            if index == 0 { format!("M0 0v{HEIGHT}") } else { format!("M{} {y}h16m-8 -8v16", x - 8.0) };
        svg += &format!("<path d='{mark}' stroke='black' stroke-width='2'/>\n</g>\n");
    }
    let priors = panels.iter().take(1).flat_map(|panel| &panel.1).map(|strip| strip.0).zip(COLOURS);
    for (index, (name, colour)) in priors.chain([("Truth", "black")]).enumerate() {
        svg += &format!(
            "<text x='{}' y='268' fill='{colour}' font-weight='bold'>● {name}</text>\n",
            190 + 150 * index
        );
    }
    svg + "</svg>\n"
}
