//! The paper's TPCA: features and reconstruction.
