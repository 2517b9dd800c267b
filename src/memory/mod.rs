//! Agent definitions and their memory.
