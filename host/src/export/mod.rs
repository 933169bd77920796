//! Models as source code.
