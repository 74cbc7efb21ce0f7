# What each capture shows, and the verdict that it must get. README.md says how to read this file.
#
# Verdicts and rules are written here from docs/rules*.md and docs/faults*.md. No program fills them in.
stories:
  - folder: operations/worked
    about: Numbers small enough to check by hand
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value, atomic.order, sinc.loopback]}
      - {fault: wrong-overflow, verdict: fail, rules: [batch.value]}

  - folder: operations/sum
    about: "`sum` in each of the eight types"
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value]}
      - {variation: pairwise, verdict: pass, rules: [batch.value]}
      - {fault: carry-16, verdict: fail, rules: [batch.value]}
      - {fault: last-element, verdict: fail, rules: [batch.value]}

  - folder: operations/min
    about: "`min` in each of the eight types"
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value]}
      - {fault: unsigned-compare, verdict: fail, rules: [batch.value]}

  - folder: operations/max
    about: "`max` in each of the eight types, and of negative values alone"
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value]}
      - {fault: max-from-zero, verdict: fail, rules: [batch.value]}

  - folder: operations/xor
    about: "`xor` of 1, 7 and 16 bytes"
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value]}
      - {fault: xor-tail, verdict: fail, rules: [batch.value]}

  - folder: operations/float-edges
    about: Sums with NaN, infinity and subnormals
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value]}
      - {fault: nan-as-zero, verdict: fail, rules: [batch.value]}
      - {fault: subnormals-flushed, verdict: fail, rules: [batch.value]}
      - {fault: infinity-clamped, verdict: fail, rules: [batch.value]}

  - folder: operations/fetch-add
    about: A sequencer in u32, and one in u64 that carries into its high half
    vectors: true
    captures:
      - {verdict: pass, rules: [atomic.order]}
      - {fault: returns-new, verdict: fail, rules: [atomic.order]}
      - {fault: counter-carry, verdict: fail, rules: [atomic.order]}

  - folder: operations/cas
    about: A `cas` that swaps, one that fails, and two that show what they left
    vectors: true
    captures:
      - {verdict: pass, rules: [atomic.order]}
      - {fault: cas-always-swaps, verdict: fail, rules: [atomic.order]}

  - folder: operations/lock
    about: Three sources contend for a lock, exclusive and shared
    captures:
      - {verdict: pass, rules: [atomic.order, sinc.loopback]}
      - {fault: returns-new, verdict: fail, rules: [atomic.order]}

  - folder: operations/gf-sum
    about: A degraded read, and a repair over two hops
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value]}
      - {fault: gf-polynomial, verdict: fail, rules: [batch.value]}

  - folder: operations/rs-encode
    about: Two stripes of RS(4,3)
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value]}
      - {fault: vandermonde, verdict: fail, rules: [batch.value]}
      - {fault: parity-missing, verdict: fail, rules: [sinc.lost]}

  - folder: operations/start-end
    about: "`start` and `end` around a sequencer, twice; the last `end` releases a held packet"
    vectors: true
    captures:
      - {verdict: pass, rules: [atomic.order, sinc.lost]}
      - {fault: end-keeps-registers, verdict: fail, rules: [atomic.order]}
      - {fault: end-drops-held, verdict: fail, rules: [sinc.lost]}

  - folder: carriers/udp
    about: SINC on UDP port 62000
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value, atomic.order, sinc.loopback, sinc.checksum]}
      - {variation: routed, verdict: pass, rules: [batch.value, atomic.order, sinc.loopback, sinc.checksum]}
      - {fault: stale-checksum, verdict: fail, rules: [sinc.checksum]}
      - {fault: loopback-ignored, verdict: fail, rules: [sinc.loopback]}

  - folder: carriers/ip
    about: SINC on IP protocol 253
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value, atomic.order, sinc.loopback, sinc.checksum]}
      - {fault: last-element, verdict: fail, rules: [batch.value]}

  - folder: carriers/ethernet
    about: SINC on EtherType 0x88B5
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value, atomic.order, sinc.loopback, sinc.checksum]}
      - {fault: ethernet-length, verdict: fail, rules: [sinc.checksum]}

  - folder: carriers/rocev2
    about: SINC on RoCEv2, with pad bytes and ICRC
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value, atomic.order, sinc.loopback, sinc.checksum]}
      - {fault: stale-icrc, verdict: fail, rules: [sinc.checksum]}

  - folder: tunnels/nsh
    about: SINC in NSH in VXLAN-GPE
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value, atomic.order, sinc.loopback, sinc.checksum]}
      - {fault: inner-done, verdict: fail, rules: [sinc.done]}
      - {fault: stale-inner-checksum, verdict: fail, rules: [sinc.checksum]}

  - folder: tunnels/nsh-ethernet
    about: SINC in NSH straight behind Ethernet
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value, atomic.order, sinc.loopback, sinc.checksum]}
      - {fault: both-done, verdict: fail, rules: [sinc.header]}

  - folder: tunnels/mpls
    about: SINC in MPLS
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value, atomic.order, sinc.loopback, sinc.checksum]}
      - {fault: stale-inner-checksum, verdict: fail, rules: [sinc.checksum]}

  - folder: tunnels/geneve
    about: SINC in Geneve
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value, atomic.order, sinc.loopback, sinc.checksum]}
      - {fault: vni-cleared, verdict: fail, rules: [sinc.header]}

  - folder: tunnels/geneve-ethernet
    about: SINC in Geneve, with the host's Ethernet header
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value, atomic.order, sinc.loopback, sinc.checksum]}
      - {fault: outer-not-turned, verdict: fail, rules: [sinc.loopback]}

  - folder: tunnels/lisp
    about: SINC in LISP, which has no copy of the header
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value, atomic.order, sinc.loopback, sinc.checksum]}
      - {fault: inner-not-turned, verdict: fail, rules: [sinc.loopback]}

  - folder: packets/header
    about: Reserved bits, a gap before the data, and a packet that is done already
    vectors: true
    captures:
      - {verdict: pass, rules: [sinc.reserved-zero, sinc.header, sinc.unchanged]}
      - {fault: reserved-copied, verdict: fail, rules: [sinc.reserved-zero]}
      - {fault: gap-zeroed, verdict: fail, rules: [sinc.header]}
      - {fault: done-ignored, verdict: fail, rules: [sinc.unchanged]}

  - folder: packets/timeout
    about: A whole batch, and one whose third source never sends
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.value, batch.timeout]}
      - {fault: timeout-partial, verdict: fail, rules: [batch.complete]}
      - {fault: timeout-drops, verdict: fail, rules: [sinc.lost]}
      - {fault: slow-timeout, verdict: fail, rules: [batch.timeout]}

  - folder: packets/repeats
    about: A contribution that comes twice before its batch is whole, and a repeated request
    vectors: true
    captures:
      - {verdict: pass, rules: [batch.once, atomic.order]}
      - {fault: duplicate-counted, verdict: fail, rules: [batch.once]}
      - {fault: repeat-unanswered, verdict: fail, rules: [sinc.lost]}

  - folder: packets/damaged
    about: UDP checksums that are right, wrong, left to the NIC and absent
    vectors: true
    captures:
      - {verdict: pass, rules: [sinc.integrity]}
      - {fault: udp-checksum-unchecked, verdict: fail, rules: [sinc.integrity]}
      - {fault: zero-checksum-dropped, verdict: fail, rules: [sinc.lost]}

  - folder: packets/malformed
    about: A short header, an offset past the end, half an element and an unknown code, beside a sound batch
    vectors: true
    captures:
      - {verdict: pass, rules: [sinc.unchanged]}
      - {variation: other-parser, verdict: pass, rules: [sinc.unchanged]}
      - {fault: unknown-done, verdict: fail, rules: [sinc.unchanged]}
      - {fault: unknown-dropped, verdict: fail, rules: [sinc.lost]}

  - folder: packets/other-traffic
    about: Plain UDP between two hosts that also exchange SINC
    captures:
      - {verdict: pass, rules: [transit.unchanged, transit.lost]}
      - {fault: transit-marked, verdict: fail, rules: [transit.unchanged]}
      - {fault: transit-starved, verdict: fail, rules: [transit.lost]}

  - folder: packets/plain-bridge
    about: Enough requests to tell a switch that computes from one that only forwards
    captures:
      - {verdict: pass, rules: [sinc.executes]}
      - {fault: plain-bridge, verdict: fail, rules: [sinc.executes]}

  - folder: packets/every-format
    about: A frame of every header and version. A SINC switch is not judged on SINC behind a C-tag or INT
    scenario: ../../../examples/every-format.yaml
    captures:
      - {verdict: inconclusive, rules: []}

  - folder: roles/host
    about: A host that keeps to the header
    made_by: gen
    role: host
    captures:
      - {verdict: pass, rules: [host.done-clear, host.reserved-zero]}

  - folder: roles/host-faulty
    about: A host that sets D, and then a reserved bit
    made_by: gen
    role: host
    captures:
      - {verdict: fail, rules: [host.done-clear, host.reserved-zero]}

  - folder: roles/ingress-proxy
    about: Requests are wrapped in NSH
    role: ingress-proxy
    vectors: true
    captures:
      - {verdict: pass, rules: [proxy.encap]}
      - {fault: copy-seq-16-bit, verdict: fail, rules: [proxy.encap]}
      - {fault: outer-checksum, verdict: fail, rules: [sinc.checksum]}

  - folder: roles/egress-proxy
    about: Results are unwrapped, and the copy is written back
    role: egress-proxy
    vectors: true
    captures:
      - {verdict: pass, rules: [proxy.decap]}
      - {fault: copy-not-written, verdict: fail, rules: [proxy.decap]}

  - folder: roles/destination
    about: The destination computes what the switch left undone
    role: destination
    captures:
      - {verdict: pass, rules: [batch.value]}
      - {fault: last-one-wins, verdict: fail, rules: [batch.value]}

  - folder: roles/tree-leaf
    about: A leaf of a tree sends partials up
    captures:
      - {verdict: pass, rules: [batch.value]}
      - {fault: partial-done, verdict: fail, rules: [batch.complete]}
      - {fault: partial-keeps-source, verdict: fail, rules: [sinc.header]}

  - folder: congestion/tag
    about: A switch with two paths writes itself into the AR indicator, and one with a single path does not
    role: ccm-switch
    vectors: true
    captures:
      - {verdict: pass, rules: [ccm.format, ccm.tag-kept, ccm.ar-indicator]}
      - {fault: indicator-never, verdict: fail, rules: [ccm.ar-indicator]}
      - {fault: cc-cleared, verdict: fail, rules: [ccm.tag-kept]}
      - {fault: tag-reserved-set, verdict: fail, rules: [ccm.format]}

  - folder: congestion/tag-ipv4-option
    about: The C-tag as an IPv4 option
    role: ccm-switch
    captures:
      - {verdict: pass, rules: [ccm.format, ccm.tag-kept, ccm.ar-indicator]}
      - {fault: indicator-never, verdict: fail, rules: [ccm.ar-indicator]}

  - folder: congestion/tag-ipv6-option
    about: The C-tag as an IPv6 option
    role: ccm-switch
    captures:
      - {verdict: pass, rules: [ccm.format, ccm.tag-kept, ccm.ar-indicator]}
      - {fault: indicator-never, verdict: fail, rules: [ccm.ar-indicator]}

  - folder: congestion/incast
    about: Two flows congest the link to a host. Their sources get a CC notification, and later a release
    role: ccm-switch
    captures:
      - {verdict: pass, rules: [ccm.incast, ccm.cc-target]}
      - {fault: incast-unreported, verdict: fail, rules: [ccm.incast]}
      - {fault: never-released, verdict: fail, rules: [ccm.incast]}
      - {fault: cc-ports-swapped, verdict: fail, rules: [ccm.cc-target, ccm.incast]}

  - folder: congestion/reroute
    about: A path inside the fabric fills, and its flow moves before it is marked
    role: ccm-switch
    captures:
      - {verdict: pass, rules: [ccm.reroute-first]}
      - {fault: marks-first, verdict: fail, rules: [ccm.reroute-first]}

  - folder: congestion/cc-stays
    about: A flow with CC=1 fills its path, and is marked but not moved
    role: ccm-switch
    captures:
      - {verdict: pass, rules: [ccm.cc-stays]}
      - {fault: cc-moved, verdict: fail, rules: [ccm.cc-stays]}

  - folder: congestion/upstream-sent
    about: A congested switch with no other path sends upstream AR to the switch in the indicator
    role: ccm-switch
    captures:
      - {verdict: pass, rules: [ccm.upstream-target]}
      - {fault: upstream-to-source, verdict: fail, rules: [ccm.upstream-target]}

  - folder: congestion/upstream-obeyed
    about: An upstream AR moves a flow
    role: ccm-switch
    captures:
      - {verdict: pass, rules: [ccm.reroutes]}
      - {fault: upstream-ignored, verdict: fail, rules: [ccm.reroutes]}

  - folder: congestion/dampening
    about: A burst of upstream ARs moves a flow only once in `hold`
    role: ccm-switch
    captures:
      - {verdict: pass, rules: [ccm.dampening]}
      - {fault: no-dampening, verdict: fail, rules: [ccm.dampening]}

  - folder: congestion/host
    about: A host sets CC=1 on a notification, and CC=0 on its release
    role: ccm-host
    captures:
      - {verdict: pass, rules: [ccm.host-follows]}
      - {fault: cc-ignored, verdict: fail, rules: [ccm.host-follows]}
      - {fault: release-ignored, verdict: fail, rules: [ccm.host-follows]}

  - folder: congestion/seven-steps
    about: The example of the slides, on every link. A flow is moved by upstream AR, then slowed by an incast
    made_by: sim
    captures:
      - {verdict: pass, rules: [ccm.ar-indicator, ccm.upstream-target, ccm.cc-target, ccm.host-follows]}
      - {fault: indicator-never, node: L2, verdict: fail, rules: [ccm.ar-indicator]}

  - folder: congestion/pfc
    about: An incast on a lossless fabric, with PFC, ECN marks and CNPs
    made_by: sim
    captures:
      - {verdict: pass, rules: [ccm.tag-kept, ccm.cc-target]}
      - {fault: cc-cleared, node: S, verdict: fail, rules: [ccm.tag-kept]}

  - folder: int/md-source
    about: A source adds INT-MD to UDP and TCP
    role: int-source
    vectors: true
    captures:
      - {verdict: pass, rules: [int.source, int.stack]}
      - {fault: int-never-added, verdict: fail, rules: [int.source]}
      - {fault: source-not-counted, verdict: fail, rules: [int.hop-count]}

  - folder: int/md-transit
    about: A transit node pushes a hop on each carrier
    role: int-transit
    vectors: true
    captures:
      - {verdict: pass, rules: [int.push, int.hop-count]}
      - {fault: pushes-at-bottom, verdict: fail, rules: [int.push]}
      - {fault: hop-not-counted, verdict: fail, rules: [int.hop-count, int.geneve]}

  - folder: int/md-sink
    about: A sink reports the stack and restores the packet, on each carrier
    role: int-sink
    vectors: true
    captures:
      - {verdict: pass, rules: [int.sink-restores, report.missing]}
      - {fault: int-left-in, verdict: fail, rules: [int.sink-restores]}
      - {fault: no-reports, verdict: fail, rules: [report.missing]}

  - folder: int/md-limits
    about: No hop is left, and no room is left below the MTU
    role: int-transit
    captures:
      - {verdict: pass, rules: [int.exceeded, int.mtu]}
      - {fault: e-not-set, verdict: fail, rules: [int.exceeded]}
      - {fault: m-not-set, verdict: fail, rules: [int.mtu]}

  - folder: int/clone
    about: A sink reports a clone and discards it
    role: int-sink
    captures:
      - {verdict: pass, rules: [int.sink-discards]}
      - {fault: clone-delivered, verdict: fail, rules: [int.sink-discards]}

  - folder: int/mx
    about: A source adds INT-MX, and reports
    role: int-source
    captures:
      - {verdict: pass, rules: [int.source, int.mx-length, report.missing]}
      - {fault: mx-length-one-more, verdict: fail, rules: [int.mx-length]}

  - folder: int/xd
    about: In INT-XD the packet stays as it is, and the node reports
    role: int-source
    captures:
      - {verdict: pass, rules: [report.missing]}
      - {fault: no-reports, verdict: fail, rules: [report.missing]}
      - {fault: report-sequence-stuck, verdict: fail, rules: [report.sequence]}

  - folder: int/probe
    about: A probe marker announces INT
    role: int-source
    captures:
      - {verdict: pass, rules: [int.source, int.one-signal]}
      - {fault: dscp-as-well, verdict: fail, rules: [int.one-signal]}

  - folder: int/v1.0
    about: A source of INT 1.0
    role: int-source
    captures:
      - {verdict: pass, rules: [int.source, int.v1-reserved]}
      - {fault: born-a-replica, verdict: fail, rules: [int.v1-reserved]}

  - folder: int/v0.5
    about: A transit node of INT 0.5
    role: int-transit
    captures:
      - {verdict: pass, rules: [int.push, int.v05-counts]}
      - {fault: total-not-counted, verdict: fail, rules: [int.v05-counts, int.hop-count]}

  - folder: fabric/int-path
    about: INT-MD from a source over a transit node to a sink, on every link
    made_by: sim
    captures:
      - {verdict: pass, rules: [int.push, int.sink-restores, report.missing]}
      - {fault: never-pushes, node: spine1, verdict: fail, rules: [int.push]}

  - folder: fabric/sinc-tree
    about: An all-reduce in a tree of two leaves and a spine, on every link
    made_by: sim
    captures:
      - {verdict: pass, rules: [batch.value, sinc.loopback]}
      - {fault: last-element, node: leaf1, verdict: fail, rules: [batch.value]}
