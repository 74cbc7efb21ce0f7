-- Assigned numbers, and the lengths of standard headers.

local function set(...)
    local members = {}
    for _, member in ipairs({ ... }) do
        members[member] = true
    end
    return members
end

return {
    ether = {
        IPV4 = 0x0800, ARP = 0x0806, IPV6 = 0x86DD, MPLS = 0x8847, MPLS_MULTICAST = 0x8848,
        NSH = 0x894F, BRIDGED = 0x6558, ERSPAN = 0x88BE, ERSPAN_3 = 0x22EB,
    },
    is_vlan = set(0x8100, 0x88A8, 0x9100),
    ip = {
        HOP_BY_HOP = 0, ICMP = 1, IPV4 = 4, TCP = 6, UDP = 17, IPV6 = 41, ROUTING = 43, FRAGMENT = 44,
        GRE = 47, AUTHENTICATION = 51, ICMPV6 = 58, DESTINATION = 60, MPLS = 137, ETHERNET = 143,
    },
    port = { LISP = 4341, VXLAN = 4789, GPE = 4790, ROCE = 4791, GENEVE = 6081, MPLS = 6635 },
    size = { ETHERNET = 14, VLAN = 4, IPV4 = 20, IPV6 = 40, UDP = 8, TCP = 20, TUNNEL = 8 },
    -- The values of p4int.signal and p4report.signal.
    signal = { PORT = 0, DSCP = 1, PROBE = 2, TUNNEL = 3, STRUCTURE = 4 },
    -- The values of sinc.carrier.
    carrier = { UDP = 0, IP = 1, ETHERNET = 2, ROCE = 3 },
}
