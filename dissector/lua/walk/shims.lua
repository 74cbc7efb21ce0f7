-- Reads an INT shim with the start of its header, and tells INT by its structure. The captured
-- bytes run from `at` to `limit`, and the packet ended at `stop`.

local layouts = require("layouts")

local kinds, band, count_ones, floor = layouts.kinds, bit.band, layouts.count_ones, math.floor

local MD, DESTINATION, MX, SHIM = 1, 2, 3, kinds.IntShimGre.size

local shims = { DESTINATION = DESTINATION, MX = MX, SIZE = SHIM }

-- `reserved` has the instruction bits without a meaning, and `double` those that take two words.
local function format(header, hop, reserved, double, is_old)
    return {
        header = header, hop = hop, reserved = reserved, is_old = is_old,
        read = layouts.readers(header, "p4int."),
        words = function(bitmap) return count_ones(bitmap) + count_ones(band(bitmap, double)) end,
    }
end

local Md = format(kinds.IntMd, kinds.IntHop, 0x007E, 0x0E00, false)
local Mx = format(kinds.IntMx, kinds.IntHop, 0x007F, 0x0E00, false)
local V1 = format(kinds.IntV1, kinds.IntHopV1, 0x00FE, 0x0200, true)
local V05 = format(kinds.IntV05, kinds.IntHopV05, 0x00FF, 0, true)
shims.Md, shims.Mx, shims.V1, shims.V05 = Md, Mx, V1, V05

local function format_of(bytes, at, int_type)
    local version = Md.read.version(bytes, at)
    if version == 2 then
        return int_type == MX and Md.read.hop_ml(bytes, at) == 0 and Mx or Md
    elseif version == 0 and V05.read.instruction_count(bytes, at) ~= 0 then
        return V05
    -- ONOS leaves the version of a 1.0 header zero.
    elseif version == 1 or version == 0 and V1.read.hop_ml(bytes, at) ~= 0 then
        return V1
    end
end

local function layout(kind)
    return { kind = kind, read = layouts.readers(kind, "p4int.shim.") }
end

-- By the header that the shim follows.
local NEW = {
    transport = layout(kinds.IntShim), gre = layout(kinds.IntShimGre),
    gpe = layout(kinds.IntShimGpe), geneve = layout(kinds.IntShimGeneve),
}
local OLD = { transport = layout(kinds.IntShimV1), gpe = layout(kinds.IntShimGpeV1) }
local new_type = NEW.transport.read.type

-- Nothing, unless the type, and the version if it was captured, are those of some INT.
function shims.read(bytes, at, limit, host)
    if limit - at < SHIM then
        return
    end
    local is_old = host ~= "geneve" and new_type(bytes, at) == 0
    local shim = (is_old and OLD or NEW)[host]
    local int_type = shim and shim.read.type(bytes, at)
    if int_type ~= MD and int_type ~= MX and int_type ~= DESTINATION then
        return
    end
    local found
    if int_type ~= DESTINATION and limit - at >= SHIM + 4 then
        found = format_of(bytes, at + SHIM, int_type)
        if not found or host ~= "geneve" and found.is_old ~= is_old then
            return
        end
    end
    return {
        kind = shim.kind, read = shim.read, start = at, type = int_type, format = found,
        length = 4 * shim.read.length(bytes, at) + (is_old and 0 or SHIM),
        has_tail = shim == OLD.transport and found == V05,
    }
end

-- Of the `words` behind a 0.5 header: those of the stack, those of a hop, and whether a tail is
-- among the others. Host INT has a sequence number there, and in its reports no tail.
function shims.split_v05(shim, bytes, words)
    local at = shim.start + SHIM
    local count, total = V05.read.instruction_count(bytes, at), V05.read.total_hops(bytes, at)
    local is_host_int = shim.type == MX
    local has_tail = shim.has_tail and words > 0 and not (is_host_int and words == count * total + 1)
    local stack = math.max(words - (has_tail and 1 or 0) - (is_host_int and 1 or 0), 0)
    -- Some producers write items of eight bytes, which only the total shows.
    local is_wider = total > 0 and stack % total == 0 and stack >= count * total
        and stack <= 2 * count * total
    return stack, is_wider and floor(stack / total) or count, has_tail
end

-- A shim and a header whose reserved bits are zero and whose lengths agree with each other.
function shims.is_sound(bytes, at, limit, stop, host)
    local shim = shims.read(bytes, at, limit, host)
    local found = shim and shim.format
    local fixed = found and SHIM + found.header.size
    if not found or limit - at < fixed or shim.length < fixed or shim.length > stop - at then
        return false
    end
    local read, header = found.read, at + SHIM
    local words, bitmap = floor((shim.length - fixed) / 4), read.bitmap(bytes, header)
    local has_domain = not found.is_old and read.ds_instruction(bytes, header) ~= 0
    -- Only a shim's first reserved run counts: some producers keep the DSCP in the second.
    if bitmap == 0 or band(bitmap, found.reserved) ~= 0
        or shim.read.reserved(bytes, at) ~= 0 or read.reserved(bytes, header) ~= 0
        or shim.kind == kinds.IntShim and shim.read.npt(bytes, at) == 3
        or has_domain and read.domain(bytes, header) == 0 then
        return false
    end
    local bits = count_ones(bitmap)
    if found == Mx then
        return has_domain or words % found.words(bitmap) == 0
    elseif found == V05 then
        local stack, hop_words, has_tail = shims.split_v05(shim, bytes, words)
        local total = read.total_hops(bytes, header)
        return read.instruction_count(bytes, header) == bits and total <= read.max_hops(bytes, header)
            and stack == total * hop_words and (has_tail == shim.has_tail or shim.type == MX)
    end
    local hop_words = read.hop_ml(bytes, header)
    return not (found == V1 and shim.type == MX) and hop_words >= bits
        and (has_domain or hop_words <= 2 * bits and words % hop_words == 0)
end

return shims
