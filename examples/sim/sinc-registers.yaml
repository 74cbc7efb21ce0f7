# A sequencer and locks on one spine. It stops computing, and their registers move to the other.
version: 1
name: sequencer and locks
fabric:
  leaf_spine: {leaves: 2, spines: 2, hosts: 3}
sinc:
  nodes:
    spine1: {down: [{from: 500us}]}
    spine2: {slots: 8}
traffic:
  - sequencer: {to: h6, requests: 200}
  - lock: {to: h6, rounds: 50, keys: 2, hold: 2us}
