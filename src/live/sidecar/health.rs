//! Answers the kubelet's health probes.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};

const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);
const CONNECTION_TIMEOUT: Duration = Duration::from_secs(5);

/// Starts a server that answers any request with 200 while `is_healthy`, and otherwise with 503.
pub async fn serve(address: SocketAddr, is_healthy: Arc<AtomicBool>) -> Result<()> {
    let listener = TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}"))?;
    tokio::spawn(accept_probes(listener, is_healthy));
    Ok(())
}

async fn accept_probes(listener: TcpListener, is_healthy: Arc<AtomicBool>) {
    loop {
        let Ok((connection, _)) = listener.accept().await else {
            // The process has most likely run out of file descriptors, which passes.
            sleep(ACCEPT_RETRY_DELAY).await;
            continue;
        };
        let status = if is_healthy.load(Ordering::Relaxed) {
            "200 OK"
        } else {
            "503 Service Unavailable"
        };
        tokio::spawn(timeout(CONNECTION_TIMEOUT, respond(connection, status)));
    }
}

async fn respond(mut connection: TcpStream, status: &str) -> io::Result<()> {
    // Closing a socket with the request unread would reset the connection.
    _ = connection.read(&mut [0; 2048]).await;
    let response = format!("HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
    connection.write_all(response.as_bytes()).await
}
