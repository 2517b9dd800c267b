#![cfg_attr(unix, no_main)]

treefence::entry_point!(treefence::cli::run);
