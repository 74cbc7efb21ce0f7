-- The field table, made ready to read bytes with. All offsets count from 0.

local kinds = require("field_table").kinds

local floor = math.floor

local layouts = { kinds = kinds }

-- Returns a function that reads a run of at most 32 bits from the header that starts at `at`.
function layouts.bits(offset, width)
    local first, last = floor(offset / 8) + 1, math.ceil((offset + width) / 8)
    local below, range = floor(2 ^ (8 * last - offset - width)), floor(2 ^ width)
    local is_whole = width == 8 * (last - first + 1)
    if is_whole and width == 8 then
        return function(bytes, at) return (bytes:byte(at + first)) end
    elseif is_whole and width == 16 then
        return function(bytes, at)
            local high, low = bytes:byte(at + first, at + last)
            return high * 256 + low
        end
    elseif is_whole and width == 32 then
        return function(bytes, at)
            local a, b, c, d = bytes:byte(at + first, at + last)
            return ((a * 256 + b) * 256 + c) * 256 + d
        end
    elseif first == last then
        return function(bytes, at)
            local word = bytes:byte(at + first)
            return (word - word % below) / below % range
        end
    end
    return function(bytes, at)
        local word, b, c, d, e = bytes:byte(at + first, at + last)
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

-- The first entry of a kind of layer with this field.
function layouts.entry(kind, name)
    return kind.by_name[name] or error(kind.title .. " has no field " .. name)
end

-- Reads the field that chooses among `shapes`. A profile that leaves it out has only one shape.
function layouts.selector(kind, name, shapes)
    local entry, only = kind.by_name[name], next(shapes)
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

local ONES = { [0] = 0 }
for number = 1, 0xFF do
    ONES[number] = ONES[floor(number / 2)] + number % 2
end

function layouts.count_ones(number)
    local count = 0
    while number > 0 do
        local low = number % 0x100
        count, number = count + ONES[low], (number - low) / 0x100
    end
    return count
end

local function place(bits)
    bits.stop = math.ceil((bits.offset + bits.width) / 8)
    bits.read = bits.width <= 32 and layouts.bits(bits.offset, bits.width) or nil
end

-- A kind's `size` is the bytes of the fields that it always has.
local function prepare(kind)
    kind.size, kind.checked, kind.by_name = 0, {}, {}
    for _, entry in ipairs(kind.entries) do
        kind.by_name[entry.field] = kind.by_name[entry.field] or entry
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
