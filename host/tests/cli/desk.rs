//! A folder to run commands in.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;
use tpca::Size;
use tpca_host::files::{self, ImageFiles, ReadOptions};
use tpca_host::samples::Dial;
use tpca_host::{Images, Picture, samples, train};

pub const GREY_96: Size = Size { width: 96, height: 96, colour: false };
pub static FRAMES: LazyLock<Vec<Picture>> = LazyLock::new(|| Dial::new(GREY_96, 1).frames(0..48));
pub static PHOTO: LazyLock<Picture> = LazyLock::new(|| samples::street().test.remove(0));
static METER: LazyLock<Vec<u8>> = LazyLock::new(|| {
    train::train(&FRAMES[..40].to_vec(), &train::Options::default(), &|_, _| {}).unwrap().bytes
});

pub struct Desk(TempDir);

/// What a command printed.
pub struct Printed {
    pub out: String,
    pub err: String,
}

impl Desk {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With the files that the manual speaks of: `frames/`, `meter.tpcm` trained on them, `later/`
    /// and `photo.png`.
    pub fn new() -> Self {
        let desk = Self::empty();
        for (number, frame) in FRAMES.iter().enumerate() {
            let folder = if number < 40 { "frames" } else { "later" };
            desk.save(&format!("{folder}/{number:04}.png"), frame);
        }
        desk.save("photo.png", &PHOTO);
        desk.write("meter.tpcm", &METER);
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        files::write_whole(&self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn save(&self, name: &str, picture: &Picture) {
        self.write(name, &files::png(picture));
    }

    pub fn load(&self, name: &str) -> Picture {
        ImageFiles::open(&[self.path(name)], ReadOptions::default()).unwrap().load(0).unwrap()
    }

    /// The names in a folder, hidden ones too.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A shell for a script in which `tpca` is the command under test.
    pub fn shell(&self, script: &str) -> Command {
        let ours = Path::new(env!("CARGO_BIN_EXE_tpca")).parent().unwrap().to_owned();
        let others = env::var_os("PATH").unwrap();
        let path = env::join_paths([ours].into_iter().chain(env::split_paths(&others))).unwrap();
        let mut shell = Command::new("sh");
        shell
            .args(["-ec", script])
            .current_dir(&self.0)
            .env("PATH", path)
            .env("HOME", self.0.path());
        shell
    }

    /// Runs a script, and checks its exit code.
    #[track_caller]
    pub fn exits(&self, code: i32, script: &str) -> Printed {
        let Output { status, stdout, stderr } = self.shell(script).output().unwrap();
        let [out, err] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert_eq!(status.code(), Some(code), "{script}\n{out}{err}");
        Printed { out, err }
    }

    /// Runs a script that has to succeed, and returns its stdout.
    #[track_caller]
    pub fn run(&self, script: &str) -> String {
        self.exits(0, script).out
    }

    #[track_caller]
    pub fn json(&self, script: &str) -> Value {
        serde_json::from_str(&self.run(script)).unwrap()
    }

    /// Runs a script that has to fail, and to say each of `words`.
    #[track_caller]
    pub fn fails(&self, script: &str, words: &[&str]) {
        assert_says(&self.exits(1, script).err, words);
    }
}

#[track_caller]
pub fn assert_says(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is not in:\n{text:.2000}");
    }
}
