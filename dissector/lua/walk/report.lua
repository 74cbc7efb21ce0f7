-- The walk through a telemetry report and the packets that it quotes.

local Walk = require("walk.cursor")
local codes = require("walk.codes")
local layouts = require("layouts")
local packets = require("walk.packets")
local reports = require("walk.reports")
local int = require("profile").int

local kinds, signals, band, BRIDGED = layouts.kinds, codes.signal, bit.band, codes.ether.BRIDGED
local individual, metadata, v1 = reports.individual, reports.metadata, reports.v1

local tlv = layouts.readers(kinds.ReportTlv, "p4report.tlv.")

-- Walks the packet inside, which keeps its lengths although the report cuts it short.
local function quote(walk, announced)
    if walk:left() == 0 then
        return
    end
    local bytes, at, limit = walk.bytes, walk.at, walk:limit()
    local ether_type = announced ~= BRIDGED and packets.ip_type(bytes, at, limit)
        or packets.is_ethernet(bytes, at, limit) and BRIDGED or announced
    if ether_type ~= announced then
        walk:note("p4report.wrong_inner_type")
    end
    local captured, stop, last, ip = walk.captured, walk.stop, walk.last, walk.ip
    walk.quoting, walk.copy = true, nil
    walk:hand_over("ethertype", ether_type)
    walk.captured, walk.stop = limit, stop + 2 * 0xFFFF
    local finished = walk:attempt(Walk.ether_type, ether_type)
    walk.captured, walk.at, walk.stop, walk.ip = captured, stop, stop, ip
    walk.quoting, walk.copy = nil, nil
    local cause = not finished and walk.halted.cause
    if cause == "cut" and stop <= captured then
        walk:note("p4report.cut_header", 0, 0, last)
    elseif cause == "malformed" then
        walk.problem = walk.problem or walk.halted
    elseif cause then
        walk.resume_halt()
    end
end

-- `first` is the number of Ethernet.
local function quote_numbered(walk, number, first)
    if reports.QUOTED[number - first] then
        return quote(walk, reports.QUOTED[number - first])
    end
    walk:note("p4report.bad_type", number)
    walk:take_rest(kinds.ReportData)
end

local function first_header(walk, kind, length, signal, items)
    local at = walk:take(kind, length, signal, items)
    if signal == signals.STRUCTURE then
        walk:note("p4report.by_structure")
    end
    return at
end

local function report_v05(walk, signal)
    local at = first_header(walk, kinds.ReportV05, kinds.ReportV05.size, signal)
    local protocol = reports.v05.next_proto(walk.bytes, at)
    if protocol > 2 then
        walk:note("p4report.bad_type", protocol)
    end
    local contents = reports.CONTENTS_V05[protocol]
    if contents.kind then
        walk:take(contents.kind, contents.size)
    end
    quote(walk, contents.quoted)
end

local function report_v1(walk, signal)
    local kind, bytes = kinds.ReportV1, walk.bytes
    local at = walk:header(kind, kind.size)
    local length, bits = 4 * v1.length(bytes, at), v1.md_bits(bytes, at)
    local words, asked = (length - kind.size) / 4, layouts.count_ones(bits)
    first_header(walk, kind, length, signal, words == asked and bits or 0)
    if words ~= asked then
        walk:note("p4report.bad_md_length", words, asked)
    end
    quote_numbered(walk, v1.next_proto(bytes, at), 0)
end

local function report_length(walk, at)
    local bytes, present = walk.bytes, walk:left()
    local words = individual.length(bytes, at)
    local is_empty = individual.rep_type(bytes, at) + individual.in_type(bytes, at) == 0
    if words == 0 and present > 0 and not is_empty then
        walk:note("p4report.zero_length", present)
        if present % 4 ~= 0 then
            walk:note("p4report.unaligned", present)
        end
    elseif 4 * words > present then
        walk:note("p4report.bad_length", 4 * words, present)
    elseif words ~= reports.TO_THE_END then
        return 4 * words
    end
    return present
