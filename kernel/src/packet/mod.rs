//! Streams cut into radio packets.
