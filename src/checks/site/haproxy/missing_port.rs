use super::faults;
use crate::checks::{Check, Run};
use crate::site::balancer::FaultKind;

pub const CHECK: Check = Check {
    id: "haproxy-missing-port",
    summary: "The load balancer does not listen where the cluster needs it",
    explanation: "\
A load balancer of your own must take ports 6443 and 22623 for the API, and 443 and 80 for the routes, on the addresses that DNS
gives. Add the section or the `bind` line. The install does not need port 80, so that one is a warning.

It is also a warning if the port is bound on another address, since NAT or keepalived may be in front, and if a file has only the API or
only the routes while no DNS file says where the other name leads. A cluster with virtual IPs or a single node needs no balancer.",
    run: Run::Site(|target| faults::findings(target, FaultKind::MissingPort)),
};

#[cfg(test)]
mod tests {
    use super::super::fixtures::{WORKING, addresses, edited, with_lines, without};
    use super::CHECK;
    use crate::testing::given;

    #[test]
    fn each_port_is_needed() {
        CHECK.on_balancer(WORKING).passes();
        CHECK
            .on_balancer(&edited("*:22623", "*:22632"))
            .errs("listen api", "no section listens on port 22623");
        CHECK
            .on_balancer(&edited("*:80", "*:8080"))
            .warns("listen https", "port 80");
        CHECK
            .on_balancer(&edited("*:443", "127.0.0.1:443"))
            .errs("listen https", "loopback");
        CHECK
            .on_balancer(&with_lines(6443, "disabled"))
            .errs("listen api", "is disabled");
    }

    #[test]
    fn the_host_may_redirect_a_low_port() {
        CHECK
            .on_balancer(&edited("*:443", "*:8443"))
            .warns("listen http", "port 443");
    }

    #[test]
    fn two_balancers_may_share_the_work() {
        let (api, routes) = WORKING.split_at(WORKING.find("listen https").unwrap());
        CHECK
            .on_balancer(api)
            .with_file("ingress.cfg", routes)
            .passes();
        CHECK
            .on_balancer(api)
            .with(&addresses("10.0.0.5", "10.0.0.6"))
            .passes();

        CHECK.on_balancer(api).warns("listen api", "443 or 80");

        let api_and_http = without(":443");
        CHECK
            .on_balancer(&api_and_http)
            .with(&addresses("10.0.0.5", "10.0.0.5"))
            .errs("listen http", "port 443");
    }

    #[test]
    fn another_address_is_graded_by_what_may_be_in_front() {
        let on_one = edited("*:443", "10.0.0.6:443");
        let at = |routes| {
            CHECK
                .on_balancer(&on_one)
                .with(&addresses("10.0.0.5", routes))
        };
        at("10.0.0.6").passes();
        at("10.0.0.7").warns("listen https", "bind 10.0.0.7:443");
        at("203.0.113.6").passes();

        let on_two = on_one.replace("*:80", "10.0.0.7:80");
        CHECK
            .on_balancer(&on_two)
            .with(&addresses("10.0.0.5", "10.0.0.7"))
            .errs("listen https", "leads to 10.0.0.7");
    }

    #[test]
    fn an_unrelated_file_and_a_cluster_with_virtual_ips_miss_nothing() {
        let shop = "listen shop\n  bind *:443\n  mode http\n  server worker1 10.0.0.90:80\n";
        assert!(
            given("")
                .with_file("haproxy.cfg", shop)
                .findings()
                .iter()
                .all(|each| !each.rule.starts_with("haproxy"))
        );

        let platform = "platform: {vsphere: {apiVIPs: [10.0.0.5], ingressVIPs: [10.0.0.6]}}";
        CHECK
            .on(platform)
            .with_file("haproxy.cfg", &edited("*:22623", "*:9000"))
            .passes();
    }
}
