-- The elements of a SINC message as text, spelt as `sinckit decode` spells them.

local floor, format, huge = math.floor, string.format, math.huge

local element = {}

local function is_same_single(text, value)
    return Struct.unpack("f", Struct.pack("f", tonumber(text))) == value
end

local function is_same_double(text, value)
    return tonumber(text) == value
end

-- The fewest significant digits that read back as `value`, and the power of ten of the first.
local function shortest(value, is_same)
    local function split(text)
        local first, rest, power = text:match("^(%d)%D?(%d*)e(.+)$")
        return first .. rest, tonumber(power)
    end
    for count = 1, 17 do
        local digits, power = split(format("%." .. count - 1 .. "e", value))
        local scale = "e" .. power - count + 1
        -- The digit above may serve too: at a tie, which printf rounds to even, and at a power of
        -- two, where the next value below is nearer than the next above.
        local last = tonumber(digits:sub(-1))
        local above = last < 9 and digits:sub(1, -2) .. last + 1
        local fits = is_same(digits .. scale, value)
        if above and is_same(above .. scale, value) then
            local exact = split(format("%.60e", value))
            if not fits or exact:find("^" .. digits .. "50*$") then
                return above, power
            end
        end
        if fits or count == 17 then
            return digits, power
        end
    end
end

local function float_text(value, is_same)
    if value ~= value then
        return "NaN"
    end
    local sign = (value < 0 or 1 / value < 0) and "-" or ""
    value = math.abs(value)
    if value == huge then
        return sign .. "inf"
    elseif value == floor(value) and value < 2 ^ 24 then
        return format("%s%d.0", sign, value)
    end
    local digits, power = shortest(value, is_same)
    if power < -4 or power >= 16 then
        return sign .. digits:sub(1, 1) .. (#digits > 1 and "." .. digits:sub(2) or "") .. "e" .. power
    elseif power < 0 then
        return sign .. "0." .. ("0"):rep(-power - 1) .. digits
    end
    digits = digits .. ("0"):rep(power + 2 - #digits)
    return sign .. digits:sub(1, power + 1) .. "." .. digits:sub(power + 2)
end

-- A 16-bit float, which `Struct` cannot read.
local function half(bits, fraction_bits)
    local fractions, exponents = 2 ^ fraction_bits, 2 ^ (15 - fraction_bits)
    local fraction, exponent = bits % fractions, floor(bits / fractions) % exponents
    local value
    if exponent == exponents - 1 then
        value = fraction == 0 and huge or 0 / 0
    else
        local significand = exponent == 0 and 2 * fraction or fractions + fraction
        value = significand * 2 ^ (exponent - (exponents / 2 - 1) - fraction_bits)
    end
    return (bits >= 0x8000 and "-" or ""), value
end

-- Returns a function from bytes and a position, counted from 1, to the text of the element there.
function element.reader(operation, little_endian)
    local order, unpack = little_endian and "<" or ">", Struct.unpack
    local fraction_bits, size = operation.fraction_bits, operation.size
    if not fraction_bits and size == 8 then
        local layout = order .. (operation.signed and "e" or "E")
        return function(bytes, at) return tostring((unpack(layout, bytes, at))) end
    elseif not fraction_bits then
        local layout = order .. (operation.signed and "i" or "I") .. size
        return function(bytes, at) return format("%d", (unpack(layout, bytes, at))) end
    elseif size == 2 then
        return function(bytes, at)
            local sign, value = half(unpack(order .. "I2", bytes, at), fraction_bits)
            return (value == value and sign or "") .. float_text(value, is_same_single)
        end
    end
    local layout = order .. (size == 4 and "f" or "d")
    local is_same = size == 4 and is_same_single or is_same_double
    return function(bytes, at) return float_text(unpack(layout, bytes, at), is_same) end
end

return element
