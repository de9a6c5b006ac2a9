//! TorqueScript, the language of Tribes 2, Marble Blast, Blockland and Torque 3D.
#![expect(dead_code)]

mod ast;
mod files;
mod lexer;
mod numbers;
mod parser;
mod parser_expression;
mod walk;
