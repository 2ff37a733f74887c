# The accepted differences from the real node. docs/conformance.md has the format.
- reason: The real node has the machine's size, and runs the pods of other cases at the same time.
  scenarios: "node-*"
  paths: ["$.message", "$.events[*]"]
  text: 'used: \d+, capacity: \d+'
