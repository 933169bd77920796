//! Self-contained HTML pages of charts, tables and pictures.
//!
//! Text is escaped wherever it appears. The style sheet lays out charts inside `div.charts` and
//! pictures inside `div.pictures` (`.small` for many, `.row` for four across) to suit the
//! window's width, and sets `p.warning` apart.

mod chart;
mod pictures;

use maud::{DOCTYPE, Markup, PreEscaped, Render, html};

pub use chart::{Chart, Series};
pub use pictures::{error_map, error_scale, picture};

/// A whole page, with `title` as its heading.
pub fn page(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { main { h1 { (title) } (body) } }
        }
    };
    page.into_string()
}

/// Whether a file is one that [`page`] made, going by the start of its style sheet.
pub fn is_page(file: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&file[..file.len().min(1024)]);
    start.starts_with(DOCTYPE.0) && start.contains("</title><style>:root { --ink:")
}

/// A table whose first column names its rows. It scrolls sideways in a narrow window.
pub fn table(
    head: impl IntoIterator<Item: Render>,
    rows: impl IntoIterator<Item: IntoIterator<Item: Render>>,
) -> Markup {
    html! {
        div.table { table {
            thead { tr { @for cell in head { th { (cell) } } } }
            tbody { @for row in rows { tr { @for cell in row { td { (cell) } } } } }
        } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Picture;

    #[test]
    fn text_stays_text() {
        let name = "<script>&";
        let chart = Chart {
            title: name,
            x_label: name,
            y_label: name,
            log_x: false,
            series: vec![Series::new(name, 0, [(1.0, 2.0), (3.0, 4.0)])],
        };
        let dot = Picture::grey(1, 1, vec![0]).unwrap();
        let body = html! {
            (chart.render().unwrap()) (table([name], [[name]])) (picture(&dot, name))
        };
        let page = page(name, body);
        assert!(!page.contains("<script"));
        assert!(page.matches("&lt;script&gt;&amp;").count() >= 9);
    }
}
