# Every connection that an OpenShift 4 cluster needs. A new release is a change to this file.
#
# from, to  bootstrap, control-plane, compute; routers (compute, or the control plane when there are no workers);
#           clients (the install host and users); machine-network; a CIDR; or, for `to`, a host name, in which
#           {domain}, {region} and {arm} are filled in and a leading `*.` stands for a name that is partly random.
# need      required: the install or a core function fails without it. degraded: something works less well.
#           optional: needed only by a feature that is off by default, or for debugging. Inferred from each purpose.
# protocol  tcp on port 443, unless stated.
# via       The passthrough balancer on the way: api or ingress.
# entrance  Which of the cluster's own names it goes to: api, internal-api, ignition, https-routes or http-routes.
# when      All conditions must hold. `mirrored` means that the release's component images come from a mirror.
#           `assisted` is an agent-based install or a hub's. There the control plane takes over the bootstrap's flows.
#           `credentials` is `credentialsMode`. `dns_role` is `hostedZoneRole`. `cloud_dns` is false with
#           `userProvisionedDNS`, or if the DNS manifest has no zone.
# source    docs-ports      openshift-docs, installation-network-user-infra.adoc
#           docs-firewall   openshift-docs, configuring-firewall.adoc
#           docs-aws        openshift-docs, installing a private cluster on AWS
#           operators       the source of the ingress, image registry and cloud credential operators
#           installer       openshift/installer: its own firewall rules and Ignition set-up
#           google          Google Cloud's firewall rules for load balancing
#           microsoft       Microsoft's page on the address 168.63.129.16
#           osd             openshift/osd-network-verifier egress lists
#           autorest        Azure/go-autorest environments.go
#           calico          Calico maintainers' advice on a failed GCP install; not confirmed

# Inside the cluster
- {id: api, purpose: Kubernetes API, need: required, source: docs-ports, entrance: internal-api,
   from: &machines [bootstrap, control-plane, compute], to: &masters [bootstrap, control-plane], ports: "6443"}
- {id: ignition, purpose: Ignition for every new node, need: required, source: docs-ports, entrance: ignition,
   from: &nodes [control-plane, compute], to: *masters, ports: "22623"}
- {id: etcd, purpose: etcd, need: required, source: docs-ports, from: *masters, to: *masters, ports: 2379-2380}
- {id: kubelet, purpose: "kubelet: logs, exec and metrics", need: required, source: installer,
   from: *machines, to: *nodes, ports: "10250"}
- {id: geneve, purpose: pod network (Geneve), need: required, source: docs-ports,
   from: *nodes, to: *nodes, protocol: udp, ports: "6081", when: {plugin: OVNKubernetes}}
- {id: vxlan, purpose: pod network (VXLAN), need: required, source: docs-ports,
   from: *nodes, to: *nodes, protocol: udp, ports: "4789", when: {plugin: OpenShiftSDN}}
- {id: calico-ipip, purpose: pod network (IP in IP), need: degraded, source: calico,
   from: *nodes, to: *nodes, protocol: ipip, when: {plugin: Calico}}
- {id: calico-control, purpose: Calico's BGP and Typha, need: degraded, source: calico,
   from: *nodes, to: *nodes, ports: "179,5473", when: {plugin: Calico}}
- {id: host-services, purpose: "node exporter, version operator", need: required, source: docs-ports,
   from: *nodes, to: *nodes, ports: 9000-9999}
- {id: host-services-udp, purpose: host services, need: degraded, source: docs-ports,
   from: *nodes, to: *nodes, protocol: udp, ports: 9000-9999}
- {id: control-plane-metrics, purpose: controller and scheduler metrics, need: degraded, source: installer,
   from: *nodes, to: [control-plane], ports: "10257,10259"}
- {id: keepalived, purpose: virtual IPs, need: required, source: docs-ports,
   from: *machines, to: *machines, protocol: vrrp, when: {virtual_ips: true}}
- {id: node-ports, purpose: NodePort Services, need: optional, source: docs-ports,
   from: *nodes, to: *nodes, ports: 30000-32767}
- {id: node-ports-udp, purpose: NodePort Services, need: optional, source: docs-ports,
   from: *nodes, to: *nodes, protocol: udp, ports: 30000-32767}
- {id: ipsec-ike, purpose: IPsec key exchange, need: optional, source: docs-ports,
   from: *nodes, to: *nodes, protocol: udp, ports: "500,4500"}
