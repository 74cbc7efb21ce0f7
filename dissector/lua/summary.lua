-- One line for a part of a frame: in the Info column, and beside the part's name in the tree.

local layouts = require("layouts")
local profile = require("profile")

local kinds, format = layouts.kinds, string.format

local summary = {}

local labels = {}
for _, field in ipairs(require("field_table").fields) do
    labels[field.name] = field.labels
end

-- The value of a field at a fixed place, if the layer holds it.
local function value(walk, layer, name)
    local entry = layouts.entry(layer.kind, name)
    return layer.start + entry.stop <= layer.payload and entry.read(walk.bytes, layer.start) or nil
end

local function address(walk, layer, name)
    local start, stop = layouts.span(layer.kind, name)
    if layer.start + stop > layer.payload then
        return "?"
    end
    local range = walk.tvb(layer.start + start, stop - start)
    return tostring(stop - start == 4 and range:ipv4() or range:ipv6())
end

local function operand(walk, layer, name)
    local range = layer.operation.operands[name]
    local length = range[2] - range[1]
    if layer.data + range[2] > math.min(layer.stop, layer.captured) then
        return ""
    end
    local layout = (profile.little_endian and "<" or ">") .. (length == 8 and "E" or format("I%d", length))
    local number = Struct.unpack(layout, walk.bytes, layer.data + range[1] + 1)
    return format(" %s=%s", name:match("%w+$"), length == 8 and tostring(number) or format("%d", number))
end

-- All but the group, the SeqNum, the source and the operands.
local function template(layer, header, operation)
    local is_batch = operation and operation.batch and layer.data
    return format("%s %s group=%%d seq=%%d source=%%d%s%s%s",
        operation and operation.name or format("operation 0x%04x", header.op),
        header.done == 1 and "result" or "request",
        is_batch and format(" sources=%d", header.sources) or "",
        header.loopback == 1 and " loopback" or "",
        is_batch and format(" %s=%d", operation.has_elements and "elements" or "bytes",
            math.floor((layer.stop - layer.data) / operation.size)) or "")
end

local function sinc(walk, layer)
    local header, operation = layer.header, layer.operation
    if not header then
        return "Incomplete header"
    end
    layer.template = layer.template or template(layer, header, operation)
    local text = format(layer.template, header.group, header.seq, header.source)
    if operation and operation.operands and layer.data then
        return text .. operand(walk, layer, "sinc.key")
            .. (header.done == 1 and operand(walk, layer, "sinc.result") or "")
    end
    return text
end

local read_kind = layouts.selector(kinds.CcmTag, "ccm.tag.kind", profile.ccm.tag_sizes)
local read_family = layouts.selector(kinds.CcmNotification, "ccm.notify.family", profile.ccm.notification_sizes)

local function tag(walk, layer)
    local kind, indicator = read_kind(walk.bytes, layer.start), "?"
    kind = profile.ccm.tag_sizes[kind] and kind
    local id = kind == 1 and value(walk, layer, "ccm.tag.ar_id")
    if id then
        indicator = format("%d", id)
    elseif kind == 2 or kind == 3 then
        indicator = address(walk, layer, kind == 2 and "ccm.tag.ar_ipv4" or "ccm.tag.ar_ipv6")
    end
    return format("C-tag CC=%d AR=%s", value(walk, layer, "ccm.tag.cc"), indicator)
end

local function notification(walk, layer)
    local what, family = value(walk, layer, "ccm.notify.type"), read_family(walk.bytes, layer.start)
    local is_ipv6 = family == 6
    local function endpoint(side)
        local known = profile.ccm.notification_sizes[family] and address(walk, layer, side .. (is_ipv6 and "6" or ""))
        return format(is_ipv6 and "[%s]:%d" or "%s:%d", known or "?", value(walk, layer, side .. "port"))
    end
    return format("Notification %s, flow %s → %s", labels["ccm.notify.type"][what] or format("type %d", what),
        endpoint("ccm.notify.src"), endpoint("ccm.notify.dst"))
end

local read_node = layouts.bits(0, 32)

local function starts_with_node(layer)
    local first = layer.kind.entries[1]
    return first.field == "p4int.hop.node_id" and first.width == 32
        and (not first.mask or bit.band(layer.items, first.mask) ~= 0)
end

-- A hop's node ID, where its layout starts with one.
function summary.node(walk, layer)
    return starts_with_node(layer) and format("%d", read_node(walk.bytes, layer.start)) or nil
end

-- Where the first eight node IDs of a stack lie, in the order of the path, and a template for them.
local function path_of(name, part)
    local hops, path, blanks = 0, {}, {}
    for index = #part, 1, -1 do
        local layer = part[index]
        hops = hops + (layer.hop and 1 or 0)
        if layer.hop and hops <= 8 and starts_with_node(layer) then
            path[#path + 1], blanks[#blanks + 1] = layer.start, "%d"
        end
    end
    path.template = hops == 0 and name or format("%s, %d hop%s%s%s%s", name, hops, hops == 1 and "" or "s",
        path[1] and ": " or "", table.concat(blanks, " → "), path[1] and hops > #path and " …" or "")
    return path
end

local function int(name)
    local ids = {}
    return function(walk, _, part)
        part.path = part.path or path_of(name, part)
        local path, bytes = part.path, walk.bytes
        for index = 1, #path do
            ids[index] = read_node(bytes, path[index])
        end
        return format(path.template, ids[1], ids[2], ids[3], ids[4], ids[5], ids[6], ids[7], ids[8])
    end
end

-- By the bits D, Q and F, which lie side by side in every version.
local FLAGS = {}
for bits = 0, 7 do
    FLAGS[bits] = (bits >= 4 and ", drop" or "") .. (bits % 4 >= 2 and ", congested" or "")
        .. (bits % 2 == 1 and ", flow" or "")
end
local read_flags = {}
for _, kind in ipairs({ kinds.Report, kinds.ReportV1, kinds.ReportV05 }) do
    read_flags[kind] = layouts.bits(layouts.entry(kind, "p4report.d").offset, 3)
end

local function report_flags(walk, layer)
    local read = layer and read_flags[layer.kind]
    return read and FLAGS[read(walk.bytes, layer.start)] or ""
end

local function report(kind, version)
    local read, has_node = layouts.readers(kind, "p4report."), kind ~= kinds.ReportV05
    local text = "Report " .. version .. (has_node and ", node %d" or "") .. ", seq %d%s"
    return function(walk, layer, part)
        local seq = read.seq(walk.bytes, layer.start)
        local flags = report_flags(walk, kind ~= kinds.ReportGroup and layer or part[2])
        return has_node and format(text, read.node_id(walk.bytes, layer.start), seq, flags) or format(text, seq, flags)
    end
end

local BY_KIND = {
    [kinds.Sinc] = sinc, [kinds.CcmTag] = tag, [kinds.CcmNotification] = notification,
    [kinds.IntMd] = int("INT-MD"), [kinds.IntMx] = int("INT-MX"),
    [kinds.IntV1] = int("INT 1.0"), [kinds.IntV05] = int("INT 0.5"),
    [kinds.ReportGroup] = report(kinds.ReportGroup, "2.0"), [kinds.ReportV1] = report(kinds.ReportV1, "1.0"),
    [kinds.ReportV05] = report(kinds.ReportV05, "0.5"),
    [kinds.Report] = function(walk, layer) return "Report" .. report_flags(walk, layer) end,
}

-- Nothing for a part that has no main header.
function summary.of(walk, part)
    for index = 1, #part do
        local describe = BY_KIND[part[index].kind]
        if describe then
            return describe(walk, part[index], part)
        end
    end
end

return summary
