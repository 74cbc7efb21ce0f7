-- Takes a frame through Wireshark.
--
-- An Ethernet frame is walked whole before Wireshark looks at it, so that what is ours is decided
-- as `sinckit decode` decides it. Each part is then shown when Wireshark calls us at its offset.
-- Parts that no call leads to, such as IP options, are shown before the next one, or at the end.
-- On any other link, and where the walk did not get to, a call only claims the bytes, and they are
-- shown at the end.

local claims = require("claims")
local demand = require("demand")
local dialects = require("dialects")
local onward = require("onward")
local protocols = require("registry").protocols
local shapes = require("shapes")
local size = require("walk.codes").size

local frames = {}

-- Lua allows about 200 nested calls through C, and each hand-over takes several.
local MOST_NESTED = 12
local MOST_SUMMARIES = 6
local INCOMPLETE = " [never completed]"
local PLAIN_HEADERS = size.ETHERNET + size.IPV4 + size.UDP
local COLUMN = { sinc = "SINC", ccm = "CCM", p4int = "INT", p4report = "Report" }

local IS_MESSAGE = {}
for _, dialect in ipairs(dialects) do
    IS_MESSAGE[dialect.kinds.Sinc], IS_MESSAGE[dialect.kinds.CcmNotification] = true, true
end

local sole = not dialects[2] and dialects[1]
local current -- the walk that is being shown
local claimed -- the walk from a call that `current` did not foresee

local function over_ethernet(walk)
    return walk:ethernet()
end

local function over_other_link(walk)
    return walk:other_link()
end

local function walk_by(dialect, step, pinfo, bytes, captured, wire_length)
    local walk = dialect.Walk.new(bytes, captured, wire_length)
    walk.is_finished = walk:attempt(step, pinfo)
    if not walk.is_finished then
        walk.problem = walk.problem or walk.halted
    end
    if walk.last or walk.problem then
        walk.parts, walk.next, walk.nested, walk.show_part = dialect.parts.of(walk), 1, 0, dialect.parts.show
    end
    return walk
end