- {id: ipsec-esp, purpose: IPsec, need: optional, source: docs-ports, from: *nodes, to: *nodes, protocol: esp}
- {id: router-metrics, purpose: router metrics, need: optional, source: docs-ports,
   from: *nodes, to: [routers], ports: "1936", when: {except: [aws, gcp]}}
- {id: konnectivity, purpose: "Konnectivity, on the newest installers", need: optional, source: installer,
   from: *nodes, to: [bootstrap], ports: "8091", when: {platforms: [gcp], since: "4.22"}}
- {id: icmp, purpose: reachability tests, need: optional, source: docs-ports,
   from: [machine-network], to: *nodes, protocol: icmp}
- {id: ssh, purpose: SSH for debugging, need: optional, source: installer,
   from: [machine-network], to: *nodes, ports: "22"}

# Into the cluster. From 4.17 GCP's public API is behind a proxying balancer, so its clients arrive as health checks.
- {id: api-clients, purpose: API for the installer and users, need: required, source: docs-ports, via: api, entrance: api,
   from: [clients], to: *masters, ports: "6443", unless: &proxied-api {platforms: [gcp], since: "4.17", public: true}}
- {id: ingress-https, purpose: "routes, console and login", need: required, source: docs-ports, via: ingress,
   entrance: https-routes, from: [clients], to: [routers]}
- {id: ingress-http, purpose: plain HTTP routes, need: degraded, source: docs-ports, via: ingress,
   entrance: http-routes, from: [clients], to: [routers], ports: "80"}
- {id: bootstrap-ssh, purpose: collecting logs after a failure, need: optional, source: installer,
   from: [clients], to: [bootstrap], ports: "22"}

# GCP's health checks. OpenShift admits 130.211.0.0/22 for every probe, though Google now uses it only for proxies.
# A node without a router fails the routers' health check whether or not the probe reaches it.
- {id: api-health, purpose: API health checks, need: required, source: google,
   from: [35.191.0.0/16], to: *masters, ports: "6443", when: &gcp {platforms: [gcp]}}
- {id: api-health, purpose: API health checks and proxied clients, need: required, source: google,
   from: [130.211.0.0/22], to: *masters, ports: "6443", when: *proxied-api}
- {id: api-health, purpose: API health checks (former range), need: optional, source: installer,
   from: [130.211.0.0/22], to: *masters, ports: "6443", when: *gcp, unless: *proxied-api}
- {id: api-public-health, purpose: public API health checks, need: required, source: google, via: api,
   from: [35.191.0.0/16, 209.85.152.0/22, 209.85.204.0/22], to: *masters, ports: "6080",
   when: {platforms: [gcp], until: "4.16", public: true}}
- {id: router-health, purpose: router health checks, need: required, source: google, via: ingress,
   from: [35.191.0.0/16], to: [routers], ports: 30000-32767, when: *gcp}
- {id: router-health, purpose: router health checks, need: required, source: google, via: ingress,
   from: [209.85.152.0/22, 209.85.204.0/22], to: [routers], ports: 30000-32767,
   when: {platforms: [gcp], public: true}}
- {id: router-health, purpose: router health checks (former range), need: optional, source: installer, via: ingress,
   from: [130.211.0.0/22], to: [routers], ports: 30000-32767, when: *gcp}
- {id: service-health, purpose: health checks of other balancers, need: optional, source: installer, via: ingress,
   from: [35.191.0.0/16], to: *nodes, ports: "10256", when: *gcp}

# The cluster's own routes
- {id: apps, purpose: operators test their routes, need: required, source: docs-firewall, via: ingress,
   entrance: https-routes, from: *nodes,
   to: ["oauth-openshift.apps.{domain}", "console-openshift-console.apps.{domain}",
        "canary-openshift-ingress-canary.apps.{domain}"]}

# Images and Red Hat's services
- {id: release-images, purpose: release and component images, need: required, source: docs-firewall,
   from: *machines, when: &connected {mirrored: false},
   to: [quay.io, cdn.quay.io, cdn01.quay.io, cdn02.quay.io, cdn03.quay.io, cdn04.quay.io, cdn05.quay.io,
        cdn06.quay.io, quayio-production-s3.s3.amazonaws.com]}
