//! An evaluation in words, for a terminal and for the page.

use std::fmt;

use super::curve::{Measure, Point};
use super::{Entry, Evaluation, MESSAGE_BYTES, Memory};
use crate::distortion::Decibels;

const COLUMNS: usize = 8;
/// In dB: twice the squared error.
const NOTABLY_WORSE: f64 = 3.0;

impl Evaluation<'_> {
    /// The answer in brief.
    pub(super) fn verdict(&self) -> String {
        let (ours, peers) = (self.comparison[0].point, &self.comparison[1..]);
        let reached = |point: &Point| self.equal.of(point);
        let at = if self.equal == Measure::Psnr { "at" } else { "with a worst tile of" };
        let took = format!(
            "tpca takes {:.0} bytes an image {at} {}",
            ours.bytes,
            Decibels(reached(&ours))
        );
        let able = peers.iter().filter(|peer| reached(&peer.point) >= reached(&ours));
        let Some(Entry { codec, point, .. }) =
            able.min_by(|a, b| a.point.bytes.total_cmp(&b.point.bytes))
        else {
            return format!("{took}, which neither JPEG nor WebP reaches.");
        };
        let how = if self.is_equal(point) {
            String::new()
        } else {
            format!(" at its nearest setting ({})", Decibels(reached(point)))
        };
        let ratio = point.bytes / ours.bytes;
        let ratio = match ratio {
            ..1.0 => format!("{:.0}% fewer", 100.0 * (1.0 - ratio)),
            ..2.0 => format!("{:.0}% more", 100.0 * (ratio - 1.0)),
            _ => format!("{ratio:.1} times as many"),
        };
        let [our_tile, their_tile] = [ours.worst_tile_psnr, point.worst_tile_psnr];
        let but = if their_tile - our_tile > NOTABLY_WORSE {
            format!(
                " Its worst tile is better: {} to {}.",
                Decibels(their_tile),
                Decibels(our_tile)
            )
        } else {
            String::new()
        };
        format!(
            "{took}. The best other codec to reach that, {codec}, takes {:.0}{how}: {ratio}.{but}",
            point.bytes
        )
    }

    /// What the model costs on a device.
    pub(super) fn footprint(&self) -> String {
        let (flash, ram) = (self.model.flash_bytes, self.ram_bytes);
        format!("The model takes {flash} bytes of flash, and about {ram} of RAM beside the frame.")
    }

    /// What a memory saves and costs, if there is one.
    pub(super) fn memory_summary(&self) -> Option<String> {
        let Memory { storage_bytes, bytes_without } = self.memory.as_ref()?;
        let storage = format!("The memory takes {storage_bytes} bytes of storage.");
        Some(match bytes_without.iter().copied().sum::<Option<usize>>() {
            Some(total) => {
                let mean = total as f64 / bytes_without.len() as f64;
                format!("{storage} Without it, an image takes {mean:.0} bytes.")
            }
            None => format!("{storage} Without it, some of these images would be refused too."),
        })
    }

    /// Which images the table is of.
    pub(super) fn extent(&self) -> String {
        let (encoded, given) = (self.indices.len(), self.subject.images.count());
        let all = match encoded {
            _ if encoded < given => {
                format!("the {encoded} of {given} images that could be encoded")
            }
            1 => "one image".into(),
            _ => format!("all {given} images"),
        };
        match self.compared {
            some if some < encoded => format!("{some} of {all}, evenly spaced"),
            _ => all,
        }
    }

    /// Whether a codec has a setting with the error that tpca has.
    fn is_equal(&self, point: &Point) -> bool {
        self.equal.of(point) == self.equal.of(&self.comparison[0].point)
    }

    /// What the table's star means, if it has one.
    pub(super) fn footnote(&self) -> Option<String> {
        let has_star = self.comparison.iter().any(|entry| !self.is_equal(&entry.point));
        let name = self.equal.name();
        has_star.then(|| format!("* No setting gives this {name}; the nearest is shown."))
    }

    /// The table's head, then a row for each codec.
    pub(super) fn table(&self) -> Vec<[String; COLUMNS]> {
        let [small, large] = MESSAGE_BYTES.map(|bytes| format!("{bytes} B messages"));
        let head = ["", "bytes", "× tpca", "PSNR", "worst tile", "SSIM", &small, &large];
        let ours = self.comparison[0].point;
        let rows = self.comparison.iter().map(|&Entry { codec, point, messages }| {
            let [small, large] = messages.map(|n| n.map_or("-".into(), |n| format!("{n:.1}")));
            [
                format!("{codec}{}", if self.is_equal(&point) { "" } else { " *" }),
                format!("{:.1}", point.bytes),
                format!("{:.2}", point.bytes / ours.bytes),
                Decibels(point.psnr).to_string(),
                Decibels(point.worst_tile_psnr).to_string(),
                format!("{:.3}", point.ssim),
                small,
                large,
            ]
        });
        [head.map(String::from)].into_iter().chain(rows).collect()
    }
}

impl fmt::Display for Evaluation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.scores)?;
        self.left_out.summary().map_or(Ok(()), |summary| writeln!(f, "{summary}"))?;
        writeln!(f, "\nAt equal {}, on {}:", self.equal.name(), self.extent())?;
        let table = self.table();
        let width = |column: usize| table.iter().map(|row| row[column].chars().count()).max();
        for row in &table {
            write!(f, "  {:1$}", row[0], width(0).unwrap_or(0))?;
            for (column, cell) in row.iter().enumerate().skip(1) {
                write!(f, "  {cell:>0$}", width(column).unwrap_or(0))?;
            }
            writeln!(f)?;
        }
        writeln!(
            f,
            "  tpca is charged all its bytes; JPEG and WebP are not charged their headers."
        )?;
        self.footnote().map_or(Ok(()), |note| writeln!(f, "  {note}"))?;
        writeln!(f, "\n{}", self.verdict())?;
        self.memory_summary().map_or(Ok(()), |memory| writeln!(f, "{memory}"))?;
        f.write_str(&self.footprint())
    }
}
