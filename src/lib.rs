#![allow(dead_code, unused_imports)]
mod bytecode;
mod compile;
mod debuginfo;
mod lang;
mod source;
mod vm;
