-- INT 2.1, 1.0 and 0.5: how it is signalled, its headers and its stack.

local Walk = require("walk.cursor")
local codes = require("walk.codes")
local hop_layouts = require("field_table").hop_layouts
local layouts = require("layouts")
local shims = require("walk.shims")
local int = require("profile").int

local kinds, signals, band, floor = layouts.kinds, codes.signal, bit.band, math.floor
local Md, Mx, V05, SHIM = shims.Md, shims.Mx, shims.V05, shims.SIZE

local tail = layouts.readers(kinds.IntTail, "p4int.tail.")
local NODE_ID = layouts.entry(kinds.IntHopUnknown, "p4int.hop.node_id").mask

-- Where the walk did not start at the IP header, the DSCP is not known.
function Walk:has_int_dscp()
    local mask = int.dscp_mask
    return self.dscp and mask ~= 0 and band(self.dscp, mask) == band(int.dscp, mask)
end

-- `is_taken` says that the ports announce something else, so that only sound INT counts.
function Walk:transport_signal(at, stop, dst, is_taken)
    local bytes, marker = self.bytes, int.probe_marker
    local limit = stop < self.captured and stop or self.captured
    if marker and limit - at >= #marker and bytes:sub(at + 1, at + #marker) == marker then
        return signals.PROBE
    elseif is_taken then
        return self:has_int_dscp() and shims.is_sound(bytes, at, limit, stop, "transport") and signals.DSCP
    elseif not shims.read(bytes, at, limit, "transport") then
        return false
    end
    return dst == int.udp_port and signals.PORT or self:has_int_dscp() and signals.DSCP
        or int.by_structure and shims.is_sound(bytes, at, limit, stop, "transport") and signals.STRUCTURE
end

function Walk:tunnel_signal(host, is_announced)
    if is_announced then
        return shims.read(self.bytes, self.at, self:limit(), host) and signals.TUNNEL
    end
    return int.by_structure and shims.is_sound(self.bytes, self.at, self:limit(), self.stop, host)
        and signals.STRUCTURE
end

-- Returns what follows: "port" and a destination port, "protocol" and its number, or nothing.
function Walk:signalled_int(signal, dst, ip_stop, is_udp)
    local bytes, first = self.bytes, #self.layers + 1
    local declared, implied = codes.size.UDP + self:left(), codes.size.UDP + ip_stop - self.at
    self.stop = ip_stop
    if signal == signals.PROBE then
        self:take(kinds.IntProbe, kinds.IntProbe.size)
        if self:has_int_dscp() then
            self:note("p4int.two_signals")
        end
    end
    local finished, shim = self:attempt(Walk.int, "transport", signal)
    if declared ~= implied and self.layers[first] then
        self:note("p4int.stale_udp_length", declared, implied, self.layers[first])
    end
    if not finished then
        self.resume_halt()
    elseif not shim then
        return self.layers[first] and self:hand_over()
    elseif shim.kind == kinds.IntShim then
        local npt = shim.read.npt(bytes, shim.start)
        if npt == 2 then
            return "protocol", shim.read.proto(bytes, shim.start)
        elseif npt == 3 then
            return self:hand_over()
        end
        return "port", npt == 1 and shim.read.port(bytes, shim.start) or dst
    elseif self.last.kind ~= kinds.IntTail then
        return "port", dst
    end
    local protocol, port = tail.proto(bytes, self.last.start), tail.port(bytes, self.last.start)
    -- Host INT puts a UDP header of its own before the packet's.
    if is_udp and (protocol ~= codes.ip.UDP or shim.type == shims.MX and port ~= dst) then
        return "protocol", protocol
    end
    return "port", port
end

local function profile_layout(hop_words, bitmap)
    for _, kind in ipairs(hop_layouts) do
        if kind.words == hop_words and (kind.bitmap or bitmap) == bitmap then
            return kind
        end
    end
end

-- `stack.source_only` is what the last hop has more; nil where the domain is unknown.
local function hops(walk, stack)
    local bitmap, hop_words = stack.bitmap, stack.hop_words
    local words, asked = floor(walk:left() / 4), stack.format.words(bitmap)
    local kind, items = profile_layout(hop_words, bitmap), bitmap
    if kind then
        walk:note("p4int.profile_layout", hop_words, asked)
    elseif hop_words == asked or hop_words > asked and stack.has_domain_words then
        kind = stack.format.hop
    else
        walk:note("p4int.unknown_layout", hop_words, asked)
        kind, items = kinds.IntHopUnknown, band(bitmap, NODE_ID)
    end
    local source_only = stack.source_only or 0
    local pushed = math.max(words - source_only, 0)
    local count = hop_words > 0 and floor(pushed / hop_words) or 0
    local is_whole = count * hop_words + source_only == words
    if not is_whole and words > 0 and stack.source_only then
        walk:note("p4int.bad_stack", pushed, hop_words)
    end
    for hop = 1, count do
        walk:take(kind, 4 * (hop_words + (hop == count and is_whole and source_only or 0)), nil, items)
        walk.last.hop = count - hop + 1
    end
    walk:take_rest(kinds.IntData)
