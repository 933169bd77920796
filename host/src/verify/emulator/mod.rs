//! The runner in QEMU.

mod cores;
mod firmware;
mod linker;
mod tools;

use std::io::{ErrorKind, Seek};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail};

pub use cores::Core;
pub use firmware::Firmware;

/// A running QEMU. It stops when this is dropped.
pub(super) struct Emulator {
    child: Child,
    messages: std::fs::File,
}

impl Emulator {
    /// Starts `firmware`. Returns the emulator, with the two ends of the runner's console.
    pub fn start(firmware: &Firmware) -> Result<(Self, ChildStdout, ChildStdin)> {
        let core = &firmware.core;
        let messages = tempfile::tempfile()?;
        let started = Command::new(core.qemu())
            .args(core.qemu_arguments())
            .args(["-display", "none", "-monitor", "none", "-serial", "none"])
            .args(["-semihosting-config", "enable=on,target=native", "-kernel"])
            .arg(&firmware.elf)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(messages.try_clone()?)
            .spawn();
        let mut child = match started {
            Err(error) if error.kind() == ErrorKind::NotFound => bail!(
                "{} is not installed; install it with `sudo apt-get install {}` on Debian and \
                 Ubuntu, or `brew install qemu` on macOS",
                core.qemu(),
                core.qemu_package()
            ),
            started => started.with_context(|| format!("cannot start {}", core.qemu()))?,
        };
        let (output, input) = child.stdout.take().zip(child.stdin.take()).expect("both are piped");
        Ok((Self { child, messages }, output, input))
    }

    /// What QEMU and the runner have had to say, if anything.
    pub fn last_words(&mut self) -> Option<String> {
        self.messages.rewind().ok()?;
        let text = std::io::read_to_string(&self.messages).ok()?;
        // The boards have network chips, and QEMU warns that they are not connected.
        let line = text.lines().find(|line| !line.contains("warning:"))?;
        // A Cortex-M locks up when it has no stack to take a fault on.
        Some(if line.contains("Lockup") { "the stack overflowed" } else { line }.to_owned())
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
