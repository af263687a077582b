//! The commands that a shell script may run, read with tree-sitter's Bash grammar.
//!
//! Control flow is flattened: a command in a branch, a loop, a function or a substitution is listed
//! like any other, since callers ask what a script can do and not what one run does.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use tree_sitter::{Node, Parser};

/// A script past these limits counts as one that does not parse.
const MAX_BYTES: usize = 128 << 10;
const MAX_DEPTH: usize = 200;
/// How many bytes variables may add, since each assignment can double a value.
const MAX_EXPANSION: usize = 1 << 20;

/// A word with its quotes removed and its variables filled in.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Word {
    pub text: String,
    /// Part of it is known only at run time: a file name pattern, or what `text` shows as `${…}`.
    pub is_dynamic: bool,
}

impl Word {
    pub fn literal(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_dynamic: false }
    }

    fn dynamic() -> Self {
        Self { text: "${…}".into(), is_dynamic: true }
    }

    pub fn known(&self) -> Option<&str> {
        (!self.is_dynamic).then_some(&self.text)
    }

    fn append(&mut self, other: &Self) {
        self.text += &other.text;
        self.is_dynamic |= other.is_dynamic;
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Command {
    pub words: Vec<Word>,
    pub stdin: Option<Stdin>,
    /// The files that its output is redirected to.
    pub outputs: Vec<Word>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stdin {
    /// The output of the command at this index.
    Pipe(usize),
    /// A here-document or a here-string.
    Text(Word),
    File(Word),
}

/// The script's commands in the order written; `None` if it is not valid.
pub fn parse(script: &str, environment: &HashMap<String, String>) -> Option<Vec<Command>> {
    // A shell joins a last line that ends in a backslash to nothing, and the grammar refuses that.
    let joined = script.trim_end_matches('\n').strip_suffix(" \\");
    let script = joined.filter(|_| script.ends_with('\n')).unwrap_or(script);
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let tree = parser.parse(Some(script).filter(|text| text.len() <= MAX_BYTES)?, None)?;
    let root = Some(tree.root_node()).filter(|root| !root.has_error())?;
    let mut reader = Reader {
        script,
        environment,
        is_reassigned: HashMap::new(),
        variables: HashMap::new(),
        functions: HashSet::new(),
        expanded: 0,
        commands: Vec::new(),
    };
    reader.find_definitions(root, 0)?;
    reader.statement(root);
    (reader.expanded <= MAX_EXPANSION).then_some(reader.commands)
}

struct Reader<'s> {
    script: &'s str,
    environment: &'s HashMap<String, String>,
    /// Each variable that the script sets, and whether it may get more than one value.
    is_reassigned: HashMap<&'s str, bool>,
    /// The values of those that have been set so far, and get only one.
    variables: HashMap<&'s str, Word>,
    functions: HashSet<&'s str>,
    expanded: usize,
    commands: Vec<Command>,
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

impl<'s> Reader<'s> {
    fn slice(&self, range: Range<usize>) -> &'s str {
        self.script.get(range).unwrap_or_default()
    }

    fn field(&self, node: Node, name: &str) -> &'s str {
        node.child_by_field_name(name).map_or("", |child| self.slice(child.byte_range()))
    }

    /// Fills in `is_reassigned` and `functions`. `None` if the tree is too deep to walk.
    fn find_definitions(&mut self, node: Node, depth: usize) -> Option<()> {
        let mut assigned = Vec::new();
        match node.kind() {
            _ if depth > MAX_DEPTH => return None,
            "variable_assignment" => {
                let appends = node.child(1).is_some_and(|operator| operator.kind() == "+=");
                assigned.push((self.field(node, "name"), appends));
            }
            "for_statement" => assigned.push((self.field(node, "variable"), true)),
            "function_definition" => _ = self.functions.insert(self.field(node, "name")),
            // `unset`, which has no name field, `read` and `printf -v` change what their words name.
            "command" | "unset_command"
                if matches!(self.field(node, "name"), "" | "read" | "printf") =>
            {
                let names = children(node).into_iter().map(|name| self.slice(name.byte_range()));
                assigned.extend(names.map(|name| (name, true)));
            }
            _ => {}
        }
        for (name, varies) in assigned {
            self.is_reassigned.entry(name).and_modify(|again| *again = true).or_insert(varies);
        }
        children(node).into_iter().try_for_each(|child| self.find_definitions(child, depth + 1))
    }

    fn statement(&mut self, node: Node) {
        match node.kind() {
            "command" => self.command(node),
            "variable_assignment" => self.assignment(node),
            "pipeline" => self.pipeline(node, None),
            "redirected_statement" => {
                let (body, before) = (node.child_by_field_name("body"), self.commands.len());
                body.into_iter().for_each(|body| self.statement(body));
                if self.commands.len() == before {
                    self.commands.push(Command::default());
                }
                let last = self.commands.len() - 1;
                for redirect in children(node).into_iter().filter(|child| Some(*child) != body) {
                    self.redirect(redirect, last);
                }
            }
            _ => children(node).into_iter().for_each(|child| self.statement(child)),
        }
    }

    fn pipeline(&mut self, node: Node, mut upstream: Option<usize>) {
        for stage in children(node) {
            let before = self.commands.len();
            self.statement(stage);
            if let Some(command) = self.commands[before..].last_mut() {
                command.stdin = command.stdin.take().or(upstream.map(Stdin::Pipe));
                upstream = Some(self.commands.len() - 1);
            }
        }
    }

    fn assignment(&mut self, node: Node) {
        let name = self.field(node, "name");
        // `X=${X:-default}` reads the environment, so X counts as unassigned within its own value.
        let is_reassigned = self.is_reassigned.remove(name).unwrap_or(true);
        let value = node.child_by_field_name("value").map(|value| self.word(value));
        let value = value.unwrap_or_default();
        self.is_reassigned.insert(name, is_reassigned);
        // The assignment may be in a branch that is not taken, and then the environment's value holds.
        if !is_reassigned && self.environment.get(name).is_none_or(|given| *given == value.text) {
            self.variables.insert(name, value);
        }
    }

    fn command(&mut self, node: Node) {
        let (mut words, mut redirects) = (Vec::new(), Vec::new());
        for child in children(node) {
            match child.kind() {
                "variable_assignment" | "subshell" => self.statement(child),
                "file_redirect" | "herestring_redirect" => redirects.push(child),
                "comment" => {}
                _ => words.extend(self.split_word(child)),
            }
        }
        match words.first().map(|word| word.text.as_str()) {
            Some("exec") => _ = words.remove(0),
            // A function's commands are listed where it is defined.
            Some(name) if self.functions.contains(name) => words.clear(),
            _ => {}
        }
        self.commands.push(Command { words, ..Command::default() });
        let index = self.commands.len() - 1;
        redirects.into_iter().for_each(|redirect| self.redirect(redirect, index));
    }

    fn redirect(&mut self, node: Node, command: usize) {
        let parts = children(node);
        match node.kind() {
            "file_redirect" => {
                let operator = node.children(&mut node.walk()).find(|child| !child.is_named());
                let parts = parts.into_iter().filter(|part| part.kind() != "file_descriptor");
                let mut words = parts.map(|part| self.word(part)).collect::<Vec<_>>().into_iter();
                let command = &mut self.commands[command];
                match (operator.map_or("", |operator| operator.kind()), words.next()) {
                    ("<", Some(file)) => command.stdin = Some(Stdin::File(file)),
                    (">&" | "<&", _) => {}
                    (_, file) => command.outputs.extend(file),
                }
                // The grammar takes the arguments after a redirection for more of its targets.
                command.words.extend(words);
            }
            "herestring_redirect" => {
                let text = parts.last().map(|&part| self.word(part));
                self.commands[command].stdin = text.map(Stdin::Text);
            }
            _ => self.here_document(&parts, command),
        }
    }

    /// The grammar puts the rest of the line, such as `| kubectl apply -f -`, inside this node.
    fn here_document(&mut self, parts: &[Node], command: usize) {
        let is_quoted = parts.iter().any(|part| {
            part.kind() == "heredoc_start" && self.slice(part.byte_range()).contains(['\'', '"'])
        });
        for &part in parts {
            match part.kind() {
                "heredoc_start" | "heredoc_end" | "file_descriptor" => {}
                "heredoc_body" => {
                    let text = if is_quoted {
                        Word::literal(self.slice(part.byte_range()))
                    } else {
                        self.interpolate(part, part.byte_range())
                    };
                    self.commands[command].stdin = Some(Stdin::Text(text));
                }
                "pipeline" => self.pipeline(part, Some(command)),
                "file_redirect" | "herestring_redirect" => self.redirect(part, command),
                "word" | "string" | "raw_string" | "concatenation" | "number" => {
                    let word = self.word(part);
                    self.commands[command].words.push(word);
                }
                _ => self.statement(part),
            }
        }
    }

    /// The shell splits the value of an unquoted variable at white space.
    fn split_word(&mut self, node: Node) -> Vec<Word> {
        let word = self.word(node);
        if word.is_dynamic || !self.slice(node.byte_range()).starts_with('$') {
            return vec![word];
        }
        word.text.split_whitespace().map(Word::literal).collect()
    }

    fn word(&mut self, node: Node) -> Word {
        let (range, text) = (node.byte_range(), self.slice(node.byte_range()));
        let inside_quotes = range.start + 1..range.end.saturating_sub(1);
        match node.kind() {
            "word" | "number" => Word {
                text: unescape(text, |_| true),
                // File name patterns are expanded by the shell.
                is_dynamic: text.contains(['*', '?']),
            },
            "raw_string" => Word::literal(self.slice(inside_quotes)),
            "string" => self.interpolate(node, inside_quotes),
            "concatenation" | "command_name" => {
                let mut word = Word::default();
                children(node).into_iter().for_each(|part| word.append(&self.word(part)));
                word
            }
            "simple_expansion" | "expansion" => {
                // The grammar may count the white space before an expansion as part of it.
                let mut word = Word::literal(&text[..text.len() - text.trim_start().len()]);
                word.append(&self.variable(text.trim_start()).unwrap_or_else(Word::dynamic));
                self.statement(node);
                word
            }
            _ => {
                self.statement(node);
                Word::dynamic()
            }
        }
    }

    /// The value of `$NAME`, `${NAME}` or `${NAME:-default}`, if it is set and known.
    fn variable(&mut self, expansion: &str) -> Option<Word> {
        let inner = expansion.trim_start_matches(['$', '{']).trim_end_matches('}');
        let name = inner.split_once(":-").map_or(inner, |(name, _)| name);
        let given = self.environment.get(name).filter(|_| !self.is_reassigned.contains_key(name));
        let value = match self.variables.get(name) {
            _ if self.expanded > MAX_EXPANSION => return None,
            Some(value) => value.clone(),
            None => Word::literal(given?),
        };
        self.expanded += value.text.len();
        (name == inner || !value.text.is_empty()).then_some(value)
    }

    /// The text of a double-quoted string or a here-document, with its expansions filled in.
    fn interpolate(&mut self, node: Node, range: Range<usize>) -> Word {
        let plain = |text| unescape(text, |c| matches!(c, '$' | '`' | '"' | '\\' | '\n'));
        let (mut word, mut copied) = (Word::default(), range.start);
        for part in children(node).into_iter().filter(|part| !part.kind().ends_with("_content")) {
            word.text += &plain(self.slice(copied..part.start_byte()));
            word.append(&self.word(part));
            copied = part.end_byte();
        }
        let rest = self.slice(copied..range.end);
        word.text += &plain(rest);
        // The grammar does not look for backticks in a here-document, but the shell runs them.
        if node.kind() == "heredoc_body" && self.slice(range).contains('`') {
            self.commands.push(Command { words: vec![Word::dynamic()], ..Command::default() });
        }
        word
    }
}

