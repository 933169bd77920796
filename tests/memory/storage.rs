//! The camera's RAM and flash.

use tpca::memory::{Camera, Heard, Link, Offer, Options, Storage};
use tpca::{Error, Size};
use tpca_host::memory::Memory;

use crate::flash::{Chip, PAGE};
use crate::rig::{HOUR, MODEL, SIZE, assert_true_to, names, options, shoot};

/// Takes a picture on a day of its own, so that it is offered, and passes on the answer. Returns
/// the stream unless power failed.
fn exchange(chip: &Chip, options: Options, memory: &mut Memory, day: u32) -> Option<Vec<u8>> {
    chip.wake(options, |camera| {
        let (stream, _) = shoot(camera, day, day * 24 * HOUR);
        if !chip.is_off.get() {
            let reception = memory.receive_stream(&MODEL, &stream, 0);
            assert_true_to(day, &reception.picture.unwrap().decoded.picture);
            _ = camera.answer(&reception.answer.unwrap_or_default());
        }
        stream
    })
}

fn filled(options: Options, slots: usize) -> (Chip, Memory) {
    let slot_bytes = options.storage_bytes(PAGE) / (options.pictures + 1);
    let (chip, mut memory) = (Chip::new(slots * slot_bytes), Memory::default());
    for day in 0..10 {
        exchange(&chip, options, &mut memory, day).unwrap();
    }
    (chip, memory)
}

#[test]
fn a_power_cut_at_any_step_of_remembering_keeps_the_memory() {
    for options in [1, 4].map(options) {
        let (chip, memory) = filled(options, options.pictures + 1);
        let cut_after = |operations| {
            let (chip, mut memory) = (chip.copy(), memory.clone());
            chip.operations_left.set(operations);
            let was_cut = exchange(&chip, options, &mut memory, 10).is_none();
            assert_eq!(chip.wake(options, |camera| camera.pictures()), Some(options.pictures));
            let used = (11..16).map(|day| exchange(&chip, options, &mut memory, day).unwrap());
            let mut used: Vec<_> = used.map(|stream| names(&stream).used).collect();
            used.dedup();
            assert!(used.len() >= 3 && !used.contains(&0), "after {operations}: {used:?}");
            was_cut
        };
        // Four pages are erased, and then twelve planes, the record and its mark are written.
        assert_eq!((0..).take_while(|&operations| cut_after(operations)).count(), 4 + 12 + 2);
    }
}

#[test]
fn a_flipped_bit_never_gives_a_wrong_picture() {
    let (chip, memory) = filled(options(2), 3);
    let mut emptied = 0;
    for at in (0..options(2).storage_bytes(PAGE)).step_by(7) {
        let chip = chip.copy();
        chip.flip(at, (at % 8) as u8);
        let stream = exchange(&chip, options(2), &mut memory.clone(), 10).unwrap();
        emptied += usize::from(names(&stream).used == 0);
    }
    assert!(emptied > 2 * SIZE.pixels() / 7, "{emptied}");
}

#[test]
fn wear_is_spread_over_all_the_flash_that_is_given() {
    for slots in [5, 13] {
        let (chip, mut memory) = filled(options(4), slots);
        for day in 10..10 * slots as u32 {
            exchange(&chip, options(4), &mut memory, day).unwrap();
        }
        assert!(chip.erases.iter().all(|count| count.get() == 10), "{:?}", chip.erases);
    }
}

#[test]
fn a_worn_slot_is_passed_over_and_without_a_spare_pictures_still_flow() {
    let (mut chip, mut memory) = filled(options(2), 4);
    chip.worn_page = Some(1);
    let used = (10..22).map(|day| names(&exchange(&chip, options(2), &mut memory, day).unwrap()));
    assert!(used.into_iter().all(|names| names.used != 0 && names.offered != names.used));

    let (mut chip, mut memory) = filled(options(2), 3);
    chip.worn_page = Some(1);
    (10..14).for_each(|day| _ = exchange(&chip, options(2), &mut memory, day).unwrap());
    let (stream, offer) = chip.wake(options(2), |camera| shoot(camera, 14, 336 * HOUR)).unwrap();
    assert_eq!((offer, names(&stream).offered), (Offer::StorageFailed, names(&stream).used));
    assert_true_to(14, &memory.receive_stream(&MODEL, &stream, 0).picture.unwrap().decoded.picture);
}

#[test]
fn other_settings_start_with_an_empty_memory() {
    let (chip, _) = filled(options(2), 8);
    let pictures = |options| chip.wake(options, |camera| camera.pictures()).unwrap();
    let size = Size { width: SIZE.width - 1, ..SIZE };
    let link = Link::Unanswered { interval: 0, refresh: 9 };
    let others = [options(3), Options { size, ..options(2) }, Options { link, ..options(2) }];
    assert_eq!((pictures(options(2)), others.map(pictures)), (2, [0; 3]));
}

#[test]
fn bad_options_are_refused_with_their_values() {
    let model = MODEL.codec().unwrap();
    let error = |options, len| Camera::new(&model, options, Storage::ram(&mut vec![0; len])).err();
    let needed = options(4).storage_bytes(1);
    assert_eq!(error(options(4), needed), None);
    let len = needed - 1;
    assert_eq!(error(options(4), len), Some(Error::StorageTooSmall { len, needed }));
    for count in [0, 9, usize::MAX] {
        assert_eq!(error(options(count), needed), Some(Error::MemoryPictures(count)));
    }
    let mut ram = vec![0; needed];
    let mut camera = Camera::new(&model, options(4), Storage::ram(&mut ram)).unwrap();
    assert_eq!(camera.answer(&[0xa0, 0, 0, 0, 0, 0, 0, 0, 0]), Ok(Heard::Nothing));
}

#[test]
fn the_storage_is_one_picture_more_than_is_kept() {
    let size = Size { width: 96, height: 96, colour: false };
    let bytes = |pictures, page| Options { size, ..options(pictures) }.storage_bytes(page);
    assert_eq!([bytes(1, 1), bytes(4, 1), bytes(4, 2048)], [18_944, 47_360, 51_200]);
}
