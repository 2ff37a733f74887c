# Every accepted difference between fakeapi and the real control plane. docs/conformance.md explains the keys.

- reason: >-
    The real side has a stand-in kubelet, which reports a pod's phase, readiness and container states and no more.
    fakeapi also reports the rest of what a real kubelet does.
  scenarios: "*"
  kind: Pod
  having: $.status.startTime
  paths:
    - $.metadata.managedFields[?@.manager == 'kubelet']
    - $.status['hostIP', 'hostIPs', 'observedGeneration']
    - $.status.conditions[?@.type == 'PodReadyToStartContainers']
    - $.status.conditions[?@.type in ['PodScheduled', 'Initialized', 'ContainersReady', 'Ready']]['reason', 'message', 'observedGeneration']
    - $.status['containerStatuses', 'initContainerStatuses'][*]['containerID', 'imageID', 'resources', 'allocatedResources', 'user', 'volumeMounts']
    - $.status['containerStatuses', 'initContainerStatuses'][*].state.*['containerID', 'message']

- reason: The stand-in kubelet lists a pod's conditions in an order of its own.
  scenarios: "*"
  kind: Pod
  having: $.status.startTime
  paths: [$.status.conditions]
  unordered: true

- reason: fakeapi does not queue requests by priority and fairness, so it names no flow schema or priority level.
  scenarios: "*"
  paths: ["$.headers['x-kubernetes-pf-flowschema-uid', 'x-kubernetes-pf-prioritylevel-uid']"]

- reason: fakeapi is not a Go program built from the Kubernetes tree.
  scenarios: api.server.version_and_health
  step: GET /version*
  paths: ["$.body['buildDate', 'compiler', 'gitCommit', 'gitTreeState', 'goVersion', 'platform']"]

- reason: The real server checks some fields twice, and then lists the same cause twice. fakeapi lists each once.
  scenarios: "*"
  kind: Status
  paths: [$.details.causes]
  distinct: true

- reason: Upstream's descriptions of fields are prose, which fakeapi does not carry.
  scenarios: "*"
  kind: Table
  paths: ["$.columnDefinitions[*].description"]

- reason: The nodes of the real side are in no zone, and fakeapi's are.
  scenarios: "*"
  kind: EndpointSlice
  paths: ["$.endpoints[*].zone", "$.endpoints[*].hints.forZones"]

- reason: >-
    A refused change to a pod ends with a diff. The real server prints its internal Go struct there; fakeapi prints the
    same change in the API's own JSON.
  scenarios: pods.lifecycle.*
  kind: Status
  paths: [$.message, "$.details.causes[*].message"]
  text: '\n@@ [\s\S]*'

- reason: fakeapi warns where it stores something that it does not act on.
  scenarios: "*"
  paths: ["$.warnings[?search(@, '^299 - .fakeapi ')]", "$.stderr[?search(@, '^Warning: fakeapi ')]"]

- reason: A refused change to a claim or a volume ends with a diff, which fakeapi prints in the API's own JSON.
  scenarios: storage.kinds.*
  kind: Status
  paths: [$.message, "$.details.causes[*].message"]
  text: '\n@@ [\s\S]*\n'

- reason: >-
    Refusing a change to a Job's template, the real server prints the template as its internal Go struct. fakeapi prints
    it in the API's own JSON.
  scenarios: workload_kinds.jobs.little_of_a_job_can_change
  kind: Status
  paths: [$.message, "$.details.causes[*].message"]
  text: '\{"(labels|metadata|spec)":\{[^ ]*\}(?=: field is immutable)'

- reason: >-
    The real server walks maps in random order, and fakeapi does not keep its order of checks for every pair of faults.
    The causes are compared as a set, and the message that joins several of them is left out.
  scenarios: differential.*
  kind: Status
  having: $.details.causes[1]
  paths: [$.message]
  by_chance: true

- reason: The order of causes, as above.
  scenarios: differential.*
  kind: Status
  paths: [$.details.causes]
  unordered: true
  by_chance: true

- reason: A diff, or a refused value that is a struct or a list of them, is in Go's internal form on the real server.
  scenarios: differential.*
  kind: Status
  paths: [$.message, "$.details.causes[*].message"]
  text: '\n@@ [\s\S]*|(?<= value: )(?:\[?\{.*\}\]?|null|\[\])(?=: )'

- reason: The catalog lacks Go's names for enums, maps and raw JSON, so a value of the wrong type is said to be no `string`.
  scenarios: differential.*
  kind: Status
  paths: [$.message, "$.details.causes[*].message"]
  text: '(?<= of type )(?:\[\])?(?:v[12]\.\w+|types\.UID|string|any|map\[\S+)$'

- reason: Refusing a patched object that does not decode, both servers quote all of it, with keys in different orders.
  scenarios: differential.*
  kind: Status
  paths: [$.message, "$.details.causes[*].message"]
  text: '(?<=Invalid value: )"(?:\{|map\[).*[\}\]]"(?=: )'

