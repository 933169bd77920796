//! The `tpca` command.

fn main() {}
