//! Pictures back from packets.
