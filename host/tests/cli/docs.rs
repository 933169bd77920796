//! The commands in the manual and in `--help`.
//!
//! A page's `sh` blocks that call `tpca` are run in order, in a folder with the files of
//! [`manual_desk`]. Its `console` blocks are for commands that need a board, an emulator or a long
//! time: their flags are checked, and other tests run them.

use std::fs;
use std::path::Path;

use tpca::Size;
use tpca_host::samples::Dial;

use crate::desk::Desk;

/// [`Desk::new`], and `dumps/` of a 320×240 camera in big-endian RGB565.
fn manual_desk() -> Desk {
    let (desk, dial) = (Desk::new(), Dial::new(Size { width: 320, height: 240, colour: true }, 3));
    for number in 0..4 {
        let pack = |pixel: &[u8; 3]| {
            let [r, g, b] = pixel.map(u16::from);
            (r >> 3 << 11 | g >> 2 << 5 | b >> 3).to_be_bytes()
        };
        let dump: Vec<_> =
            dial.frame(number).samples().as_chunks().0.iter().flat_map(pack).collect();
        desk.write(&format!("dumps/{number:04}.raw"), &dump);
    }
    desk
}

/// The contents of the fenced blocks in this language.
fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// Each call of `tpca` in a script, without what the shell would do around it.
fn calls(script: &str) -> Vec<String> {
    let script = script.replace("\\\n", " ");
    let commands = script.split(['\n', '|', ';', '&']).map(|command| command.trim());
    let calls = commands.map(|command| command.trim_start_matches("$ "));
    let calls = calls.filter(|command| command.starts_with("tpca "));
    calls.map(|call| call.split(['<', '>', '#']).next().unwrap().to_owned()).collect()
}

fn check_flags(desk: &Desk, call: &str) {
    desk.run(&format!("{call} --help"));
}

#[test]
fn the_manual_s_commands_work() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let files = [root, &root.join("docs")].map(|folder| fs::read_dir(folder).unwrap());
    let files = files.into_iter().flatten().map(|entry| entry.unwrap().path());
    let pages: Vec<_> = files.filter(|path| path.extension().is_some_and(|e| e == "md")).collect();
    let run = |path| {
        let (page, desk) = (fs::read_to_string(path).unwrap(), manual_desk());
        for block in blocks(&page, "console") {
            let typed = block.replace("\\\n", " ");
            let typed = typed.lines().filter(|line| line.starts_with("$ "));
            typed.flat_map(calls).for_each(|call| check_flags(&desk, &call));
        }
        let scripts = blocks(&page, "sh").filter(|script| !calls(script).is_empty());
        scripts.inspect(|script| drop(desk.run(script))).count()
    };
    assert!(pages.iter().map(run).sum::<usize>() > 5, "the manual was not found");
}

#[test]
fn each_command_s_help_has_examples_with_its_own_flags() {
    let desk = Desk::empty();
    let help = desk.run("tpca --help");
    let listed = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap().lines();
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    for name in names.filter(|name| !["", "help"].contains(name)) {
        let help = desk.run(&format!("tpca {name} --help"));
        let examples = help.split("Examples:").nth(1).unwrap_or_else(|| panic!("none in {name}"));
        // Some have a comment after a gap.
        let lines = examples.lines().filter_map(|line| line.trim().split("   ").next());
        let examples = calls(&lines.collect::<Vec<_>>().join("\n"));
        assert!(!examples.is_empty(), "none in {name}");
        examples.iter().for_each(|call| check_flags(&desk, call));
    }
}
