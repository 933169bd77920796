//! Pictures sent in packets, and what a radio does to those.

mod air;
mod loss;
mod sending;
