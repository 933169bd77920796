//! Checking a device against the host.
