//! The device's half of `tpca verify` and `tpca capture`.
