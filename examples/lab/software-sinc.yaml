# A profile for a SINC switch that is a process on a shared machine. A virtual machine may need
# most of the usual 10 ms to carry a batch of 300 sources over veth pairs.
name: software
sinc: {timeout: 25ms}
