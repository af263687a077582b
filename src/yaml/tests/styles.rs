//! Random values, written in random styles by code that shares nothing with the emitter.

use fastrand::Rng;
use serde_json::{Value, json};

const KEYS: [&str; 8] = ["a", "b", "name", "x.io/y", "on", "two words", "é", "<<"];
const STRINGS: [&str; 12] = [
    "web",
    "--port=1",
    "",
    "no",
    "0644",
    "it's",
    "a: b",
    "[x, y]",
    "é😀",
    "one\ntwo\n",
    "p\n\n q",
    "kept\n\n",
];

pub fn pick<T: Copy>(rng: &mut Rng, from: &[T]) -> T {
    from[rng.usize(..from.len())]
}

pub fn random_value(rng: &mut Rng, depth: usize) -> Value {
    match rng.usize(..if depth == 0 { 4 } else { 9 }) {
        0 => [json!(null), json!(true), json!(-7), json!(0.5)][rng.usize(..4)].clone(),
        1..=3 => pick(rng, &STRINGS).into(),
        4 | 5 => (0..rng.usize(..4)).map(|_| random_value(rng, depth - 1)).collect(),
        _ => random_mapping(rng, depth),
    }
}

pub fn random_mapping(rng: &mut Rng, depth: usize) -> Value {
    (0..rng.usize(..5)).map(|_| (pick(rng, &KEYS), random_value(rng, depth - 1))).collect()
}

pub struct Writer<'r> {
    rng: &'r mut Rng,
    /// The values that have an anchor, named by their index. `None` turns sharing off.
    anchors: Option<Vec<Value>>,
    comments: usize,
}

impl<'r> Writer<'r> {
    pub fn new(rng: &'r mut Rng, sharing: bool) -> Self {
        Self { rng, anchors: sharing.then(Vec::new), comments: 0 }
    }

    pub fn document(&mut self, root: &Value) -> String {
        let start = pick(self.rng, &["", "", "---\n", "\u{feff}", "# top\n\n"]);
        let mut text = match self.rng.usize(..10) {
            0 => format!("{root:#}\n"),
            1 => self.flow(root, 0) + "\n",
            _ if !is_nested(root) => format!("{root}\n"),
            _ => self.block(root, 0),
        };
        text.insert_str(0, start);
        match self.rng.usize(..6) {
            0 => text + "...\n",
            1 if !text.ends_with("\n\n") => text[..text.len() - 1].into(),
            2 => text.replace('\n', "\r\n"),
            _ => text,
        }
    }

    /// The end of a line. Each comment is unique.
    fn end(&mut self) -> String {
        self.comments += 1;
        if self.rng.usize(..4) == 0 { format!(" # c{}.\n", self.comments) } else { "\n".into() }
    }

    fn block(&mut self, value: &Value, column: usize) -> String {
        let indent = " ".repeat(column);
        let mut text = String::new();
        let shared = self.anchors.iter().flatten().position(|anchor| is_merged_into(anchor, value));
        if let Some(anchor) = shared {
            text = format!("{indent}<<: *a{anchor}\n");
        }
        for (key, member) in members(value) {
            let merged = shared.zip(key).and_then(|(at, key)| self.anchors.as_ref()?[at].get(key));
            if merged == Some(member) {
                continue;
            }
            if self.rng.usize(..8) == 0 {
                self.comments += 1;
                text += &format!("{indent}# c{}.\n{}", self.comments, pick(self.rng, &["", "\n"]));
            }
            let lead = key.map_or("-".into(), |key| self.scalar(&key.into()) + ":");
            text += &format!("{indent}{lead}{}", self.after(member, column, key.is_none()));
        }
        text
    }

