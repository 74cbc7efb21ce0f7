-- Tells an Ethernet frame or an IP packet by its first bytes, which run from `at` to `limit`.

local codes = require("walk.codes")
local layouts = require("layouts")

local kinds, ether, size = layouts.kinds, codes.ether, codes.size

local frame_type = layouts.readers(kinds.Ethernet, "eth.").type
local vlan_type = layouts.readers(kinds.Vlan, "vlan.").etype
local ipv4 = layouts.readers(kinds.Ipv4, "ip.")
local ipv6 = layouts.readers(kinds.Ipv6, "ipv6.")

local IS_EVERYDAY = {
    [codes.ip.ICMP] = true, [codes.ip.TCP] = true, [codes.ip.UDP] = true, [codes.ip.GRE] = true,
    [codes.ip.ICMPV6] = true,
}
local ARP_FOR_IPV4 = "\0\1\8\0\6\4"

local packets = { version = ipv4.version }

-- The EtherType of an IP header, or nothing.
function packets.ip_type(bytes, at, limit)
    local version = limit - at >= size.IPV4 and ipv4.version(bytes, at)
    if version == 4 then
        local length = 4 * ipv4.ihl(bytes, at)
        return length >= size.IPV4 and length <= ipv4.len(bytes, at) and ether.IPV4 or nil
    end
    return version == 6 and limit - at >= size.IPV6 and ether.IPV6 or nil
end

-- With no EtherType to confirm an IP header, a version and a length are too little to go by.
function packets.is_everyday_ip(bytes, at)
    if ipv4.version(bytes, at) == 4 then
        return ipv4.ttl(bytes, at) > 0 and ipv4.frag_offset(bytes, at) == 0 and IS_EVERYDAY[ipv4.proto(bytes, at)]
    end
    return ipv6.hlim(bytes, at) > 0 and IS_EVERYDAY[ipv6.nxt(bytes, at)]
end

-- An Ethernet header and at most two VLAN tags, before ARP or the IP header that they announce.
function packets.is_ethernet(bytes, at, limit)
    if limit - at < size.ETHERNET then
        return false
    end
    local code = frame_type(bytes, at)
    at = at + size.ETHERNET
    for _ = 1, 2 do
        if codes.is_vlan[code] and limit - at >= size.VLAN then
            code, at = vlan_type(bytes, at), at + size.VLAN
        end
    end
    return packets.ip_type(bytes, at, limit) == code
        or code == ether.ARP and bytes:sub(at + 1, math.min(at + #ARP_FOR_IPV4, limit)) == ARP_FOR_IPV4
end

-- Of a frame that `is_ethernet`.
function packets.has_dscp(bytes, at)
    return frame_type(bytes, at) == ether.IPV4 and ipv4["dsfield.dscp"](bytes, at + size.ETHERNET) ~= 0
end

return packets
