//! A model of either kind.
