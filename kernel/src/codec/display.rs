//! Drawing a stream on an `embedded-graphics` display.
