//! NOR flash that counts its erases, wears out, and can lose power in the middle of an operation.

use std::cell::Cell;

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tpca::memory::{Camera, Options, Storage};

use crate::rig::MODEL;

pub const PAGE: usize = 256;
/// The driver's address of the mapped bytes.
const OFFSET: usize = 3 * PAGE;

pub struct Chip {
    bytes: Vec<Cell<u8>>,
    /// How often each page has been erased.
    pub erases: Vec<Cell<u32>>,
    /// Power fails during the operation after this many.
    pub operations_left: Cell<u32>,
    /// Whether that has happened.
    pub is_off: Cell<bool>,
    /// A page that reports success, but keeps one bit of each byte at zero.
    pub worn_page: Option<usize>,
}

impl Chip {
    /// A chip of so many bytes, which holds noise.
    pub fn new(len: usize) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(len as u64);
        Self {
            bytes: (0..len).map(|_| Cell::new(random.random())).collect(),
            erases: vec![Cell::new(0); len / PAGE],
            operations_left: Cell::new(u32::MAX),
            is_off: Cell::new(false),
            worn_page: None,
        }
    }

    pub fn copy(&self) -> Self {
        Self { bytes: self.bytes.clone(), ..Self::new(self.bytes.len()) }
    }

    pub fn flip(&self, at: usize, bit: u8) {
        self.bytes[at].update(|byte| byte ^ 1 << bit);
    }

    /// Powers up a camera. Returns what `work` does, unless power failed meanwhile.
    pub fn wake<T>(&self, options: Options, work: impl FnOnce(&mut Camera<'_>) -> T) -> Option<T> {
        let (model, mut driver) = (MODEL.codec().unwrap(), Driver(self));
        let mapped = std::ptr::slice_from_raw_parts(self.bytes.as_ptr().cast(), self.bytes.len());
        // SAFETY: the cells outlive the camera, and only the driver changes them meanwhile.
        let storage = unsafe { Storage::flash(mapped, &mut driver, OFFSET as u32) };
        let result = work(&mut Camera::new(&model, options, storage).unwrap());
        self.operations_left.set(u32::MAX);
        (!self.is_off.replace(false)).then_some(result)
    }

    /// Moves the bytes at `start` to their `targets`. If power fails, only some bits get there.
    fn operate(&self, start: usize, targets: &[u8]) -> Result<(), NorFlashErrorKind> {
        if self.is_off.get() {
            return Err(NorFlashErrorKind::Other);
        }
        let left = self.operations_left.replace(self.operations_left.get().saturating_sub(1));
        let mut random = ChaCha8Rng::seed_from_u64((start + left as usize) as u64);
        let reached = if left == 0 { random.random_range(0..=targets.len()) } else { usize::MAX };
        for (at, &target) in (start..).zip(targets).take(reached) {
            let moved: u8 = if left == 0 && reached % 2 == 0 { random.random() } else { 0xff };
            let stuck = u8::from(self.worn_page == Some(at / PAGE));
            self.bytes[at].update(|byte| (byte & !moved | target & moved) & !stuck);
        }
        self.is_off.set(left == 0);
        if left == 0 { Err(NorFlashErrorKind::Other) } else { Ok(()) }
    }
}

struct Driver<'a>(&'a Chip);

impl ErrorType for Driver<'_> {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Driver<'_> {
    const READ_SIZE: usize = 1;

    fn read(&mut self, _: u32, _: &mut [u8]) -> Result<(), Self::Error> {
        unreachable!("the camera reads the mapped bytes")
    }

    fn capacity(&self) -> usize {
        OFFSET + self.0.bytes.len()
    }
}

impl NorFlash for Driver<'_> {
    const WRITE_SIZE: usize = 8;
    const ERASE_SIZE: usize = PAGE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        embedded_storage::nor_flash::check_erase(self, from, to).unwrap();
        (from as usize - OFFSET..to as usize - OFFSET).step_by(PAGE).try_for_each(|start| {
            self.0.erases[start / PAGE].update(|count| count + 1);
            self.0.operate(start, &[0xff; PAGE])
        })
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        embedded_storage::nor_flash::check_write(self, offset, bytes.len()).unwrap();
        let (chip, start) = (self.0, offset as usize - OFFSET);
        let is_erased = chip.bytes[start..][..bytes.len()].iter().all(|byte| byte.get() == 0xff);
        let is_excused = chip.is_off.get() || chip.worn_page == Some(start / PAGE);
        assert!(is_erased || is_excused, "{offset:#x} is written twice");
        chip.operate(start, bytes)
    }
}
