//! Training codec models.

mod images;

pub use images::Images;
