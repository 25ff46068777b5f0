//! A TCP relay on loopback that can act as a dead link, which drops data and closes nothing.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use crate::support::process::{loopback_listener, port_of};

pub struct Relay {
    pub port: u16,
    is_silent: Arc<AtomicBool>,
}

impl Relay {
    /// Passes each connection on to `server_port`.
    pub fn to(server_port: u16) -> Self {
        let listener = loopback_listener();
        let relay = Self {
            port: port_of(&listener),
            is_silent: Arc::new(AtomicBool::new(false)),
        };

        let is_silent = Arc::clone(&relay.is_silent);
        thread::spawn(move || accept_connections(&listener, server_port, &is_silent));
        relay
    }

    pub fn go_silent(&self) {
        self.is_silent.store(true, Ordering::Relaxed);
    }

    /// New connections work again. One that has lost data stays dead.
    pub fn recover(&self) {
        self.is_silent.store(false, Ordering::Relaxed);
    }
}

fn accept_connections(listener: &TcpListener, server_port: u16, is_silent: &Arc<AtomicBool>) {
    for client in listener.incoming().flatten() {
        let Ok(server) = TcpStream::connect(("127.0.0.1", server_port)) else {
            continue;
        };
        start_copying(&client, &server, is_silent);
        start_copying(&server, &client, is_silent);
    }
}

fn start_copying(from: &TcpStream, to: &TcpStream, is_silent: &Arc<AtomicBool>) {
    let from = from.try_clone().unwrap();
    let to = to.try_clone().unwrap();
    let is_silent = Arc::clone(is_silent);
    thread::spawn(move || copy(from, to, &is_silent));
}

fn copy(mut from: TcpStream, mut to: TcpStream, is_silent: &AtomicBool) {
    let mut buffer = [0; 16 * 1024];
    let mut is_dead = false;
    loop {
        let length = match from.read(&mut buffer) {
            Ok(0) | Err(_) => return,
            Ok(length) => length,
        };
        if is_silent.load(Ordering::Relaxed) {
            is_dead = true;
        }
        if !is_dead {
            _ = to.write_all(&buffer[..length]);
        }
    }
}
