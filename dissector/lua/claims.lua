-- Our entries in Wireshark's dissector tables. Whatever an entry displaces is put back.
--
-- The code points of the preferences are held all the time. Any other is borrowed for the length
-- of one frame, once the walk has seen that something of ours lies behind it.

local claims = {}

local tables = setmetatable({}, {
    __index = function(known, name)
        known[name] = DissectorTable.get(name)
        return known[name]
    end,
})
claims.tables = tables

local held, borrowed = {}, nil
-- By table and code point: "ours", "free", "taken", or "overruled" by Decode As. A change of that
-- starts a new first pass, which clears this.
local states = {}

local function holder(name, code)
    local dissector = tables[name]:get_dissector(code)
    return dissector and tostring(dissector)
end

local function take(name, code, protocol)
    local claim = { table = name, code = code, protocol = protocol, displaced = tables[name]:get_dissector(code) }
    tables[name]:add(code, protocol)
    claim.holder = holder(name, code)
    return claim
end

local function give_back(claim)
    -- The user may since have given the code point to another protocol, with Decode As.
    if holder(claim.table, claim.code) ~= claim.holder then
        return
    elseif claim.displaced then
        tables[claim.table]:add(claim.code, claim.displaced)
    else
        tables[claim.table]:remove(claim.code, claim.protocol)
    end
end

function claims.reset()
    states = {}
end

-- Holds these code points, each a table, a number and a protocol, and no others.
function claims.hold(wanted)
    local is_same = #wanted == #held
    for index, claim in ipairs(held) do
        is_same = is_same and claim.code == wanted[index][2]
    end
    if is_same then
        return
    end
    for index = #held, 1, -1 do
        give_back(held[index])
    end
    held, states = {}, {}
    for index, claim in ipairs(wanted) do
        held[index] = take(claim[1], claim[2], claim[3])
    end
end

-- The claim by which `code` leads to one of our protocols. Without one, the user chose Decode As.
function claims.find(protocol, code)
    if borrowed and borrowed.code == code and rawequal(borrowed.protocol, protocol) then
        return borrowed
    end
    for _, claim in ipairs(held) do
        if claim.code == code and rawequal(claim.protocol, protocol) then
            return claim
        end
    end
end

local function state(name, code)
    local known = states[name] or {}
    if not known[code] then
        states[name] = known
        local current = holder(name, code)
        known[code] = current and "taken" or "free"
        for _, claim in ipairs(held) do
            if claim.table == name and claim.code == code then
                known[code] = current == claim.holder and "ours" or "overruled"
            end
        end
    end
    return known[code]
end

function claims.is_foreign(name, code)
    local found = state(name, code)
    return found == "taken" or found == "overruled"
end

function claims.return_borrowed()
    local claim = borrowed
    if claim then
        borrowed = nil
        give_back(claim)
    end
    return claim
end

-- Sees to it that Wireshark calls us at a layer's code point, or at its two ports, of which it
-- tries the lower first. Returns "held" or "borrowed"; or nothing, if the user has given one of
-- ours to another protocol.
function claims.lead_to(layer, protocol)
    local name, low, high = layer.table, layer.code, layer.other or layer.code
    if low > high then
        low, high = high, low
    end
    local at_low, at_high = state(name, low), state(name, high)
    if at_low == "overruled" or at_high == "overruled" then
        return
    elseif at_low ~= "ours" and (at_low ~= "free" or at_high ~= "ours") then
        borrowed = take(name, low > 0 and low or high, protocol)
        return "borrowed"
    end
    return "held"
end

return claims
