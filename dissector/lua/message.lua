-- A SINC message: its header's values, where its data lies, and what is wrong with it.

local layouts = require("layouts")
local profile = require("profile")

local Sinc = layouts.kinds.Sinc

local message = {}

local HEADER, OFFSET = Sinc.size, profile.data_offset
local read = layouts.readers(Sinc, "sinc.")
local done, loopback, group, sources, source, seq, op, offset =
    read.done, read.loopback, read.group, read.sources, read.source, read.seq, read.op, read.offset

-- What `gf-sum` and `rs-encode` have before the chunk.
message.PARAMETERS = 0
for _, entry in ipairs(Sinc.entries) do
    if entry.place == "parameter" then
        message.PARAMETERS = math.max(message.PARAMETERS, entry.stop)
    end
end

local function header_at(bytes, at)
    return {
        done = done(bytes, at), loopback = loopback(bytes, at), group = group(bytes, at),
        sources = sources(bytes, at), source = source(bytes, at), seq = seq(bytes, at), op = op(bytes, at),
    }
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
function message.read(walk, layer)
    local bytes, at = walk.bytes, layer.start
    if layer.stop - at < HEADER then
        return walk:note("sinc.short_header", layer.stop - at, HEADER, layer)
    elseif layer.captured - at < HEADER then
        return
    end
    local header, field = header_at(bytes, at), offset(bytes, at)
    local data = at + OFFSET.origin + field * OFFSET.unit
    layer.header, layer.operation = header, profile.operations[header.op]
    if data < at + HEADER or data > layer.stop then
        walk:note("sinc.bad_offset", field, 0, layer)
    elseif layer.operation then
        layer.data = data
        check_data(walk, layer, header)
    else
        layer.data = data
        walk:note("sinc.unknown_op", header.op, 0, layer)
    end
    if layer.copy then
        local copy = header_at(bytes, layer.copy.start)
        -- A switch may change D and the Source ID of a copy, and nothing that names the work.
        if copy.group ~= header.group or copy.seq ~= header.seq or copy.op ~= header.op
            or offset(bytes, layer.copy.start) ~= field then
            walk:note("sinc.copy_differs", 0, 0, layer)
        end
        layer.header = copy
    end
end

return message
