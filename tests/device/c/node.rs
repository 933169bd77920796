//! The example in `c/example`, whose logic the ESP32-CAM shares.

use std::fs;
use std::path::Path;

use super::build::Machine;
use crate::node::turns;
use crate::scenes::{DAY_ONE, DIAL};
use crate::tools::run;

/// Insists on the host's messages, on day one and with a trained model.
pub fn check(machine: Machine, program: &Path) {
    for (scene, is_trained) in [(&DAY_ONE, false), (&DIAL, true)] {
        let (turns, folder) = (turns(scene, 4096, true), tempfile::tempdir().unwrap());
        let write = |name, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
        write("frames.raw", &Vec::from_iter(turns.iter().flat_map(|t| t.frame.samples().to_vec())));
        write("downlinks.raw", &Vec::from_iter(turns.iter().flat_map(|t| t.downlink.clone())));
        if is_trained {
            write("model.tpcm", scene.model.bytes());
        } else {
            assert!(turns[1].uses_memory && turns[1].stream_bytes < turns[0].stream_bytes);
        }
        let log: String = turns.iter().map(|turn| turn.log.as_str()).collect();
        assert_eq!(run(&mut machine.command(program, folder.path())), log);
    }
}
