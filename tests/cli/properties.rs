//! Seeded properties of a render, over random mixes of installs.

use fastrand::Rng;

use crate::install::*;
use crate::run::{certwire, documents, objects};

fn render(input: &str) -> String {
    let run = certwire(&["render"], input);
    assert_eq!(run.status, 0, "{}", run.stderr);
    run.stdout
}

/// An install with names of its own, in its own namespace or a shared one.
fn install(rng: &mut Rng, tag: &str) -> String {
    let choices = [
        base(),
        with_certgen(),
        with_inline_secret(),
        on_cert_manager().swap("[hook.shop.svc]", "[hook.system.svc]"),
        SERVER.and(API_SERVICE).unmounted().args("[--secure-port=443]"),
        base().args("[--enable-cert-rotation]").and(PLACEHOLDER).and(&rotator_rights()),
        base().and(PLACEHOLDER).and(&rotator_rights()),
    ];
    let mut text = rng
        .choice(choices)
        .unwrap()
        .replace("name: shop\n", &format!("name: shop-{tag}\n"))
        .replace("v1.shop", &format!("v1.{tag}"));
    for word in ["hook", "setup", "serving", "selfsigned", "create", "patch"] {
        for lead in ["name: ", "Name: ", "app: ", "secret-name=", "shop/"] {
            text = text.replace(&format!("{lead}{word}"), &format!("{lead}{tag}-{word}"));
        }
    }
    if rng.bool() {
        text
    } else {
        text.replace("namespace: shop", &format!("namespace: {tag}"))
            .replace(": shop/", &format!(": {tag}/"))
    }
}

fn each_seed(property: impl Fn(&mut Rng, String)) {
    for seed in 0..24 {
        let mut rng = Rng::with_seed(seed);
        let input = install(&mut rng, "a").and(&install(&mut rng, "b"));
        property(&mut rng, input);
    }
}

#[test]
fn a_render_is_a_fixed_point() {
    each_seed(|_, input| {
        let once = render(&input);
        assert_eq!(render(&once), once);
    });
}

#[test]
fn order_and_style_do_not_matter() {
    each_seed(|rng, input| {
        let mut shuffled = documents(&input);
        rng.shuffle(&mut shuffled);
        let style = |it: &serde_json::Value| match rng.u8(0..3) {
            0 => yaml_serde::to_string(it).unwrap(),
            1 => format!("{it}\n"),
            _ => format!("{it:#}\n").replace('\n', "\r\n"),
        };
        let restyled = shuffled.iter().map(style).collect::<Vec<_>>().join("---\n");
        assert_eq!(objects(&render(&restyled)), objects(&render(&input)));
    });
}

#[test]
fn unrelated_documents_come_out_byte_for_byte() {
    let stranger = "# Not ours.\nkind:   ConfigMap   # odd\napiVersion: v1\nmetadata: {name: 'hook', namespace: shop}\ndata:\n    on: 0644\n\n";
    each_seed(|rng, input| {
        let input = input.and("kind: Last\n");
        let mut parts: Vec<_> = input.split("---\n").collect();
        parts.insert(rng.usize(1..parts.len()), stranger);
        assert_eq!(
            render(&parts.join("---\n")).swap(&format!("{stranger}---\n"), ""),
            render(&input)
        );
    });
}

#[test]
fn two_installs_together_equal_the_two_apart() {
    each_seed(|rng, one| {
        let other = install(rng, "c");
        assert_eq!(objects(&render(&one.and(&other))), objects(&render(&one).and(&render(&other))));
    });
}
