//! How certain it is that the present command runs, and which of its possibilities is being tried.

#[derive(Default)]
pub struct Branches {
    /// How many branches that may not run enclose the present command.
    pub conditional_depth: u32,
    pub reading: Reading,
}

/// One pass over a command. In pass `index`, each choice takes its `index`-th possibility, so the
/// passes together try every value of every variable without trying every combination.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub index: usize,
    pub count: usize,
}

impl Branches {
    /// The number of open branches. A command that is read several times counts as one more.
    pub fn open(&self) -> u32 {
        self.conditional_depth + u32::from(self.reading.count > 1)
    }

    /// Which of `count` possibilities to follow now. Later passes take the others.
    pub fn choose(&mut self, count: usize) -> usize {
        self.reading.count = self.reading.count.max(count);
        self.reading.index % count
    }
}
