//! Pictures sent in packets, and what a radio does to those.

mod air;
mod assembler;
mod format;
mod gateway;
mod loss;
mod receiver;
mod sending;
