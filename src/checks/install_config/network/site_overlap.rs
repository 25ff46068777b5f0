use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::net::overlap;

pub const CHECK: Check = Check {
    id: "site-overlap",
    summary: "A network overlaps one that is in use at the site",
    explanation: "\
Nodes treat their own networks as local, so they cannot reach anything else that lives in the same range. List the
ranges that are taken in shiftcheck.yaml, and every machine, service and cluster network is held against them,
defaults included:

```yaml
site:
  networks: {office: 10.20.0.0/16}
```

The addresses under `site.addresses` and `site.clients` are held against the service and cluster networks too.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let (site, mut findings) = (cluster.site(), Vec::new());
    for network in cluster.config.networking.sound() {
        let (cidr, help) = (
            network.cidr,
            format!("set `networking.{}` to a free range", network.list),
        );
        if let Some((name, taken)) = site.networks.iter().find(|(_, taken)| overlap(taken, cidr)) {
            let message = format!(
                "{network} overlaps {} ({taken}), which is already in use at this site, so nodes cannot reach what is there",
                quote(name)
            );
            findings.push(
                Finding::error(&cidr.at, message, help).related(&taken.at, "listed as in use"),
            );
        } else if let Some((what, range)) = site
            .known_addresses()
            .find(|(_, range)| network.is_virtual() && cidr.contains(*range))
        {
            findings.push(Finding::warning(
                &cidr.at,
                format!(
                    "{network} holds {range}, the address of {}, so nodes cannot reach it",
                    quote(what)
                ),
                help,
            ));
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    #[test]
    fn holds_defaults_against_the_site() {
        CHECK
            .on("")
            .with("site: {networks: {lab: 172.16.0.0/12}}")
            .errs("networking.serviceNetwork[0]", "`lab` (172.16.0.0/12)");
        CHECK
            .on("")
            .with("site: {addresses: {git.corp: [10.129.0.4]}}")
            .warns("networking.clusterNetwork[0].cidr", "`git.corp`");
        CHECK
            .on("")
            .with("site: {networks: {lab: 10.1.0.0/16}, clients: [10.0.0.0/8], addresses: {a: [10.0.0.4]}}")
            .passes();
    }
}