    /// What follows a colon or a dash.
    fn after(&mut self, value: &Value, column: usize, dash: bool) -> String {
        if let Some(anchor) = self.anchors.iter().flatten().position(|anchor| anchor == value) {
            return format!(" *a{anchor}{}", self.end());
        }
        let anchored = self.anchors.is_some() && self.rng.usize(..3) == 0;
        let step = pick(self.rng, &[2, 2, 4]);
        let text = match value {
            Value::Null if self.rng.bool() => self.end(),
            Value::String(text) if !text.is_empty() && self.rng.usize(..3) == 0 => {
                let chomp = ["-", "", "+"][text.len() - text.trim_end_matches('\n').len()];
                let indent = " ".repeat(column + step);
                let lines: String = text.lines().map(|line| format!("{indent}{line}\n")).collect();
                format!(" |{chomp}{}{lines}", self.end())
            }
            _ if !is_nested(value) || self.rng.usize(..5) == 0 => {
                format!(" {}{}", self.flow(value, column), self.end())
            }
            _ if dash && !anchored && self.rng.usize(..4) > 0 => {
                self.block(value, column + step)[column + 1..].into()
            }
            Value::Array(_) if !dash && self.rng.bool() => self.end() + &self.block(value, column),
            _ => self.end() + &self.block(value, column + step),
        };
        let Some(anchors) = self.anchors.as_mut().filter(|_| anchored) else { return text };
        anchors.push(value.clone());
        format!(" &a{}{text}", anchors.len() - 1)
    }

    fn flow(&mut self, value: &Value, column: usize) -> String {
        if !is_nested(value) {
            return self.scalar(value);
        }
        let (spread, indent) = (self.rng.usize(..3) == 0, " ".repeat(column + 2));
        let (mut text, members) = (String::new(), members(value));
        for (index, (key, member)) in members.iter().enumerate() {
            text += &if spread { self.end() + &indent } else { pick(self.rng, &["", " "]).into() };
            text += &key.map(|key| self.scalar(&key.into()) + ": ").unwrap_or_default();
            text += &self.flow(member, column + 2);
            text.extend((index + 1 < members.len() || self.rng.usize(..4) == 0).then_some(','));
        }
        if spread {
            text += &(self.end() + &indent[1..]);
        }
        if value.is_array() { format!("[{text}]") } else { format!("{{{text}}}") }
    }

    fn scalar(&mut self, value: &Value) -> String {
        let Some(text) = value.as_str().filter(|text| !text.contains('\n')) else {
            return value.to_string();
        };
        let bare = !["", "on", "no", "0644", "<<"].contains(&text) && !text.contains([':', ',']);
        match self.rng.usize(..4) {
            0 | 1 if bare => text.into(),
            2 => format!("'{}'", text.replace('\'', "''")),
            _ => value.to_string(),
        }
    }
}

fn members(value: &Value) -> Vec<(Option<&str>, &Value)> {
    let entries = value.as_object().into_iter().flatten().map(|(key, value)| (Some(&**key), value));
    entries.chain(value.as_array().into_iter().flatten().map(|item| (None, item))).collect()
}

fn is_nested(value: &Value) -> bool {
    !members(value).is_empty()
}

fn is_merged_into(source: &Value, target: &Value) -> bool {
    let keys = source.as_object().zip(target.as_object());
    keys.is_some_and(|(source, target)| source.keys().all(|key| target.contains_key(key)))
}

/// `text` with a few of YAML's signs put in at random, or some bytes taken out.
pub fn damaged(text: &str, seed: u64) -> String {
    let damage = [
        "", " ", "  ", "\t", "\n", "\r", ":", ": ", "- ", "#", " #", "'", "\"", "\\", "\\u00e9",
        "\\ud800", "\\x4", "|", "|+", "|2", "[", "]", "{}", ",", "&x ", "*x", "! ", "? ", "<<: ",
        "~", "null", "---", "\u{85}", "\u{1}", "\u{feff}", "é",
    ];
    let mut rng = Rng::with_seed(seed);
    let mut text = text.to_owned();
    for _ in 0..rng.usize(1..4) {
        let at = text.floor_char_boundary(rng.usize(..text.len()));
        let end = text.floor_char_boundary(at + pick(&mut rng, &[0, 0, 1, 2, 12]));
        text.replace_range(at..end, pick(&mut rng, &damage));
    }
    text
}
