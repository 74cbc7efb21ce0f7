-- The state of one walk through a frame. The other files here add a method for each header, and
-- each follows its namesake in the `wire` crate step by step.
--
-- A header that cannot be read ends the walk with `halt`, which only `attempt` catches.
-- A step reads `bytes` only by its methods `byte` and `sub`, for `shapes` may have put a stand-in there.

local MOST_LAYERS = 512
local HALT = {}

local Walk = {}
Walk.__index = Walk

function Walk.new(bytes, captured, wire_length)
    return setmetatable({
        bytes = bytes,
        captured = captured, -- inside a report, only as far as that goes
        wire_length = wire_length,
        at = 0,
        stop = wire_length > captured and wire_length or captured, -- of the enclosing layer
        count = 0, -- of all layers, also those that are not kept
        layers = {}, -- ours
        last = false, -- of those
        ip = false, -- the innermost IP header
        checked = false, -- the innermost header with a checksum; each links to the one `before`
        dscp = false,
        is_closed = false, -- whether nothing behind the end of the walk can be ours
        -- The dissector table and the code points that lead Wireshark to the offset `entry_at`.
        entry_at = -1, entry_table = false, entry_code = false, entry_other = false,
        quoting = false, -- whether it is inside a report's packet
        problem = false,
    }, Walk)
end

-- The walk goes on behind an impossible length. `problem` is the first thing that was wrong.
function Walk:bad_length(kind, declared, present)
    self.problem = self.problem or {
        kind = kind, at = self.at, cause = "malformed", is_length = true,
        text = string.format("gives a length of %d bytes, the packet has %d", declared, present),
    }
end

-- `cause` is "malformed", "deep", or "cut" if only the capture is to blame.
function Walk:halt(kind, cause, text, ...)
    self.halted = { kind = kind, at = self.at, cause = cause, text = string.format(text, ...) }
    error(HALT)
end

-- Returns whether the step ran to its end, and what it returned.
function Walk:attempt(step, a, b)
    local finished, result = pcall(step, self, a, b)
    if not finished and result ~= HALT then
        error(result, 0)
    end
    return finished, result
end

-- Halts again, after an attempt that failed.
function Walk.resume_halt()
    error(HALT)
end

function Walk:left()
    return self.stop - self.at
end

-- Where the captured part of the enclosing layer ends.
function Walk:limit()
    return self.stop < self.captured and self.stop or self.captured
end

-- Makes sure of the next `needed` bytes, and returns where they start.
function Walk:header(kind, needed)
    local at = self.at
    if at + needed > self.stop then
        self:halt(kind, "malformed", "needs %d bytes, the packet has %d", needed, self.stop - at)
    elseif at + needed > self.captured then
        self:halt(kind, "cut", "needs %d bytes, the capture kept %d", needed,
            math.max(self.captured - at, 0))
    end
    return at
end

-- Steps over a header that Wireshark shows by itself, and returns where it starts.
function Walk:skip(kind, length)
    local at, count = self.at, self.count
    if at + length > self.stop or at + length > self.captured then
        self:header(kind, length)
    elseif count == MOST_LAYERS then
        self:halt(kind, "deep", "lies behind too many headers")
    end
    self.at, self.count = at + length, count + 1
    return at
end

-- Makes a layer of ours, whether or not its bytes are there.
function Walk:push(kind, length, detail, items)
    local at, count = self.at, self.count
    if count == MOST_LAYERS then
        self:halt(kind, "deep", "lies behind too many headers")
    end
    local layer = {
        kind = kind, index = count, detail = detail, items = items or 0,
        start = at, payload = at + length, stop = self.stop, captured = self.captured,
        quoted = self.quoting,
    }
    if at == self.entry_at then
        layer.table, layer.code, layer.other = self.entry_table, self.entry_code, self.entry_other
    end
    self.at, self.count, self.last = at + length, count + 1, layer
    self.layers[#self.layers + 1] = layer
    return layer
end

-- Makes the next bytes a layer of ours, and returns where they start.
function Walk:take(kind, length, detail, items)
    local at = self:header(kind, length)
    self:push(kind, length, detail, items)
    return at
end

function Walk:take_rest(kind)
    if self.stop > self.at then
        self:take(kind, self.stop - self.at)
    end
end

-- Walks the next `length` bytes, which must be there on the wire, and goes on behind them.
function Walk:within(length, step, a, b)
    local stop, behind = self.stop, self.at + length
    self.stop = behind
    local result = step(self, a, b)
    self.at, self.stop = behind, stop
    return result
end

-- Narrows the enclosing layer to what a length field declares.
function Walk:narrow(kind, declared, least)
    local present = self.stop - self.at
    if declared >= least and declared <= present then
        self.stop = self.at + declared
    else
        self:bad_length(kind, declared, present)
    end
end

-- Notes something of a layer, by default of the last. The old list stays as it is, for `shapes`.
function Walk:note(id, found, expected, layer)
    layer = layer or self.last
    local notes = {}
    for index, note in ipairs(layer.notes or {}) do
        notes[index] = note
    end
    notes[#notes + 1] = { id = id, found = found or 0, expected = expected or 0 }
    layer.notes, self.has_new_notes = notes, true
end

-- Says by which table, and which one or two code points, Wireshark gets to where the walk is.
function Walk:enter(table, code, other)
    self.entry_at, self.entry_table, self.entry_code, self.entry_other = self.at, table, code, other
end

-- Says that Wireshark is to go on from here, once it has been shown our last layer.
function Walk:hand_over(table, code, other)
    self.last.behind = {
        table = table, code = code, other = other, start = self.at, stop = self:limit(),
        quoted = self.quoting,
    }
end

return Walk
