-- Saves the walk through a frame that is shaped like an earlier one.
--
-- A walk depends only on a frame's two lengths and on the bytes that it reads, so it serves every
-- frame that agrees in those. A stencil says where they lie, and holds the walks by their values.

local Sinc = require("layouts").kinds.Sinc
local fields = require("fields")

local pack, unpack, format = Struct.pack, Struct.unpack, string.format

local shapes = {}

local MOST_LAYERS = 32768 -- in all the walks that are kept
local MOST_STENCILS = 6 -- for frames of one length
local MOST_READ = 256 -- bytes under a stencil

-- Learning a shape costs about three walks, which is lost if no such frame comes again. So it must be
-- earned: slowly by the frames that were walked, and faster by those that were spared it.
local PRICE, WALKED, SPARED = 64, 1, 16
local MOST_CREDIT = 256 * PRICE

local by_length, layers_kept, credit = {}, 0, MOST_CREDIT

function shapes.reset()
    by_length, layers_kept, credit = {}, 0, MOST_CREDIT
end

-- A stand-in for `bytes`, and the list of the positions that are read from it. It is no string, so a
-- read that it would not see is an error.
local function spy_on(bytes)
    local positions, is_listed = {}, {}
    local function noting(read)
        return function(_, first, last)
            for at = first, math.min(last or first, #bytes) do
                positions[#positions + 1], is_listed[at] = not is_listed[at] and at or nil, true
            end
            return read(bytes, first, last)
        end
    end
    return { byte = noting(string.byte), sub = noting(string.sub) }, positions
end

-- For `Struct`: the layout that picks the runs of these positions, and the one that joins them.
local function layouts_of(positions)
    table.sort(positions)
    local pick, join, first, done = "", "", nil, 0
    for index, at in ipairs(positions) do
        first = first or at
        if positions[index + 1] ~= at + 1 then
            local gap, run = first - done - 1, format("c%d", at - first + 1)
            pick, join = pick .. (gap > 0 and format("x%d", gap) or "") .. run, join .. run
            first, done = nil, at
        end
    end
    return pick, join
end

local function stencil_for(length, positions)
    local pick, join = layouts_of(positions)
    local stencils = by_length[length] or {}
    by_length[length] = stencils
    for _, stencil in ipairs(stencils) do
        if stencil.pick == pick then
            return stencil
        end
    end
    local stencil = { pick = pick, join = join, walks = {} }
    stencils[math.min(#stencils + 1, MOST_STENCILS)] = stencil
    return stencil
end

local function key(stencil, bytes)
    return pack(stencil.join, unpack(stencil.pick, bytes))
end

-- An earlier walk that holds for these bytes, with only the notes that hold for them too.
function shapes.recall(bytes, wire_length)
    local stencils = by_length[#bytes]
    for index = 1, stencils and #stencils or 0 do
        local walk = stencils[index].walks[key(stencils[index], bytes)]
        if walk and walk.wire_length == wire_length and not walk.is_spoilt then
            if walk.has_new_notes then
                for _, layer in ipairs(walk.layers) do
                    layer.notes = layer.lasting_notes
                end
                walk.has_new_notes = false
            end
            walk.bytes, credit = bytes, credit + SPARED
            return walk
        end
    end
end

-- Called for a frame of ours that had to be walked. `walk_again` does so with the stand-in.
function shapes.learn(bytes, wire_length, walk_again)
    credit = math.min(credit + WALKED, MOST_CREDIT)
    if credit < PRICE then
        return
    end
    credit = credit - PRICE
    local spy, positions = spy_on(bytes)
    local walk = walk_again(spy, #bytes, wire_length)
    for _, layer in ipairs(walk.layers) do
        layer.lasting_notes = layer.notes
        -- The fields with only one right value become part of the shape. A message has its own short cut.
        if layer.kind ~= Sinc then
            fields.check(walk, layer)
            layer.is_clean = layer.notes == layer.lasting_notes
        end
    end
    if #positions > MOST_READ then
        return
    elseif layers_kept > MOST_LAYERS then
        by_length, layers_kept = {}, 0
    end
    local stencil = stencil_for(#bytes, positions)
    stencil.walks[key(stencil, bytes)], walk.is_kept, layers_kept = walk, true, layers_kept + walk.count
end

return shapes
