groups:
  1:
    tree: {leaf: {id: 100, children: [0, 1]}}
