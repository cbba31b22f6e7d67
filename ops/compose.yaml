# An agent whose only neighbour is Soundstage. `ops/run` drives this file: see docs/docker.md.
name: soundstage

services:
  soundstage:
    image: ${SOUNDSTAGE_IMAGE:-soundstage}
    pull_policy: never
    command: serve --host 0.0.0.0 --gateway-port 443 ${SOUNDSTAGE_ALLOW_FLAGS:-}
    environment:
      - SOUNDSTAGE_API_KEY
    volumes:
      - data:/data
      - public:/public
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    sysctls:
      net.ipv4.ip_unprivileged_port_start: 443
      net.ipv4.ip_forward: 0 # it is on both networks, and must not route between them
    extra_hosts: ["host.docker.internal:host-gateway"]
    healthcheck:
      interval: 1s # the agent waits for it
    networks:
      outside: # for allowed hosts
      stage:
        aliases:
          - slack.com
          - files.slack.com
          - hooks.slack.com
          - wss-primary.slack.com
          - tillhaven.slack.com
          - api.linear.app
          - www.googleapis.com
          - calendar.googleapis.com
          - oauth2.googleapis.com
          - api.box.com
          - upload.box.com
          - dl.boxcloud.com
          - accounts.google.com
          - openidconnect.googleapis.com
          - uploads.linear.app
          - public.linear.app
          - gmail.googleapis.com
          - people.googleapis.com
          - tasks.googleapis.com
          - drive.googleapis.com
          - sheets.googleapis.com
          - docs.googleapis.com
          - docs.google.com
          - drive.google.com
          - drive.usercontent.google.com

  agent:
    image: ${AGENT_IMAGE:-set-agent-image.invalid/agent}
    profiles: [agent] # `up` starts the sidecar alone
    init: true
    volumes:
      - public:/soundstage:ro
    cap_drop: [NET_RAW]
    security_opt: ["no-new-privileges:true"]
    dns: [127.0.0.1] # older engines pass an internal network's queries to the host's resolver
    networks: [stage]

networks:
  outside:
  stage:
    internal: true
    driver_opts:
      # With an address on this network, the host's own listeners would be open to the agent.
      com.docker.network.bridge.inhibit_ipv4: "true"

volumes:
  data:
  public:
