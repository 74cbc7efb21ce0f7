-- A part is a run of our layers that stands under one heading in the tree, such as an INT shim
-- with its header and hops. This cuts a walk into parts, and shows one.

local checksums = require("checksums")
local exchanges = require("exchanges")
local fields = require("fields")
local layouts = require("layouts")
local message = require("message")
local profile = require("profile")
local registry = require("registry")
local summary = require("summary")

local kinds, format, min, floor = layouts.kinds, string.format, math.min, math.floor
local Sinc, proto_fields, experts = kinds.Sinc, registry.fields, registry.experts

local parts = {}

-- For each kind, one of the same name with no fields.
local EMPTY = {}
for _, kind in pairs(kinds) do
    EMPTY[kind] = { protocol = kind.protocol, title = kind.title, entries = {}, checked = {} }
end

local function joins(layer, last)
    return last and last.index + 1 == layer.index and last.kind.protocol == layer.kind.protocol
        and not last.behind and last.kind ~= kinds.SincCopy and last.kind ~= kinds.CcmTag
end

-- What stopped the walk is shown on our layer at that place, or on an empty one. Wireshark tells of
-- its own headers by itself.
local function place_problem(walk, problem)
    local kind, last = problem.kind, walk.last
    if not kind.ours or problem.cause == "deep" then
        return
    end
    for _, layer in ipairs(walk.layers) do
        if layer.kind == kind and layer.start == problem.at then
            layer.problem = problem
            return
        end
    end
    local start = problem.at
    local is_entry = start == walk.entry_at
    local empty = {
        kind = EMPTY[kind] or EMPTY[kinds.IntHopCustom],
        index = walk.count, problem = problem, start = start, payload = start, captured = walk.captured,
        table = is_entry and walk.entry_table or nil, code = walk.entry_code, other = walk.entry_other,
    }
    if not last or last.start <= start then
        walk.layers[#walk.layers + 1] = empty
    end
end

function parts.of(walk)
    local problem = walk.problem
    if problem then
        place_problem(walk, problem)
    end
    if walk.halted and walk.halted ~= problem and not walk.is_finished then
        place_problem(walk, walk.halted)
    end
    local list, layers, part = {}, walk.layers, nil
    for index = 1, #layers do
        local layer = layers[index]
        if part and joins(layer, layers[index - 1]) then
            part[#part + 1] = layer
        else
            part = { layer, summary = false }
            list[#list + 1] = part
        end
    end
    return list
end

local function duration(seconds)
    local nanoseconds = floor(math.abs(seconds) * 1e9 + 0.5)
    local sign = seconds < 0 and -1 or 1
    return NSTime.new(sign * floor(nanoseconds / 1e9), sign * (nanoseconds % 1000000000))
end

local function add_links(tree, walk, layer, wanted)
    if not (wanted["sinc.request_in"] or wanted["sinc.response_time"] or wanted["sinc.repeat_of"]
        or wanted["sinc.result_in"]) then
        return
    end
    local number, range = walk.number, nil
    local function add(name, value)
        if value and wanted[name] then
            range = range or walk.tvb(layer.start, 0)
            tree:add(proto_fields[name], range, value):set_generated()
        end
    end
    local request, seconds = exchanges.request(number)
    add("sinc.request_in", request)
    add("sinc.response_time", seconds and wanted["sinc.response_time"] and duration(seconds))
    add("sinc.repeat_of", exchanges.original(number))
    add("sinc.result_in", layer.header.done == 0 and exchanges.result(number))
end

-- Only a plugin of several profiles has these fields.
local function add_dialect(tree, walk, part, wanted)
    local range, name, last = walk.tvb(0, 0), part[1].kind.protocol .. ".profile", part[#part]
    if wanted[name] then
        tree:add(proto_fields[name], range, profile.name):set_generated()
    end
    if last.operation and wanted["sinc.operation"] then
        tree:add(proto_fields["sinc.operation"], range, last.operation.name):set_generated()
    end
end

local function add_experts(tree, layer)
    for _, note in ipairs(layer.notes or {}) do
        local text = registry.templates[note.id]:gsub("{(%a+)}", function(name) return format("%d", note[name]) end)
        tree:add_proto_expert_info(experts[note.id], text)
    end
    local problem = layer.problem
    if problem then
        tree:add_proto_expert_info(experts[layer.kind.protocol .. "." .. problem.cause],
            format("the %s at byte %d %s", problem.kind.title, problem.at, problem.text))
    end
end

-- The bytes from `start` to `stop`, as far as they were captured.
local function span(walk, start, stop)
    local captured = #walk.bytes
    start = min(start, captured)
    return walk.tvb(start, math.max(min(stop, captured) - start, 0))
end

local function heading(walk, layer)
    if not layer.hop then
        return (layer.kind.title:gsub("^%l", string.upper))
    end
    local node = summary.node(walk, layer)
    return format("Hop %d%s", layer.hop, node and ": node " .. node or "")
end

local function build(walk, part, tree, wanted)
    local first, last = part[1], part[#part]
    local stop = last.kind == Sinc and min(last.stop, last.captured) or last.payload
    local protocol = registry.protocols[first.kind.protocol]
    local root = wanted.bare and tree or tree:add(protocol, span(walk, first.start, stop))
    if wanted.labels then
        root:append_text(", " .. (part.summary or heading(walk, first)))
    end
    if proto_fields["sinc.profile"] then
        add_dialect(root, walk, part, wanted)
    end
    local has_headings = wanted.labels and #part > 1 and first.kind.protocol:find("^p4")
    for index = 1, #part do
        local layer = part[index]
        local item = root
        if has_headings then
            item = root:add(span(walk, layer.start, layer.payload), heading(walk, layer))
        end
        if wanted.any then
            fields.add(item, walk, layer, wanted)
        end
        if layer.is_tracked then
            add_links(item, walk, layer, wanted)
        end
        if layer.notes or layer.problem then
            add_experts(item, layer)
        end
        if layer.shortfall then
            item:add_proto_expert_info(experts["sinc.incomplete"], layer.shortfall)
        end
    end
end

local function track(walk, layer, pinfo)
    layer.is_tracked, layer.shortfall, walk.number = true, false, pinfo.number
    if not walk.is_visited then
        return exchanges.record(pinfo, walk.number, layer.header, layer.operation)
    end
    local came, due = exchanges.shortfall(walk.number)
    layer.shortfall = came and format("the batch never completed: %d of %d sources came", came, due)
end

local function read_message(walk, layer, pinfo, wanted)
    if not message.read(walk, layer) then
        fields.check(walk, layer)
        layer.is_clean = not (layer.notes or layer.copy) and layer.operation and not layer.operation.has_chunk
    end
    -- A report's copy of a request is no second request.
    if layer.header and not layer.quoted and not wanted.unlinked then
        track(walk, layer, pinfo)
    end
end

function parts.show(walk, part, pinfo, tree, wanted)
    local is_needed = wanted.any
    if wanted.checksums and part[1] == walk.layers[1] then
        checksums.check(walk)
    end
    for index = 1, #part do
        local layer = part[index]
        if layer.kind == Sinc then
            read_message(walk, layer, pinfo, wanted)
        elseif not layer.is_clean then
            fields.check(walk, layer)
        end
        is_needed = is_needed or layer.notes or layer.problem or layer.shortfall
    end
    part.summary = not wanted.bare and summary.of(walk, part)
    if is_needed then
        build(walk, part, tree, wanted)
    end
end

return parts