- reason: >-
    When a write in one version changes an object, the real server converts it to each manager's version to see what
    that manager loses, and drops all entries if the schemas disagree. fakeapi compares field paths as they are.
  scenarios: custom.versions.*
  step: PATCH */v2/*/casks/a
  paths: [$.body.metadata.managedFields]

- reason: The real server sends an IPAddress's age as a third cell, though its table defines only two columns.
  scenarios: network_kinds.networking.ip_addresses_are_validated
  step: GET /apis/networking.k8s.io/v1/ipaddresses/*includeObject=None
  paths: ["$.body.rows[*].cells[2]"]

- reason: >-
    The real server looks at a new disruption budget's metadata only once its spec is valid. fakeapi reports the faults
    of both at once.
  scenarios: differential.*
  step: POST */poddisruptionbudgets*
  kind: Status
  paths: [$.message, "$.details.causes[?search(@.field, '^metadata')]"]

- reason: >-
    The real server stores a Secret's null value otherwise than an empty one, though it shows both as empty. So the first
    update of such a Secret takes a resource version there, even if it changes nothing that a client can see.
  scenarios: differential.*
  kind: Secret
  having: $.data[?@ == '']
  paths: [$.metadata.resourceVersion]

- reason: The real server makes a volume of each claim template in random order before it validates the pod template.
  scenarios: differential.*
  step: "* */statefulsets*"
  kind: Status
  paths: [$.message, "$.details.causes[*].field"]
  text: '(?<=spec\.volumes\[)\d+'
  by_chance: true

- reason: A few resources have a folder in etcd that is not their name, and Go wraps an error about base64 on some paths.
  scenarios: differential.*
  kind: Status
  paths: [$.message, "$.details.causes[*].message"]
  text: '(?<=Key: /registry/)[a-z]+|(?<=Key: /)ingress(?:es)?|(?:error decoding from json: )?illegal base64'

- reason: Both refuse the same character of broken JSON, but Go's parser names the state that it was in.
  scenarios: input.json_bodies.broken_numbers_and_escapes
  paths: [$.body.message]
  text: 'invalid character .*?(?= \()'

- reason: fakeapi takes 200 levels of nesting, which its JSON encoder can write back. Kubernetes takes 10,000.
  scenarios: input.*
  paths: [$.body.message]
  text: "(invalid character '.' )?exceeded max(imum nesting)? depth( of \\d+)?"

- reason: The real server still knows the retired versions of built-in kinds, and refuses them in other words.
  scenarios: input.json_bodies.body_and_url_disagree
  step: "*fieldManager=retired"
  paths: [$.body.message]

- reason: fakeapi says on which line of the YAML any fault is, and where the construct began.
  scenarios: input.yaml_bodies.*
  paths: [$.body.message]
  text: '(?<=\): )(yaml: )?(line \d+: )?(?=\w)|(\(while parsing [^)]*\) )?\((?=[0-9a-f]{6})'

- reason: >-
    A patch that makes a malformed object is quoted with the result, whose keys Go has in another order.
  scenarios: input.*patches
  paths: [$.body.message, "$.body.details.causes[*].message"]
  text: '"\{\\".*\}"(?=: )'

- reason: A refused continue token is explained in the words of the Go decoder that tripped over it.
  scenarios: input.queries.numbers_and_tokens
  step: "*continue"
  paths: [$.body.message]
  text: '(?<=continue key is not valid: ).*'

- reason: A message quotes a byte of the URL that is not UTF-8 as U+FFFD, where Go shows its value.
  scenarios: input.wire.escapes_and_odd_bytes
  paths: [$.body.message]
  text: '\\xff|\ufffd'

- reason: Refusing a definition's schema, the real server prints its internal Go struct. fakeapi prints the API's own JSON.
  scenarios: custom.definitions.what_the_root_*
  kind: Status
  paths: [$.message, "$.details.causes[*].message"]
  text: '\{"(ID|type)":.*\}(?=: only \[)'

- reason: The CEL compiler is another implementation, with wording of its own.
  scenarios: differential.*
  by_chance: true
  kind: Status
  paths: [$.message, "$.details.causes[*].message"]
  text: '(?<=compilation failed: )[\s\S]*'

- reason: The real server lists a user's rules in no fixed order.
  scenarios: every.resource.selfsubjectrulesreviews_authorization
  paths: ["$.body.status['resourceRules', 'nonResourceRules']"]
  unordered: true
  by_chance: true

- reason: The real server ends the row of an IPAddress with an age, for which it declares no column.
  scenarios: every.resource.ipaddresses_networking
  kind: Table
  paths: ["$.rows[*].cells[2]"]

- reason: The metadata in a real table's row comes from an internal form, which lacks the template's generation.
  scenarios: every.resource.daemonsets_apps
  kind: Table
  paths: ["$.rows[*].object.metadata.annotations"]

- reason: Of a stored value that does not fit its schema, the real server prints the Go struct that wraps it.
  scenarios: differential.*
  kind: Status
  paths: [$.message]
  text: '(?<=expected map, got )&\{.*\}'
