//! Follows `.if`, `.elif`, `.else` and `.endif`.

use super::line::Line;
use crate::formats::site::Refusal;
use crate::source::Location;

/// Whether HAProxy reads a line. The lesser of two applies to a block inside another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Taken {
    No,
    Maybe,
    Yes,
}

/// The conditional blocks that are open, from the outermost on.
#[derive(Default)]
pub struct Blocks(Vec<Block>);

struct Block {
    at: Location,
    /// Whether the lines around the block are read.
    outside: Taken,
    /// Whether one of its branches so far was chosen.
    any_branch: Taken,
    this_branch: Taken,
}

impl Blocks {
    pub fn taken(&self) -> Taken {
        let innermost = self.0.last();
        innermost.map_or(Taken::Yes, |block| block.outside.min(block.this_branch))
    }

    /// `line` starts with a dot.
    pub fn follow(&mut self, line: &Line) -> Option<Refusal> {
        let directive = line.word(0);
        if directive == ".if" {
            let branch = condition(line);
            self.0.push(Block {
                at: line.at(0),
                outside: self.taken(),
                any_branch: branch,
                this_branch: branch,
            });
        }
        if ![".elif", ".else", ".endif"].contains(&directive) {
            return None;
        }
        let Some(block) = self.0.last_mut() else {
            let cause = format!("`{directive}` has no `.if`");
            return Some(Refusal::new(&line.at(0), cause, "remove the line"));
        };
        match directive {
            ".elif" => block.start_branch(condition(line)),
            ".else" => block.start_branch(Taken::Yes),
            _ => drop(self.0.pop()),
        }
        None
    }

    pub fn at_end_of_file(self) -> Option<Refusal> {
        let block = self.0.last()?;
        let help = "end the block with `.endif`";
        Some(Refusal::new(&block.at, "this `.if` is never closed", help))
    }
}

impl Block {
    fn start_branch(&mut self, condition: Taken) {
        self.this_branch = match self.any_branch {
            Taken::No => condition,
            Taken::Maybe => condition.min(Taken::Maybe),
            Taken::Yes => Taken::No,
        };
        self.any_branch = self.any_branch.max(condition);
    }
}

/// Anything but a number asks about the environment or the version.
fn condition(line: &Line) -> Taken {
    match line.word(1).parse::<i64>() {
        Ok(0) if line.len() == 2 => Taken::No,
        Ok(_) if line.len() == 2 => Taken::Yes,
        _ => Taken::Maybe,
    }
}
