# A dialect that computes what the default one does, and moves every field. Some are narrower too:
# `sinckit profile diff default moved.yaml` says which.
name: moved
sinc:
  udp_port: 47000
  byte_order: little
  offset: {from: start, unit: 1}
  operands:
    fetch-add: [result, addend, reserved: 8, key: 24]
    cas: [new, result, key: 16, reserved: 16, expected]
ccm:
  ether_type: 0x88B7
  notify_port: 47001
  tag: [reserved: 4, ar_id: 24, cc, reserved: 3]
  notification: [src: 32, dst: 32, dstport, srcport, proto, type: 4, version: 2, reserved: 2]
