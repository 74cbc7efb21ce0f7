-- Links, VLAN tags, IP, UDP and TCP.

local Walk = require("walk.cursor")
local codes = require("walk.codes")
local layouts = require("layouts")
local profile = require("profile")
local shims = require("walk.shims")

local kinds, ether, protocols, size = layouts.kinds, codes.ether, codes.ip, codes.size
local sinc, ccm, int = profile.sinc, profile.ccm, profile.int
local is_vlan = codes.is_vlan

local frame_type = layouts.readers(kinds.Ethernet, "eth.").type
local vlan_type = layouts.readers(kinds.Vlan, "vlan.").etype
local ipv4 = layouts.readers(kinds.Ipv4, "ip.")
local ipv6 = layouts.readers(kinds.Ipv6, "ipv6.")
local ah = layouts.readers(kinds.Authentication, "ah.")
local udp = layouts.readers(kinds.Udp, "udp.")
local tcp = layouts.readers(kinds.Tcp, "tcp.")

-- Linux, Windows, NetBSD, FreeBSD and macOS each have their own number for IPv6.
local FAMILIES = {
    [2] = ether.IPV4, [10] = ether.IPV6, [23] = ether.IPV6, [24] = ether.IPV6, [28] = ether.IPV6,
    [30] = ether.IPV6,
}

-- Wireshark tells a script the link type only through a field extractor, which slows every frame
-- and gives nothing in the first of two passes. The first bytes tell these links apart as well.
function Walk:other_link()
    local a, b, c, d = self.bytes:byte(self:header(kinds.Loopback, 4) + 1, 4)
    local family = b + c == 0 and (a == 0 and FAMILIES[d] or d == 0 and FAMILIES[a])
    local version = ipv4.version(self.bytes, 0)
    if family then
        self:skip(kinds.Loopback, 4)
        return self:ip_packet(family)
    elseif version == 4 or version == 6 then
        return self:any_ip()
    end
    local kind = a == 0 and b < 8 and kinds.LinuxCooked or c + d == 0 and kinds.LinuxCookedV2
    if kind then
        self:skip(kind, kind == kinds.LinuxCooked and 16 or 20)
        return self:ether_type(layouts.entry(kind, "sll.etype").read(self.bytes, 0))
    end
end

function Walk:ethernet()
    return self:ether_type(frame_type(self.bytes, self:skip(kinds.Ethernet, size.ETHERNET)))
end

function Walk:ether_type(code)
    while is_vlan[code] do
        code = vlan_type(self.bytes, self:skip(kinds.Vlan, size.VLAN))
    end
    if code == ether.IPV4 then
        return self:ipv4()
    elseif code == ether.IPV6 then
        return self:ipv6()
    elseif code == sinc.ether_type then
        return self:sinc_over_ethernet()
    elseif code == ccm.ether_type then
        return self:ethernet_tag()
    elseif code == ether.MPLS or code == ether.MPLS_MULTICAST then
        return self:mpls()
    elseif code == ether.NSH then
        return self:nsh()
    elseif code == ether.BRIDGED then
        return self:ethernet()
    end
end

function Walk:ip_packet(ether_type)
    if ether_type == ether.IPV4 then
        return self:ipv4()
    end
    return self:ipv6()
end

-- An IP header that nothing announces.
function Walk:any_ip()
    local version = ipv4.version(self.bytes, self:header(kinds.Ipv4, 1))
    return self:ip_packet(version == 6 and ether.IPV6 or ether.IPV4)
end

-- Steps over a header, and keeps what it takes to check its checksum later.
function Walk:skip_checked(kind, length)
    local start = self:skip(kind, length)
    local header = {
        kind = kind, start = start, payload = start + length, stop = self.stop,
        captured = self.captured, index = self.count - 1, ip = self.ip, before = self.checked,
    }
    self.checked = header
    return header
end

function Walk:ipv4()
    local kind, bytes = kinds.Ipv4, self.bytes
    local at = self:header(kind, size.IPV4)
    local version, length = ipv4.version(bytes, at), 4 * ipv4.ihl(bytes, at)
    if version ~= 4 then
        self:halt(kind, "malformed", "has version %d", version)
    elseif length < size.IPV4 then
        self:halt(kind, "malformed", "needs %d bytes, the packet has %d", size.IPV4, length)
    elseif length > size.IPV4 then
        self:header(kind, length)
    end
    local declared, protocol = ipv4.len(bytes, at), ipv4.proto(bytes, at)
    -- Segmentation offload and BIG TCP leave the length to the frame.
    if declared ~= 0 or protocol ~= protocols.TCP then
        self:narrow(kind, declared, length)
    end
    self.ip, self.dscp = self:skip_checked(kind, length), ipv4["dsfield.dscp"](bytes, at)
    if length > size.IPV4 then
        self:option_tags(at + size.IPV4, false)
    end
    if ipv4["flags.mf"](bytes, at) + ipv4.frag_offset(bytes, at) > 0 then
        self.is_fragment = true
        return
    end
    return self:ip_payload(protocol)
end

local IS_EXTENSION = {
    [protocols.HOP_BY_HOP] = true, [protocols.DESTINATION] = true, [protocols.ROUTING] = true,
    [protocols.FRAGMENT] = true,
}

