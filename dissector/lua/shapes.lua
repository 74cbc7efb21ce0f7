-- Saves the walk through the commonest frame: Ethernet, IPv4, UDP and SINC. Frames that agree in
-- every byte that steers the walk have the same layers, so one walk serves them all.

local layouts = require("layouts")
local size = require("walk.codes").size
local int = require("profile").int

local kinds, unpack = layouts.kinds, Struct.unpack

local shapes = {}

local MOST_SHAPES = 4096
local IP, UDP = size.ETHERNET, size.ETHERNET + size.IPV4
local HEADERS = UDP + size.UDP

-- The header, its kind, and the first and last field of each run of bytes that steers the walk.
local RUNS = {
    { 0, kinds.Ethernet, "eth.type", "eth.type" },
    { IP, kinds.Ipv4, "ip.version", "ip.len" },
    { IP, kinds.Ipv4, "ip.flags.mf", "ip.frag_offset" },
    { IP, kinds.Ipv4, "ip.proto", "ip.proto" },
    { UDP, kinds.Udp, "udp.srcport", "udp.length" },
}
local STEERING, position = "", 0
for _, run in ipairs(RUNS) do
    local start = run[1] + layouts.span(run[2], run[3])
    local stop = run[1] + layouts.entry(run[2], run[4]).stop
    STEERING, position = STEERING .. ("x"):rep(start - position) .. string.format("c%d", stop - start), stop
end

local known, count = {}, 0

function shapes.reset()
    known, count = {}, 0
end

local function key(bytes)
    local a, b, c, d, e = unpack(STEERING, bytes)
    return a .. b .. c .. d .. e
end

-- An earlier walk that holds for these bytes, made ready for them.
function shapes.recall(bytes, wire_length)
    if count == 0 or #bytes ~= wire_length or wire_length <= HEADERS then
        return
    end
    local walk = known[key(bytes)]
    if walk and walk.captured == wire_length then
        local layer = walk.last
        walk.bytes, walk.next, walk.wanted = bytes, 1, false
        layer.notes, layer.shortfall = false, false
        return walk
    end
end

function shapes.remember(walk, wire_length)
    local layer = walk.last
    -- Where a marker or the DSCP can signal INT, the payload steers the walk too.
    if layer and layer.kind == kinds.Sinc and layer.start == HEADERS and walk.count == 4
        and layer.table == "udp.port" and not walk.problem and walk.captured == wire_length
        and not int.probe_marker and not walk:has_int_dscp() then
        if count == MOST_SHAPES then
            shapes.reset()
        end
        known[key(walk.bytes)], count, walk.is_plain = walk, count + 1, true
    end
end

return shapes
