//! The C library, as a static library and as source, built by CMake and run on emulated processors.

mod build;
mod coding;
mod library;
mod node;
mod source;
