//! The ways in which a path can be touched.

/// What is done to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Opens the file, through a final link, and changes it.
    Write,
    /// Changes the name itself, never what a final link points to.
    Entry,
    /// Puts a new file in the name's place.
    Replace,
    Remove,
    RemoveTree,
    /// May change everything below.
    Tree,
    /// Adds files to the folder.
    Into,
    MakeDir,
    /// Runs code that cannot be seen, with this as its working, project or output directory.
    RunIn,
    /// An inline program names the path, and writes to one that could not be worked out.
    MayWrite,
    /// Installs packages into the folder, and so may empty it.
    Reinstall,
}

impl Access {
    pub fn follows_link(self) -> bool {
        !matches!(
            self,
            Self::Entry | Self::Replace | Self::Remove | Self::RemoveTree | Self::MakeDir
        )
    }

    pub fn is_recursive(self) -> bool {
        matches!(self, Self::Tree | Self::RemoveTree)
    }

    pub fn removes(self) -> bool {
        matches!(self, Self::Remove | Self::RemoveTree)
    }

    /// Whether the path is certain to be changed, not only read or handed to unseen code.
    pub fn writes(self) -> bool {
        !matches!(self, Self::Read | Self::RunIn | Self::MayWrite)
    }
}
