# One run as a Pod, for Kubernetes 1.29 or newer. It has not been run on a cluster.
# docs/docker.md says how to use it, and what its NetworkPolicy can and cannot enforce.
---
# Nothing in and nothing out. A rule that you add opens the way for the agent as well as the sidecar.
# It comes first so that it exists before the Pod does.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: soundstage
spec:
  podSelector:
    matchLabels: {app: soundstage}
  policyTypes: [Ingress, Egress]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: soundstage
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: soundstage
  labels: {app: soundstage}
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  enableServiceLinks: false
  securityContext:
    fsGroup: 10001
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
    sysctls:
      - {name: net.ipv4.ip_unprivileged_port_start, value: "443"}
  hostAliases:
    - ip: 127.0.0.1
      hostnames:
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
  # These start in order, and the first keeps running.
  initContainers:
    - name: soundstage
      image: &image registry.example/soundstage:0.1.0
      restartPolicy: Always
      # The agent shares this loopback, on which `serve` would accept having no key.
      command: [sh, -c, ': "${SOUNDSTAGE_API_KEY:?must not be empty}" && exec soundstage "$@"', sh]
      args: [serve, --host, 127.0.0.1, --gateway-port, "443"]
      env: &operator
        - {name: SOUNDSTAGE_URL, value: "http://127.0.0.1:8000"}
        - name: SOUNDSTAGE_API_KEY
          valueFrom:
            secretKeyRef: {name: soundstage, key: api-key}
      startupProbe:
        exec: # the kubelet's own HTTP probe cannot reach loopback
          command: [python3, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/api/platform/health')"]
        periodSeconds: 1
        timeoutSeconds: 5
        failureThreshold: 60
      securityContext: &restricted
        runAsNonRoot: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: data, mountPath: /data}
    - name: environment
      image: *image
      command: [sh, -c, 'soundstage "$@" >/public/settings.sh', sh]
      args: [env, create, --template, company, --gateway, --files, /public, --mounted-at, /soundstage]
      env: *operator
      securityContext: *restricted
      volumeMounts:
        - {name: public, mountPath: /public}
    - name: agent
      image: buildpack-deps:curl
      # A failed agent still gets its report.
      command: [sh, -c, '. /soundstage/settings.sh && "$@" || echo "The agent exited with $?"', sh]
      args: [curl, -sS, "https://slack.com/api/chat.postMessage", -d, channel=general, -d, text=Hello]
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [NET_RAW]} # or it could read the key from loopback traffic
      volumeMounts:
        - {name: public, mountPath: /soundstage, readOnly: true}
  containers:
    - name: report
      image: *image
      args: [show, last]
      env: *operator
      securityContext: *restricted
  volumes:
    - name: data
      persistentVolumeClaim: {claimName: soundstage}
    - name: public
      emptyDir: {}
