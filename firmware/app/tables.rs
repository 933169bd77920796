// Replace this file with your own model: tpca export -m meter.tpcm -o firmware/app/tables.rs

/// The model for any picture.
pub use tpca::codec::BUILT_IN as MODEL;
