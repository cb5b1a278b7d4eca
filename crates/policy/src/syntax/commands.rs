//! Lists, pipelines and compound commands.

use super::cursor::{Cursor, Parsed, is_boundary};
use super::{Body, Chain, Command, Pipeline, Script, Word, is_name};
use crate::rule;

const CLOSERS: &[&str] = &["}", "then", "elif", "else", "fi", "do", "done", "esac"];

impl Cursor<'_> {
    /// Adds chains to `script` until something closes the list.
    pub(super) fn chains(&mut self, script: &mut Script) -> Parsed<()> {
        loop {
            self.skip_lines()?;
            let is_closed =
                self.rest.starts_with([')', ';']) || CLOSERS.iter().any(|it| self.at_keyword(it));
            if is_closed || self.rest.is_empty() {
                return Ok(());
            }
            let chain = script.push_mut(Chain { pipelines: Vec::new(), in_background: false });
            self.pipelines(&mut chain.pipelines)?;
            chain.in_background = self.eat("&");
            let is_separated = chain.in_background || !self.rest.starts_with(";;") && self.eat(";");
            if !is_separated && self.peek() != Some('\n') {
                return Ok(());
            }
        }
    }

    fn pipelines(&mut self, pipelines: &mut Vec<Pipeline>) -> Parsed<()> {
        let mut on_failure = false;
        loop {
            pipelines.push(self.pipeline(on_failure)?);
            on_failure = self.eat("||");
            if !on_failure && !self.eat("&&") {
                return Ok(());
            }
            self.skip_lines()?;
        }
    }

    fn pipeline(&mut self, on_failure: bool) -> Parsed<Pipeline> {
        let mut negated = false;
        loop {
            let has_options =
                self.rest.strip_prefix("time -").is_some_and(|rest| !rest.starts_with("p "));
            if self.eat_keyword("!") {
                negated = !negated;
            } else if !has_options && self.eat_keyword("time") {
                self.eat_keyword("-p");
            } else {
                break;
            }
        }
        let mut commands = vec![self.command()?];
        while !self.rest.starts_with("||") && (self.eat("|&") || self.eat("|")) {
            self.skip_lines()?;
            commands.push(self.command()?);
        }
        Ok(Pipeline { on_failure, negated, commands })
    }

    fn command(&mut self) -> Parsed<Command> {
        let mut redirects = Vec::new();
        let body = match self.nested(Self::compound)? {
            Some(body) => body,
            None => {
                let mut words = Vec::new();
                self.redirects(&mut redirects)?;
                while let Some(word) = self.next_word()? {
                    words.push(word);
                    self.redirects(&mut redirects)?;
                }
                match (words.len(), redirects.len()) {
                    (0, 0) => return self.fail(rule::MALFORMED),
                    (1, 0) if self.eat("()") => self.nested(Self::function)?,
                    _ => Body::Simple(words),
                }
            }
        };
        self.redirects(&mut redirects)?;
        Ok(Command { body, redirects })
    }

    fn compound(&mut self) -> Parsed<Option<Body>> {
        self.skip_blanks();
        Ok(Some(if self.rest.starts_with("((") {
            // Arithmetic runs the substitutions in any variable that it reads.
            self.eat("(");
            Body::Unfollowed("((", self.script_until(")")?)
        } else if self.eat("(") {
            Body::Subshell(self.script_until(")")?)
        } else if self.eat_keyword("{") {
            Body::Group(self.script_until("}")?)
        } else if self.eat_keyword("if") {
            self.conditional()?
        } else if self.eat_keyword("while") || self.eat_keyword("until") {
            let mut script = self.script_until("do")?;
            script.extend(self.script_until("done")?);
            Body::Loop(script)
        } else if self.eat_keyword("for") {
            self.for_loop()?
        } else if self.eat_keyword("case") {
            self.case()?
        } else if self.eat_keyword("function") {
            self.next_word()?;
            self.skip_blanks();
            self.eat("()");
            self.function()?
        } else {
            return Ok(None);
        }))
    }

    fn script(&mut self) -> Parsed<Script> {
        let mut script = Vec::new();
        self.chains(&mut script)?;
        if script.is_empty() { self.fail(rule::MALFORMED) } else { Ok(script) }
    }

    fn script_until(&mut self, closer: &str) -> Parsed<Script> {
        let script = self.script()?;
        self.expect(closer)?;
        Ok(script)
    }

    fn conditional(&mut self) -> Parsed<Body> {
        let mut branches = vec![(self.script_until("then")?, self.script()?)];
        while self.eat_keyword("elif") {
            branches.push((self.script_until("then")?, self.script()?));
        }
        if self.eat_keyword("else") {
            branches.push((Vec::new(), self.script()?));
        }
        self.expect("fi")?;
        Ok(Body::If(branches))
    }

    fn for_loop(&mut self) -> Parsed<Body> {
        let Some(name) = self.next_word()?.map(|word| word.raw).filter(|name| is_name(name)) else {
            return self.fail(rule::MALFORMED);
        };
        self.expect("in")?;
        let words = std::iter::from_fn(|| self.next_word().transpose()).collect::<Parsed<_>>()?;
        self.eat(";");
        self.skip_lines()?;
        self.expect("do")?;
        Ok(Body::For { name, words, body: self.script_until("done")? })
    }

    fn case(&mut self) -> Parsed<Body> {
        self.next_word()?;
        self.expect("in")?;
        let mut arms = Vec::new();
        self.skip_lines()?;
        while !self.eat_keyword("esac") {
            while self.next_word()?.is_some() || self.eat("|") || self.eat("(") {}
            self.expect(")")?;
            self.chains(&mut arms)?;
            self.eat(";;");
            self.skip_lines()?;
        }
        Ok(Body::Unfollowed("case", arms))
    }

    fn function(&mut self) -> Parsed<Body> {
        self.skip_lines()?;
        let pipelines = vec![self.pipeline(false)?];
        Ok(Body::Unfollowed("function", vec![Chain { pipelines, in_background: false }]))
    }

    pub(super) fn next_word(&mut self) -> Parsed<Option<Word>> {
        self.skip_blanks();
        if self.rest.starts_with("<(") || self.rest.starts_with(">(") {
            return self.fail(rule::SUBSTITUTION);
        }
        self.peek().filter(|&c| !is_boundary(c)).map(|_| self.word()).transpose()
    }
}
