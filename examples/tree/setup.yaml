# Two leaves with two hosts each, and a root above them.
version: 1
groups:
  1:
    sources: [0, 1, 2, 3]
    tree:
      leaf1: {id: 100, children: [0, 1]}
      leaf2: {id: 101, children: [2, 3]}
      spine: {children: [100, 101]}
# The switch that `switch` plays and `verify --in --out` judges.
topology: {device: leaf1}
