//! A model with remembered pictures in it.

use std::sync::Arc;

use tpca::Size;
use tpca::codec::Remembered;
use tpca::stream::Names;

use super::Model;
use crate::Result;

/// The kernel's [`Remembered`], but owning its pictures.
pub(crate) struct Recalled {
    pub pictures: Vec<Arc<[u8]>>,
    pub size: Size,
    pub names: Names,
    pub check: u16,
}

self_cell::self_cell!(
    pub(super) struct Held {
        owner: Recalled,
        #[covariant]
        dependent: Remembered,
    }
);

impl Recalled {
    pub fn copy(remembered: &Remembered<'_>) -> Self {
        let Remembered { size, names, check, .. } = *remembered;
        let pictures = remembered.pictures().iter().map(|&picture| picture.into()).collect();
        Self { pictures, size, names, check }
    }
}

impl Model {
    /// The model that encodes and decodes against these pictures.
    pub(crate) fn remembering(&self, recalled: Recalled) -> Result<Self> {
        let held = Held::new(recalled, |Recalled { pictures, size, names, check }| {
            Remembered::new(pictures.iter().map(|picture| &**picture), *size, *names, *check)
        });
        let mut model = Self { held: None, ..self.clone() };
        model.codec()?.with_remembered(held.borrow_dependent())?;
        model.held = Some(Arc::new(held));
        Ok(model)
    }

    /// The pictures in a model from [`Sender::last_model`](crate::memory::Sender::last_model).
    #[doc(hidden)]
    pub fn remembered(&self) -> Option<&Remembered<'_>> {
        self.held.as_deref().map(Held::borrow_dependent)
    }
}
