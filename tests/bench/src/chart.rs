//! Draws ratios of times as bars from 1, on a logarithmic axis.

/// In pixels: the height of a row, the width of a factor of two, and where 1 lies.
const ROW: usize = 16;
const OCTAVE: f64 = 80.0;
const ONE: f64 = 640.0;

/// The axis, as powers of two. A bar stops at its ends.
const OCTAVES: [i32; 2] = [-5, 1];

/// Gives SVG.
pub fn draw(title: &str, rows: &[(String, f64)]) -> String {
    let (top, bottom) = (3 * ROW, (3 + rows.len()) * ROW);
    let text = |x: f64, y: usize, anchor: &str, text: &str| {
        let text = text.replace('&', "&amp;").replace('<', "&lt;");
        format!(r#"<text x="{x:.0}" y="{y}" text-anchor="{anchor}">{text}</text>"#)
    };
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="820" viewBox="-40 0 820 {}" font-family="sans-serif" font-size="12">"#,
            bottom + ROW
        ),
        r#"<rect x="-40" width="100%" height="100%" fill="white"/>"#.into(),
        text(390.0, ROW, "middle", title),
    ];
    for octave in OCTAVES[0]..=OCTAVES[1] {
        let x = ONE + OCTAVE * f64::from(octave);
        parts.push(format!(
            r#"<path d="M{x} {top}V{bottom}" stroke="lightgray"/>"#
        ));
        let label = if octave < 0 {
            format!("1/{}", 1 << -octave)
        } else {
            (1 << octave).to_string()
        };
        parts.push(text(x, top - 6, "middle", &label));
    }
    for (y, (name, ratio)) in (top..).step_by(ROW).zip(rows) {
        let length = OCTAVE * ratio.log2().clamp(OCTAVES[0].into(), OCTAVES[1].into());
        let colour = if *ratio <= 1.0 {
            "steelblue"
        } else {
            "darkorange"
        };
        parts.extend([
            text(230.0, y + 12, "end", name),
            format!(
                r#"<path d="M{ONE} {}h{length:.1}" stroke="{colour}" stroke-width="12"/>"#,
                y + 8
            ),
            text(
                ONE + length.max(0.0) + 5.0,
                y + 12,
                "start",
                &format!("{ratio:.2}"),
            ),
        ]);
    }
    parts.join("\n") + "\n</svg>\n"
}
