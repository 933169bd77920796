//! One camera's receiver, and its saved state.

use std::sync::Arc;

use tpca::packet::{Options, Repair};
use tpca_host::packets::{self, Delivery, Receiver, Sent};
use tpca_host::{Error, Model, Rate};

use crate::air::ANY;

fn sent(frame: usize, repair: Repair) -> Sent {
    let options = Options { size: 51, counter: frame as u8, repair };
    packets::send(&ANY.model, &ANY.frames[frame], Rate::default(), options).unwrap()
}

fn receiver() -> Receiver {
    Receiver::new(Arc::new(Model::built_in()))
}

fn push_all(receiver: &mut Receiver, packets: &[Vec<u8>]) -> Vec<Delivery> {
    packets.iter().flat_map(|packet| receiver.push(packet).unwrap()).collect()
}

#[test]
fn each_picture_comes_once_however_often_the_receiver_restarts() {
    let (model, sent) = (Arc::new(Model::built_in()), [0, 1].map(|i| sent(i, Repair::Packets(3))));
    let packets = sent.iter().flat_map(|sent| &sent.packets[2..]).flat_map(|it| [it, it]);

    let (mut state, mut deliveries) = (receiver().state(), Vec::new());
    for packet in packets {
        let mut receiver = Receiver::restore(model.clone(), &state).unwrap();
        deliveries.extend(receiver.push(packet).unwrap());
        state = receiver.state();
    }
    assert!(Receiver::restore(model, &state).unwrap().flush().is_empty());
    assert_eq!(deliveries.len(), 2);
    for (delivery, sent) in deliveries.iter().zip(&sent) {
        assert!(delivery.arrival.whole && delivery.arrival.repaired);
        assert_eq!(delivery.picture, sent.trial.decoded.picture);
    }
}

#[test]
fn noise_does_not_push_out_a_picture_and_flushing_gives_what_there_is() {
    let (mut receiver, packets) = (receiver(), sent(0, Repair::NONE).packets);
    assert!(push_all(&mut receiver, &packets[..packets.len() - 1]).is_empty());
    let size = receiver.state().len();
    for noise in 0..1000_u16 {
        let damaged = [&packets[1][..20], &noise.to_le_bytes(), &packets[1][22..]].concat();
        assert!(receiver.push(&damaged).unwrap().is_empty());
    }
    assert!(receiver.state().len() < size + 68 * 100);

    let [Delivery { arrival, .. }] = receiver.flush()[..] else { panic!("one picture") };
    assert!(!arrival.whole && arrival.missing < 0.1);
    assert!(receiver.flush().is_empty());
}

#[test]
fn a_damaged_state_and_too_large_a_picture_are_refused() {
    let (mut receiver, packets) = (receiver(), sent(0, Repair::NONE).packets);
    let (last, others) = packets.split_last().unwrap();
    push_all(&mut receiver, others);
    let (model, state) = (Arc::new(Model::built_in()), receiver.state());
    for len in 0..state.len() {
        let restored = Receiver::restore(model.clone(), &state[..len]);
        assert_eq!(restored.err(), Some(Error::DamagedState));
    }
    receiver.max_pixels = 100;
    assert!(matches!(receiver.push(last), Err(Error::PixelsOverLimit { limit: 100, .. })));
}
