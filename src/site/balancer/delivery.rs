//! Whether a member understands a connection in the form, and on the port, that it gets it.

use super::members::Member;
use super::{Connection, Effect, Fault, FaultKind, SiteContext, Traffic, ports};
use crate::net::Host;
use crate::source::Location;

impl Member<'_> {
    /// What keeps it from serving `connection`, apart from its check.
    pub(super) fn fault_of_line(
        &self,
        connection: &Connection,
        context: SiteContext,
    ) -> Option<Fault> {
        let server = self.server;
        if server.host.as_ref().is_none_or(Host::is_loopback) {
            let why = "the connection goes on to a socket on the same host, which is not followed";
            return Some(Fault::undecided(&server.at, why));
        }
        if connection.traffic == Traffic::Other {
            return None;
        }
        if let Some(at) = &server.options.send_proxy {
            return Some(self.naming_member(self.unexpected_proxy_header(at)));
        }
        if let Some(at) = &server.options.ssl
            && connection.traffic == Traffic::Tls
        {
            let cause = "`ssl` wraps the client's own TLS in a second layer of TLS";
            let help = "remove `ssl`; `check-ssl` is the option that affects only the check";
            let fault = Fault::new(FaultKind::TlsEnded, at, cause, help).about("server");
            return Some(self.naming_member(fault));
        }
        self.wrong_port(connection, context)
    }

    fn unexpected_proxy_header(&self, at: &Location) -> Fault {
        let cause = "`send-proxy` starts each connection with a header that the members do not \
                     expect";
        let help = if ports::is_of_control_plane(self.port) {
            "remove the option"
        } else {
            "remove the option, unless the IngressController is set to `protocol: PROXY`"
        };
        let fault = Fault::new(FaultKind::ProxyProtocol, at, cause, help);
        fault.about("send").with(Effect::ProbablyBreaks)
    }

    fn wrong_port(&self, connection: &Connection, context: SiteContext) -> Option<Fault> {
        let wanted = connection.port;
        let port = self.port;
        let is_encrypted_here = self.server.options.ssl.is_some();
        let is_other_service = ports::is_of_control_plane(port) || ports::is_of_router(port);
        let speaks_tls = connection.traffic == Traffic::Tls || is_encrypted_here;
        let is_understood = speaks_tls == (port != ports::HTTP);
        if port == wanted {
            return None;
        }
        let is_served = match context {
            SiteContext::Cluster(..) => wanted == ports::HTTP && port == ports::HTTPS,
            SiteContext::Alone(..) => is_other_service,
        };
        if is_served && is_understood {
            return None;
        }
        let is_to_router = !ports::is_of_control_plane(wanted);
        let is_plain_ignition = wanted == ports::IGNITION && port == ports::PLAIN_IGNITION;
        let is_alone = matches!(context, SiteContext::Alone(..));
        let may_be_meant = is_to_router && (is_alone || ports::NODE_PORTS.contains(&port));
        if !is_other_service && (may_be_meant || is_plain_ignition) {
            let why = format!("the files do not show what listens on the member's port {port}");
            return Some(Fault::undecided(&self.server.at, why));
        }

        // NAT may forward an unusual port to the right one.
        let effect = match (is_other_service, is_to_router) {
            (true, _) => Effect::Breaks,
            (false, false) => Effect::ProbablyBreaks,
            (false, true) => Effect::MayBreak,
        };
        Some(self.fault_of_port(wanted).with(effect))
    }

    pub(super) fn is_on_other_port_of_node(&self, wanted: u16) -> bool {
        self.node.is_some() && self.port != wanted
    }

    pub(super) fn fault_of_port(&self, wanted: u16) -> Fault {
        let port = self.port;
        let cause = format!("a connection to port {wanted} is sent on to port {port}");
        let help = format!("write `:{wanted}` after the address");
        let fault = Fault::new(FaultKind::WrongPort, &self.server.at, cause, help);
        self.naming_member(fault.about(format!("{wanted}:{port}")))
    }

    /// The same fault on a further member is then new to a baseline.
    fn naming_member(&self, mut fault: Fault) -> Fault {
        fault
            .machines
            .extend(self.server.host.as_ref().map(Host::to_string));
        fault
    }
}
