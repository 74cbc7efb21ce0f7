ccm: {carrier: ipv4-option}