end

local function main_contents(walk, words)
    local kind, bytes = kinds.ReportMetadata, walk.bytes
    local at = walk:header(kind, kind.size)
    local bits, ds_bits = metadata.md_bits(bytes, at), metadata.ds_md_bits(bytes, at)
    local baseline, reserved = reports.baseline_words(bytes, at), band(bits, reports.RESERVED_BITS)
    local least = baseline + layouts.count_ones(ds_bits)
    local is_known = reserved == 0 and words >= baseline and ds_bits ~= 0 or words == baseline
    walk:take(kind, kind.size + 4 * words, nil, is_known and bits or 0)
    if reserved ~= 0 then
        walk:note("p4report.reserved_set", reserved)
    end
    if words < least or words > least and ds_bits == 0 then
        walk:note("p4report.bad_md_length", words, least)
    end
end

local function tlvs(walk)
    local kind = kinds.ReportTlv
    repeat
        local at = walk:header(kind, kind.size)
        local declared, present = 4 * tlv.length(walk.bytes, at), walk:left() - kind.size
        local tlv_type, length = tlv.type(walk.bytes, at), math.min(declared, present)
        walk:take(kind, kind.size + (tlv_type == 0 and length or 0))
        if declared > present then
            walk:note("p4report.bad_length", declared, present)
        end
        if tlv_type ~= 0 then
            walk:within(length, quote_numbered, tlv_type, 1)
        end
    until walk:left() == 0
end

local function contents(walk, at)
    local bytes = walk.bytes
    local rep_type, in_type = individual.rep_type(bytes, at), individual.in_type(bytes, at)
    local words = individual.md_length(bytes, at)
    if rep_type == 0 and words > 0 then
        walk:note("p4report.bad_md_length", words)
    elseif rep_type == 1 then
        main_contents(walk, words)
    elseif rep_type > 1 then
        if rep_type > 2 then
            walk:note("p4report.bad_type", rep_type)
        end
        return walk:take_rest(kinds.ReportData)
    end
    if in_type == 1 then
        return tlvs(walk)
    elseif in_type >= reports.FIRST_IN_TYPE then
        return quote_numbered(walk, in_type, reports.FIRST_IN_TYPE)
    elseif in_type == 0 and walk:left() > 0 then
        walk:note("p4report.wrong_inner_type")
    end
    walk:take_rest(kinds.ReportData)
end

local function report_group(walk, signal)
    first_header(walk, kinds.ReportGroup, kinds.ReportGroup.size, signal)
    if reports.lacks_header(walk.bytes, walk.at, walk:limit()) then
        walk:note("p4report.no_individual_header")
        return quote(walk, BRIDGED)
    end
    repeat
        local at = walk:take(kinds.Report, kinds.Report.size)
        local first, has_mx = #walk.layers, false
        walk:within(report_length(walk, at), contents, at)
        for index = first, #walk.layers do
            has_mx = has_mx or walk.layers[index].kind == kinds.IntMx
        end
        if has_mx and individual.i(walk.bytes, at) == 1 then
            walk:note("p4report.intermediate_mx", 0, 0, walk.layers[first])
        end
    until walk:left() == 0
end

local STEPS = { [kinds.ReportV05] = report_v05, [kinds.ReportV1] = report_v1, [kinds.ReportGroup] = report_group }

local function report(walk, signal)
    local kind = reports.layout(walk.bytes, walk.at, walk:limit())
    -- A report that quotes a report would leave no end to either.
    if kind and not walk.quoting then
        STEPS[kind](walk, signal)
    end
end

function Walk:report_by_port()
    return report(self, signals.PORT)
end

function Walk:report_by_structure()
    if int.by_structure and reports.is_sound(self.bytes, self.at, self:limit(), self.stop) then
        return report(self, signals.STRUCTURE)
    end
end
