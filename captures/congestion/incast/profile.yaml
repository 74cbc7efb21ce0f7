# Queues far shorter than the default, so that a few packets congest them.
ccm: {high: 2kB, low: 500B}
