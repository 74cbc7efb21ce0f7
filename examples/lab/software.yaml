# A profile for a CCM node that is a process on a shared machine, and so may stand still for some milliseconds.
name: software
ccm: {react: 20ms, release: 20ms, hold: 20ms}
