//! Whether input in a language with braces goes on in the next line.
//!
//! It goes by tokens and not by the parser, so that a head with a mistake in it still waits for its
//! body. Otherwise the head would be rejected, and the body would run alone.

use super::{Lexicon, Token, TokenKind};
use crate::compile::Completeness;
use crate::source::Span;

/// The keywords that take a body after their `( )`, if the language lists them among its leaders.
const HEADS: [&str; 8] = ["if", "while", "for", "foreach", "foreach$", "switch", "switch$", "with"];

impl Lexicon {
    /// `leaders` are the words that cannot end a statement, such as `else` or an operator.
    /// `lacks_body` is given the last statement, in which all between two brackets is left out.
    pub fn completeness(
        &self,
        text: &str,
        leaders: &[&str],
        lacks_body: impl FnOnce(&[Token]) -> bool,
    ) -> Completeness {
        let (mut outer, mut open, mut is_broken, mut has_semicolon) = (Vec::new(), Vec::new(), false, false);
        for token in self.scan(text, Span::default()) {
            match (token.kind, token.text) {
                (TokenKind::Comment | TokenKind::Newline | TokenKind::End, _) => continue,
                (TokenKind::Unclosed, text) if text.starts_with('/') => return Completeness::Unfinished,
                (TokenKind::Unclosed, _) => is_broken = true,
                // A brace also closes what was left open within it.
                (TokenKind::Symbol, "}") => {
                    open.truncate(open.iter().rposition(|&bracket| bracket == "{").unwrap_or(0))
                }
                (TokenKind::Symbol, ")" | "]") => drop(open.pop_if(|bracket| *bracket != "{")),
                _ => {}
            }
            outer.extend(open.is_empty().then_some(token));
            open.extend(matches!(token.text, "(" | "[" | "{").then_some(token.text));
            has_semicolon = token.text == ";";
        }
        let is = |token: &Token, word| self.same_word(token.text, word);
        if !open.is_empty() {
            // Nothing that follows can mend `echo("hi";`, though it may be one line of a block.
            let is_hopeless = is_broken || (has_semicolon && !matches!(&outer[..], [.., word, _] if is(word, "for")));
            return Completeness::of_blocks(open.contains(&"{") || !is_hopeless);
        }
        // The `while` that ends a `do` takes no body.
        let mut loops = 0;
        let mut previous = "";
        outer.retain(|token| {
            let ends_loop = loops > 0 && is(token, "while") && !matches!(previous, "do" | "else");
            loops = loops + usize::from(is(token, "do") && leaders.contains(&"do")) - usize::from(ends_loop);
            previous = token.text;
            !ends_loop
        });
        let leads = |token: &Token| leaders.iter().any(|word| is(token, word));
        let last = outer.rsplit(|token| matches!(token.text, ";" | "}")).next().unwrap_or_default();
        // A `)` too many is a mistake in the head, and not its body.
        let stray = last.iter().rev().take_while(|token| token.text == ")").count().saturating_sub(1);
        let dangles = match &last[..last.len() - stray] {
            [.., word, _, close] if close.text == ")" => HEADS.iter().any(|head| is(word, head)) && leads(word),
            [.., end] if end.kind == TokenKind::Symbol => !matches!(end.text, ")" | "]" | "++" | "--"),
            [.., end] => leads(end),
            [] => false,
        };
        // Where a line's end means nothing, the value of an assignment with no `;` may go on.
        let is_assignment =
            |text: &str| text.ends_with('=') && !matches!(text, "==" | "!=" | "<=" | ">=" | "$=" | "!$=");
        let assigns =
            !self.newlines && last.iter().any(|token| token.kind == TokenKind::Symbol && is_assignment(token.text));
        let count = |word| outer.iter().filter(|token| is(token, word)).count();
        match () {
            _ if is_broken => Completeness::Finished,
            _ if dangles || loops > 0 || lacks_body(last) => Completeness::Unfinished,
            _ if count("if") > count("else") || assigns => Completeness::MayGoOn,
            _ => Completeness::Finished,
        }
    }
}
