//! Systems other than Linux.

use anyhow::{Result, bail};

use super::layout::Layout;

pub fn enter(_layout: &Layout) -> Result<()> {
    bail!("the fence needs Linux's mount namespaces")
}