- {id: red-hat-images, purpose: Red Hat images and signatures, need: required, source: docs-firewall,
   from: *machines, to: [registry.redhat.io, registry.access.redhat.com, access.redhat.com], when: *connected}
- {id: updates, purpose: update graph, need: degraded, source: docs-firewall,
   from: [control-plane], to: [api.openshift.com], when: *connected}
- {id: release-signatures, purpose: release signatures, need: optional, source: docs-firewall,
   from: [control-plane], to: [mirror.openshift.com, storage.googleapis.com], when: *connected}
- {id: boot-images, purpose: "boot images, where they are downloaded", need: optional, source: docs-firewall,
   from: [bootstrap], to: [rhcos.mirror.openshift.com],
   when: {mirrored: false, assisted: false, except: [aws, azure, gcp]}}
- {id: insights, purpose: Insights and the cluster token, need: optional, source: docs-firewall,
   from: *nodes, to: [console.redhat.com, sso.redhat.com], when: *connected}
- {id: telemetry, purpose: Telemetry, need: optional, source: docs-firewall,
   from: *nodes, to: [cert-api.access.redhat.com, api.access.redhat.com, infogw.api.openshift.com], when: *connected}
- {id: partner-images, purpose: third-party operators, need: optional, source: docs-firewall,
   from: *nodes, to: [registry.connect.redhat.com], when: *connected}
- {id: ntp, purpose: default time servers, need: optional, source: docs-firewall, protocol: udp, ports: "123",
   from: *nodes, to: [1.rhel.pool.ntp.org, 2.rhel.pool.ntp.org, 3.rhel.pool.ntp.org],
   when: {except: [azure, gcp], own_time_servers: false}}

# GCP
- {id: bootstrap-ignition, purpose: bootstrap's Ignition file, need: required, source: installer, first_boot: true,
   from: [bootstrap], to: [storage.googleapis.com], when: *gcp}
- {id: cloud-api, purpose: Google Cloud APIs, need: required, source: osd, from: *machines, when: *gcp,
   to: [compute.googleapis.com, cloudresourcemanager.googleapis.com, iam.googleapis.com, iamcredentials.googleapis.com,
        serviceusage.googleapis.com, oauth2.googleapis.com, storage.googleapis.com, dns.googleapis.com,
        accounts.google.com]}

# Azure
- {id: bootstrap-ignition, purpose: bootstrap's Ignition file, need: required, source: installer, first_boot: true,
   from: [bootstrap], to: ["*.blob.core.windows.net"], when: {cloud: AzurePublicCloud}}
- {id: cloud-api, purpose: Azure APIs and storage, need: required, source: docs-firewall, from: *machines,
   to: [management.azure.com, login.microsoftonline.com, "*.blob.core.windows.net"], when: {cloud: AzurePublicCloud}}
- {id: bootstrap-ignition, purpose: bootstrap's Ignition file, need: required, source: autorest, first_boot: true,
   from: [bootstrap], to: ["*.blob.core.usgovcloudapi.net"], when: {cloud: AzureUSGovernmentCloud}}
- {id: cloud-api, purpose: Azure APIs and storage, need: required, source: autorest, from: *machines,
   to: [management.usgovcloudapi.net, login.microsoftonline.us, "*.blob.core.usgovcloudapi.net"],
   when: {cloud: AzureUSGovernmentCloud}}
- {id: bootstrap-ignition, purpose: bootstrap's Ignition file, need: required, source: autorest, first_boot: true,
   from: [bootstrap], to: ["*.blob.core.chinacloudapi.cn"], when: {cloud: AzureChinaCloud}}
- {id: cloud-api, purpose: Azure APIs and storage, need: required, source: autorest, from: *machines,
   to: [management.chinacloudapi.cn, login.chinacloudapi.cn, "*.blob.core.chinacloudapi.cn"],
   when: {cloud: AzureChinaCloud}}
- {id: bootstrap-ignition, purpose: bootstrap's Ignition file, need: required, source: autorest, first_boot: true,
   from: [bootstrap], to: ["*.blob.core.cloudapi.de"], when: {cloud: AzureGermanCloud}}
- {id: cloud-api, purpose: Azure APIs and storage, need: required, source: autorest, from: *machines,
   to: [management.microsoftazure.de, login.microsoftonline.de, "*.blob.core.cloudapi.de"],
   when: {cloud: AzureGermanCloud}}
