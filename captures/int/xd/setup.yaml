int: {mode: xd, reports: {collector: 192.0.2.200}}
