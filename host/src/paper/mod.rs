//! The paper's TPCA in f64.