- {id: cloud-api, purpose: Azure Stack's API, need: required, source: installer,
   from: *machines, to: ["{arm}"], when: {cloud: AzureStackCloud}}
- {id: balancer-health, purpose: load balancer probes, need: required, source: microsoft,
   from: [168.63.129.16/32], to: *masters, ports: "6443,22623", when: {platforms: [azure]}}

# AWS, outside China and the government partitions
- {id: bootstrap-ignition, purpose: bootstrap's Ignition file, need: required, source: installer, first_boot: true,
   from: [bootstrap], to: ["*.s3.{region}.amazonaws.com"], when: {cloud: aws}}
- {id: cloud-api, purpose: the EC2 API, need: required, source: docs-aws, from: *machines,
   to: ["ec2.{region}.amazonaws.com"], when: {cloud: aws}}
- {id: cloud-api, purpose: the routers' load balancer, need: required, source: docs-aws, from: [control-plane],
   to: ["elasticloadbalancing.{region}.amazonaws.com"], when: {cloud: aws}}
- {id: cloud-api, purpose: the image registry's storage, need: degraded, source: operators, from: *nodes,
   to: ["*.s3.dualstack.{region}.amazonaws.com"], when: {cloud: aws}}
# The ingress operator finds its zone through us-east-1, whatever the cluster's region.
- {id: cloud-api, purpose: DNS records for the routes, need: required, source: operators, from: [control-plane],
   to: [route53.amazonaws.com, tagging.us-east-1.amazonaws.com], when: {cloud: aws, cloud_dns: true}}
- {id: cloud-api, purpose: the operators' credentials, need: required, source: operators, from: [control-plane],
   to: &iam [iam.amazonaws.com], when: {cloud: aws, credentials: Mint}}
# It is not confirmed that passed-through credentials need IAM. Manual ones may be long-term, and need no STS.
- {id: cloud-api, purpose: the operators' credentials, need: degraded, source: operators, from: [control-plane],
   to: *iam, when: {cloud: aws, credentials: Passthrough}}
- {id: cloud-api, purpose: short-term credentials, need: degraded, source: operators, from: *nodes,
   to: &sts ["sts.{region}.amazonaws.com"], when: {cloud: aws, credentials: Manual}}
- {id: cloud-api, purpose: the hosted zone's role, need: degraded, source: operators, from: [control-plane],
   to: *sts, when: {cloud: aws, cloud_dns: true, dns_role: true}}
# The rest of Red Hat's allow-list. Where a row above has the same flow, that one counts.
- {id: cloud-api, purpose: other AWS APIs and storage, need: optional, source: docs-firewall, from: [control-plane],
   when: {cloud: aws},
   to: [aws.amazon.com, ec2.amazonaws.com, iam.amazonaws.com, route53.amazonaws.com, tagging.us-east-1.amazonaws.com,
        "servicequotas.{region}.amazonaws.com", "tagging.{region}.amazonaws.com"]}
- {id: cloud-api, purpose: other AWS APIs and storage, need: optional, source: docs-firewall, from: *nodes,
   when: {cloud: aws},
   to: ["*.s3.amazonaws.com", "*.s3.{region}.amazonaws.com"]}
- {id: cloud-api, purpose: short-term credentials, need: optional, source: docs-firewall, from: *nodes,
   to: [sts.amazonaws.com, "sts.{region}.amazonaws.com"], when: {cloud: aws}}
# Red Hat's allow-list has events.amazonaws.com, which is a service principal and has no address.
- {id: cloud-api, purpose: AWS EventBridge, need: optional, source: osd, from: *machines, when: {cloud: aws},
   to: ["events.{region}.amazonaws.com"]}

# AWS GovCloud, whose regional hosts are named in the same way
- {id: bootstrap-ignition, purpose: bootstrap's Ignition file, need: required, source: installer, first_boot: true,
   from: [bootstrap], to: ["*.s3.{region}.amazonaws.com"], when: {cloud: aws-us-gov}}
- {id: cloud-api, purpose: the EC2 API, need: required, source: docs-aws, from: *machines,
   to: ["ec2.{region}.amazonaws.com"], when: {cloud: aws-us-gov}}
- {id: cloud-api, purpose: the routers' load balancer, need: required, source: docs-aws, from: [control-plane],
   to: ["elasticloadbalancing.{region}.amazonaws.com"], when: {cloud: aws-us-gov}}
