//! A real kube-apiserver with its etcd, on loopback.

use std::io::Write;
use std::net::TcpListener;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::rig::Rig;

/// A process that ends with the test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Server {
    rig: Rig,
    ports: [u16; 3],
    api: Option<Running>,
    _etcd: Running,
}

impl Server {
    pub fn start() -> Self {
        let ports = [(); 3]
            .map(|()| TcpListener::bind("127.0.0.1:0").unwrap())
            .map(|free| free.local_addr().unwrap().port());
        let rig = Rig::new().file("tokens.csv", "admin,admin,1,system:masters\n");
        rig.tool("openssl genrsa -out sa.key 2048");
        let [client, peer, _] = ports.map(|port| format!("http://127.0.0.1:{port}"));
        let etcd = spawn(
            &rig,
            &format!(
                "etcd --data-dir etcd --listen-client-urls {client} --advertise-client-urls {client}
                 --listen-peer-urls {peer} --initial-advertise-peer-urls {peer} --initial-cluster default={peer}"
            ),
        );
        let mut server = Self {
            rig,
            ports,
            api: None,
            _etcd: etcd,
        };
        std::fs::write(server.rig.path("kubeconfig"), server.kubeconfig("admin")).unwrap();
        server.resume();
        server
    }

    pub fn port(&self) -> u16 {
        self.ports[2]
    }

    pub fn stop(&mut self) {
        self.api = None;
    }

    pub fn resume(&mut self) {
        let [etcd, _, port] = self.ports;
        // The etcd on offer is too old for the watch cache.
        let line = format!(
            "kube-apiserver --etcd-servers http://127.0.0.1:{etcd} --watch-cache=false --cert-dir certs
             --bind-address 127.0.0.1 --secure-port {port} --advertise-address 127.0.0.1 --endpoint-reconciler-type none
             --token-auth-file tokens.csv --authorization-mode RBAC --service-cluster-ip-range 10.0.0.0/24
             --service-account-key-file sa.key --service-account-signing-key-file sa.key --service-account-issuer https://127.0.0.1"
        );
        self.api = Some(spawn(&self.rig, &line));
        eventually("the API server is ready", || {
            self.try_kubectl("get --raw /readyz", "").is_ok()
        });
    }

    pub fn kubeconfig(&self, token: &str) -> String {
        let (port, ca) = (self.ports[2], self.rig.path("certs/apiserver.crt"));
        format!(
            "apiVersion: v1\nkind: Config\ncurrent-context: rig
clusters: [{{name: rig, cluster: {{server: 'https://127.0.0.1:{port}', certificate-authority: {ca:?}}}}}]
users: [{{name: rig, user: {{token: {token}}}}}]
contexts: [{{name: rig, context: {{cluster: rig, user: rig}}}}]\n"
        )
    }

    #[track_caller]
    pub fn kubectl(&self, arguments: &str, input: &str) -> String {
        self.try_kubectl(arguments, input)
            .unwrap_or_else(|error| panic!("kubectl {arguments}: {error}\n{input}"))
    }

    /// Applies a CustomResourceDefinition, and waits until it is served.
    pub fn define(&self, definition: &str) {
        self.kubectl("apply --server-side -f -", definition);
        eventually("it is served", || {
            self.try_kubectl("wait --for condition=established -f -", definition)
                .is_ok()
        });
    }

    fn try_kubectl(&self, arguments: &str, input: &str) -> Result<String, String> {
        let mut kubectl = self.rig.command(&format!(
            "kubectl --kubeconfig kubeconfig --cache-dir cache {arguments}"
        ));
        let mut child = kubectl
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        if output.status.success() {
            Ok(stdout)
        } else {
            Err(stderr)
        }
    }
}

pub fn spawn(rig: &Rig, line: &str) -> Running {
    Running(
        rig.command(line)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    )
}

/// Waits until `holds`, and says how long that took. The limit only ends a test that hangs.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) -> Duration {
    let start = Instant::now();
    while !holds() {
        assert!(
            start.elapsed() < Duration::from_secs(120),
            "it never came true that {what}"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
    start.elapsed()
}
