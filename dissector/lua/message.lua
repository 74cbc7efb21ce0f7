-- A SINC message: its header's values, where its data lies, and what is wrong with it.

local layouts = require("layouts")
local profile = require("profile")

local Sinc, unpack = layouts.kinds.Sinc, Struct.unpack

local message = {}

local HEADER, OFFSET = Sinc.size, profile.data_offset
local read = layouts.readers(Sinc, "sinc.")

-- The header is read in one call: a byte of flags, then the draft's six numbers.
local NUMBERS, DONE, LOOPBACK = ">I1", {}, {}
for _, name in ipairs({ "group", "sources", "source", "seq", "op", "offset" }) do
    NUMBERS = NUMBERS .. string.format("I%d", layouts.entry(Sinc, "sinc." .. name).width / 8)
end
for flags = 0, 255 do
    DONE[flags], LOOPBACK[flags] = read.done(string.char(flags), 0), read.loopback(string.char(flags), 0)
end

-- What `gf-sum` and `rs-encode` have before the chunk.
message.PARAMETERS = 0
for _, entry in ipairs(Sinc.entries) do
    if entry.place == "parameter" then
        message.PARAMETERS = math.max(message.PARAMETERS, entry.stop)
    end
end

-- Fills a table, which a walk that serves many frames uses again. Says whether all but the names of
-- the work and of its source is as it was.
local function fill(header, bytes, at)
    local flags, group, sources, source, seq, op, offset = unpack(NUMBERS, bytes, at + 1)
    header.group, header.source, header.seq = group, source, seq
    if flags == header.flags and op == header.op and offset == header.offset and sources == header.sources then
        return true
    end
    header.flags, header.done, header.loopback = flags, DONE[flags], LOOPBACK[flags]
    header.op, header.offset, header.sources = op, offset, sources
    return false
end

local function can_encode(bytes, data, chunks)
    local parities = read.parities(bytes, data)
    return parities >= 1 and chunks + parities <= 256 and read.index(bytes, data) < chunks + parities
end

local function fits(operation, length)
    if operation.length then
        return length == operation.length
    end
    return length > (operation.has_chunk and message.PARAMETERS or 0) and length % operation.size == 0
end

local function check_data(walk, layer, header)
    local operation, data = layer.operation, layer.data
    local length = layer.stop - data
    if not fits(operation, length) then
        walk:note("sinc.bad_data_length", length, 0, layer)
    elseif operation.batch and header.sources == 0 then
        walk:note("sinc.no_sources", 0, 0, layer)
    elseif operation.operator == "rs-encode" and data + message.PARAMETERS <= layer.captured
        and not can_encode(walk.bytes, data, header.sources) then
        walk:note("sinc.bad_parameters", 0, 0, layer)
    end
end

-- Gives a SINC layer its `operation`, the offset of its `data`, its notes, and the `header` that
-- switches act on: in a tunnel, the copy. Each is left out where the bytes do not give it.
-- Returns true if the layer has served a frame like this one, and found nothing wrong with it.
function message.read(walk, layer)
    local bytes, at = walk.bytes, layer.start
    if layer.stop - at < HEADER then
        return walk:note("sinc.short_header", layer.stop - at, HEADER, layer)
    elseif layer.captured - at < HEADER then
        return
    end
    local header = layer.header or {}
    if fill(header, bytes, at) and layer.is_clean then
        return true
    end
    local data = at + OFFSET.origin + header.offset * OFFSET.unit
    layer.header, layer.operation, layer.template = header, profile.operations[header.op], nil
    layer.data = data >= at + HEADER and data <= layer.stop and data
    if not layer.data then
        walk:note("sinc.bad_offset", header.offset, 0, layer)
    elseif layer.operation then
        check_data(walk, layer, header)
    else
        walk:note("sinc.unknown_op", header.op, 0, layer)
    end
    if layer.copy then
        local copy = {}
        fill(copy, bytes, layer.copy.start)
        -- A switch may change D and the Source ID of a copy, and nothing that names the work.
        if copy.group ~= header.group or copy.seq ~= header.seq or copy.op ~= header.op
            or copy.offset ~= header.offset then
            walk:note("sinc.copy_differs", 0, 0, layer)
        end
        layer.header = copy
    end
end

return message
