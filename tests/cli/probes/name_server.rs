//! A tiny name server on a free port of 127.0.0.1.

use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex};
use std::thread;

const HEADER_LENGTH: usize = 12;

const TYPE_A: u8 = 1;
const TYPE_CNAME: u8 = 5;
const TYPE_PTR: u8 = 12;
const TYPE_AAAA: u8 = 28;

const SERVFAIL: u8 = 2;
const NXDOMAIN: u8 = 3;
const REFUSED: u8 = 5;

/// It runs until all tests have ended.
pub struct NameServer {
    pub address: SocketAddr,
    asked: Arc<Mutex<Vec<String>>>,
}

impl NameServer {
    /// Each line of `records` is a name and its answer: an address, `PTR NAME`, `CNAME NAME`,
    /// `SERVFAIL`, `REFUSED` or `SILENCE`. A name may start with `*`. The first line that matches
    /// answers, and a name that none matches does not exist.
    pub fn start(records: &str) -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        let server = Self {
            address: socket.local_addr().unwrap(),
            asked: Arc::default(),
        };
        let asked = Arc::clone(&server.asked);
        let records = records.to_owned();
        thread::spawn(move || {
            let mut query = [0; 512];
            while let Ok((length, client)) = socket.recv_from(&mut query) {
                let question = Question::read(&query[..length]);
                asked.lock().unwrap().push(question.name.clone());
                if let Some(reply) = question.reply(&records) {
                    socket.send_to(&reply, client).unwrap();
                }
            }
        });
        server
    }

    /// The names that it has been asked for.
    pub fn asked(&self) -> Vec<String> {
        self.asked.lock().unwrap().clone()
    }
}

struct Question {
    name: String,
    record_type: u8,
    /// The header and the question, with which the reply starts too.
    bytes: Vec<u8>,
}

impl Question {
    fn read(query: &[u8]) -> Self {
        let mut labels = Vec::new();
        let mut position = HEADER_LENGTH;
        while query[position] != 0 {
            let end = position + 1 + usize::from(query[position]);
            labels.push(String::from_utf8_lossy(&query[position + 1..end]));
            position = end;
        }
        // The name's final zero is followed by two bytes for the type, and two for the class.
        Self {
            name: labels.join("."),
            record_type: query[position + 2],
            bytes: query[..position + 5].to_vec(),
        }
    }

    fn matches(&self, pattern: &str) -> bool {
        match pattern.strip_prefix('*') {
            Some(ending) => self.name.ends_with(ending),
            None => self.name == pattern,
        }
    }

    fn reply(&self, records: &str) -> Option<Vec<u8>> {
        let mut lines = records.lines().filter_map(|line| line.split_once(' '));
        let Some((_, answer)) = lines.find(|(name, _)| self.matches(name)) else {
            return Some(self.without_record(NXDOMAIN));
        };
        let words: Vec<_> = answer.split(' ').collect();
        Some(match words[..] {
            ["SILENCE"] => return None,
            ["SERVFAIL"] => self.without_record(SERVFAIL),
            ["REFUSED"] => self.without_record(REFUSED),
            ["PTR", name] => self.with_record(TYPE_PTR, &encode(name)),
            ["CNAME", name] => self.with_record(TYPE_CNAME, &encode(name)),
            _ => match answer.parse().unwrap() {
                IpAddr::V4(address) => self.with_record(TYPE_A, &address.octets()),
                IpAddr::V6(address) => self.with_record(TYPE_AAAA, &address.octets()),
            },
        })
    }

    fn without_record(&self, response_code: u8) -> Vec<u8> {
        let mut reply = self.bytes.clone();
        // An authoritative reply, with one question and nothing else.
        reply[2..HEADER_LENGTH].copy_from_slice(&[0x85, response_code, 0, 1, 0, 0, 0, 0, 0, 0]);
        reply
    }

    fn with_record(&self, record_type: u8, data: &[u8]) -> Vec<u8> {
        let mut reply = self.without_record(0);
        if record_type == self.record_type || record_type == TYPE_CNAME {
            let answer_count = &mut reply[7];
            *answer_count = 1;
            reply.extend(encode(&self.name));
            // The type, the class IN, a TTL of one minute, and the length of the data.
            reply.extend([0, record_type, 0, 1, 0, 0, 0, 60, 0, data.len() as u8]);
            reply.extend(data);
        }
        reply
    }
}

fn encode(name: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for label in name.split('.') {
        bytes.push(label.len() as u8);
        bytes.extend(label.bytes());
    }
    bytes.push(0);
    bytes
}
