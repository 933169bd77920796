//! The demo, and its bundled and drawn samples.
