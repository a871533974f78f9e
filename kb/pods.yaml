title: Pod won't run
description: >-
  Finds out why a Kubernetes pod does not become ready. It answers most of its questions from the output of
  `kubectl describe pod NAME`. Costs are minutes of work. The strengths and priors are illustrative.

broken: not ready
given: {ready: no}
otherwise: |
  Hand the case to whoever runs the cluster, with:
  1. The output of `kubectl describe pod NAME` and `kubectl logs NAME --previous`.
  2. What was ruled out.
  https://kubernetes.io/docs/tasks/debug/debug-application/debug-pods/

variables:
  # ---- Faults: no node takes the pod
  no_room:
    label: No node has room
    hypothesis: true
    prior: rare
    repair: {action: "Lower the pod's requests, or add a node", cost: 15}
    advice: |
      The scheduler counts what pods request, not what they use.
      1. See what is taken: `kubectl describe nodes`, under "Allocated resources".
      2. Lower `resources.requests` if they are more than the app needs.
      3. Otherwise remove idle workloads, or add a node.
      https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
  taint:
    label: Nodes are tainted
    hypothesis: true
    prior: very rare
    repair: {action: "Add a toleration, or lift the taint", cost: 10}
    advice: |
      Every node that would suit has a taint that the pod does not tolerate.
      1. List the taints: `kubectl describe nodes | grep Taints`.
      2. If the pod belongs on those nodes, add a matching entry under `tolerations`.
      3. If a node is tainted because it is unwell, mend the node instead.
      https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/
  selector:
    label: Node selector fits no node
    hypothesis: true
    prior: very rare
    repair: {action: Correct the node selector or affinity, cost: 10}
    advice: |
      1. List the nodes' labels: `kubectl get nodes --show-labels`.
      2. Compare them with the pod's `nodeSelector` and `affinity`.
      3. Correct the pod, or label a node.
      https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/
  unbound_claim:
    label: Volume claim is not bound
    hypothesis: true
    prior: very rare
    repair: {action: Give the claim a volume or a working storage class, cost: 20}
    advice: |
      1. Find the claim that is Pending, or missing: `kubectl get pvc`.
      2. Read its events: `kubectl describe pvc NAME`.
      3. Check that its class is listed by `kubectl get storageclass`, and offers that size and access mode.
      https://kubernetes.io/docs/concepts/storage/persistent-volumes/

  # ---- Faults: the container cannot be made
  wrong_image:
    label: Wrong image name or tag
    hypothesis: true
    prior: rare
    repair: {action: Correct the image's name or tag, cost: 5}
    advice: |
      1. Check the spelling of the registry, the name and the tag.
      2. Check that the build has pushed that tag.
      3. Set it: `kubectl set image deployment/NAME CONTAINER=IMAGE:TAG`.
      https://kubernetes.io/docs/concepts/containers/images/
  pull_secret:
    label: No access to the registry
    hypothesis: true
    prior: very rare
    repair: {action: Create or renew the image pull secret, cost: 15}
    advice: |
      1. Check that the secret is in the pod's own namespace, and has not expired.
      2. If not, make one with `kubectl create secret docker-registry`.
      3. Name it under the pod's `imagePullSecrets`.
      https://kubernetes.io/docs/tasks/configure-pod-container/pull-image-private-registry/
  registry_down:
    label: Registry out of reach
    hypothesis: true
    prior: very rare
    repair: {action: "Restore the node's way to the registry, or use a mirror", cost: 30}
    advice: |
      1. Look at the registry's status page.
      2. From the node, test DNS, the proxy and the firewall.
      3. If the registry limits your pulls, sign in to it or use a mirror.
      https://kubernetes.io/docs/concepts/containers/images/
  missing_config:
    label: Missing ConfigMap or Secret
    hypothesis: true
    prior: rare
    repair: {action: "Create the missing ConfigMap, Secret or key", cost: 10}
    advice: |
      1. Read which one is missing in the pod's events.
      2. Look for it in the pod's namespace: `kubectl get configmaps,secrets`.
      3. Create it, or correct the name or key in the pod. The pod then starts by itself.
      https://kubernetes.io/docs/concepts/configuration/configmap/
  stuck_volume:
    label: Volume cannot be attached
    hypothesis: true
    prior: very rare
    repair: {action: Free the volume from its old node, cost: 25}
    advice: |
      A ReadWriteOnce volume serves one node at a time.
      1. See which node holds it: `kubectl get volumeattachments`.
      2. Stop the pod that uses it there. For a Deployment, set the strategy to Recreate.
      3. If no node holds it, read the storage driver's log.
      https://kubernetes.io/docs/concepts/storage/persistent-volumes/#access-modes
  pod_network:
    label: Network plugin fails
    hypothesis: true
    prior: very rare
    repair: {action: Mend the network plugin on the node, cost: 40}
    advice: |
      1. Find the plugin's pod on that node: `kubectl get pods --all-namespaces -o wide`.
      2. Read its log, and check that the node has pod addresses left.
      3. Restart it once the cause is gone.
      https://kubernetes.io/docs/concepts/extend-kubernetes/compute-storage-net/network-plugins/

  # ---- Faults: the container starts, and does not last or serve
  bad_command:
    label: Wrong start command
    hypothesis: true
    prior: very rare
    repair: {action: Correct the container's command, cost: 10}
    advice: |
      1. Compare `command` and `args` with the image's own entry point.
      2. Check that the file is in the image, may be run, and is built for the node's processor.
      https://kubernetes.io/docs/tasks/inject-data-application/define-command-argument-container/
  app_error:
    label: App fails as it starts
    hypothesis: true
    prior: rare
    repair: {action: "Mend the error in the app's log, or roll back", cost: 30}
    advice: |
      1. Read its last words: `kubectl logs NAME --previous`.
      2. Check its settings, and the services that it needs at the start.
      3. If a release brought this on: `kubectl rollout undo deployment/NAME`.
      https://kubernetes.io/docs/tasks/debug/debug-application/debug-running-pod/
  out_of_memory:
    label: Memory limit too low
    hypothesis: true
    prior: rare
    repair: {action: Raise the container's memory limit, cost: 10}
    advice: |
      The container was killed for passing its memory limit.
      1. See what it uses: `kubectl top pod NAME --containers`.
      2. Raise `resources.limits.memory`, or shrink the app's heap to fit.
      3. If its use keeps growing, look for a leak.
      https://kubernetes.io/docs/tasks/configure-pod-container/assign-memory-resource/
  liveness:
    label: Liveness probe kills it
    hypothesis: true
    prior: very rare
    repair: {action: Correct the liveness or startup probe, cost: 10}
    advice: |
      1. Check the probe's port and path against the app's.
      2. If the app is slow to start, give it a `startupProbe` that waits long enough.
      3. If it is slow to reply, raise `timeoutSeconds`.
      https://kubernetes.io/docs/tasks/configure-pod-container/configure-liveness-readiness-startup-probes/
  readiness:
    label: Readiness probe fails
    hypothesis: true
    prior: rare
    repair: {action: "Correct the readiness probe, or what it checks", cost: 15}
    advice: |
      1. Check the probe's port and path, and that the app listens on more than 127.0.0.1.
      2. Try it yourself, through `kubectl port-forward NAME PORT`.
      3. If the app reports that it is not ready, its log says what it waits for.
      https://kubernetes.io/docs/tasks/configure-pod-container/configure-liveness-readiness-startup-probes/
  node_pressure:
    label: Evicted from a full node
    hypothesis: true
    prior: very rare
    repair: {action: Free disk or memory on the node, cost: 25}
    advice: |
      1. See what ran short: `kubectl describe node NODE`, under "Conditions".
      2. Free it, and give the pod requests that match what it uses.
      3. Delete the evicted pod. Its controller, if it has one, makes another.
      https://kubernetes.io/docs/concepts/scheduling-eviction/node-pressure-eviction/

  # ---- What several faults have in common
  unscheduled: {label: No node takes it}
  no_image: {label: The image is not pulled}
  crashing: {label: The container keeps stopping}

  # ---- Questions
  ready:
    label: Pod is ready
    ask: "Is the pod ready?"
    prior: always
    match: {yes: ContainersReady True, no: ContainersReady False}
  status:
    label: Status
    ask: "What is the pod's status?"
    help: Run `kubectl get pod NAME`, and read the STATUS column.
    cost: 0.5
    values:
      running: Running
      pending: Pending
      creating: ContainerCreating
      pull: ImagePullBackOff or ErrImagePull
      config: CreateContainerConfigError
      crash: CrashLoopBackOff or Error
      evicted: Evicted
    prior:
      running: always
      pending: almost never
      creating: almost never
      pull: almost never
      config: almost never
      crash: almost never
      evicted: almost never
    match:
      pending: [PodScheduled False]
      creating: ["Reason: ContainerCreating"]
      pull: [ImagePullBackOff, ErrImagePull, InvalidImageName]
      config: [CreateContainerConfigError]
      crash: [CrashLoopBackOff, Back-off restarting failed container]
      evicted: ["Reason: Evicted"]
  scheduler:
    ask: "Which reasons does the scheduler give?"
    help: |
      1. Run `kubectl describe pod NAME`.
      2. Under "Events", read the last FailedScheduling line.
    ask_if: status is pending
    cost: 1
    multiple: true
    values:
      resources: Insufficient cpu or memory
      taint: Untolerated taint
      affinity: Node affinity or selector
      claim: Unbound or missing volume claim
    prior: almost never
    match:
      resources: [Insufficient cpu, Insufficient memory, Too many pods]
      taint: [untolerated taint, "that the pod didn't tolerate"]
      affinity: ["didn't match Pod's node affinity", "didn't match node selector"]
      claim: [unbound immediate PersistentVolumeClaims, "nodes are available: persistentvolumeclaim"]
  pull_error:
    label: Pull error
    ask: "Why does the pull fail?"
    help: |
      1. Run `kubectl describe pod NAME`.
      2. Under "Events", read the end of the line "Failed to pull image".
    ask_if: status is pull
    cost: 1
    values: {none: No such line, not_found: Not found, denied: Access denied, network: Timeout or too many requests}
    prior: {none: always, not_found: almost never, denied: almost never, network: almost never}
    match:
      not_found: [code = NotFound desc = failed to pull, manifest unknown, invalid reference format]
      denied: [pull access denied, no basic auth credentials, failed to authorize, "unauthorized: authentication required"]
      network: ["failed to do request: Head", toomanyrequests]
  setup_error:
    label: Set-up error
    ask: "Which warning do the events show?"
    help: Run `kubectl describe pod NAME`, and read the last lines.
    ask_if: status is creating
    cost: 1
    values: {none: No warning, mount: MountVolume.SetUp failed, attach: FailedAttachVolume, sandbox: FailedCreatePodSandBox}
    prior: {none: always, mount: almost never, attach: almost never, sandbox: almost never}
    match: {mount: MountVolume.SetUp failed, attach: FailedAttachVolume, sandbox: FailedCreatePodSandBox}
  restarts:
    label: Restarts
    ask: "How often has the container restarted?"
    help: Run `kubectl get pod NAME`, and read the RESTARTS column.
    cost: 0.5
    range: [0, 100000]
    prior: {0 to 1: almost always}
    match: "Restart Count: {}"
  last_reason:
    label: Last stop
    ask: "Why did the container last stop?"
    help: Run `kubectl describe pod NAME`, and read the reason under "Last State".
    ask_if: status is crash or restarts > 1
    cost: 1
    values: {other: Another reason or none, oom: OOMKilled, start: StartError or ContainerCannotRun, error: Error}
    prior: {other: always, oom: almost never, start: almost never, error: very rare}
    match:
      oom: ["Reason: OOMKilled"]
      start: ["Reason: StartError", "Reason: ContainerCannotRun"]
      error: ["Reason: Error"]
  exit_code:
    label: Exit code
    ask: "What was its exit code?"
    help: Run `kubectl describe pod NAME`, and read the exit code under "Last State".
    ask_if: status is crash or restarts > 1
    cost: 1
    values: {other: Another code or none, failed: Code 1 or 2, not_run: Code 126 to 128, killed: Code 137 or 143}
    prior: {other: always, failed: very rare, not_run: almost never, killed: very rare}
    # An init container that has done its work shows code 0, so that code has no phrase.
    match:
      failed: ["Exit Code: 1", "Exit Code: 2"]
      not_run: ["Exit Code: 126", "Exit Code: 127", "Exit Code: 128"]
      killed: ["Exit Code: 137", "Exit Code: 143"]
  probes:
    ask: "Which probes fail?"
    help: Run `kubectl describe pod NAME`, and look under "Events" for "Unhealthy".
    ask_if: status is running or status is crash
    cost: 1
    multiple: true
    values: {liveness: Liveness or startup probe failed, readiness: Readiness probe failed}
    prior: very rare
    match:
      liveness: [Liveness probe failed, failed liveness probe, failed startup probe]
      readiness: [Readiness probe failed]

rules:
  - {id: no-room, if: no_room, causes: {unscheduled: always, scheduler is resources: always}}
  - {id: taint, if: taint, causes: {unscheduled: always, scheduler is taint: always}}
  - {id: selector, if: selector, causes: {unscheduled: always, scheduler is affinity: always}}
  - {id: claim, if: unbound_claim, causes: {unscheduled: always, scheduler is claim: always}}
  # The scheduler also lists the control plane's nodes, which are tainted on purpose.
  - {id: unscheduled, if: unscheduled, causes: {not ready: always, status is pending: always, scheduler is taint: sometimes}}

  # Some registries say "access denied" of an image that does not exist.
  - {id: wrong-image, if: wrong_image, causes: {no_image: always, pull_error is not_found: almost always, pull_error is denied: occasionally}}
  - {id: pull-secret, if: pull_secret, causes: {no_image: always, pull_error is denied: almost always}}
  - {id: registry, if: registry_down, causes: {no_image: always, pull_error is network: almost always}}
  # A pod shows only the first stage at which it is stuck: a node, then volumes and network, then the image.
  - id: no-image
    if: no_image
    unless: unscheduled or stuck_volume or pod_network
    causes: {not ready: always, status is pull: always}

  - id: missing-config
    if: missing_config
    causes: {not ready: always, status is config: usually, status is creating: often, setup_error is mount: sometimes}
  - id: volume
    if: stuck_volume
    unless: unscheduled
    causes: {not ready: always, status is creating: always, setup_error is attach: almost always}
  - id: network
    if: pod_network
    unless: unscheduled
    causes: {not ready: always, status is creating: always, setup_error is sandbox: almost always}

  - id: bad-command
    if: bad_command
    causes: {crashing: always, exit_code is not_run: almost always, last_reason is start: usually, last_reason is error: sometimes}
  - {id: app-error, if: app_error, causes: {crashing: always, exit_code is failed: usually, last_reason is error: almost always}}
  - {id: memory, if: out_of_memory, causes: {crashing: always, exit_code is killed: almost always, last_reason is oom: almost always}}
  - id: liveness
    if: liveness
    causes: {crashing: always, probes is liveness: almost always, exit_code is killed: usually, last_reason is error: usually}
  - id: crashing
    if: crashing
    causes: {not ready: always, status is crash: usually, restarts > 1: almost always, probes is readiness: sometimes}
  - {id: readiness, if: readiness, causes: {not ready: always, probes is readiness: almost always}}
  - {id: evicted, if: node_pressure, causes: {not ready: always, status is evicted: almost always}}

cases:
  - name: killed for its memory
    answers: {status: crash, last_reason: oom, exit_code: killed, restarts: 6}
    expect: {bayes: {out_of_memory: [likely, certain]}}
  - name: the same exit code after a failed probe is no lack of memory
    answers: {status: crash, last_reason: error, exit_code: killed, probes: [liveness]}
    expect: {bayes: {liveness: [likely, certain], out_of_memory: [impossible, unlikely]}}
  - name: a tag that does not exist
    answers: {status: pull, pull_error: not_found}
    expect: {bayes: {wrong_image: [likely, certain]}}
  - name: a taint beside full nodes is only the control plane's
    answers: {status: pending, scheduler: [resources, taint]}
    expect: {bayes: {no_room: [likely, certain], taint: [impossible, unlikely]}}
  - name: no node has the label
    answers: {status: pending, scheduler: [affinity]}
    expect: {bayes: {selector: [likely, certain]}}
  - name: the claim waits for a volume
    answers: {status: pending, scheduler: [claim]}
    expect: {bayes: {unbound_claim: [likely, certain]}}
  - name: a ConfigMap that is mounted as a volume is missing
    answers: {status: creating, setup_error: mount}
    expect: {bayes: {missing_config: [likely, certain]}}
  - name: the command is not in the image
    answers: {status: crash, last_reason: start, exit_code: not_run}
    expect: {bayes: {bad_command: [likely, certain]}}
  - name: running but never ready
    answers: {status: running, restarts: 0, probes: [readiness]}
    expect: {bayes: {readiness: [likely, certain]}}
