#![no_main]

scriptdbg_fuzz::target!();
