//! The network addresses in a text, and the Services that they lead to.

use super::text::tokens;

/// A host that stands with a scheme or a port, or that is plainly a Service's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Address<'t> {
    pub host: &'t str,
    /// As written, or else that of `https`.
    pub port: Option<i64>,
}

/// The addresses in `text` that a TLS client could dial, so none with `http://`.
pub fn all(text: &str) -> impl Iterator<Item = Address<'_>> {
    // `SERVICE.NAMESPACE` is taken for a host only where it is a whole value.
    let is_short = text.matches('.').count() == 1 && tokens(text).next() == Some(text);
    // Every text of an install comes here, and few have what any address needs.
    let text = if memchr::memchr2(b'.', b':', text.as_bytes()).is_some() { text } else { "" };
    tokens(text).filter_map(move |host| {
        let start = host.as_ptr() as usize - text.as_ptr() as usize;
        let (before, after) = (&text[..start], &text[start + host.len()..]);
        // The namespace is often a variable, as in `hook.$(NAMESPACE).svc:443`.
        let is_open = host.ends_with('.') && after.starts_with('$');
        let is_host = |c: char| is_open && !c.is_whitespace() && !matches!(c, ':' | '/' | ',');
        let after = after.trim_start_matches(is_host);
        let digits = after.strip_prefix(':').and_then(|rest| tokens(rest).next());
        let port = digits.filter(|digits| after[1..].starts_with(digits));
        let port = port.and_then(|digits| digits.parse().ok());
        let port = port.or(before.ends_with("https://").then_some(443));
        // Secrets are named like `hook.shop.svc.tls` too, and a cluster's domain has two labels.
        let is_service = host.contains(".svc")
            && host.split('.').nth(2) == Some("svc")
            && host.split('.').count() != 4;
        let is_address = port.is_some() || before.ends_with("://") || is_service || is_short;
        (is_address && !before.ends_with("http://"))
            .then(|| Address { host, port: port.or_else(|| port_below(after)) })
    })
}

/// The port that a configuration file gives on the line below a host. `after` follows the host.
fn port_below(after: &str) -> Option<i64> {
    let line =
        after.trim_start_matches(['"', '\'', ',', ' ']).strip_prefix('\n')?.lines().next()?;
    let mut words = tokens(line);
    words.next().filter(|key| matches!(*key, "port" | "port_value" | "portValue"))?;
    words.next()?.parse().ok()
}

impl<'t> Address<'t> {
    /// The namespace and name of the Service that it means to a pod in `namespace`.
    pub fn service(self, namespace: &'t str) -> Option<(&'t str, &'t str)> {
        let mut labels = self.host.split('.');
        let (name, stated) = (labels.next()?, labels.next().filter(|label| !label.is_empty()));
        matches!(labels.next(), None | Some("svc")).then_some((stated.unwrap_or(namespace), name))
    }

    pub fn is_local(self) -> bool {
        matches!(self.host, "localhost" | "127.0.0.1")
    }

    /// Whether a variable stands for the rest of its host.
    pub fn is_incomplete(self) -> bool {
        self.host.ends_with('.')
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_leads_to_its_service() {
        for (text, expected) in [
            ("--to=https://hook/validate", Some((("shop", "hook"), Some(443)))),
            ("url: hook.depot:8443", Some((("depot", "hook"), Some(8443)))),
            ("hook.depot.svc.corp.example", Some((("depot", "hook"), None))),
            ("hook.$(NAMESPACE).svc:9", Some((("shop", "hook"), Some(9)))),
            ("hook.depot", Some((("depot", "hook"), None))),
            ("http://hook.depot.svc:80", None),
            ("https://hook.example.com", None),
            ("hook: 443", None),
            ("address: hook.depot.svc\nport_value: 9", Some((("depot", "hook"), Some(9)))),
            ("hook.depot.svc.tls-pair, hook.depot.svc.*", None),
        ] {
            let found = all(text).find_map(|found| Some((found.service("shop")?, found.port)));
            assert_eq!(found, expected, "{text}");
        }
    }
}