end

local function mx_metadata(walk, stack)
    local words = floor(walk:left() / 4)
    stack.hop_words = Mx.words(stack.bitmap)
    if words > 0 and not stack.has_domain_words then
        walk:note("p4int.metadata_in_mx", words)
        if stack.hop_words > 0 and words % stack.hop_words == 0 then
            return hops(walk, stack)
        end
    end
    walk:take_rest(kinds.IntInserted)
end

local function stack_v05(walk, stack, shim, is_delimited)
    local bytes, at, read = walk.bytes, shim.start + SHIM, V05.read
    local count, total = read.instruction_count(bytes, at), read.total_hops(bytes, at)
    if count ~= V05.words(stack.bitmap) then
        walk:note("p4int.bad_instruction_count", count, V05.words(stack.bitmap))
    end
    local words, hop_words, has_tail = shims.split_v05(shim, bytes, floor(walk:left() / 4))
    if shim.type == shims.MX then
        walk:note("p4int.host_int")
    end
    if total > read.max_hops(bytes, at) or words ~= total * hop_words then
        walk:note("p4int.bad_hop_count")
    end
    stack.hop_words = hop_words
    walk:within(4 * words, hops, stack)
    local tail_length = has_tail and is_delimited and kinds.IntTail.size or 0
    walk:within(walk:left() - tail_length, Walk.take_rest, kinds.IntData)
    walk:take_rest(kinds.IntTail)
end

local function source_only_words(domain, instruction)
    local words = 0
    for position, length in pairs(domain) do
        words = words + (band(instruction, bit.rshift(0x8000, position)) ~= 0 and length or 0)
    end
    return words
end

-- `is_delimited` says that the shim's length is possible.
local function contents(walk, shim, is_delimited)
    local bytes, format = walk.bytes, shim.format
    if not format then
        if shim.type ~= shims.DESTINATION then
            walk:header(kinds.IntMd, 4)
        end
        return walk:take_rest(kinds.IntData)
    end
    local at, read = walk:take(format.header, format.header.size), format.read
    local bitmap, domain, instruction = read.bitmap(bytes, at), 0, 0
    if not format.is_old then
        domain, instruction = read.domain(bytes, at), read.ds_instruction(bytes, at)
    end
    if band(bitmap, format.reserved) ~= 0 or domain == 0 and instruction ~= 0 then
        walk:note("p4int.reserved_instruction")
    end
    local stack = { format = format, bitmap = bitmap, has_domain_words = instruction ~= 0, source_only = 0 }
    if format == Mx then
        return mx_metadata(walk, stack)
    elseif format == V05 then
        return stack_v05(walk, stack, shim, is_delimited)
    elseif format == Md and shim.type == shims.MX then
        walk:note("p4int.md_as_mx")
    end
    if read.e(bytes, at) == 1 and read.remaining_hops(bytes, at) > 0 then
        walk:note("p4int.bad_hop_count")
    end
    if instruction ~= 0 and domain ~= 0 then
        stack.source_only = int.domains[domain] and source_only_words(int.domains[domain], instruction)
        if not stack.source_only then
            walk:note("p4int.unknown_domain", domain)
        end
    end
    stack.hop_words = read.hop_ml(bytes, at)
    return hops(walk, stack)
end

-- A shim and all that it counts. Returns the shim, unless there is no telling where that ends.
function Walk:int(host, signal)
    local present = self:left()
    local shim = shims.read(self.bytes, self:header(kinds.IntShim, SHIM), self:limit(), host)
    if not shim then
        return
    end
    self:take(shim.kind, SHIM, signal)
    if signal == signals.STRUCTURE then
        self:note("p4int.by_structure")
    end
    local npt = shim.kind == kinds.IntShim and shim.read.npt(self.bytes, shim.start)
    if npt == 3 or npt and signal ~= signals.STRUCTURE and (npt ~= 0) ~= (signal == signals.PORT) then
        self:note("p4int.bad_npt", npt)
    end
    local fixed = SHIM + (shim.format and shim.format.header.size or 0)
    local length = math.min(math.max(shim.length, fixed), present)
    if length ~= shim.length then
        self:note("p4int.bad_length", shim.length, length)
    end
    self:within(length - SHIM, contents, shim, length == shim.length)
    return length == shim.length and shim or nil
end
