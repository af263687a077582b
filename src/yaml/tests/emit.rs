use crate::yaml::{Node, document, flow, node};

#[test]
fn strings_are_bare_only_if_every_parser_agrees() {
    for bare in ["web-1", "/etc/tls", "--port=8443", "-v", "2160h", "a.b/c", "two words", "../base"]
    {
        assert_eq!(flow(&bare.into()), bare);
    }
    for quoted in ["", "on", "N", "null", "0644", "1e3", "12:30", "2001-12-14", "=", "<<", "*", "-"]
    {
        assert_eq!(flow(&quoted.into()), format!("\"{quoted}\""));
    }
    assert_eq!(flow(&"a\"\\\n\u{85}\u{feff}é".into()), r#""a\"\\\n\u0085\ufeffé""#);
}

#[test]
fn floats_are_floats_in_yaml_1_1() {
    assert_eq!(flow(&node!([1.5, 2.0, 1e20, 1.5e-7])), "[1.5, 2, 1.0e+20, 1.5e-7]");
}

#[test]
fn a_document_is_laid_out_as_kubectl_does() {
    let root = node!({"a": [{"b": [1, [2]], "c": {}}, null], "pem": "x\n\ny\n", "z": " x\ny"});
    let text = "a:\n- b:\n  - 1\n  - - 2\n  c: {}\n- null\npem: |\n  x\n\n  y\nz: \" x\\ny\"\n";
    assert_eq!(document(&root), text);
}

#[test]
fn a_very_long_key_reads_back() {
    let mut root = Node::default();
    root.set(&"k".repeat(2000), node!({"a": [1]}));
    assert_eq!(super::value(&document(&root)), root);
    assert_eq!(super::value(&flow(&root)), root);
}
