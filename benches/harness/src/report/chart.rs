//! The headline ratios as an SVG bar chart.

use super::leads::Lead;

const WIDTH: usize = 760;
const ROW: usize = 34;
const TOP: usize = 44;
/// Where the bars start, and the length of the longest.
const LEFT: f64 = 350.0;
const LONGEST: f64 = 350.0;

pub(super) fn draw(leads: &[Lead]) -> String {
    let headlines = leads.iter().filter(|lead| lead.is_headline);
    let bars: Vec<_> = headlines.map(|lead| (&lead.name, lead.mean())).collect();
    let scale = LONGEST / bars.iter().map(|bar| bar.1).fold(1.0, f64::max);
    let bottom = TOP + ROW * bars.len();
    let (height, parity) = (bottom + 30, LEFT + scale);

    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="{WIDTH}" height="{height}" rx="6" fill="#fff"/>
<text x="16" y="26" font-size="15" font-weight="bold">Speed of uniquer, as a multiple (geometric mean over the cells)</text>
"##
    );
    for (index, (label, ratio)) in bars.iter().enumerate() {
        let (label, top, length) = (label.replace('<', "&lt;"), TOP + ROW * index, ratio * scale);
        let (baseline, label_end, value_start) =
            (top + 17, LEFT - 10.0, LEFT + length.max(scale) + 6.0);
        svg += &format!(
            r##"<text x="{label_end}" y="{baseline}" text-anchor="end">{label}</text>
<rect x="{LEFT}" y="{top}" width="{length:.1}" height="24" fill="#4c8ed9"/>
<text x="{value_start:.1}" y="{baseline}" font-weight="bold">{ratio:.2}×</text>
"##
        );
    }
    svg + &format!(
        r##"<path d="M{parity:.1} {}V{bottom}" stroke="#1f2328" stroke-dasharray="3"/>
<text x="{parity:.1}" y="{}" text-anchor="middle">1×: equal</text>
</svg>
"##,
        TOP - 6,
        bottom + 16,
    )
}
