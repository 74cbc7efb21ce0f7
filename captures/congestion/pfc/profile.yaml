# Queues far shorter than the default, so that a few packets congest them.
ccm: {high: 1kB, low: 300B}