local function start(tvb, step, pinfo)
    local bytes = tvb:raw()
    local walk = walk_by(sole or dialects.choose(tvb, step, pinfo), step, pinfo, bytes, #bytes, tvb:reported_len())
    walk.tvb = tvb
    return walk
end

-- A plain frame is the commonest: Ethernet, IPv4, UDP and SINC, with nothing else and nothing missing.
local function walk_frame(bytes, captured, wire_length)
    local walk = walk_by(sole, over_ethernet, nil, bytes, captured, wire_length)
    local layer = walk.last
    walk.is_plain = layer and layer.kind == sole.kinds.Sinc and layer.start == PLAIN_HEADERS and walk.count == 4
        and layer.table == "udp.port" and not walk.problem and captured == wire_length
    return walk
end

local function has_parts(walk)
    return walk.parts and walk.parts[1]
end

-- With one profile, an earlier frame's walk may serve. Among several, the messages decide as well.
local function start_or_recall(tvb)
    local bytes, wire_length = tvb:raw(), tvb:reported_len()
    local walk = shapes.recall(bytes, wire_length)
    if walk then
        walk.next, walk.nested, walk.show_until, walk.wanted = 1, 0, false, false
    else
        walk = walk_frame(bytes, #bytes, wire_length)
        if has_parts(walk) then
            shapes.learn(bytes, wire_length, walk_frame)
        end
    end
    walk.tvb = tvb
    return walk
end

-- Makes sure that Wireshark will call us for the next part that it can lead to.
local function prepare(walk)
    local parts = walk.parts
    for index = walk.next, #parts do
        local layer = parts[index][1]
        if layer.table then
            if layer.way ~= "held" then
                layer.way = claims.lead_to(layer, protocols[layer.kind.protocol])
            end
            if not layer.way then
                for later = #parts, index, -1 do
                    parts[later] = nil
                end
                walk.is_spoilt = true
            end
            return
        end
    end
end

local function hand_over(walk, behind, pinfo, tree)
    local following = walk.parts[walk.next]
    if following and following[1].start == behind.start or walk.nested == MOST_NESTED then
        return
    end
    local limit = walk.show_until
    walk.nested, walk.show_until = walk.nested + 1, behind.stop
    if not behind.other then
        prepare(walk)
    end
    onward.dissect(walk.tvb, behind, pinfo, tree)
    claims.return_borrowed()
    walk.nested, walk.show_until = walk.nested - 1, limit
end

-- Shows the parts that are left. Wireshark has already gone past those before number `from`.
local function show(walk, from, pinfo, tree)
    if not walk.wanted then
        walk.is_visited = pinfo.visited
        walk.wanted = demand.of(tree, walk.is_visited)
    end
    while true do
        local index = walk.next
        local part = walk.parts[index]
        if not part or walk.show_until and part[1].start >= walk.show_until then
            return
        end
        walk.next = index + 1
        walk.show_part(walk, part, pinfo, tree, walk.wanted)
        local behind = part[#part].behind
        if behind and index >= from then
            hand_over(walk, behind, pinfo, tree)
        end
    end
end

-- A message ends a frame, so it takes the Info column; before any other packet we only put a word.
local function fill_columns(walk, pinfo)
    local text, protocol, last
    for index = 1, #walk.parts do
        local part = walk.parts[index]
        last = part[#part]
        if part.summary and (index <= MOST_SUMMARIES or index == #walk.parts) then
            text = text and text .. " | " .. part.summary or part.summary
        end
        if last.kind.protocol ~= "ccm" and protocol ~= "p4report" then
            protocol = last.kind.protocol
        end
    end
    local is_message = IS_MESSAGE[last.kind]
    if is_message and protocol ~= "p4report" then
        protocol = last.kind.protocol
    end
    local columns = pinfo.cols
    if protocol then
        columns.protocol = COLUMN[protocol]
    end
    if last.shortfall then
        text = text .. INCOMPLETE
    end
    if is_message then
        columns.info = text
    elseif text then
        columns.info:prepend(text .. " | ")
    end
end

-- The same for a frame whose one part is a SINC message, at our own port.
local function show_plain(walk, pinfo, tree)
    local part, is_visited = walk.parts[1], pinfo.visited
    walk.next, walk.is_visited = 2, is_visited
    walk.show_part(walk, part, pinfo, tree, demand.of(tree, is_visited))
    if part.summary then
        local columns = pinfo.cols
        columns.protocol = COLUMN.sinc
        columns.info = walk.last.shortfall and part.summary .. INCOMPLETE or part.summary
    end
end

local function finish(walk, pinfo, tree)
    for _ = 1, MOST_NESTED do
        current = walk
        if walk and has_parts(walk) then
            if walk.parts[walk.next] then
                walk.show_until = nil -- an exception may have cut a hand-over short
                show(walk, walk.next, pinfo, tree)
            end
            if not walk.wanted.bare then
                fill_columns(walk, pinfo)
            end
        end
        walk, claimed = claimed, nil
        if not walk then
            return
        end
    end
end

-- The number of the part at an offset, if it is still to be shown.
local function part_at(walk, offset)
    for index = walk.next or 1, walk.parts and #walk.parts or 0 do
        if walk.parts[index][1].start == offset then
            return index
        end
    end
end

-- Wireshark asks this heuristic before it dissects an Ethernet header. It never says yes.
function frames.before(tvb)
    if not current and tvb:offset() == 0 then
        current = sole and start_or_recall(tvb) or start(tvb, over_ethernet)
        if current.parts then
            prepare(current)
        end
    end
    return false
end

function frames.after(tvb, pinfo, tree)
    if current and current.is_plain and current.last.way == "held" and current.next > 1 then
        current = nil
        return
    end
    claims.return_borrowed()
    local walk = current
    if not walk then
        walk = start(tvb, over_other_link)
        local is_confirmed = claimed and part_at(walk, claimed.tvb:offset())
        claimed = not is_confirmed and not walk.is_closed and claimed or nil
        -- Short of an IP header, nothing proves that we took the link for what it is.
        walk = (is_confirmed or walk.ip) and walk
    end
    -- Whatever happens, the next frame must not find this one's walk.
    local finished, problem = pcall(finish, walk, pinfo, tree)
    current, claimed = nil, nil
    if not finished then
        error(problem, 0)
    end
end

-- Shows the part that the walk found at this place, if there is one of this protocol.
function frames.show_expected(protocol, tvb, pinfo, tree)
    if current and current.is_plain and current.last.way == "held" and protocol == "sinc" then
        show_plain(current, pinfo, tree)
        return true
    end
    local index = current and part_at(current, tvb:offset() - (current.base or 0))
    if not index or current.parts[index][1].kind.protocol ~= protocol then
        return false
    end
    claims.return_borrowed()
    show(current, index, pinfo, tree)
    return true
end

-- Whether the walk has already judged these bytes not to be ours.
function frames.has_declined(tvb)
    if not current then
        return false
    end
    local offset = tvb:offset() - (current.base or 0)
    if current.is_fragment then
        -- A reassembled datagram lies in a buffer of its own, with no headers before it.
        return offset >= current.at
    end
    return current.problem or current.is_closed or offset <= current.at
end

-- Claims the bytes if `step` finds a part at their start.
function frames.claim(tvb, pinfo, step)
    local walk = start(tvb, step, pinfo)
    if has_parts(walk) and walk.parts[1][1].start == 0 then
        walk.base, claimed = tvb:offset(), walk
        return true
    end
    return false
end

return frames
