name: harbour
agent:
  spec: python:model:respond
  workspace: .
snapshots: full # so that --explain works in CI too
