//! Everything between a model and a running device. `scripts/setup` installs what these need.

mod boards;
mod c;
mod cores;
mod display;
mod export;
mod faults;
mod footprint;
mod gateway;
mod node;
mod scenes;
mod serial;
mod tools;
mod view;
