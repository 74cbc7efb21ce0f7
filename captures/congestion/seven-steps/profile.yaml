# Queues far shorter than the default, so that a few packets congest them.
ccm: {high: 500B, low: 200B}