/// Removes each backslash that escapes a character, and each escaped line break.
fn unescape(text: &str, is_escapable: impl Fn(char) -> bool) -> String {
    let (mut plain, mut chars) = (String::new(), text.chars().peekable());
    while let Some(c) = chars.next() {
        match chars.next_if(|&next| c == '\\' && is_escapable(next)) {
            Some('\n') => {}
            Some(escaped) => plain.push(escaped),
            None => plain.push(c),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commands(script: &str) -> Option<Vec<Command>> {
        parse(script, &HashMap::from([("NS".into(), "shop".into())]))
    }

    fn lines(script: &str) -> Vec<String> {
        let line = |command: &Command| {
            command.words.iter().map(|word| &*word.text).collect::<Vec<_>>().join("|")
        };
        commands(script).unwrap().iter().map(line).filter(|line| !line.is_empty()).collect()
    }

    #[test]
    fn no_command_hides() {
        for script in [
            "true && psql",
            "true; psql &",
            "if true; then :; else psql; fi",
            "while false; do psql; done",
            "case x in x) psql;; esac",
            "load() { psql; }",
            "echo \"$(psql)\"",
            "echo `psql`",
            "X=$(psql) true",
            "export X=$(psql)",
            "[ -n \"$(psql)\" ]",
            "echo ${X:-$(psql)}",
            "diff <(psql) a",
            "true > $(psql)",
            "cat <<END\n$(psql)\nEND\n",
            "cat <<END | psql\ntext\nEND\n",
            "cat <<END && psql\ntext\nEND\n",
            "P=psql; $P",
            "exec psql",
        ] {
            assert!(lines(script).contains(&"psql".into()), "{script}: {:?}", lines(script));
        }
        assert!(lines("cat <<END\n`psql`\nEND\n").contains(&"${…}".into()));
    }

    #[test]
    fn quoted_text_and_comments_are_not_commands() {
        assert_eq!(lines("echo 'a; psql' \"b && c\" # psql"), ["echo|a; psql|b && c"]);
        assert_eq!(lines("run \\\n  --a=\"x\\\"y\" 2>&1"), ["run|--a=x\"y"]);
    }

    #[test]
    fn a_variable_is_filled_in_only_if_it_has_one_value() {
        assert_eq!(lines("A=x.$NS; run \"${A} $NS\""), ["run|x.shop shop"]);
        assert_eq!(lines("NS=${NS:-other}; run $NS"), ["run|shop"]);
        for script in [
            "A=1; if x=1; then A=2; fi; run $A",
            "for A in 1 2; do run $A; done",
            "A=1; A+=2; run $A",
            "[ -f x ] && NS=other; run $NS",
            "run $UNSET",
        ] {
            assert_eq!(lines(script), ["run|${…}"], "{script}");
        }
    }

    #[test]
    fn pipes_and_redirections_are_followed() {
        let found = commands("cat <<END | apply > log\nname: $NS\nEND\n").unwrap();
        assert_eq!(found[0].stdin, Some(Stdin::Text(Word::literal("name: shop\n"))));
        assert_eq!(found[1].stdin, Some(Stdin::Pipe(0)));
        assert_eq!(found[1].outputs, [Word::literal("log")]);
    }

    #[test]
    fn what_is_invalid_or_past_a_limit_does_not_parse() {
        let doubling: String = (1..60).map(|n| format!("V{n}=$V{0}$V{0}\n", n - 1)).collect();
        for script in ["if true; then".into(), "$(".repeat(5000), format!("V0=xx\n{doubling}")] {
            assert_eq!(commands(&script), None);
        }
    }
}