function Walk:ipv6()
    local kind, bytes = kinds.Ipv6, self.bytes
    local at = self:header(kind, size.IPV6)
    if ipv6.version(bytes, at) ~= 6 then
        self:halt(kind, "malformed", "has version %d", ipv6.version(bytes, at))
    end
    local declared, protocol = ipv6.plen(bytes, at), ipv6.nxt(bytes, at)
    local is_jumbo = protocol == protocols.HOP_BY_HOP and self:left() > size.IPV6 + 0xFFFF
    if declared ~= 0 or not (protocol == protocols.TCP or is_jumbo) then
        self:narrow(kind, size.IPV6 + declared, size.IPV6)
    end
    self.ip, self.dscp = self:skip_checked(kind, size.IPV6), ipv6["tclass.dscp"](bytes, at)
    while IS_EXTENSION[protocol] do
        at = self:header(kinds.Ipv6Extension, 8)
        local next_header, units, _, segments_left = bytes:byte(at + 1, at + 4)
        self:skip(kinds.Ipv6Extension, protocol == protocols.FRAGMENT and 8 or 8 + 8 * units)
        if protocol == protocols.FRAGMENT then
            self.is_fragment = true
            return
        elseif protocol == protocols.HOP_BY_HOP then
            self:option_tags(at + 2, true)
        elseif protocol == protocols.ROUTING and segments_left > 0 then
            self.ip.is_rerouted = true
        end
        protocol = next_header
    end
    return self:ip_payload(protocol)
end

function Walk:ip_payload(protocol)
    if protocol == protocols.UDP then
        return self:udp()
    elseif protocol == sinc.ip_protocol then
        self:enter("ip.proto", protocol)
        return self:sinc(codes.carrier.IP)
    elseif protocol == protocols.TCP then
        return self:tcp()
    elseif protocol == protocols.GRE then
        return self:gre()
    elseif protocol == protocols.IPV4 then
        return self:ipv4()
    elseif protocol == protocols.IPV6 then
        return self:ipv6()
    elseif protocol == protocols.MPLS then
        return self:mpls()
    elseif protocol == protocols.ETHERNET then
        return self:ethernet()
    elseif protocol == protocols.AUTHENTICATION then
        local kind = kinds.Authentication
        local at = self:header(kind, kind.size)
        self:skip(kind, math.max(4 * (ah.length(self.bytes, at) + 2), kind.size))
        return self:ip_payload(ah.next_header(self.bytes, at))
    end
    -- The packet that an ICMP error quotes is no message.
    self.is_closed = protocol == protocols.ICMP or protocol == protocols.ICMPV6
end

local TUNNELS = {
    [codes.port.ROCE] = "roce", [codes.port.VXLAN] = "vxlan", [codes.port.GPE] = "vxlan_gpe",
    [codes.port.GENEVE] = "geneve", [codes.port.LISP] = "lisp",
}

-- The name of the step for a UDP payload that its ports announce.
local function service(src, dst)
    if dst == sinc.udp_port then
        return "sinc_over_udp"
    elseif dst == ccm.notify_port then
        return "notification"
    elseif dst == int.report_port then
        return "report_by_port"
    elseif TUNNELS[dst] then
        return TUNNELS[dst]
    elseif src == sinc.udp_port and dst >= 1024 and dst ~= int.udp_port then
        return "sinc_over_udp"
    elseif dst == codes.port.MPLS then
        return "mpls"
    end
end

function Walk:udp()
    local bytes, ip_stop = self.bytes, self.stop
    local at = self:header(kinds.Udp, size.UDP)
    self:narrow(kinds.Udp, udp.length(bytes, at), size.UDP)
    self:skip_checked(kinds.Udp, size.UDP)
    return self:udp_payload(udp.srcport(bytes, at), udp.dstport(bytes, at), ip_stop)
end

-- Producers forget to lengthen UDP, so INT may run to `ip_stop`.
function Walk:udp_payload(src, dst, ip_stop, signal)
    self:enter("udp.port", dst, src)
    local step = service(src, dst)
    signal = signal or self:transport_signal(self.at, ip_stop, dst, step)
    if signal then
        local behind, code = self:signalled_int(signal, dst, ip_stop, true)
        if behind == "protocol" then
            self:hand_over("ip.proto", code)
            return self:ip_payload(code)
        elseif not behind then
            return
        end
        self:hand_over("udp.port", code, src)
        step = service(src, code)
    end
    if step then
        return self[step](self)
    end
    return self:report_by_structure()
end

function Walk:tcp()
    local bytes = self.bytes
    local at = self:header(kinds.Tcp, size.TCP)
    local length, src, dst = 4 * tcp.data_offset(bytes, at), tcp.srcport(bytes, at), tcp.dstport(bytes, at)
    if length < size.TCP then
        self:halt(kinds.Tcp, "malformed", "needs %d bytes, the packet has %d", size.TCP, length)
    end
    -- Where the profile does not put INT before the options, only a sound structure shows it there.
    local options = at + size.TCP
    local is_early = length > size.TCP
        and (int.before_tcp_options
            or int.by_structure and shims.is_sound(bytes, options, self:limit(), self.stop, "transport"))
        and self:transport_signal(options, self.stop, dst)
    self:skip_checked(kinds.Tcp, is_early and size.TCP or length)
    return self:tcp_payload(src, dst, nil, is_early and length - size.TCP)
end

-- `options` is the length of the TCP options, if they lie behind INT.
function Walk:tcp_payload(src, dst, signal, options)
    signal = signal or self:transport_signal(self.at, self.stop, dst)
    if not signal then
        return
    end
    self:enter("tcp.port", dst, src)
    local first = #self.layers + 1
    local finished, port = self:attempt(function()
        local behind, code = self:signalled_int(signal, dst, self.stop, false)
        return behind == "port" and code
    end)
    if options and not int.before_tcp_options and self.layers[first] then
        self:note("p4int.before_tcp_options", 0, 0, self.layers[first])
    end
    if not finished then
        self.resume_halt()
    elseif port then
        self.at = math.min(self.at + (options or 0), self.stop)
        self:hand_over("tcp.port", port, src)
    end
end
