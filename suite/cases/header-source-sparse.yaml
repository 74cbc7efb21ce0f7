version: 1
id: header-source-sparse
title: Source IDs need not be dense or start at 0
rules: [batch.value, batch.complete]
section: "7"
level: must
exact_ids: true
scenario:
  traffic:
    - reduce: {sources: [1, 33, 257, 0xFFFF], rounds: 8}
