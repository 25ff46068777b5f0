//! A real kube-apiserver with its etcd, on loopback.

use std::io::Write;
use std::process::Stdio;

use crate::rig::{Rig, Run, repository_file};
use crate::support::process::{Background, loopback_listener, port_of, wait_until};

/// The token of a user who may do everything.
pub const ADMIN_TOKEN: &str = "admin";

/// Both processes end when this value is dropped.
pub struct ApiServer {
    /// `None` while the server is stopped.
    process: Option<Background>,
    _etcd: Background,
    ports: Ports,
    /// Holds the data, the keys and the administrator's kubeconfig.
    rig: Rig,
}

struct Ports {
    api: u16,
    etcd_client: u16,
    etcd_peer: u16,
}

impl Ports {
    fn find_free() -> Self {
        // All three listeners are open at once, so that their ports differ.
        let api = loopback_listener();
        let etcd_client = loopback_listener();
        let etcd_peer = loopback_listener();
        Self {
            api: port_of(&api),
            etcd_client: port_of(&etcd_client),
            etcd_peer: port_of(&etcd_peer),
        }
    }
}

impl ApiServer {
    /// Returns once the server is ready.
    pub fn start() -> Self {
        let ports = Ports::find_free();
        let tokens = format!("{ADMIN_TOKEN},admin,1,system:masters\n");
        let rig = Rig::new().file("tokens.csv", tokens);
        rig.run_program("openssl genrsa -out sa.key 2048");

        let mut server = Self {
            process: None,
            _etcd: start_etcd(&rig, &ports),
            ports,
            rig,
        };
        let kubeconfig = server.kubeconfig(ADMIN_TOKEN);
        std::fs::write(server.rig.path("kubeconfig"), kubeconfig).unwrap();
        server.start_process();
        server
    }

    /// A server with one of the files in `examples/htpasswd` applied to the namespace `web`.
    pub fn with_example(name: &str) -> Self {
        let server = Self::start();
        server.define(&repository_file("schemas/htpasswduser.crd.yaml"));
        server.kubectl("create namespace web");
        server.apply(&repository_file(&format!("examples/htpasswd/{name}.yaml")));
        server
    }

    /// Kills the API server and starts it again. etcd keeps the objects.
    pub fn restart(&mut self) {
        self.process = None;
        self.start_process();
    }

    fn start_process(&mut self) {
        let port = self.ports.api;
        let etcd_port = self.ports.etcd_client;
        // The packaged etcd is too old for the watch cache.
        let line = format!(
            "kube-apiserver
             --etcd-servers http://127.0.0.1:{etcd_port} --watch-cache=false
             --cert-dir certs --bind-address 127.0.0.1 --secure-port {port}
             --advertise-address 127.0.0.1 --endpoint-reconciler-type none
             --token-auth-file tokens.csv --authorization-mode RBAC
             --service-cluster-ip-range 10.0.0.0/24
             --service-account-key-file sa.key --service-account-signing-key-file sa.key
             --service-account-issuer https://127.0.0.1"
        );
        self.process = Some(Background::start(&self.rig, &line));

        wait_until("the API server is ready", || {
            self.try_kubectl("get --raw /readyz", "").code == 0
        });
    }

    pub fn port(&self) -> u16 {
        self.ports.api
    }

    /// A kubeconfig for the user who has this token.
    pub fn kubeconfig(&self, token: &str) -> String {
        let port = self.port();
        let certificate = self.rig.path("certs/apiserver.crt");
        format!(
            "\
apiVersion: v1
kind: Config
current-context: rig
clusters:
- name: rig
  cluster: {{server: 'https://127.0.0.1:{port}', certificate-authority: {certificate:?}}}
users: [{{name: rig, user: {{token: {token}}}}}]
contexts: [{{name: rig, context: {{cluster: rig, user: rig}}}}]
"
        )
    }

    /// Applies a CustomResourceDefinition, and waits until it is served.
    pub fn define(&self, definition: &str) {
        self.kubectl_with_input("apply --server-side -f -", definition);

        let wait = "wait --for condition=established -f -";
        wait_until("the definition is served", || {
            self.try_kubectl(wait, definition).code == 0
        });
    }

    /// Creates or changes objects in the namespace `web`.
    #[track_caller]
    pub fn apply(&self, objects: &str) {
        self.kubectl_with_input("apply --server-side -n web -f -", objects);
    }

    /// Runs kubectl as the administrator. It must succeed.
    #[track_caller]
    pub fn kubectl(&self, arguments: &str) -> String {
        self.kubectl_with_input(arguments, "")
    }

    #[track_caller]
    pub fn kubectl_with_input(&self, arguments: &str, input: &str) -> String {
        let run = self.try_kubectl(arguments, input);
        assert_eq!(run.code, 0, "kubectl {arguments}: {}\n{input}", run.stderr);
        run.stdout
    }

    fn try_kubectl(&self, arguments: &str, input: &str) -> Run {
        let line = format!("kubectl --kubeconfig kubeconfig --cache-dir cache {arguments}");
        let mut command = self.rig.command(&line);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();

        let stdin = child.stdin.as_mut().unwrap();
        stdin.write_all(input.as_bytes()).unwrap();
        Run::from(child.wait_with_output().unwrap())
    }
}

fn start_etcd(rig: &Rig, ports: &Ports) -> Background {
    let client_url = format!("http://127.0.0.1:{}", ports.etcd_client);
    let peer_url = format!("http://127.0.0.1:{}", ports.etcd_peer);
    let line = format!(
        "etcd --data-dir etcd
         --listen-client-urls {client_url} --advertise-client-urls {client_url}
         --listen-peer-urls {peer_url} --initial-advertise-peer-urls {peer_url}
         --initial-cluster default={peer_url}"
    );
    Background::start(rig, &line)
}
