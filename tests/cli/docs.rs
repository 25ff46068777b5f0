//! The docs show what the binary really prints.

use crate::rig::{repository, run_in};

#[test]
fn the_rule_reference_is_current() {
    let generated = run_in(&repository(""), "explain --format markdown", &[]).stdout;
    let stored = std::fs::read_to_string(repository("docs/rules.md")).unwrap();
    assert!(
        stored == generated,
        "run `cargo run -- explain --format markdown -o docs/rules.md`"
    );
}

/// In a `console` block, each `$ shiftcheck` line is followed by its output, with `...` for lines left out.
#[test]
fn console_examples_are_real() {
    let pages = std::fs::read_dir(repository("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut examples = 0;
    for page in pages.chain([repository("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        let blocks = text
            .split("```console")
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap());
        for example in blocks.flat_map(|block| block.split("\n$ shiftcheck ").skip(1)) {
            let (arguments, shown) = example.split_once('\n').unwrap();
            let real = run_in(&repository(""), arguments, &[]).stdout;
            let mut lines = real.lines();
            for line in shown.lines().filter(|line| *line != "...") {
                assert!(
                    lines.any(|real| real == line),
                    "{}: `{arguments}` does not print {line:?}:\n{real}",
                    page.display()
                );
            }
            examples += 1;
        }
    }
    assert!(examples > 0);
}
