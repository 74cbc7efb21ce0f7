# The default profile has no marker.
int: {probe_marker: 0x7F4D3C2B1A090807}
