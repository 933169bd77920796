//! The memory of a camera that learns as it goes: its storage, its protocol and its packets.

mod flash;
mod learning;
mod packets;
#[path = "../codec/panel.rs"]
mod panel;
mod protocol;
mod rig;
mod saving;
mod simulation;
mod storage;
