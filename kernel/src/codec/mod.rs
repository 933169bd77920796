//! Compression with a `codec` model.
