//! The experiment as a page: the paper's three kinds of figure, and the one it leaves out.

use anyhow::Result;
use maud::{Markup, html};

use super::{Experiment, Method, dims_to_keep, middle, published};
use crate::html::{self, Chart, Series};

impl Experiment {
    /// One self-contained HTML page.
    pub fn to_html(&self) -> Result<String> {
        let size = self.test[0].size();
        let body = html! {
            p {
                "Each method was trained on " (self.training_images)
                @if self.bundled { " MNIST digits" } @else { " images" }
                " of " (size.width) "×" (size.height) " pixels, and reconstructed "
                (self.test.len()) " test images from d features. A feature is one t-scalar, and \
                 1×1 is ordinary PCA. PSNR pools the squared error of all test images, with a peak \
                 of 255 and no rounding or clipping."
            }
            (self.against_dims()?)
            (self.each_image()?)
            (self.one_image())
            (self.equal_storage()?)
            @if self.bundled {
                p { small { "MNIST is by LeCun, Cortes and Burges (CC BY-SA 3.0)." } }
            }
        };
        Ok(html::page("TPCA: the paper’s experiment", body))
    }

    fn against_dims(&self) -> Result<Markup> {
        let ours = |row: usize, column: usize| self.methods[column].psnr(self.dims[row]);
        let theirs = |row: usize, column: usize| published::PSNR[row][column];
        let against_d = |title, value: &dyn Fn(usize, usize) -> f64| {
            let lines = self.lines(|column, _| {
                let rows = self.dims.iter().enumerate();
                rows.map(|(row, &d)| (d as f64, value(row, column))).collect()
            });
            chart(title, "features, d", lines)
        };
        Ok(html! {
            h2 { "PSNR against d" }
            @if self.bundled {
                p {
                    "The published values, in grey in the table, are from table III of arXiv \
                     2101.06650. Its authors drew their own random split, so the two differ, most \
                     of all at large d, where a few unusual test images hold most of the error."
                }
            }
            div.charts {
                (against_d("All test images", &ours).render()?)
                @if self.bundled {
                    @let gap = |row, column| ours(row, column) - theirs(row, column);
                    @let gaps = against_d("Ours less the published value", &gap);
                    (Chart { y_label: "difference, dB", ..gaps }.render()?)
                }
            }
            (self.table("d", |row, column| html! {
                (format!("{:.3}", ours(row, column)))
                @if self.bundled { " " small { (format!("{:.3}", theirs(row, column))) } }
            }))
        })
    }

    fn each_image(&self) -> Result<Markup> {
        let mut dims = vec![middle(&self.dims), self.dims[self.dims.len() - 1]];
        dims.dedup();
        let x_label = "images, in order of their PSNR with PCA";
        Ok(html! {
            h2 { "Each test image" }
            div.charts {
                @for d in dims {
                    @let order = self.by_pca(d);
                    @let lines = self.lines(|_, method| {
                        let psnr = order.iter().map(|&image| method.errors[&d][image].psnr());
                        (1..).map(f64::from).zip(psnr).collect()
                    });
                    (chart(&format!("d = {d}"), x_label, lines).render()?)
                }
            }
        })
    }

    fn one_image(&self) -> Markup {
        let d = middle(&self.dims);
        let image = self.by_pca(d)[self.test.len() / 2];
        let original = &self.test[image];
        html! {
            h2 { "One image at d = " (d) }
            p {
                "This is the test image with PCA’s median PSNR. Below each reconstruction is its \
                 error, " (html::error_scale()) "."
            }
            div.pictures.small {
                (html::picture(original, "original"))
                @for method in &self.methods {
                    @let picture = &method.pictures[image];
                    @let psnr = method.errors[&d][image].psnr();
                    div {
                        (html::picture(picture, name(method)))
                        (html::picture(&html::error_map(original, picture), format!("{psnr:.1} dB")))
                    }
                }
            }
        }
    }

    fn equal_storage(&self) -> Result<Markup> {
        let numbers = |method: &Method, d: usize| (d * method.shape.spectrum_len()) as f64;
        let lines = self.lines(|_, method| {
            method.errors.keys().map(|&d| (numbers(method, d), method.psnr(d))).collect()
        });
        let close_up = self.lines(|_, method| {
            let dims = self.dims.iter().map(|&kept| dims_to_keep(kept, method.shape));
            dims.map(|d| (numbers(method, d), method.psnr(d))).collect()
        });
        let pca_wins = self.dims.iter().filter(|&&kept| {
            let psnr = |method: &Method| method.psnr(dims_to_keep(kept, method.shape));
            self.methods[1..].iter().all(|method| psnr(method) < psnr(&self.methods[0]))
        });
        let x_label = "real numbers kept";
        Ok(html! {
            h2 { "At equal storage" }
            p {
                "The paper compares methods at equal d, but a t-scalar is many numbers. With \
                 conjugate and repeated slices left out, one takes "
                @for method in &self.methods[1..] {
                    (method.shape.spectrum_len()) " for " (name(method)) ", "
                }
                "and the image itself takes " (self.test[0].samples().len()) ". In the table, each \
                 method has the least d that keeps at least so many numbers. "
                b { "PCA is best in " (pca_wins.count()) " of its " (self.dims.len()) " rows." }
            }
            div.charts {
                (chart("Within PCA’s range", x_label, close_up).render()?)
                (Chart { log_x: true, ..chart("Every d", x_label, lines) }.render()?)
            }
            (self.table("numbers", |row, column| {
                let method = &self.methods[column];
                let d = dims_to_keep(self.dims[row], method.shape);
                html! { (format!("{:.1} ", method.psnr(d))) small { "d = " (d) } }
            }))
        })
    }

    /// The test images, from PCA's worst at this d to its best.
    fn by_pca(&self, d: usize) -> Vec<usize> {
        let errors = &self.methods[0].errors[&d];
        let mut order = Vec::from_iter(0..errors.len());
        order.sort_by(|&a, &b| errors[a].psnr().total_cmp(&errors[b].psnr()));
        order
    }

    /// A line for each method, from its column in the table and its results.
    fn lines(&self, points: impl Fn(usize, &Method) -> Vec<(f64, f64)>) -> Vec<Series> {
        let methods = self.methods.iter().enumerate();
        methods.map(|(column, m)| Series::new(name(m), column, points(column, m))).collect()
    }

    /// A table with a row for each d and a column for each method.
    fn table(&self, corner: &str, cell: impl Fn(usize, usize) -> Markup) -> Markup {
        let head = [corner.to_owned()].into_iter().chain(self.methods.iter().map(name));
        let cell = &cell;
        let rows = self.dims.iter().enumerate().map(|(row, d)| {
            let cells = (0..self.methods.len()).map(move |column| cell(row, column));
            [html! { (d) }].into_iter().chain(cells)
        });
        html::table(head, rows)
    }
}

fn chart<'a>(title: &'a str, x_label: &'a str, series: Vec<Series>) -> Chart<'a> {
    Chart { title, x_label, y_label: "PSNR, dB", log_x: false, series }
}

fn name(method: &Method) -> String {
    match (method.shape.side(), method.shape.depth()) {
        (1, _) => "1×1 (PCA)".into(),
        (side, 1) => format!("{side}×{side}"),
        (side, 2) => format!("{side}⁴"),
        (side, _) => format!("{side}⁶"),
    }
}
