//! The codec in f64.
