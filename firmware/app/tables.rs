// Replace this file with your own model: tpca export -m meter.tpcm -o firmware/app/tables.rs

/// The model of a camera that has no trained one yet.
pub use tpca::codec::DAY_ONE as MODEL;
