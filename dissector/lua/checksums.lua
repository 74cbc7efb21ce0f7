-- The checksums of the headers around ours. Producers of INT often leave them wrong.

local codes = require("walk.codes")
local layouts = require("layouts")

local kinds, byte, band, bxor, rshift = layouts.kinds, string.byte, bit.band, bit.bxor, bit.rshift
local Ipv4, Udp, Tcp = kinds.Ipv4, kinds.Udp, kinds.Tcp

local checksums = {}

-- The ones' complement sum, in which 0xFFFF comes out as 0.
local function sum(bytes, start, stop)
    local total = 0
    for at = start + 1, stop, 8 do
        local a, b, c, d, e, f, g, h = byte(bytes, at, at + 7 < stop and at + 7 or stop)
        total = total + (a + (c or 0) + (e or 0) + (g or 0)) * 256 + (b or 0) + (d or 0) + (f or 0) + (h or 0)
    end
    return total % 0xFFFF
end

local ADDRESSES = {
    [Ipv4] = { layouts.span(Ipv4, "ip.src"), layouts.entry(Ipv4, "ip.dst").stop },
    [kinds.Ipv6] = { layouts.span(kinds.Ipv6, "ipv6.src"), layouts.entry(kinds.Ipv6, "ipv6.dst").stop },
}
local STORED = { [Udp] = layouts.entry(Udp, "udp.checksum").read, [Tcp] = layouts.entry(Tcp, "tcp.checksum").read }

-- INT 0.5 need not update the checksum, and a UDP header that INT adds has none.
local function is_excused(walk, header, stored)
    for _, layer in ipairs(walk.layers) do
        local distance = layer.index - header.index
        if (distance == 1 or distance == 2)
            and (layer.kind == kinds.IntV05 and layer.start <= header.payload + 4
                or layer.kind == kinds.IntShim and header.kind == Udp and stored == 0) then
            return true
        end
    end
end

local function is_wrong_segment(walk, header)
    local bytes, ip = walk.bytes, header.ip
    -- Behind an impossible length there is no telling what a checksum covers.
    if not ip or header.stop > header.captured or walk.problem and walk.problem.is_length then
        return false
    end
    local stored, is_udp = STORED[header.kind](bytes, header.start), header.kind == Udp
    if stored == 0 and is_udp then
        return ip.kind ~= Ipv4 and not is_excused(walk, header, stored)
    end
    local addresses = ADDRESSES[ip.kind]
    local pseudo = sum(bytes, ip.start + addresses[1], ip.start + addresses[2])
        + (is_udp and codes.ip.UDP or codes.ip.TCP) + header.stop - header.start
    -- A host that leaves the checksum to its NIC sums only the pseudo-header.
    local is_offloaded = stored ~= 0 and (pseudo - stored) % 0xFFFF == 0
    return not is_offloaded and not ip.is_rerouted
        and (pseudo + sum(bytes, header.start, header.stop)) % 0xFFFF ~= 0
        and not is_excused(walk, header, stored)
end

local CRC = {}
for index = 0, 255 do
    local value = index
    for _ = 1, 8 do
        value = bxor(rshift(value, 1), band(value, 1) == 1 and 0xEDB88320 or 0)
    end
    CRC[index] = value
end

-- What routers may change counts as all ones.
local VARIANT = {
    [Ipv4] = { "ip.dsfield.dscp", "ip.dsfield.ecn", "ip.ttl", "ip.checksum", length = "ip.len" },
    [kinds.Ipv6] = { "ipv6.tclass.dscp", "ipv6.tclass.ecn", "ipv6.flow", "ipv6.hlim", length = "ipv6.plen" },
}
local CONGESTION_BYTE = layouts.span(kinds.Bth, "roce.fecn")

-- Writes a field of a header that is held as an array of bytes; without a value, all ones.
local function set(header, kind, name, value)
    local entry = layouts.entry(kind, name)
    for position = entry.offset + entry.width - 1, entry.offset, -1 do
        local index, mask = math.floor(position / 8) + 1, rshift(0x80, position % 8)
        local is_one = not value or value % 2 == 1
        header[index] = band(header[index], 0xFF - mask) + (is_one and mask or 0)
        value = value and math.floor(value / 2)
    end
end

local function is_wrong_icrc(walk, covered)
    local bytes, ip, own = walk.bytes, covered.ip, covered.before
    if not ip or own.kind ~= Udp then
        return false
    end
    local first = own
    while first.before and first.before.kind == Udp and first.before.ip == ip do
        first = first.before
    end
    local crc = -1
    local function add(values)
        for _, value in ipairs(values) do
            crc = bxor(rshift(crc, 8), CRC[band(bxor(crc, value), 0xFF)])
        end
    end
    local function slice(start, stop)
        local values = {}
        for at = start + 1, stop do
            values[at - start] = byte(bytes, at)
        end
        return values
    end
    local network, datagram = slice(ip.start, first.start), slice(own.start, own.payload)
    local transport, variant = slice(covered.start, covered.stop), VARIANT[ip.kind]
    for _, name in ipairs(variant) do
        set(network, ip.kind, name)
    end
    set(datagram, Udp, "udp.checksum")
    transport[CONGESTION_BYTE + 1] = 0xFF
    -- The sender computed it before any INT was put in, and the sink takes that out again.
    local inserted = covered.start - first.payload
    if inserted > 0 then
        set(network, ip.kind, variant.length, layouts.entry(ip.kind, variant.length).read(bytes, ip.start) - inserted)
        set(datagram, Udp, "udp.dstport", codes.port.ROCE)
        set(datagram, Udp, "udp.length", #datagram + #transport + kinds.Icrc.size)
    end
    add({ 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF })
    add(network)
    add(datagram)
    add(transport)
    return bit.bnot(crc) % 2 ^ 32 ~= Struct.unpack("<I4", bytes, covered.stop + 1)
end

-- Notes each wrong checksum on the first layer of ours.
function checksums.check(walk)
    local header
    for _, layer in ipairs(walk.layers) do
        header = header or layer.kind.ours and walk.checked
    end
    while header do
        local kind, id = header.kind, nil
        if kind == Ipv4 then
            id = sum(walk.bytes, header.start, header.payload) ~= 0 and "ip.wrong_checksum"
        elseif kind == Udp or kind == Tcp then
            id = is_wrong_segment(walk, header) and (kind == Udp and "udp" or "tcp") .. ".wrong_checksum"
        elseif kind == kinds.Icrc then
            id = is_wrong_icrc(walk, header) and "roce.bad_icrc"
        end
        if id then
            walk:note(id, 0, 0, walk.layers[1])
        end
        header = header.before
    end
end

return checksums
