//! Makes a copy of a chart render as it would in an upgrade.
//!
//! `helm template --is-upgrade` still has the revision 1, and its `lookup` finds nothing. So a
//! template is added that raises the revision, and each `lookup` is pointed at a table.

use std::path::Path;

use serde_json::{Map, Value};

use super::process::{self, Sandbox};
use crate::input::read;
use crate::k8s::Kind;
use crate::repository::item::Item;
use crate::repository::part::Release;

/// Helm renders the deepest templates first, and this is deeper than those of any subchart.
const FIRST_TEMPLATE: &str = "templates/z/z/z/z/z/z/z/z/z/z/z/z/z/z/z/z/certwire.yaml";
const TABLE: &str = "certwire.lookup";

/// Changes the chart in the directory `chart`. `installed` are the objects of its first revision.
pub fn prepare(
    sandbox: &Sandbox,
    chart: &Path,
    release: &Release,
    installed: &[Item],
) -> Result<(), String> {
    for (file, text) in templates(chart) {
        let redirected = redirect_lookups(&text);
        if redirected != text {
            sandbox.write(file.as_ref(), redirected)?;
        }
    }
    // A JSON string is a Go string too.
    let table = Value::from(table(release, installed).to_string());
    let template = format!(
        "{{{{- $_ := set .Release \"Revision\" 2 -}}}}\n\
         {{{{- define \"{TABLE}\" -}}}}\n\
         {{{{ get (fromJson {table}) (join \"/\" .) | default dict | toJson }}}}\n\
         {{{{- end -}}}}\n"
    );
    sandbox.write(&chart.join(FIRST_TEMPLATE), template)
}

/// Whether some template of the chart asks the cluster.
pub fn has_lookup(chart: &Path) -> bool {
    templates(chart).any(|(_, text)| redirect_lookups(&text) != text)
}

fn templates(chart: &Path) -> impl Iterator<Item = (String, String)> {
    let top = process::argument(chart);
    let files = read::all_files(&top).into_iter();
    files.filter(move |file| file[top.len()..].contains("/templates/")).filter_map(|file| {
        let text = String::from_utf8(read::file(file.as_ref()).ok()?).ok()?;
        Some((file, text))
    })
}

/// The objects that stay in the cluster, by the four arguments of `lookup`.
fn table(release: &Release, installed: &[Item]) -> Value {
    let stays = |item: &&Item| {
        let is_deleted = item.annotation("helm.sh/hook-delete-policy");
        item.kind() != Kind::CustomResourceDefinition
            && !is_deleted.is_some_and(|policy| policy.contains("hook-succeeded"))
    };
    let mut table = Map::new();
    for item in installed.iter().filter(stays) {
        let mut object = item.node.to_json();
        for (key, value) in item.node["stringData"].entries() {
            object["data"][key] = crate::k8s::secret::encode(value.text()).into();
        }
        let own = Some(item.namespace()).filter(|name| !name.is_empty());
        let (version, kind) = (item.node["apiVersion"].text(), item.kind_name());
        // Helm ignores the namespace that is given for a cluster-scoped kind.
        for namespace in [own.unwrap_or(&release.namespace), ""] {
            table.insert(format!("{version}/{kind}/{namespace}/{}", item.name()), object.clone());
        }
    }
    table.into()
}

/// `template` with each `lookup A B C D` in its actions turned into a call of the table.
fn redirect_lookups(template: &str) -> String {
    let (mut output, mut rest) = (String::new(), template);
    while let Some(start) = rest.find("{{") {
        output += &rest[..start];
        rest = redirect_in_action(&rest[start..], &mut output);
    }
    output + rest
}

/// Copies the action that `text` starts with to `output`, and returns what follows it.
fn redirect_in_action<'t>(text: &'t str, output: &mut String) -> &'t str {
    // For each `lookup` whose arguments have not ended yet, the depth of parentheses that it is at.
    let (mut open, mut depth, mut rest) = (Vec::new(), 0_usize, text);
    while !rest.is_empty() {
        let (token, after) = rest.split_at(token_length(rest));
        let is_end = matches!(token, "}}" | "-}}");
        if (is_end || matches!(token, ")" | "|")) && open.pop_if(|at| *at == depth).is_some() {
            *output += ") | fromJson) ";
        }
        match token {
            "lookup" => open.push(depth),
            "(" => depth += 1,
            ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
        match token {
            "lookup" => *output += &format!("(include \"{TABLE}\" (list"),
            _ => *output += token,
        }
        rest = after;
        if is_end {
            break;
        }
    }
    rest
}

/// The length of the comment, string, word or sign that `text` starts with.
fn token_length(text: &str) -> usize {
    let until = |start: usize, end: &str| {
        text[start..].find(end).map_or(text.len(), |at| start + at + end.len())
    };
    let is_word = |c: char| c.is_alphanumeric() || "._$".contains(c);
    match text.as_bytes() {
        [b'/', b'*', ..] => until(2, "*/"),
        [b'`', ..] => until(1, "`"),
        [b'"', ..] => {
            let mut is_escaped = false;
            let mut is_close = |c: char| {
                let is_close = c == '"' && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
                is_close
            };
            text[1..].find(&mut is_close).map_or(text.len(), |at| at + 2)
        }
        [b'-', b'}', b'}', ..] => 3,
        [b'}', b'}', ..] => 2,
        _ => match text.find(|c| !is_word(c)) {
            Some(0) => text.ceil_char_boundary(1),
            end => end.unwrap_or(text.len()),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_call_ends_where_its_arguments_do() {
        let call =
            |arguments: &str| format!("(include \"{TABLE}\" (list {arguments}) | fromJson) ");
        for (before, arguments, after) in [
            ("{{- $s := ", r#""v1" "Secret" $ns (printf "%s)|" .Name) "#, "-}}"),
            ("a: {{ (", r#""v1" "Secret" $ns "é\"}}""#, ").data }} b"),
            ("{{ ", "$a $b $c $d ", "| toYaml }}"),
        ] {
            let redirected = redirect_lookups(&format!("{before}lookup {arguments}{after}"));
            assert_eq!(redirected, format!("{before}{}{after}", call(arguments)));
        }
    }

    #[test]
    fn the_word_stays_where_it_is_no_call() {
        let text = r#"lookup {{/* lookup */}} {{ include "lookup" .Values.lookup $lookup }} {{ "#;
        assert_eq!(redirect_lookups(text), text);
    }
}
