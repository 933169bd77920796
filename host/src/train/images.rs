//! Where training images come from.

use anyhow::Result;

use crate::Picture;

/// Training images in the order that they were taken. The trainer loads only a bounded sample.
pub trait Images: Sync {
    /// How many there are.
    fn count(&self) -> usize;

    /// One of them.
    fn load(&self, index: usize) -> Result<Picture>;
}

impl Images for Vec<Picture> {
    fn count(&self) -> usize {
        self.len()
    }

    fn load(&self, index: usize) -> Result<Picture> {
        Ok(self[index].clone())
    }
}
