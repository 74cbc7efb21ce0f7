-- The ways by which Wireshark calls us: code points, Decode As and heuristics.

local claims = require("claims")
local codes = require("walk.codes")
local dialects = require("dialects")
local frames = require("frames")
local onward = require("onward")
local packets = require("walk.packets")
local profile = require("profile")
local protocols = require("registry").protocols

local entrances = {}

local TCP_PORTS, UDP_PORTS = 2, 3 -- values of pinfo.port_type
local GPE_FLAGS = 0x0C
local COPY = require("layouts").kinds.SincCopy.size

-- A step of whichever profile's walk it is given.
local function method(name)
    return function(walk) return walk[name](walk) end
end

local function by_udp(walk, pinfo, signal)
    return walk:udp_payload(pinfo.src_port, pinfo.dst_port, walk.stop, signal)
end

local function by_tcp(walk, pinfo, signal)
    return walk:tcp_payload(pinfo.src_port, pinfo.dst_port, signal)
end

local function by_ip(walk)
    return walk:sinc(codes.carrier.IP)
end

-- The first step of a walk from a code point of the preferences.
local HELD = {
    ["udp.port"] = by_udp,
    ["ip.proto"] = by_ip,
    ["ethertype"] = function(walk, pinfo) return walk:ether_type(pinfo.match_uint) end,
    ["mpls.label"] = method("sinc_over_mpls"),
    ["gre.proto"] = function(walk, pinfo) return walk:gre_payload(pinfo.match_uint, pinfo.match_uint) end,
    ["vxlan.next_proto"] = function(walk, pinfo)
        return walk:gpe_payload(pinfo.match_uint, GPE_FLAGS, pinfo.match_uint)
    end,
}

local function is_port(pinfo, port_type)
    local code = pinfo.match_uint
    return pinfo.port_type == port_type and (code == pinfo.dst_port or code == pinfo.src_port)
end

-- The same for Decode As. Wireshark does not say which table it used, so the code point must.
local CHOSEN = {
    sinc = function(walk, pinfo)
        if is_port(pinfo, UDP_PORTS) then
            return walk:sinc_over_udp()
        elseif pinfo.match_uint <= 0xFF then
            return by_ip(walk)
        end
        -- Under an MPLS label, an IP header follows the copy.
        local is_label = packets.ip_type(walk.bytes, COPY, walk.captured)
        return (is_label and walk.sinc_over_mpls or walk.sinc_over_ethernet)(walk)
    end,
    ccm = function(walk, pinfo)
        return (is_port(pinfo, UDP_PORTS) and walk.notification or walk.ethernet_tag)(walk)
    end,
    p4int = function(walk, pinfo)
        return (is_port(pinfo, TCP_PORTS) and by_tcp or by_udp)(walk, pinfo, codes.signal.PORT)
    end,
    p4report = method("report_by_port"),
}

-- Returns 0 for bytes that are not ours, which lets Wireshark try others.
local function dissect(name, tvb, pinfo, tree)
    local code = pinfo.match_uint
    local claim = claims.find(protocols[name], code)
    if not claim then
        return not frames.claim(tvb, pinfo, CHOSEN[name]) and 0 or nil
    end
    local is_held = claims.return_borrowed() ~= claim
    if is_held and not frames.has_declined(tvb) and frames.claim(tvb, pinfo, HELD[claim.table]) then
        return
    end
    return claim.displaced and onward.call(claim.displaced, tvb, pinfo, tree) or 0
end

local function heuristic(name, step)
    return function(tvb, pinfo, tree)
        return frames.show_expected(name, tvb, pinfo, tree)
            or profile.int.by_structure and not frames.has_declined(tvb) and frames.claim(tvb, pinfo, step)
    end
end

local function int_heuristic(step)
    return heuristic("p4int", function(walk, pinfo)
        local signal = walk:transport_signal(0, walk.stop, pinfo.dst_port)
        return signal and step(walk, pinfo, signal)
    end)
end

function entrances.open()
    for name, protocol in pairs(protocols) do
        function protocol.dissector(tvb, pinfo, tree)
            if not frames.show_expected(name, tvb, pinfo, tree) then
                return dissect(name, tvb, pinfo, tree)
            end
        end
    end
    claims.tables["tcp.port"]:add_for_decode_as(protocols.p4int)
    protocols.p4int:register_heuristic("udp", int_heuristic(by_udp))
    protocols.p4int:register_heuristic("tcp", int_heuristic(by_tcp))
    protocols.p4report:register_heuristic("udp", heuristic("p4report", method("report_by_structure")))
    protocols.sinc:register_heuristic("infiniband.payload", function(tvb, pinfo, tree)
        return frames.show_expected("sinc", tvb, pinfo, tree)
    end)

    local whole = require("registry").whole
    whole.dissector = frames.after
    whole:register_heuristic("eth", frames.before)
    register_postdissector(whole)
end

local function code_points(sinc, ccm, int)
    return {
        { "udp.port", int.udp_port, protocols.p4int },
        { "udp.port", int.report_port, protocols.p4report },
        { "udp.port", ccm.notify_port, protocols.ccm },
        { "udp.port", sinc.udp_port, protocols.sinc },
        { "ip.proto", sinc.ip_protocol, protocols.sinc },
        { "ethertype", ccm.ether_type, protocols.ccm },
        { "ethertype", sinc.ether_type, protocols.sinc },
        { "mpls.label", sinc.mpls_label, protocols.sinc },
        { "gre.proto", int.gre_protocol, protocols.p4int },
        { "vxlan.next_proto", int.gpe_protocol, protocols.p4int },
        sinc.mpls_label_back and { "mpls.label", sinc.mpls_label_back, protocols.sinc },
    }
end

-- Follows the code points in the profiles, which the preferences change.
function entrances.hold_code_points()
    local wanted, is_listed = {}, {}
    for index = #dialects, 1, -1 do
        local own = dialects[index].profile
        for _, claim in ipairs(code_points(own.sinc, own.ccm, own.int)) do
            local key = string.format("%s %d %s", claim[1], claim[2], claim[3].name)
            wanted[#wanted + 1], is_listed[key] = not is_listed[key] and claim or nil, true
        end
    end
    claims.hold(wanted)
end

return entrances
