//! An API server on loopback that lists objects, and forwards ports to pods that shake hands.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tokio_rustls::rustls::{ServerConfig, ServerConnection};
use tungstenite::handshake::derive_accept_key;
use tungstenite::protocol::Role;
use tungstenite::{Message, WebSocket};

/// So few that each longer list must be paged.
const PAGE: usize = 2;

#[derive(Clone)]
pub enum Pod {
    Tls(Arc<ServerConfig>),
    Plain,
    /// Nothing listens on its port.
    Closed,
}

#[derive(Default)]
pub struct State {
    pub objects: Vec<Value>,
    pub pods: HashMap<String, Pod>,
    /// The status code for each path that ends like this.
    pub refusals: Vec<(&'static str, u16)>,
    /// The method and path of each request so far.
    pub requests: Vec<String>,
}

/// Returns its URL.
pub fn start(state: &Arc<Mutex<State>>) -> String {
    let (listener, state) = (TcpListener::bind("127.0.0.1:0").unwrap(), state.clone());
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let state = state.clone();
            std::thread::spawn(move || answer(stream, &state));
        }
    });
    url
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let Some(request) = head.first().and_then(|line| line.strip_suffix(" HTTP/1.1")) else {
        return;
    };
    let (path, query) = request.split_once('?').unwrap_or((request, ""));
    let mut state = state.lock().unwrap();
    state.requests.push(path.into());
    let (code, body) = match state.refusals.iter().find(|(end, _)| path.ends_with(end)) {
        Some(&(_, code)) => (code, json!({"kind": "Status", "status": "Failure", "code": code})),
        None if path.ends_with("/portforward") => {
            let pod = state.pods[path.rsplit('/').nth(1).unwrap()].clone();
            drop(state);
            return forward(stream, &head, query, &pod);
        }
        None => (200, page(&state.objects, path, query)),
    };
    let body = body.to_string();
    let head = format!("HTTP/1.1 {code} -\r\nContent-Length: {}\r\nConnection: close", body.len());
    _ = write!(stream, "{head}\r\n\r\n{body}");
}

fn parameter<T: std::str::FromStr>(query: &str, name: &str) -> Option<T> {
    query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
}

fn page(objects: &[Value], path: &str, query: &str) -> Value {
    assert!(parameter::<u32>(query, "limit").is_some(), "{path} is not paged");
    let namespace = path.split_once("/namespaces/").and_then(|(_, rest)| rest.split('/').next());
    let is_listed = |object: &&Value| {
        path.ends_with(&format!("/{}s", object["kind"].as_str().unwrap().to_lowercase()))
            && namespace.is_none_or(|name| object["metadata"]["namespace"] == name)
            && (!query.contains("labelSelector") || object.to_string().contains("cainjector"))
    };
    let (all, start) =
        (objects.iter().filter(is_listed), parameter(query, "continue").unwrap_or(0));
    let next = (all.clone().count() > start + PAGE).then(|| (start + PAGE).to_string());
    json!({"metadata": {"continue": next}, "items": all.skip(start).take(PAGE).collect::<Vec<_>>()})
}

/// Each message starts with its channel: 0 for data, and 1 for errors.
fn forward(mut stream: TcpStream, head: &[String], query: &str, pod: &Pod) {
    let key = head.iter().find_map(|line| line.strip_prefix("sec-websocket-key: ")).unwrap();
    let accept = derive_accept_key(key.as_bytes());
    _ = write!(
        stream,
        "HTTP/1.1 101 -\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\
         Sec-WebSocket-Accept: {accept}\r\nSec-WebSocket-Protocol: v4.channel.k8s.io\r\n\r\n"
    );
    let mut socket = WebSocket::from_raw_socket(stream, Role::Server, None);
    let send = |socket: &mut WebSocket<_>, channel: u8, bytes: &[u8]| {
        _ = socket.send(Message::binary([&[channel], bytes].concat()));
    };
    let port = parameter::<u16>(query, "ports").unwrap().to_le_bytes();
    (0..2).for_each(|channel| send(&mut socket, channel, &port));
    match pod {
        Pod::Closed => send(&mut socket, 1, b"dial tcp4 127.0.0.1: connection refused"),
        Pod::Plain => {
            _ = socket.read();
            send(&mut socket, 0, b"HTTP/1.1 400 Bad Request\r\n\r\n");
        }
        Pod::Tls(config) => {
            let mut tls = ServerConnection::new(config.clone()).unwrap();
            while let Ok(Message::Binary(message)) = socket.read() {
                _ = tls.read_tls(&mut &message[1..]);
                assert_eq!(tls.process_new_packets().unwrap().plaintext_bytes_to_read(), 0);
                while tls.wants_write() {
                    let mut reply = Vec::new();
                    tls.write_tls(&mut reply).unwrap();
                    send(&mut socket, 0, &reply);
                }
            }
        }
    }
    _ = socket.close(None);
    while socket.read().is_ok() {}
}
