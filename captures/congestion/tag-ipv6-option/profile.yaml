ccm: {carrier: ipv6-option}
