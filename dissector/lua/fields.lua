-- Finds each field of a layer by its place in the field table, and adds it to the tree.

local element = require("element")
local layouts = require("layouts")
local message = require("message")
local profile = require("profile")
local registry = require("registry")

local band, floor, ceil, min = bit.band, math.floor, math.ceil, math.min
local proto_fields, is_little = registry.fields, profile.little_endian

local fields = {}

-- The fields that take a Lua number for a value.
local is_number = {}
for _, field in ipairs(require("field_table").fields) do
    is_number[field.name] = field.kind == "number" and not registry.is_wide[field.name]
end

local readers = {}

-- The function that reads these bits, and the place to give it.
local function reader(at, offset, width)
    local shift = offset % 8
    local key = shift * 64 + width
    readers[key] = readers[key] or layouts.bits(shift, width)
    return readers[key], at + (offset - shift) / 8
end

local function read_bits(bytes, at, offset, width)
    local read, start = reader(at, offset, width)
    return read(bytes, start)
end

local function add_bits(tree, walk, name, at, offset, width)
    if offset % 8 == 0 and width % 8 == 0 then
        return tree:add(proto_fields[name], walk.tvb(at + offset / 8, width / 8))
    end
    local first, high = floor(offset / 8), width > 32 and width - 32 or 0
    local range = walk.tvb(at + first, ceil((offset + width) / 8) - first)
    local value = read_bits(walk.bytes, at, offset + high, width - high)
    if registry.is_wide[name] then
        value = UInt64.new(value, high > 0 and read_bits(walk.bytes, at, offset, high) or 0)
    end
    tree:add(proto_fields[name], range, value)
end

local function holds(when, bytes, at, length)
    local value = when.stop <= length and when.read(bytes, at)
    return value and value >= when.least and value <= when.most
end

local function bits_at_end(layer)
    local bits = 0
    for _, entry in ipairs(layer.kind.entries) do
        bits = bits + (entry.place == "last" and band(layer.items, entry.mask) ~= 0 and entry.width or 0)
    end
    return bits
end

local function add_elements(tree, walk, layer, field)
    local operation, tvb, bytes = layer.operation, walk.tvb, walk.bytes
    local size = operation.size
    operation.read = operation.read or element.reader(operation, is_little)
    for at = layer.data, min(layer.stop, layer.captured) - size, size do
        tree:add(field, tvb(at, size), operation.read(bytes, at + 1))
    end
end

-- The fields behind a SINC header.
local function add_from_message(tree, walk, layer, entry)
    local place, data, operation = entry.place, layer.data, layer.operation
    local field, limit = proto_fields[entry.field], min(layer.stop, layer.captured)
    local start, stop
    if place == "gap" then
        start, stop = layer.payload, data
    elseif place == "data" then
        start, stop = data, layer.stop
    elseif not operation then
        return
    elseif place == "elements" and operation.has_elements then
        return add_elements(tree, walk, layer, field)
    elseif place == "chunk" and operation.has_chunk then
        start, stop = data + message.PARAMETERS, layer.stop
    elseif place == "parameter" and entry.operator == operation.operator and data + entry.stop <= limit then
        return add_bits(tree, walk, entry.field, data, entry.offset, entry.width)
    elseif place == "operand" and operation.operands and operation.operands[entry.field] then
        local range = operation.operands[entry.field]
        start, stop = data + range[1], data + range[2]
    end
    if start and start < stop and stop <= limit then
        local add = place == "operand" and is_little and tree.add_le or tree.add
        add(tree, field, walk.tvb(start, stop - start))
    end
end

-- The entries that are wanted, with those that say where they lie. It is kept with the demand.
local function selection(kind, wanted)
    local entries, is_moving = {}, false
    for index = #kind.entries, 1, -1 do
        local entry = kind.entries[index]
        if wanted[entry.field] or is_moving then
            table.insert(entries, 1, entry)
            is_moving = is_moving or entry.place == "item" or entry.place == "rest"
        end
    end
    wanted[kind] = entries
    return entries
end

-- If the walk will serve again, and all that is wanted is the values of numbers at fixed places, it
-- returns for each its field, its reader and its place.
local function find_and_add(tree, walk, layer, wanted)
    local entries = wanted.labels and layer.kind.entries or rawget(wanted, layer.kind) or selection(layer.kind, wanted)
    local at, bytes = layer.start, walk.bytes
    local length = min(layer.payload, layer.captured) - at
    local taken = 0 -- the bit behind the last field that moves what follows it
    local numbers = wanted.bare and walk.is_kept and {}
    for index = 1, #entries do
        local entry = entries[index]
        local place, name, offset, width = entry.place, entry.field, nil, entry.width
        if entry.when or place ~= "header" and place ~= "item" then
            numbers = false
        end
        if entry.when and not holds(entry.when, bytes, at, length)
            or entry.mask and band(layer.items, entry.mask) == 0 then
            offset = nil
        elseif place == "header" or place == "item" then
            offset = entry.offset or taken
            taken = offset + width
        elseif not wanted[name] then
            offset = nil
        elseif place == "last" then
            offset = 8 * length - width
        elseif place == "rest" then
            offset, width = taken, 8 * length - taken - bits_at_end(layer)
        elseif place == "detail" then
            tree:add(proto_fields[name], walk.tvb(min(at, #bytes), 0), layer.detail):set_generated()
        elseif layer.data then
            add_from_message(tree, walk, layer, entry)
        end
        if offset and wanted[name] and offset >= 0 and width > 0 and offset + width <= 8 * length then
            if wanted.bare and is_number[name] and width <= 32 then
                local read, start = reader(at, offset, width)
                tree:add(proto_fields[name], read(bytes, start))
                if numbers then
                    numbers[#numbers + 1] = { proto_fields[name], read, start }
                end
            else
                add_bits(tree, walk, name, at, offset, width)
                numbers = false
            end
        end
    end
    return numbers
end

function fields.add(tree, walk, layer, wanted)
    local numbers = wanted.bare and layer.numbers
    if not numbers then
        layer.numbers = find_and_add(tree, walk, layer, wanted) or nil
        return
    end
    for index = 1, #numbers do
        local number = numbers[index]
        tree:add(number[1], number[2](walk.bytes, number[3]))
    end
end

-- Notes each field that has another value than it must.
function fields.check(walk, layer)
    local checked, bytes = layer.kind.checked, walk.bytes
    for index = 1, #checked do
        local entry, at, limit = checked[index], layer.start, layer.payload
        if entry.operator then
            local applies = layer.data and layer.operation and layer.operation.operator == entry.operator
            at, limit = applies and layer.data, layer.stop
        end
        if at and at + entry.stop <= limit and at + entry.stop <= layer.captured
            and (not entry.when or holds(entry.when, bytes, at, limit - at)) then
            local found = entry.read(bytes, at)
            if found ~= entry.must_be then
                walk:note(entry.note, found, entry.must_be, layer)
            end
        end
    end
end

return fields
