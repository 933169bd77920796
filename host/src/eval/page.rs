//! An evaluation as one HTML page.

use anyhow::Result;
use maud::{Markup, html};
use tpca::Kind;

use super::Evaluation;
use super::curve::{Measure, Point};
use super::peers::Peer;
use super::pictures::{at_equal_bytes, enlarged, with_error};
use super::subject::Loaded;
use crate::Rate;
use crate::html::{self, Chart, Series};
use crate::train::Components;

const WORST_SHOWN: usize = 3;
const REFUSALS_SHOWN: usize = 12;
const COMPONENTS_SHOWN: usize = 11;

impl Evaluation<'_> {
    /// A self-contained page of curves and pictures.
    pub fn to_html(&self, title: &str) -> Result<String> {
        let (table, measure) = (self.table(), self.equal);
        let body = html! {
            @if let Some(warning) = self.warning() { p.warning { b { "Warning: " } (warning) "." } }
            @if let Some(summary) = self.left_out.summary() { p.warning { b { (summary) } } }
            @if self.subject.model.kind() == Kind::Paper {
                p.warning { "A paper model is for features and reconstruction. To compress, train a codec model." }
            }
            p { b { (self.verdict()) } }
            @if let Some(memory) = self.memory_summary() { p { (memory) } }
            p { (self.footprint()) " " code { "tpca verify --device" } " measures that, and the code." }

            h2 { "At equal " (measure.name()) }
            (html::table(&table[0], &table[1..]))
            @if let Some(note) = self.footnote() { p { small { (note) } } }
            p { small {
                "Means over " (self.extent()) ". tpca is charged its whole stream. JPEG (libjpeg, \
                 baseline) and WebP (libwebp, method 6) are charged their payload alone, as if both \
                 ends knew the headers and tables, and are interpolated between two settings. \
                 Messages are LoRaWAN's, at its slowest and fastest: tpca's are real packets, and \
                 the others' are bytes over the message's size, with no overhead."
                @if measure == Measure::WorstTile {
                    " For each image, a peer is given the lowest quality at which no 8×8 tile is \
                     worse than tpca's worst tile in any image."
                }
                @if self.subject.mean().is_some() {
                    " “WebP − mean” sends each image's difference from the model's mean."
                }
            } }
            div.charts {
                @match measure {
                    Measure::Psnr => (self.chart("PSNR, in dB", "PSNR", |p| p.psnr)?),
                    Measure::WorstTile => {
                        (self.chart("worst tile, in dB", "Worst tile", |p| p.worst_tile_psnr)?)
                    }
                }
                (self.chart("SSIM", "SSIM", |point| point.ssim)?)
                @if self.subject.is_fixed_camera() { (self.over_time()?) }
            }

            (self.refused())
            (super::regions::section(&self.subject, self.indices[0])?)
            @if self.subject.is_fixed_camera() { (self.changed()?) }
            (self.typical()?)
            (self.worst()?)
            @if let Some(components) = &self.subject.components { (learned(components)?) }
        };
        Ok(html::page(title, body))
    }

    fn chart(&self, y_label: &str, name: &str, value: fn(&Point) -> f64) -> Result<Markup> {
        let series = self.curves.iter().enumerate().map(|(colour, curve)| {
            Series::new(curve.codec, colour, curve.points.iter().map(|p| (p.bytes, value(p))))
        });
        let (title, series) = (&format!("{name} against bytes"), series.collect());
        Chart { title, x_label: "bytes an image", y_label, log_x: true, series }.render()
    }

    fn over_time(&self) -> Result<Markup> {
        let line = |name: &str, colour: usize, bytes: &mut dyn Iterator<Item = Option<usize>>| {
            let points = self.indices.iter().zip(bytes);
            Series::new(name, colour, points.filter_map(|(&at, y)| Some((at as f64, y? as f64))))
        };
        let ours = &mut self.scores.each().iter().map(|score| Some(score.bytes));
        let series = match &self.memory {
            None => vec![line("", 0, ours)],
            Some(memory) => {
                let without = &mut memory.bytes_without.iter().copied();
                vec![line("with memory", 0, ours), line("without", 6, without)]
            }
        };
        let title = "Bytes over time";
        Chart { title, x_label: "image", y_label: "bytes", log_x: false, series }.render()
    }

    /// The places of the scores, in the order of `key`.
    fn ranked(&self, key: impl Fn(usize) -> f64) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.indices.len()).collect();
        order.sort_by(|&a, &b| key(a).total_cmp(&key(b)));
        order
    }

    fn refused(&self) -> Markup {
        let refusals = &self.left_out.refusals;
        let rows = refusals.iter().take(REFUSALS_SHOWN).map(|one| [&one.image, &one.reason]);
        html! {
            @if !refusals.is_empty() {
                h2 { "Refused images" }
                (html::table(["image", "why"], rows))
                @if refusals.len() > REFUSALS_SHOWN {
                    p { small { "These are the first of " (refusals.len()) ". " code { "--json" } " lists them all." } }
                }
            }
        }
    }

    fn changed(&self) -> Result<Markup> {
        let [largest, faintest] = &self.changes;
        Ok(html! {
            h2 { "What changed" }
            @if largest.is_empty() {
                p { "No place in these images stands out from the usual scene." }
            } @else {
                p {
                    "These places differ most from the usual scene, which is shown in the same light. \
                     Check that the last picture of each row reads like the original."
                }
            }
            @for change in largest { (enlarged(&self.subject, change)?) }
            @if !faintest.is_empty() {
                p {
                    "Of the other changes, these came back least. Under 50%, a place is nearer to the \
                     usual scene than to the truth."
                }
            }
            @for change in faintest { (enlarged(&self.subject, change)?) }
        })
    }

    fn typical(&self) -> Result<Markup> {
        let each = self.scores.each();
        let median = self.ranked(|at| each[at].bytes as f64)[each.len() / 2];
        let image = &self.load(median)?;
        let (subject, picture) = (&self.subject, &image.1);
        // A peer's lowest quality may take more than tpca did. Then tpca is given as much.
        let smallest = Peer::Jpeg.code(picture, *Peer::QUALITIES.start())?.bytes;
        let wants_more = subject.model.kind() == Kind::Codec && smallest > each[median].bytes;
        let more = wants_more.then(|| subject.code(image, Rate::MaxBytes(smallest)).ok()).flatten();
        Ok(html! {
            h2 { "At equal bytes" }
            p { "The image whose stream is of the median size, " code { (each[median].image) } "." }
            (at_equal_bytes(subject, picture, &subject.code(image, subject.rate)?)?)
            @if let Some(more) = &more {
                p { "JPEG cannot go so low. Here tpca may use as many bytes as JPEG's smallest:" }
                (at_equal_bytes(subject, picture, more)?)
            }
        })
    }

    /// The image of the score at this place.
    fn load(&self, at: usize) -> Result<Loaded> {
        Ok((self.indices[at], self.subject.load(self.indices[at])?))
    }

    fn worst(&self) -> Result<Markup> {
        let each = self.scores.each();
        let order = self.ranked(|at| each[at].distortion.worst_tile_psnr());
        Ok(html! {
            h2 { "The worst images" }
            p {
                "Those with the worst 8×8 tile, which is where a missed change would show. The map \
                 runs " (html::error_scale()) "."
            }
            @for &at in order.iter().take(WORST_SHOWN) {
                p { code { (each[at].image) } }
                (with_error(&self.subject, &self.load(at)?)?)
            }
        })
    }
}

