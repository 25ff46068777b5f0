- name: create the wiki
  openshift_v1_deployment_config:
    name: wiki
    containers:
    - name: wiki
      image: registry.corp.example/wiki:1
      env:
      - name: http_proxy
        value: "{{ lookup('env', 'http_proxy') }}"
      - name: https_proxy
        value: "{{ lookup('env', 'https_proxy') }}"
      - name: no_proxy
        value: "{{ lookup('env', 'no_proxy') }}"
