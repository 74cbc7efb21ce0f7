-- The field table, made ready to read bytes with. All offsets count from 0.

local kinds = require("field_table").kinds

local byte, floor = string.byte, math.floor

local layouts = { kinds = kinds }

-- Returns a function that reads a run of at most 32 bits from the header that starts at `at`.
function layouts.bits(offset, width)
    local first, last = floor(offset / 8) + 1, math.ceil((offset + width) / 8)
    local below, range = floor(2 ^ (8 * last - offset - width)), floor(2 ^ width)
    local is_whole = width == 8 * (last - first + 1)
    if is_whole and width == 8 then
        return function(bytes, at) return (byte(bytes, at + first)) end
    elseif is_whole and width == 16 then
        return function(bytes, at)
            local high, low = byte(bytes, at + first, at + last)
            return high * 256 + low
        end
    elseif is_whole and width == 32 then
        return function(bytes, at)
            local a, b, c, d = byte(bytes, at + first, at + last)
            return ((a * 256 + b) * 256 + c) * 256 + d
        end
    elseif first == last then
        return function(bytes, at)
            local word = byte(bytes, at + first)
            return (word - word % below) / below % range
        end
    end
    return function(bytes, at)
        local word, b, c, d, e = byte(bytes, at + first, at + last)
        word = word * 256 + b
        if c then word = word * 256 + c end
        if d then word = word * 256 + d end
        if e then word = word * 256 + e end
        if is_whole then
            return word
        end
        return (word - word % below) / below % range
    end
end

local function find(kind, name)
    for _, entry in ipairs(kind.entries) do
        if entry.field == name then
            return entry
        end
    end
end

-- The first entry of a kind of layer with this field.
function layouts.entry(kind, name)
    return find(kind, name) or error(kind.title .. " has no field " .. name)
end

-- Reads the field that chooses among `shapes`. A profile that leaves it out has only one shape.
function layouts.selector(kind, name, shapes)
    local entry, only = find(kind, name), next(shapes)
    return entry and entry.read or function() return only end
end

-- Readers for the fields of a kind of layer, by their names behind `prefix`.
function layouts.readers(kind, prefix)
    return setmetatable({}, {
        __index = function(readers, name)
            readers[name] = layouts.entry(kind, prefix .. name).read
            return readers[name]
        end,
    })
end

-- The bytes that a field touches: where they start, and where they end.
function layouts.span(kind, name)
    local entry = layouts.entry(kind, name)
    return floor(entry.offset / 8), entry.stop
end

function layouts.count_ones(number)
    local count = 0
    while number > 0 do
        count, number = count + number % 2, floor(number / 2)
    end
    return count
end

local function place(bits)
    bits.stop = math.ceil((bits.offset + bits.width) / 8)
    bits.read = bits.width <= 32 and layouts.bits(bits.offset, bits.width) or nil
end

-- A kind's `size` is the bytes of the fields that it always has.
local function prepare(kind)
    kind.size, kind.checked = 0, {}
    for _, entry in ipairs(kind.entries) do
        if entry.offset then
            place(entry)
        end
        if entry.when then
            place(entry.when)
        elseif entry.place == "header" then
            kind.size = math.max(kind.size, entry.stop)
        end
        if entry.must_be then
            kind.checked[#kind.checked + 1] = entry
        end
    end
end

for _, kind in pairs(kinds) do
    prepare(kind)
end
for _, kind in ipairs(require("field_table").hop_layouts) do
    prepare(kind)
end

return layouts
