//! Where a job's pictures come from.

use anyhow::Result;

use crate::Picture;

/// Pictures in the order that they were taken. A job loads them as it needs them.
pub trait Images: Sync {
    /// How many there are.
    fn count(&self) -> usize;

    /// One of them. An error names it.
    fn load(&self, index: usize) -> Result<Picture>;

    /// What to call one in a message or a report.
    fn label(&self, index: usize) -> String {
        format!("image {index}")
    }
}

impl Images for Vec<Picture> {
    fn count(&self) -> usize {
        self.len()
    }

    fn load(&self, index: usize) -> Result<Picture> {
        Ok(self[index].clone())
    }
}