fn learned(components: &Components) -> Result<Markup> {
    let Components { mean, pictures, variances, derived_variance, residual_variance } = components;
    if mean.is_none() && pictures.is_empty() {
        return Ok(html! {
            h2 { "What the model learned" }
            p { "It has no mean and no components, only the probabilities of the entropy coder." }
        });
    }
    let total = derived_variance + variances.iter().sum::<f64>() + residual_variance;
    let percent = |variance: f64| 100.0 * variance / total;
    let explained = (0..=variances.len()).map(|count| {
        (count as f64, percent(derived_variance + variances[..count].iter().sum::<f64>()))
    });
    let chart = Chart {
        title: "Explained variance, as the model estimates it",
        x_label: "trained components",
        y_label: "percent",
        log_x: false,
        series: vec![Series::new("", 0, explained)],
    };
    Ok(html! {
        h2 { "What the model learned" }
        p {
            @if pictures.is_empty() {
                "The usual scene. No trained component paid for its bytes on the held-back images."
            } @else {
                "The strongest components, each with its share of the variance. Mid-grey is zero."
            }
            @if *derived_variance > 0.0 {
                (format!(" Components derived from the mean (exposure, sway and focus) explain \
                          {:.1}% of the variance.", percent(*derived_variance)))
            }
        }
        div.pictures.row[pictures.len() < 4] {
            @if let Some(mean) = mean { (html::picture(mean, html! { b { "Mean" } })) }
            @for (at, picture) in pictures.iter().take(COMPONENTS_SHOWN).enumerate() {
                (html::picture(picture, html! { b { (at + 1) } (format!(": {:.1}%", percent(variances[at]))) }))
            }
        }
        @if !pictures.is_empty() { div.charts { (chart.render()?) } }
    })
}
