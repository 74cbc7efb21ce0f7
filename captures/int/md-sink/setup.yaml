int: {reports: {collector: 192.0.2.200}}
