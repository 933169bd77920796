//! The `tpca` command and the library under it, tried as a user would.

mod reading;
