-- What a telemetry report's first bytes say, and whether they prove it one. The captured bytes run
-- from `at` to `limit`, and the datagram ended at `stop`.

local ether = require("walk.codes").ether
local layouts = require("layouts")
local packets = require("walk.packets")
local shims = require("walk.shims")

local kinds, band = layouts.kinds, bit.band
local Group, Individual, Metadata = kinds.ReportGroup, kinds.Report, kinds.ReportMetadata

local group = layouts.readers(Group, "p4report.")
local individual = layouts.readers(Individual, "p4report.")
local metadata = layouts.readers(Metadata, "p4report.")
local v1 = layouts.readers(kinds.ReportV1, "p4report.")
local v05 = layouts.readers(kinds.ReportV05, "p4report.")
local _, LENGTH_STOP = layouts.span(Individual, "p4report.length")

local reports = {
    individual = individual, metadata = metadata, v1 = v1, v05 = v05,
    RESERVED_BITS = 0x807E, -- of RepMdBits 2.0
    TO_THE_END = 0xFF, -- as a Report Length
    -- What can be quoted, in the order in which every version numbers it, and the first InType.
    QUOTED = { [0] = ether.BRIDGED, ether.IPV4, ether.IPV6 },
    FIRST_IN_TYPE = 3,
    -- By the NProto of 0.5: what lies before the packet. The last two are Host INT's.
    CONTENTS_V05 = {
        [0] = { size = 0, quoted = ether.BRIDGED },
        { kind = kinds.ReportDrop, size = kinds.ReportDrop.size, quoted = ether.BRIDGED },
        { kind = kinds.ReportLocal, size = kinds.ReportLocal.size, quoted = ether.BRIDGED },
        { kind = kinds.ReportData, size = 24, quoted = ether.IPV4 },
        { size = 0, quoted = ether.IPV4 },
    },
}

-- The kind of header that the first byte stands for.
function reports.layout(bytes, at, limit)
    local first = at < limit and bytes:byte(at + 1) or 0xFF
    if first <= 0x04 then
        return kinds.ReportV05
    elseif first >= 0x14 and first <= 0x1F then
        return kinds.ReportV1
    -- 0x10 to 0x13 are too short for 1.0, and one producer starts 2.0 so.
    elseif first >= 0x10 and first <= 0x2F then
        return Group
    end
end

-- Whether a frame follows the group header at once; `at` is behind that.
function reports.lacks_header(bytes, at, limit)
    if not packets.is_ethernet(bytes, at, limit) then
        return false
    end
    local rep_type, in_type = individual.rep_type(bytes, at), individual.in_type(bytes, at)
    local has_contents = rep_type == 1 or individual.length(bytes, at) ~= 0 and rep_type + in_type > 0
    return not (rep_type <= 2 and in_type <= 5 and has_contents)
end

-- The words that a metadata header's baseline bits ask for.
function reports.baseline_words(bytes, at)
    return shims.Md.words(band(metadata.md_bits(bytes, at), 0xFFFF - reports.RESERVED_BITS))
end

local function quotes(bytes, at, limit, ether_type)
    if ether_type == ether.BRIDGED then
        return packets.is_ethernet(bytes, at, limit)
    end
    return ether_type and packets.ip_type(bytes, at, limit) == ether_type and packets.is_everyday_ip(bytes, at)
end

local function fills(bytes, at, limit, stop)
    while at + LENGTH_STOP <= limit do
        local words = individual.length(bytes, at)
        at = at + Individual.size + 4 * words
        if words == reports.TO_THE_END then
            return at <= stop
        end
    end
    return at == stop
end

local function is_individual(bytes, at, limit, stop, is_second)
    local rep_type, in_type = individual.rep_type(bytes, at), individual.in_type(bytes, at)
    local words, main = individual.md_length(bytes, at), at + Individual.size
    local inner
    if rep_type == 0 and words == 0 and in_type >= reports.FIRST_IN_TYPE then
        inner = main
    elseif rep_type == 1 and limit - main >= Metadata.size then
        local baseline = reports.baseline_words(bytes, main)
        if words == baseline or words > baseline and metadata.ds_md_bits(bytes, main) ~= 0 then
            inner = main + Metadata.size + 4 * words
        end
    end
    local declared = main + 4 * individual.length(bytes, at)
    if not inner or individual.reserved(bytes, at) ~= 0 or declared > stop then
        return false
    end
    local quoted = reports.QUOTED[in_type - reports.FIRST_IN_TYPE]
    if quoted then
        return (declared == main or declared > inner)
            and (quotes(bytes, inner, limit, quoted) or quotes(bytes, inner, limit, ether.BRIDGED))
    end
    return is_second and in_type < reports.FIRST_IN_TYPE and declared >= inner
        and (declared == inner) == (in_type == 0)
        and metadata.md_bits(bytes, main) ~= 0
        and band(metadata.md_bits(bytes, main), reports.RESERVED_BITS) == 0
        and fills(bytes, at, limit, stop)
end

-- A sound report header before a packet; or, in 2.0, reports that fill the datagram exactly.
function reports.is_sound(bytes, at, limit, stop)
    local kind = reports.layout(bytes, at, limit)
    if not kind or limit - at < kind.size + (kind == Group and Individual.size or 0) then
        return false
    end
    local behind = at + kind.size
    if kind == kinds.ReportV05 then
        local contents = reports.CONTENTS_V05[v05.next_proto(bytes, at)]
        return v05.reserved(bytes, at) == 0 and v05.d(bytes, at) + v05.q(bytes, at) + v05.f(bytes, at) > 0
            and quotes(bytes, behind + contents.size, limit, contents.quoted)
    elseif kind == kinds.ReportV1 then
        behind = behind + 4 * layouts.count_ones(v1.md_bits(bytes, at))
        return at + 4 * v1.length(bytes, at) == behind
            and quotes(bytes, behind, limit, reports.QUOTED[v1.next_proto(bytes, at)])
    end
    local is_second = group.version(bytes, at) == 2
    -- With no header to test, only the INT inside tells it from any tunnel.
    return is_second and reports.lacks_header(bytes, behind, limit) and group.seq(bytes, at) == 0
        and packets.has_dscp(bytes, behind)
        or is_individual(bytes, behind, limit, stop, is_second)
end

return reports
