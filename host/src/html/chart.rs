//! Line charts, as SVG that scales with the page.

use std::ops::Range;

use anyhow::Result;
use maud::{Markup, PreEscaped, html};
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;

/// The drawing's own size. It is small, so that its text can still be read on a phone.
const SIZE: (u32, u32) = (480, 340);
/// A line with more points than this is drawn without a mark on each.
const MARKED_POINTS: usize = 24;
/// As many labels as fit along the horizontal axis.
const MOST_TICKS: usize = 7;
const INK: RGBColor = RGBColor(0x4a, 0x55, 0x63);
const GRID: RGBColor = RGBColor(0xe6, 0xe9, 0xee);
/// Okabe and Ito's colours, which colour-blind readers can tell apart, less their yellow.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x22, 0x22, 0x22),
];

/// One line of a chart.
#[derive(Clone, Debug)]
pub struct Series {
    name: String,
    colour: RGBColor,
    points: Vec<(f64, f64)>,
}

impl Series {
    /// A line through `points`, in the palette's colour of that number. Points that are not
    /// finite are left out, and a line with an empty name is not in the legend.
    pub fn new(
        name: impl Into<String>,
        colour: usize,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        Self { name: name.into(), colour: COLOURS[colour % COLOURS.len()], points }
    }
}

/// A line chart, whose axes span its points.
#[derive(Clone, Debug)]
pub struct Chart<'a> {
    /// What is shown above it.
    pub title: &'a str,
    /// What the horizontal axis measures.
    pub x_label: &'a str,
    /// What the vertical axis measures.
    pub y_label: &'a str,
    /// Whether the horizontal axis is logarithmic. Every x must then be positive.
    pub log_x: bool,
    /// The lines.
    pub series: Vec<Series>,
}

impl Chart<'_> {
    /// The chart with its title and legend.
    pub fn render(&self) -> Result<Markup> {
        let svg = if self.log_x {
            // A narrower span could fall between two ticks.
            let Range { start, end } = self.span(|(x, _)| x.ln());
            let end = end.max(start + 1.0);
            let span = start.exp()..end.exp();
            self.draw(span.clone().log_scale().with_key_points(log_ticks(span)))?
        } else {
            self.draw(self.span(|(x, _)| x))?
        };
        Ok(html! {
            figure.chart {
                figcaption { (self.title) }
                (PreEscaped(svg))
                ul.legend {
                    @for series in self.series.iter().filter(|series| !series.name.is_empty()) {
                        @let RGBColor(r, g, b) = series.colour;
                        li style=(format!("--line: rgb({r} {g} {b})")) {
                            (series.name)
                        }
                    }
                }
            }
        })
    }

    /// The range of one coordinate, with a margin. It is never empty.
    fn span(&self, coordinate: fn((f64, f64)) -> f64) -> Range<f64> {
        let values = self.series.iter().flat_map(|series| &series.points).map(|&p| coordinate(p));
        let low = values.clone().reduce(f64::min).unwrap_or(0.0);
        let high = values.reduce(f64::max).unwrap_or(0.0);
        let margin = if high > low { 0.03 * (high - low) } else { 1.0 };
        low - margin..high + margin
    }

    fn draw(
        &self,
        x_axis: impl AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
    ) -> Result<String> {
        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin(10)
            .x_label_area_size(42)
            .y_label_area_size(76)
            .build_cartesian_2d(x_axis, self.span(|(_, y)| y))?;
        let label = |value: &f64| ((value * 1e6).round() / 1e6).to_string();
        chart
            .configure_mesh()
            .x_desc(self.x_label)
            .y_desc(self.y_label)
            .x_label_formatter(&label)
            .y_label_formatter(&label)
            .x_labels(MOST_TICKS)
            .label_style(("sans-serif", 17, &INK))
            .axis_style(INK)
            .bold_line_style(GRID)
            .max_light_lines(0)
            .draw()?;

        for Series { colour, points, .. } in &self.series {
            let line = points.iter().copied();
            chart.draw_series(LineSeries::new(line.clone(), colour.stroke_width(2)))?;
            if points.len() <= MARKED_POINTS {
                chart.draw_series(line.map(|point| Circle::new(point, 3, colour.filled())))?;
            }
        }
        area.present()?;
        drop((chart, area));
        Ok(svg)
    }
}

/// Round numbers along a logarithmic axis, as densely as they fit.
fn log_ticks(span: Range<f64>) -> Vec<f64> {
    let decades = span.start.log10().floor() as i32..=span.end.log10().floor() as i32;
    let ticks = |steps: &[f64]| -> Vec<f64> {
        let decade = |power| steps.iter().map(move |step| step * 10f64.powi(power));
        decades.clone().flat_map(decade).filter(|tick| span.contains(tick)).collect()
    };
    let choices = [&[1.0, 1.5, 2.0, 3.0, 5.0, 7.0][..], &[1.0, 2.0, 5.0], &[1.0, 3.0]];
    let mut choices = choices.into_iter().map(ticks);
    choices.find(|ticks| ticks.len() <= MOST_TICKS).unwrap_or_else(|| ticks(&[1.0]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_logarithmic_axis_has_a_few_ticks_however_long_it_is() {
        assert_eq!(log_ticks(120.0..800.0), [150.0, 200.0, 300.0, 500.0, 700.0]);
        assert_eq!(log_ticks(4.0..4000.0), [10.0, 30.0, 100.0, 300.0, 1000.0, 3000.0]);
    }

    #[test]
    fn charts_with_nothing_to_span_are_drawn() {
        for points in [vec![], vec![(5.0, 30.0)], vec![(5.0, f64::INFINITY), (f64::NAN, 1.0)]] {
            for log_x in [false, true] {
                let series = vec![Series::new("line", 0, points.clone())];
                let chart = Chart { title: "", x_label: "x", y_label: "y", log_x, series };
                let figure = chart.render().unwrap().into_string();
                assert!(figure.contains("</svg>") && !figure.contains("NaN"));
            }
        }
    }
}
