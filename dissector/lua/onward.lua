-- Hands what lies behind one of our headers to Wireshark's own dissectors.
--
-- An exception that such a dissector throws can jump over Lua's stack, and a few dozen of those stop
-- every script. `DissectorTable:try` and `try_heuristics` let many through, so they are not used.

local claims = require("claims")
local BRIDGED = require("walk.codes").ether.BRIDGED

local onward = {}

local data, ip, ethernet = Dissector.get("data"), Dissector.get("ip"), Dissector.get("eth_withoutfcs")

-- TCP gives its dissectors a structure that a script cannot pass on, and some crash without it. These
-- ports' dissectors do without: FTP, SSH, SMTP, DNS, HTTP, BGP, TLS, MQTT, SIP, Redis and memcached.
local IS_SAFE_OVER_TCP = {}
for _, port in ipairs({ 21, 22, 25, 53, 80, 3128, 8080, 179, 443, 1883, 5060, 6379, 11211 }) do
    IS_SAFE_OVER_TCP[port] = true
end

local function registered(name, code)
    return (name ~= "tcp.port" or IS_SAFE_OVER_TCP[code]) and claims.is_foreign(name, code)
        and claims.tables[name]:get_dissector(code)
end

local function choose(behind)
    local name, code, other = behind.table, behind.code, behind.other
    if name == "ip" then
        return ip
    elseif name == "ethertype" and code == BRIDGED then
        return ethernet
    elseif other then
        return registered(name, math.min(code, other)) or registered(name, math.max(code, other))
    end
    return code and registered(name, code)
end

-- Up to Wireshark 4.2, `Dissector:call` lets some through too: those for a message that the capture
-- or a segment cuts short. We stop calling well before the calls that never returned fill the stack.
local MOST_UNRETURNED = _VERSION <= "Lua 5.2" and 30 or math.huge
local unreturned = 0

-- Returns how many bytes the dissector took.
function onward.call(dissector, tvb, pinfo, tree)
    if unreturned >= MOST_UNRETURNED then
        return data:call(tvb, pinfo, tree)
    end
    unreturned = unreturned + 1
    -- Wireshark shows a malformed packet in the tree, and may then raise it as an error of ours too.
    local finished, length = pcall(dissector.call, dissector, tvb, pinfo, tree)
    unreturned = unreturned - 1
    return finished and length or tvb:len()
end

-- A dissector that may ask for more segments does so, and throws nothing. It gets none: the stream
-- has INT in it.
local function call_over_tcp(dissector, tvb, pinfo, tree)
    local allowed = pinfo.can_desegment
    pinfo.can_desegment, pinfo.desegment_len = 2, 0
    onward.call(dissector, tvb, pinfo, tree)
    local rest = pinfo.desegment_len ~= 0 and pinfo.desegment_offset
    pinfo.can_desegment, pinfo.desegment_len, pinfo.desegment_offset = allowed, 0, 0
    if rest and rest < tvb:len() then
        data:call(tvb(rest):tvb(), pinfo, tree)
    end
end

local can_mark = true

local function mark(pinfo)
    pinfo.in_error_pkt = true
end

-- As in an ICMP error, a quoted packet is no part of a conversation, and may be cut short. Only newer
-- versions let a script say so. Returns whether there is a mark to take back.
local function mark_quoted(pinfo)
    if pinfo.in_error_pkt then
        return false
    end
    can_mark = pcall(mark, pinfo)
    return can_mark
end

function onward.dissect(frame, behind, pinfo, tree)
    if behind.start >= behind.stop then
        return
    elseif behind.other then
        pinfo.src_port, pinfo.dst_port = behind.other, behind.code
    end
    local is_marked = behind.quoted and can_mark and mark_quoted(pinfo)
    local call = behind.table == "tcp.port" and call_over_tcp or onward.call
    behind.dissector = behind.dissector or choose(behind) or data
    call(behind.dissector, frame(behind.start, behind.stop - behind.start):tvb(), pinfo, tree)
    if is_marked then
        pinfo.in_error_pkt = false
    end
end

return onward
