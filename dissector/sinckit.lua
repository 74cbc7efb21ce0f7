-- sinckit's Wireshark plugin: SINC, CCM, INT and telemetry reports.
-- Written by `sinckit dissector` from a profile; change that, and write this file again.
-- Put it in Wireshark's personal Lua plugin folder (Help > About > Folders).
-- SPDX-License-Identifier: MIT OR Apache-2.0

local modules, loaded = {}, {}

-- Each profile has its own copy of a module, but for the one that registers names with Wireshark.
-- A name like "2/parts" asks for that of another profile.
local function load_module(index, name)
    local other, bare = name:match("^(%d+)/(.*)")
    if other then
        return load_module(other, bare)
    end
    index = name == "registry" and "1" or index
    local key = index .. "/" .. name
    loaded[key] = loaded[key]
        or (modules[key] or modules[name])(function(wanted) return load_module(index, wanted) end) or true
    return loaded[key]
end

modules["roster"] = function(require)
return { { interfaces = {} } }
end

modules["1/profile"] = function(require)
return {
    name = "default",
    version = "0.1.0",
    sinc = {
        udp_port = 62000,
        ip_protocol = 253,
        ether_type = 34997,
        queue_pair = 62000,
        roce_opcode = 36,
        nsh_spi = 62000,
        mpls_label = 62000,
        geneve_class = 65378,
        geneve_type = 1,
    },
    ccm = {
        ether_type = 34998,
        ipv4_option = 30,
        ipv6_option = 62,
        notify_port = 62001,
        least_tag = 2,
        tag_sizes = { [1] = 6, [2] = 6, [3] = 18 },
        least_notification = 8,
        notification_sizes = { [4] = 16, [6] = 40 },
    },
    int = {
        udp_port = 33122,
        report_port = 32766,
        dscp = 23,
        dscp_mask = 63,
        gre_protocol = 34997,
        gpe_protocol = 130,
        geneve_class = 259,
        before_tcp_options = false,
        by_structure = true,
        domains = { [21587] = { [0] = 2 } },
    },
    little_endian = false,
    data_offset = { origin = 16, unit = 1 },
    timeout = 0.01,
    retain = 1,
    operations = {
        [257] = { name = "sum i32", operator = "sum", batch = true, size = 4, signed = true, has_elements = true },
        [258] = { name = "sum u32", operator = "sum", batch = true, size = 4, has_elements = true },
        [259] = { name = "sum i64", operator = "sum", batch = true, size = 8, signed = true, has_elements = true },
        [260] = { name = "sum u64", operator = "sum", batch = true, size = 8, has_elements = true },
        [261] = { name = "sum f32", operator = "sum", batch = true, size = 4, fraction_bits = 23, has_elements = true },
        [262] = { name = "sum f16", operator = "sum", batch = true, size = 2, fraction_bits = 10, has_elements = true },
        [263] = { name = "sum bf16", operator = "sum", batch = true, size = 2, fraction_bits = 7, has_elements = true },
        [264] = { name = "sum f64", operator = "sum", batch = true, size = 8, fraction_bits = 52, has_elements = true },
        [513] = { name = "min i32", operator = "min", batch = true, size = 4, signed = true, has_elements = true },
        [514] = { name = "min u32", operator = "min", batch = true, size = 4, has_elements = true },
        [515] = { name = "min i64", operator = "min", batch = true, size = 8, signed = true, has_elements = true },
        [516] = { name = "min u64", operator = "min", batch = true, size = 8, has_elements = true },
        [517] = { name = "min f32", operator = "min", batch = true, size = 4, fraction_bits = 23, has_elements = true },
        [518] = { name = "min f16", operator = "min", batch = true, size = 2, fraction_bits = 10, has_elements = true },
        [519] = { name = "min bf16", operator = "min", batch = true, size = 2, fraction_bits = 7, has_elements = true },
        [520] = { name = "min f64", operator = "min", batch = true, size = 8, fraction_bits = 52, has_elements = true },
        [769] = { name = "max i32", operator = "max", batch = true, size = 4, signed = true, has_elements = true },
        [770] = { name = "max u32", operator = "max", batch = true, size = 4, has_elements = true },
        [771] = { name = "max i64", operator = "max", batch = true, size = 8, signed = true, has_elements = true },
        [772] = { name = "max u64", operator = "max", batch = true, size = 8, has_elements = true },
        [773] = { name = "max f32", operator = "max", batch = true, size = 4, fraction_bits = 23, has_elements = true },
        [774] = { name = "max f16", operator = "max", batch = true, size = 2, fraction_bits = 10, has_elements = true },
        [775] = { name = "max bf16", operator = "max", batch = true, size = 2, fraction_bits = 7, has_elements = true },
        [776] = { name = "max f64", operator = "max", batch = true, size = 8, fraction_bits = 52, has_elements = true },
        [1024] = { name = "xor", operator = "xor", batch = true, size = 1 },
        [4098] = {
            name = "fetch-add u32",
            operator = "fetch-add",
            size = 4,
            length = 12,
            operands = { ["sinc.key"] = { 0, 4 }, ["sinc.addend"] = { 4, 8 }, ["sinc.result"] = { 8, 12 } },
        },
        [4100] = {
            name = "fetch-add u64",
            operator = "fetch-add",
            size = 8,
            length = 20,
            operands = { ["sinc.key"] = { 0, 4 }, ["sinc.addend"] = { 4, 12 }, ["sinc.result"] = { 12, 20 } },
        },
        [4354] = {
            name = "cas u32",
            operator = "cas",
            size = 4,
            length = 16,
            operands = {
                ["sinc.key"] = { 0, 4 },
                ["sinc.expected"] = { 4, 8 },
                ["sinc.new"] = { 8, 12 },
                ["sinc.result"] = { 12, 16 },
            },
        },
        [4356] = {
            name = "cas u64",
            operator = "cas",
            size = 8,
            length = 28,
            operands = {
                ["sinc.key"] = { 0, 4 },
                ["sinc.expected"] = { 4, 12 },
                ["sinc.new"] = { 12, 20 },
                ["sinc.result"] = { 20, 28 },
            },
        },
        [8192] = { name = "gf-sum", operator = "gf-sum", batch = true, size = 1, has_chunk = true },
        [8448] = { name = "rs-encode", operator = "rs-encode", batch = true, size = 1, has_chunk = true },
        [61440] = { name = "start", operator = "start", size = 1, length = 0 },
        [61696] = { name = "end", operator = "end", size = 1, length = 0 },
    },
    colors = {
        {
            slot = 1,
            filter = "sinc.short_header || sinc.bad_offset || sinc.bad_data_length || sinc.no_sources || sinc.bad_parameters || sinc.bad_copy_length || ccm.bad_kind || ccm.bad_length || ccm.bad_family || p4int.bad_length || p4int.bad_stack || p4report.bad_length || p4report.bad_md_length || roce.bad_icrc || sinc.malformed || ccm.malformed || p4int.malformed || p4report.malformed || sinc.incomplete",
        },
        { slot = 2, filter = "ccm.notify.type || ccm.tag.cc == 1" },
        { slot = 4, filter = "p4report" },
        { slot = 7, filter = "sinc.done == 1 || sinc.copy.done == 1" },
        { slot = 8, filter = "sinc" },
        { slot = 9, filter = "p4int" },
    },
}
end

modules["main"] = function(require)
-- Joins the plugin to Wireshark.

local claims = require("claims")
local colors = require("colors")
local demand = require("demand")
local dialects = require("dialects")
local entrances = require("entrances")
local preferences = require("preferences")
local profile = require("profile")
local protocols = require("registry").protocols
local shapes = require("shapes")
local statistics = require("statistics")

local names = {}
for index, dialect in ipairs(dialects) do
    names[index] = dialect.profile.name
end

set_plugin_info({
    version = profile.version,
    description = "SINC, CCM, INT and telemetry reports, for the sinckit profile " .. table.concat(names, " and "),
})

local function apply_preferences()
    preferences.apply()
    shapes.reset()
    entrances.hold_code_points()
    if protocols.sinc.prefs.print_groups and not gui_enabled() then
        statistics.print_at_end()
    end
end

preferences.declare()
entrances.open()
entrances.hold_code_points()
protocols.sinc.prefs_changed = apply_preferences
protocols.ccm.prefs_changed = apply_preferences
protocols.p4int.prefs_changed = apply_preferences

-- Wireshark calls this before each first pass.
function protocols.sinc.init()
    claims.reset()
    shapes.reset()
    demand.reset()
    for _, dialect in ipairs(dialects) do
        dialect.exchanges.reset()
    end
    if gui_enabled() then
        colors.apply(protocols.sinc.prefs.colors)
    end
end

if gui_enabled() then
    statistics.add_menu()
end
end

modules["registry"] = function(require)
-- Registers the protocols, their fields and their expert items with Wireshark.

local field_table = require("field_table")

local registry = { protocols = {}, fields = {}, experts = {} }

local TITLES = {
    sinc = "Signaling In-Network Computing operations",
    ccm = "Coordinated Congestion Management",
    p4int = "In-band Network Telemetry",
    p4report = "INT Telemetry Report",
}

local fields_of, experts_of = {}, {}
for name, title in pairs(TITLES) do
    registry.protocols[name], fields_of[name], experts_of[name] = Proto(name, title), {}, {}
end

-- It walks whole frames, and owns the notes on standard headers, such as a wrong checksum.
registry.whole, experts_of.sinckit = Proto("sinckit", "sinckit: SINC, CCM and INT anywhere in a frame"), {}

local function owner(name)
    local prefix = name:match("^[^.]*")
    return TITLES[prefix] and prefix or "sinckit"
end

local function add_field(name, field)
    registry.fields[name] = field
    table.insert(fields_of[owner(name)], field)
end

local function add_expert(id, severity, summary, group)
    registry.experts[id] = ProtoExpert.new(id, summary, group, expert.severity[severity])
    table.insert(experts_of[owner(id)], registry.experts[id])
end

-- Wireshark takes the number of hexadecimal digits from the type.
local BY_DIGITS = { [2] = "uint8", [4] = "uint16", [6] = "uint24", [8] = "uint32", [16] = "uint64" }
local BY_KIND = { ipv4 = "ipv4", ipv6 = "ipv6", mac = "ether", bytes = "bytes", element = "string" }

-- The fields that take a UInt64 where others take a number.
registry.is_wide = {}

local roster, listed, by_name = require("roster"), {}, {}
for index in ipairs(roster) do
    for _, field in ipairs(require(string.format("%d/field_table", index)).fields) do
        if not by_name[field.name] then
            listed[#listed + 1], by_name[field.name] = field, field
        end
        by_name[field.name].width = math.max(by_name[field.name].width, field.width)
    end
end

if roster[2] then
    -- A field has one table of names, and a code means something else to each profile.
    by_name["sinc.op"].labels, by_name["sinc.copy.op"].labels = nil, nil
    add_field("sinc.operation", ProtoField.string("sinc.operation", "Operation"))
    for name in pairs(TITLES) do
        add_field(name .. ".profile", ProtoField.string(name .. ".profile", "Profile"))
    end
end

for _, field in ipairs(listed) do
    local name, title = field.name, field.title
    local number = BY_DIGITS[field.digits] or field.width > 32 and "uint64" or "uint32"
    local shown = field.digits and base.HEX or base.DEC
    registry.is_wide[name] = number == "uint64"
    if field.kind ~= "number" then
        add_field(name, ProtoField[BY_KIND[field.kind]](name, title))
    elseif field.unit and not field.digits then
        local units = { " " .. field.unit:gsub("s$", ""), " " .. field.unit }
        add_field(name, ProtoField[number](name, title, base.UNIT_STRING, units))
    else
        add_field(name, ProtoField[number](name, title, shown, field.labels))
    end
end

local function link(name, title, role)
    add_field(name, ProtoField.framenum(name, title, base.NONE, role))
end

link("sinc.request_in", "Request in frame", frametype.REQUEST)
link("sinc.result_in", "Result in frame", frametype.RESPONSE)
link("sinc.repeat_of", "Repeat of frame", frametype.NONE)
add_field("sinc.response_time", ProtoField.relative_time("sinc.response_time", "Response time"))

registry.templates = {}
for _, note in ipairs(field_table.notes) do
    local group = note.id:find("checksum$") and expert.group.CHECKSUM
        or note.severity == "ERROR" and expert.group.MALFORMED or expert.group.PROTOCOL
    registry.templates[note.id] = note.template
    add_expert(note.id, note.severity, (note.template:gsub("{%a+}", "N")), group)
end
for name in pairs(TITLES) do
    add_expert(name .. ".cut", "NOTE", "the capture ends within a header", expert.group.UNDECODED)
    add_expert(name .. ".malformed", "ERROR", "a header cannot be read", expert.group.MALFORMED)
end
add_expert("sinc.incomplete", "WARN", "the batch never completed", expert.group.SEQUENCE)

for name, protocol in pairs(registry.protocols) do
    protocol.fields, protocol.experts = fields_of[name], experts_of[name]
end
registry.whole.experts = experts_of.sinckit

return registry
end

modules["preferences"] = function(require)
-- A preference for every code point, named as its key in the profile, which gives its default.
-- Among several profiles they are those of the first.

local dialects = require("dialects")
local profile = require("profile")
local protocols = require("registry").protocols

local preferences = {}

local SECTIONS = { sinc = profile.sinc, ccm = profile.ccm, p4int = profile.int }

-- Protocol, key, title, bits, and whether people write it in hexadecimal.
local NUMBERS = {
    { "sinc", "udp_port", "UDP port", 16 },
    { "sinc", "ip_protocol", "IP protocol", 8 },
    { "sinc", "ether_type", "EtherType", 16, true },
    { "sinc", "queue_pair", "RoCEv2 queue pair", 24 },
    { "sinc", "roce_opcode", "RoCEv2 opcode", 8, true },
    { "sinc", "nsh_spi", "NSH service path", 24 },
    { "sinc", "mpls_label", "MPLS label", 20 },
    { "sinc", "geneve_class", "Geneve option class", 16, true },
    { "sinc", "geneve_type", "Geneve option type", 8, true },
    { "ccm", "ether_type", "EtherType of the C-tag", 16, true },
    { "ccm", "ipv4_option", "IPv4 option type", 8, true },
    { "ccm", "ipv6_option", "IPv6 option type", 8, true },
    { "ccm", "notify_port", "UDP port of notifications", 16 },
    { "p4int", "udp_port", "UDP port", 16 },
    { "p4int", "report_port", "UDP port of reports", 16 },
    { "p4int", "dscp", "DSCP", 6, true },
    { "p4int", "dscp_mask", "DSCP mask (0 for no DSCP)", 6, true },
    { "p4int", "gre_protocol", "GRE protocol type", 16, true },
    { "p4int", "gpe_protocol", "VXLAN-GPE next protocol", 8, true },
    { "p4int", "geneve_class", "Geneve option class", 16, true },
}
local SWITCHES = {
    { "by_structure", "Recognise INT and reports by their structure" },
    { "before_tcp_options", "INT lies before the TCP options" },
}

local complaints = {}

-- Wireshark applies the preferences several times over, and one complaint is enough.
local function complain(name, text, wish)
    local line = string.format("sinckit: %s is %q, but must be %s; it stays as it was", name, text, wish)
    if not complaints[line] then
        complaints[line] = true
        report_failure(line)
    end
end

-- Numbers are text preferences, because Wireshark's own take no hexadecimal.
function preferences.declare()
    for _, row in ipairs(NUMBERS) do
        local name, key, title, bits = row[1], row[2], row[3], row[4]
        local default = string.format(row[5] and "0x%02X" or "%d", SECTIONS[name][key])
        local help = string.format("A number of %d bits; write 0x before a hexadecimal one", bits)
        protocols[name].prefs[key] = Pref.string(title, default, help)
    end
    local int, sinc = protocols.p4int.prefs, protocols.sinc.prefs
    local marker = profile.int.probe_marker
    int.probe_marker = Pref.string("Probe marker", marker and "0x" .. Struct.tohex(marker) or "",
        "0x and up to 16 hexadecimal digits, or nothing for no marker")
    for _, row in ipairs(SWITCHES) do
        int[row[1]] = Pref.bool(row[2], profile.int[row[1]], "")
    end
    sinc.colors = Pref.bool("Colour SINC, CCM and INT packets", true,
        "Uses those of the ten conversation colours that are free")
    sinc.all_fields = Pref.bool("Build every field (tshark)", false,
        "For `-T fields`, when another script reads fields that are not named")
    sinc.print_groups = Pref.bool("Print the table of groups (tshark)", false, "At the end of the run")
    if dialects[2] then
        local choices = { { 1, "automatic", 0 } }
        for index, dialect in ipairs(dialects) do
            choices[index + 1] = { index + 1, dialect.profile.name, index }
        end
        sinc.profile = Pref.enum("Profile", 0, "Reads every frame by one profile", choices, false)
    end
end

-- Writes the preferences into the profile.
function preferences.apply()
    dialects.only = dialects[2] and dialects[protocols.sinc.prefs.profile]
    for _, row in ipairs(NUMBERS) do
        local name, key, bits = row[1], row[2], row[4]
        local text = protocols[name].prefs[key]
        local number = (text:find("^%s*%d+%s*$") or text:find("^%s*0[xX]%x+%s*$")) and #text < 16 and tonumber(text)
        if number and number < 2 ^ bits then
            SECTIONS[name][key] = number
        else
            complain(name .. "." .. key, text, string.format("a number from 0 to %d", 2 ^ bits - 1))
        end
    end
    local int = protocols.p4int.prefs
    local digits = int.probe_marker:match("^%s*0[xX](%x+)%s*$")
    if digits and #digits <= 16 then
        profile.int.probe_marker = Struct.fromhex(("0"):rep(16 - #digits) .. digits)
    elseif int.probe_marker:find("^%s*$") then
        profile.int.probe_marker = nil
    else
        complain("p4int.probe_marker", int.probe_marker, "0x and up to 16 hexadecimal digits")
    end
    for _, row in ipairs(SWITCHES) do
        profile.int[row[1]] = int[row[1]]
    end
end

return preferences
end

modules["entrances"] = function(require)
-- The ways by which Wireshark calls us: code points, Decode As and heuristics.

local claims = require("claims")
local codes = require("walk.codes")
local dialects = require("dialects")
local frames = require("frames")
local onward = require("onward")
local packets = require("walk.packets")
local profile = require("profile")
local protocols = require("registry").protocols

local entrances = {}

local TCP_PORTS, UDP_PORTS = 2, 3 -- values of pinfo.port_type
local GPE_FLAGS = 0x0C
local COPY = require("layouts").kinds.SincCopy.size

-- A step of whichever profile's walk it is given.
local function method(name)
    return function(walk) return walk[name](walk) end
end

local function by_udp(walk, pinfo, signal)
    return walk:udp_payload(pinfo.src_port, pinfo.dst_port, walk.stop, signal)
end

local function by_tcp(walk, pinfo, signal)
    return walk:tcp_payload(pinfo.src_port, pinfo.dst_port, signal)
end

local function by_ip(walk)
    return walk:sinc(codes.carrier.IP)
end

-- The first step of a walk from a code point of the preferences.
local HELD = {
    ["udp.port"] = by_udp,
    ["ip.proto"] = by_ip,
    ["ethertype"] = function(walk, pinfo) return walk:ether_type(pinfo.match_uint) end,
    ["mpls.label"] = method("sinc_over_mpls"),
    ["gre.proto"] = function(walk, pinfo) return walk:gre_payload(pinfo.match_uint, pinfo.match_uint) end,
    ["vxlan.next_proto"] = function(walk, pinfo)
        return walk:gpe_payload(pinfo.match_uint, GPE_FLAGS, pinfo.match_uint)
    end,
}

local function is_port(pinfo, port_type)
    local code = pinfo.match_uint
    return pinfo.port_type == port_type and (code == pinfo.dst_port or code == pinfo.src_port)
end

-- The same for Decode As. Wireshark does not say which table it used, so the code point must.
local CHOSEN = {
    sinc = function(walk, pinfo)
        if is_port(pinfo, UDP_PORTS) then
            return walk:sinc_over_udp()
        elseif pinfo.match_uint <= 0xFF then
            return by_ip(walk)
        end
        -- Under an MPLS label, an IP header follows the copy.
        local is_label = packets.ip_type(walk.bytes, COPY, walk.captured)
        return (is_label and walk.sinc_over_mpls or walk.sinc_over_ethernet)(walk)
    end,
    ccm = function(walk, pinfo)
        return (is_port(pinfo, UDP_PORTS) and walk.notification or walk.ethernet_tag)(walk)
    end,
    p4int = function(walk, pinfo)
        return (is_port(pinfo, TCP_PORTS) and by_tcp or by_udp)(walk, pinfo, codes.signal.PORT)
    end,
    p4report = method("report_by_port"),
}

-- Returns 0 for bytes that are not ours, which lets Wireshark try others.
local function dissect(name, tvb, pinfo, tree)
    local code = pinfo.match_uint
    local claim = claims.find(protocols[name], code)
    if not claim then
        return not frames.claim(tvb, pinfo, CHOSEN[name]) and 0 or nil
    end
    local is_held = claims.return_borrowed() ~= claim
    if is_held and not frames.has_declined(tvb) and frames.claim(tvb, pinfo, HELD[claim.table]) then
        return
    end
    return claim.displaced and onward.call(claim.displaced, tvb, pinfo, tree) or 0
end

local function heuristic(name, step)
    return function(tvb, pinfo, tree)
        return frames.show_expected(name, tvb, pinfo, tree)
            or profile.int.by_structure and not frames.has_declined(tvb) and frames.claim(tvb, pinfo, step)
    end
end

local function int_heuristic(step)
    return heuristic("p4int", function(walk, pinfo)
        local signal = walk:transport_signal(0, walk.stop, pinfo.dst_port)
        return signal and step(walk, pinfo, signal)
    end)
end

function entrances.open()
    for name, protocol in pairs(protocols) do
        function protocol.dissector(tvb, pinfo, tree)
            if not frames.show_expected(name, tvb, pinfo, tree) then
                return dissect(name, tvb, pinfo, tree)
            end
        end
    end
    claims.tables["tcp.port"]:add_for_decode_as(protocols.p4int)
    protocols.p4int:register_heuristic("udp", int_heuristic(by_udp))
    protocols.p4int:register_heuristic("tcp", int_heuristic(by_tcp))
    protocols.p4report:register_heuristic("udp", heuristic("p4report", method("report_by_structure")))
    protocols.sinc:register_heuristic("infiniband.payload", function(tvb, pinfo, tree)
        return frames.show_expected("sinc", tvb, pinfo, tree)
    end)

    local whole = require("registry").whole
    whole.dissector = frames.after
    whole:register_heuristic("eth", frames.before)
    register_postdissector(whole)
end

local function code_points(sinc, ccm, int)
    return {
        { "udp.port", int.udp_port, protocols.p4int },
        { "udp.port", int.report_port, protocols.p4report },
        { "udp.port", ccm.notify_port, protocols.ccm },
        { "udp.port", sinc.udp_port, protocols.sinc },
        { "ip.proto", sinc.ip_protocol, protocols.sinc },
        { "ethertype", ccm.ether_type, protocols.ccm },
        { "ethertype", sinc.ether_type, protocols.sinc },
        { "mpls.label", sinc.mpls_label, protocols.sinc },
        { "gre.proto", int.gre_protocol, protocols.p4int },
        { "vxlan.next_proto", int.gpe_protocol, protocols.p4int },
        sinc.mpls_label_back and { "mpls.label", sinc.mpls_label_back, protocols.sinc },
    }
end

-- Follows the code points in the profiles, which the preferences change.
function entrances.hold_code_points()
    local wanted, is_listed = {}, {}
    for index = #dialects, 1, -1 do
        local own = dialects[index].profile
        for _, claim in ipairs(code_points(own.sinc, own.ccm, own.int)) do
            local key = string.format("%s %d %s", claim[1], claim[2], claim[3].name)
            wanted[#wanted + 1], is_listed[key] = not is_listed[key] and claim or nil, true
        end
    end
    claims.hold(wanted)
end

return entrances
end

modules["claims"] = function(require)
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
end

modules["frames"] = function(require)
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
end

modules["onward"] = function(require)
-- Hands what lies behind one of our headers to Wireshark's own dissectors.
--
-- An exception that such a dissector throws can jump over Lua's stack, and a few dozen of those stop
-- every script. `DissectorTable:try` and `try_heuristics` let many through, so they are not used.

local claims = require("claims")
local BRIDGED = require("walk.codes").ether.BRIDGED

local onward = {}

local data, ip, ethernet = Dissector.get("data"), Dissector.get("ip"), Dissector.get("eth_withoutfcs")

-- TCP gives its dissectors a structure that a script cannot pass on, and some crash without it. These
-- ports' dissectors do without: FTP, SSH, SMTP, DNS, HTTP, BGP, TLS, MQTT, SIP, Redis and memcached.
local IS_SAFE_OVER_TCP = {}
for _, port in ipairs({ 21, 22, 25, 53, 80, 3128, 8080, 179, 443, 1883, 5060, 6379, 11211 }) do
    IS_SAFE_OVER_TCP[port] = true
end

local function registered(name, code)
    return (name ~= "tcp.port" or IS_SAFE_OVER_TCP[code]) and claims.is_foreign(name, code)
        and claims.tables[name]:get_dissector(code)
end

local function choose(behind)
    local name, code, other = behind.table, behind.code, behind.other
    if name == "ip" then
        return ip
    elseif name == "ethertype" and code == BRIDGED then
        return ethernet
    elseif other then
        return registered(name, math.min(code, other)) or registered(name, math.max(code, other))
    end
    return code and registered(name, code)
end

-- Up to Wireshark 4.2, `Dissector:call` lets some through too: those for a message that the capture
-- or a segment cuts short. We stop calling well before the calls that never returned fill the stack.
local MOST_UNRETURNED = _VERSION <= "Lua 5.2" and 30 or math.huge
local unreturned = 0

-- Returns how many bytes the dissector took.
function onward.call(dissector, tvb, pinfo, tree)
    if unreturned >= MOST_UNRETURNED then
        return data:call(tvb, pinfo, tree)
    end
    unreturned = unreturned + 1
    -- Wireshark shows a malformed packet in the tree, and may then raise it as an error of ours too.
    local finished, length = pcall(dissector.call, dissector, tvb, pinfo, tree)
    unreturned = unreturned - 1
    return finished and length or tvb:len()
end

-- A dissector that may ask for more segments does so, and throws nothing. It gets none: the stream
-- has INT in it.
local function call_over_tcp(dissector, tvb, pinfo, tree)
    local allowed = pinfo.can_desegment
    pinfo.can_desegment, pinfo.desegment_len = 2, 0
    onward.call(dissector, tvb, pinfo, tree)
    local rest = pinfo.desegment_len ~= 0 and pinfo.desegment_offset
    pinfo.can_desegment, pinfo.desegment_len, pinfo.desegment_offset = allowed, 0, 0
    if rest and rest < tvb:len() then
        data:call(tvb(rest):tvb(), pinfo, tree)
    end
end

local can_mark = true

local function mark(pinfo)
    pinfo.in_error_pkt = true
end

-- As in an ICMP error, a quoted packet is no part of a conversation, and may be cut short. Only newer
-- versions let a script say so. Returns whether there is a mark to take back.
local function mark_quoted(pinfo)
    if pinfo.in_error_pkt then
        return false
    end
    can_mark = pcall(mark, pinfo)
    return can_mark
end

function onward.dissect(frame, behind, pinfo, tree)
    if behind.start >= behind.stop then
        return
    elseif behind.other then
        pinfo.src_port, pinfo.dst_port = behind.other, behind.code
    end
    local is_marked = behind.quoted and can_mark and mark_quoted(pinfo)
    local call = behind.table == "tcp.port" and call_over_tcp or onward.call
    behind.dissector = behind.dissector or choose(behind) or data
    call(behind.dissector, frame(behind.start, behind.stop - behind.start):tvb(), pinfo, tree)
    if is_marked then
        pinfo.in_error_pkt = false
    end
end

return onward
end

modules["parts"] = function(require)
-- A part is a run of our layers that stands under one heading in the tree, such as an INT shim
-- with its header and hops. This cuts a walk into parts, and shows one.

local checksums = require("checksums")
local exchanges = require("exchanges")
local fields = require("fields")
local layouts = require("layouts")
local message = require("message")
local profile = require("profile")
local registry = require("registry")
local summary = require("summary")

local kinds, format, min, floor = layouts.kinds, string.format, math.min, math.floor
local Sinc, proto_fields, experts = kinds.Sinc, registry.fields, registry.experts

local parts = {}

-- For each kind, one of the same name with no fields.
local EMPTY = {}
for _, kind in pairs(kinds) do
    EMPTY[kind] = { protocol = kind.protocol, title = kind.title, entries = {}, checked = {} }
end

local function joins(layer, last)
    return last and last.index + 1 == layer.index and last.kind.protocol == layer.kind.protocol
        and not last.behind and last.kind ~= kinds.SincCopy and last.kind ~= kinds.CcmTag
end

-- What stopped the walk is shown on our layer at that place, or on an empty one. Wireshark tells of
-- its own headers by itself.
local function place_problem(walk, problem)
    local kind, last = problem.kind, walk.last
    if not kind.ours or problem.cause == "deep" then
        return
    end
    for _, layer in ipairs(walk.layers) do
        if layer.kind == kind and layer.start == problem.at then
            layer.problem = problem
            return
        end
    end
    local start = problem.at
    local is_entry = start == walk.entry_at
    local empty = {
        kind = EMPTY[kind] or EMPTY[kinds.IntHopCustom],
        index = walk.count, problem = problem, start = start, payload = start, captured = walk.captured,
        table = is_entry and walk.entry_table or nil, code = walk.entry_code, other = walk.entry_other,
    }
    if not last or last.start <= start then
        walk.layers[#walk.layers + 1] = empty
    end
end

function parts.of(walk)
    local problem = walk.problem
    if problem then
        place_problem(walk, problem)
    end
    if walk.halted and walk.halted ~= problem and not walk.is_finished then
        place_problem(walk, walk.halted)
    end
    local list, layers, part = {}, walk.layers, nil
    for index = 1, #layers do
        local layer = layers[index]
        if part and joins(layer, layers[index - 1]) then
            part[#part + 1] = layer
        else
            part = { layer, summary = false }
            list[#list + 1] = part
        end
    end
    return list
end

local function duration(seconds)
    local nanoseconds = floor(math.abs(seconds) * 1e9 + 0.5)
    local sign = seconds < 0 and -1 or 1
    return NSTime.new(sign * floor(nanoseconds / 1e9), sign * (nanoseconds % 1000000000))
end

local function add_links(tree, walk, layer, wanted)
    if not (wanted["sinc.request_in"] or wanted["sinc.response_time"] or wanted["sinc.repeat_of"]
        or wanted["sinc.result_in"]) then
        return
    end
    local number, range = walk.number, nil
    local function add(name, value)
        if value and wanted[name] then
            range = range or walk.tvb(layer.start, 0)
            tree:add(proto_fields[name], range, value):set_generated()
        end
    end
    local request, seconds = exchanges.request(number)
    add("sinc.request_in", request)
    add("sinc.response_time", seconds and wanted["sinc.response_time"] and duration(seconds))
    add("sinc.repeat_of", exchanges.original(number))
    add("sinc.result_in", layer.header.done == 0 and exchanges.result(number))
end

-- Only a plugin of several profiles has these fields.
local function add_dialect(tree, walk, part, wanted)
    local range, name, last = walk.tvb(0, 0), part[1].kind.protocol .. ".profile", part[#part]
    if wanted[name] then
        tree:add(proto_fields[name], range, profile.name):set_generated()
    end
    if last.operation and wanted["sinc.operation"] then
        tree:add(proto_fields["sinc.operation"], range, last.operation.name):set_generated()
    end
end

local function add_experts(tree, layer)
    for _, note in ipairs(layer.notes or {}) do
        local text = registry.templates[note.id]:gsub("{(%a+)}", function(name) return format("%d", note[name]) end)
        tree:add_proto_expert_info(experts[note.id], text)
    end
    local problem = layer.problem
    if problem then
        tree:add_proto_expert_info(experts[layer.kind.protocol .. "." .. problem.cause],
            format("the %s at byte %d %s", problem.kind.title, problem.at, problem.text))
    end
end

-- The bytes from `start` to `stop`, as far as they were captured.
local function span(walk, start, stop)
    local captured = #walk.bytes
    start = min(start, captured)
    return walk.tvb(start, math.max(min(stop, captured) - start, 0))
end

local function heading(walk, layer)
    if not layer.hop then
        return (layer.kind.title:gsub("^%l", string.upper))
    end
    local node = summary.node(walk, layer)
    return format("Hop %d%s", layer.hop, node and ": node " .. node or "")
end

local function build(walk, part, tree, wanted)
    local first, last = part[1], part[#part]
    local stop = last.kind == Sinc and min(last.stop, last.captured) or last.payload
    local protocol = registry.protocols[first.kind.protocol]
    local root = wanted.bare and tree or tree:add(protocol, span(walk, first.start, stop))
    if wanted.labels then
        root:append_text(", " .. (part.summary or heading(walk, first)))
    end
    if proto_fields["sinc.profile"] then
        add_dialect(root, walk, part, wanted)
    end
    local has_headings = wanted.labels and #part > 1 and first.kind.protocol:find("^p4")
    for index = 1, #part do
        local layer = part[index]
        local item = root
        if has_headings then
            item = root:add(span(walk, layer.start, layer.payload), heading(walk, layer))
        end
        if wanted.any then
            fields.add(item, walk, layer, wanted)
        end
        if layer.is_tracked then
            add_links(item, walk, layer, wanted)
        end
        if layer.notes or layer.problem then
            add_experts(item, layer)
        end
        if layer.shortfall then
            item:add_proto_expert_info(experts["sinc.incomplete"], layer.shortfall)
        end
    end
end

local function track(walk, layer, pinfo)
    layer.is_tracked, layer.shortfall, walk.number = true, false, pinfo.number
    if not walk.is_visited then
        return exchanges.record(pinfo, walk.number, layer.header, layer.operation)
    end
    local came, due = exchanges.shortfall(walk.number)
    layer.shortfall = came and format("the batch never completed: %d of %d sources came", came, due)
end

local function read_message(walk, layer, pinfo, wanted)
    if not message.read(walk, layer) then
        fields.check(walk, layer)
        layer.is_clean = not (layer.notes or layer.copy) and layer.operation and not layer.operation.has_chunk
    end
    -- A report's copy of a request is no second request.
    if layer.header and not layer.quoted and not wanted.unlinked then
        track(walk, layer, pinfo)
    end
end

function parts.show(walk, part, pinfo, tree, wanted)
    local is_needed = wanted.any
    if wanted.checksums and part[1] == walk.layers[1] then
        checksums.check(walk)
    end
    for index = 1, #part do
        local layer = part[index]
        if layer.kind == Sinc then
            read_message(walk, layer, pinfo, wanted)
        elseif not layer.is_clean then
            fields.check(walk, layer)
        end
        is_needed = is_needed or layer.notes or layer.problem or layer.shortfall
    end
    part.summary = not wanted.bare and summary.of(walk, part)
    if is_needed then
        build(walk, part, tree, wanted)
    end
end

return parts
end

modules["demand"] = function(require)
-- Which fields anyone will look at. Adding a field to the tree costs more than all else we do.
--
-- A demand is a set of field names. It also holds `any`, if a field or an expert item of ours is
-- asked for; `checksums`, if those need checking; and `labels`, if someone will read the tree.
-- It is `bare` if only values are printed, so that columns and positions do not matter, and
-- `unlinked` if requests and results need not be matched.

local registry = require("registry")

local demand = {}

local EVERYTHING = setmetatable({ bare = false, unlinked = false }, { __index = function() return true end })

local is_gui = gui_enabled()
local first_pass

local function command_line()
    local file = io.open("/proc/self/cmdline", "rb")
    local text = file and file:read("*a")
    return file and file:close() and text and text:gsub("\0", " "):match("tshark( .*)") or ""
end

local LINKS = { "sinc.request_in", "sinc.result_in", "sinc.repeat_of", "sinc.response_time", "sinc.incomplete" }

local function needs_links(wanted)
    for _, name in ipairs(LINKS) do
        if wanted[name] then
            return true
        end
    end
    return registry.protocols.sinc.prefs.print_groups
end

-- `tshark -T fields` prints a few values, but does not tell a script so, and up to 4.0 it says that
-- it wants the whole tree. Their names are on its command line, which Linux lets us read.
local function named_on(line)
    -- Statistics, colours, columns, macros, raw bytes and long options can bring in anything.
    if not line:find(" %-T ?fields") or line:find(" %-%a-z") or line:find(" %-%-") or line:find("_ws%.")
        or line:find("[$@]") or registry.protocols.sinc.prefs.all_fields then
        return
    end
    local wanted = { bare = true }
    for word in line:gsub(" %-[eYR]", " "):gmatch("[%w_.]+") do
        if registry.protocols[word] then
            return
        elseif registry.fields[word] or registry.experts[word] then
            wanted[word], wanted.any = true, true
            wanted.checksums = wanted.checksums or not registry.protocols[word:match("^[^.]*")]
        end
    end
    wanted.unlinked = not needs_links(wanted)
    return wanted
end

local function referenced(tree)
    local wanted = { tree = tree, checksums = is_gui or tree:referenced(Dissector.get("sinckit")) }
    for name in pairs(registry.protocols) do
        wanted.any = wanted.any or tree:referenced(Dissector.get(name))
    end
    if not wanted.any then
        return wanted
    end
    return setmetatable(wanted, {
        __index = function(_, name)
            wanted[name] = registry.fields[name] and wanted.tree:referenced(registry.fields[name]) or false
            return wanted[name]
        end,
    })
end

local function of_first_pass(tree)
    local line = command_line()
    local wanted = named_on(line) or tree.visible and EVERYTHING
    if not wanted then
        wanted = referenced(tree)
        -- A second pass may ask for more, so there must be no doubt that none follows.
        local is_only_pass = line ~= "" and not line:find(" %-%S*2") and not line:find(" %-%-")
        wanted.unlinked = is_only_pass and not needs_links(wanted)
    end
    return wanted
end

function demand.of(tree, is_visited)
    local wanted
    if is_gui or is_visited then
        wanted = tree.visible and EVERYTHING or referenced(tree)
    else
        -- Within tshark's first pass the answer cannot change.
        first_pass = first_pass or of_first_pass(tree)
        wanted = first_pass
    end
    wanted.tree = tree
    return wanted
end

function demand.reset()
    first_pass = nil
end

return demand
end

modules["fields"] = function(require)
-- Finds each field of a layer by its place in the field table, and adds it to the tree.

local element = require("element")
local layouts = require("layouts")
local message = require("message")
local profile = require("profile")
local registry = require("registry")

local band, floor, ceil, min = bit.band, math.floor, math.ceil, math.min
local proto_fields, is_little = registry.fields, profile.little_endian

local fields = {}

-- The fields that take a Lua number for a value.
local is_number = {}
for _, field in ipairs(require("field_table").fields) do
    is_number[field.name] = field.kind == "number" and not registry.is_wide[field.name]
end

local readers = {}

-- The function that reads these bits, and the place to give it.
local function reader(at, offset, width)
    local shift = offset % 8
    local key = shift * 64 + width
    readers[key] = readers[key] or layouts.bits(shift, width)
    return readers[key], at + (offset - shift) / 8
end

local function read_bits(bytes, at, offset, width)
    local read, start = reader(at, offset, width)
    return read(bytes, start)
end

local function add_bits(tree, walk, name, at, offset, width)
    if offset % 8 == 0 and width % 8 == 0 then
        return tree:add(proto_fields[name], walk.tvb(at + offset / 8, width / 8))
    end
    local first, high = floor(offset / 8), width > 32 and width - 32 or 0
    local range = walk.tvb(at + first, ceil((offset + width) / 8) - first)
    local value = read_bits(walk.bytes, at, offset + high, width - high)
    if registry.is_wide[name] then
        value = UInt64.new(value, high > 0 and read_bits(walk.bytes, at, offset, high) or 0)
    end
    tree:add(proto_fields[name], range, value)
end

local function holds(when, bytes, at, length)
    local value = when.stop <= length and when.read(bytes, at)
    return value and value >= when.least and value <= when.most
end

local function bits_at_end(layer)
    local bits = 0
    for _, entry in ipairs(layer.kind.entries) do
        bits = bits + (entry.place == "last" and band(layer.items, entry.mask) ~= 0 and entry.width or 0)
    end
    return bits
end

local function add_elements(tree, walk, layer, field)
    local operation, tvb, bytes = layer.operation, walk.tvb, walk.bytes
    local size = operation.size
    operation.read = operation.read or element.reader(operation, is_little)
    for at = layer.data, min(layer.stop, layer.captured) - size, size do
        tree:add(field, tvb(at, size), operation.read(bytes, at + 1))
    end
end

-- The fields behind a SINC header.
local function add_from_message(tree, walk, layer, entry)
    local place, data, operation = entry.place, layer.data, layer.operation
    local field, limit = proto_fields[entry.field], min(layer.stop, layer.captured)
    local start, stop
    if place == "gap" then
        start, stop = layer.payload, data
    elseif place == "data" then
        start, stop = data, layer.stop
    elseif not operation then
        return
    elseif place == "elements" and operation.has_elements then
        return add_elements(tree, walk, layer, field)
    elseif place == "chunk" and operation.has_chunk then
        start, stop = data + message.PARAMETERS, layer.stop
    elseif place == "parameter" and entry.operator == operation.operator and data + entry.stop <= limit then
        return add_bits(tree, walk, entry.field, data, entry.offset, entry.width)
    elseif place == "operand" and operation.operands and operation.operands[entry.field] then
        local range = operation.operands[entry.field]
        start, stop = data + range[1], data + range[2]
    end
    if start and start < stop and stop <= limit then
        local add = place == "operand" and is_little and tree.add_le or tree.add
        add(tree, field, walk.tvb(start, stop - start))
    end
end

-- The entries that are wanted, with those that say where they lie. It is kept with the demand.
local function selection(kind, wanted)
    local entries, is_moving = {}, false
    for index = #kind.entries, 1, -1 do
        local entry = kind.entries[index]
        if wanted[entry.field] or is_moving then
            table.insert(entries, 1, entry)
            is_moving = is_moving or entry.place == "item" or entry.place == "rest"
        end
    end
    wanted[kind] = entries
    return entries
end

-- If the walk will serve again, and all that is wanted is the values of numbers at fixed places, it
-- returns for each its field, its reader and its place.
local function find_and_add(tree, walk, layer, wanted)
    local entries = wanted.labels and layer.kind.entries or rawget(wanted, layer.kind) or selection(layer.kind, wanted)
    local at, bytes = layer.start, walk.bytes
    local length = min(layer.payload, layer.captured) - at
    local taken = 0 -- the bit behind the last field that moves what follows it
    local numbers = wanted.bare and walk.is_kept and {}
    for index = 1, #entries do
        local entry = entries[index]
        local place, name, offset, width = entry.place, entry.field, nil, entry.width
        if entry.when or place ~= "header" and place ~= "item" then
            numbers = false
        end
        if entry.when and not holds(entry.when, bytes, at, length)
            or entry.mask and band(layer.items, entry.mask) == 0 then
            offset = nil
        elseif place == "header" or place == "item" then
            offset = entry.offset or taken
            taken = offset + width
        elseif not wanted[name] then
            offset = nil
        elseif place == "last" then
            offset = 8 * length - width
        elseif place == "rest" then
            offset, width = taken, 8 * length - taken - bits_at_end(layer)
        elseif place == "detail" then
            tree:add(proto_fields[name], walk.tvb(min(at, #bytes), 0), layer.detail):set_generated()
        elseif layer.data then
            add_from_message(tree, walk, layer, entry)
        end
        if offset and wanted[name] and offset >= 0 and width > 0 and offset + width <= 8 * length then
            if wanted.bare and is_number[name] and width <= 32 then
                local read, start = reader(at, offset, width)
                tree:add(proto_fields[name], read(bytes, start))
                if numbers then
                    numbers[#numbers + 1] = { proto_fields[name], read, start }
                end
            else
                add_bits(tree, walk, name, at, offset, width)
                numbers = false
            end
        end
    end
    return numbers
end

function fields.add(tree, walk, layer, wanted)
    local numbers = wanted.bare and layer.numbers
    if not numbers then
        layer.numbers = find_and_add(tree, walk, layer, wanted) or nil
        return
    end
    for index = 1, #numbers do
        local number = numbers[index]
        tree:add(number[1], number[2](walk.bytes, number[3]))
    end
end

-- Notes each field that has another value than it must.
function fields.check(walk, layer)
    local checked, bytes = layer.kind.checked, walk.bytes
    for index = 1, #checked do
        local entry, at, limit = checked[index], layer.start, layer.payload
        if entry.operator then
            local applies = layer.data and layer.operation and layer.operation.operator == entry.operator
            at, limit = applies and layer.data, layer.stop
        end
        if at and at + entry.stop <= limit and at + entry.stop <= layer.captured
            and (not entry.when or holds(entry.when, bytes, at, limit - at)) then
            local found = entry.read(bytes, at)
            if found ~= entry.must_be then
                walk:note(entry.note, found, entry.must_be, layer)
            end
        end
    end
end

return fields
end

modules["layouts"] = function(require)
-- The field table, made ready to read bytes with. All offsets count from 0.

local kinds = require("field_table").kinds

local floor = math.floor

local layouts = { kinds = kinds }

-- Returns a function that reads a run of at most 32 bits from the header that starts at `at`.
function layouts.bits(offset, width)
    local first, last = floor(offset / 8) + 1, math.ceil((offset + width) / 8)
    local below, range = floor(2 ^ (8 * last - offset - width)), floor(2 ^ width)
    local is_whole = width == 8 * (last - first + 1)
    if is_whole and width == 8 then
        return function(bytes, at) return (bytes:byte(at + first)) end
    elseif is_whole and width == 16 then
        return function(bytes, at)
            local high, low = bytes:byte(at + first, at + last)
            return high * 256 + low
        end
    elseif is_whole and width == 32 then
        return function(bytes, at)
            local a, b, c, d = bytes:byte(at + first, at + last)
            return ((a * 256 + b) * 256 + c) * 256 + d
        end
    elseif first == last then
        return function(bytes, at)
            local word = bytes:byte(at + first)
            return (word - word % below) / below % range
        end
    end
    return function(bytes, at)
        local word, b, c, d, e = bytes:byte(at + first, at + last)
        word = word * 256 + b
        if c then word = word * 256 + c end
        if d then word = word * 256 + d end
        if e then word = word * 256 + e end
        if is_whole then
            return word
        end
        return (word - word % below) / below % range
    end
end

-- The first entry of a kind of layer with this field.
function layouts.entry(kind, name)
    return kind.by_name[name] or error(kind.title .. " has no field " .. name)
end

-- Reads the field that chooses among `shapes`. A profile that leaves it out has only one shape.
function layouts.selector(kind, name, shapes)
    local entry, only = kind.by_name[name], next(shapes)
    return entry and entry.read or function() return only end
end

-- Readers for the fields of a kind of layer, by their names behind `prefix`.
function layouts.readers(kind, prefix)
    return setmetatable({}, {
        __index = function(readers, name)
            readers[name] = layouts.entry(kind, prefix .. name).read
            return readers[name]
        end,
    })
end

-- The bytes that a field touches: where they start, and where they end.
function layouts.span(kind, name)
    local entry = layouts.entry(kind, name)
    return floor(entry.offset / 8), entry.stop
end

local ONES = { [0] = 0 }
for number = 1, 0xFF do
    ONES[number] = ONES[floor(number / 2)] + number % 2
end

function layouts.count_ones(number)
    local count = 0
    while number > 0 do
        local low = number % 0x100
        count, number = count + ONES[low], (number - low) / 0x100
    end
    return count
end

local function place(bits)
    bits.stop = math.ceil((bits.offset + bits.width) / 8)
    bits.read = bits.width <= 32 and layouts.bits(bits.offset, bits.width) or nil
end

-- A kind's `size` is the bytes of the fields that it always has.
local function prepare(kind)
    kind.size, kind.checked, kind.by_name = 0, {}, {}
    for _, entry in ipairs(kind.entries) do
        kind.by_name[entry.field] = kind.by_name[entry.field] or entry
        if entry.offset then
            place(entry)
        end
        if entry.when then
            place(entry.when)
        elseif entry.place == "header" then
            kind.size = math.max(kind.size, entry.stop)
        end
        if entry.must_be then
            kind.checked[#kind.checked + 1] = entry
        end
    end
end

for _, kind in pairs(kinds) do
    prepare(kind)
end
for _, kind in ipairs(require("field_table").hop_layouts) do
    prepare(kind)
end

return layouts
end

modules["message"] = function(require)
-- A SINC message: its header's values, where its data lies, and what is wrong with it.

local layouts = require("layouts")
local profile = require("profile")

local Sinc, unpack = layouts.kinds.Sinc, Struct.unpack

local message = {}

local HEADER, OFFSET = Sinc.size, profile.data_offset
local read = layouts.readers(Sinc, "sinc.")

-- The header is read in one call: a byte of flags, then the draft's six numbers.
local NUMBERS, DONE, LOOPBACK = ">I1", {}, {}
for _, name in ipairs({ "group", "sources", "source", "seq", "op", "offset" }) do
    NUMBERS = NUMBERS .. string.format("I%d", layouts.entry(Sinc, "sinc." .. name).width / 8)
end
for flags = 0, 255 do
    DONE[flags], LOOPBACK[flags] = read.done(string.char(flags), 0), read.loopback(string.char(flags), 0)
end

-- What `gf-sum` and `rs-encode` have before the chunk.
message.PARAMETERS = 0
for _, entry in ipairs(Sinc.entries) do
    if entry.place == "parameter" then
        message.PARAMETERS = math.max(message.PARAMETERS, entry.stop)
    end
end

-- Fills a table, which a walk that serves many frames uses again. Says whether all but the names of
-- the work and of its source is as it was.
local function fill(header, bytes, at)
    local flags, group, sources, source, seq, op, offset = unpack(NUMBERS, bytes, at + 1)
    header.group, header.source, header.seq = group, source, seq
    if flags == header.flags and op == header.op and offset == header.offset and sources == header.sources then
        return true
    end
    header.flags, header.done, header.loopback = flags, DONE[flags], LOOPBACK[flags]
    header.op, header.offset, header.sources = op, offset, sources
    return false
end

local function can_encode(bytes, data, chunks)
    local parities = read.parities(bytes, data)
    return parities >= 1 and chunks + parities <= 256 and read.index(bytes, data) < chunks + parities
end

local function fits(operation, length)
    if operation.length then
        return length == operation.length
    end
    return length > (operation.has_chunk and message.PARAMETERS or 0) and length % operation.size == 0
end

local function check_data(walk, layer, header)
    local operation, data = layer.operation, layer.data
    local length = layer.stop - data
    if not fits(operation, length) then
        walk:note("sinc.bad_data_length", length, 0, layer)
    elseif operation.batch and header.sources == 0 then
        walk:note("sinc.no_sources", 0, 0, layer)
    elseif operation.operator == "rs-encode" and data + message.PARAMETERS <= layer.captured
        and not can_encode(walk.bytes, data, header.sources) then
        walk:note("sinc.bad_parameters", 0, 0, layer)
    end
end

-- Gives a SINC layer its `operation`, the offset of its `data`, its notes, and the `header` that
-- switches act on: in a tunnel, the copy. Each is left out where the bytes do not give it.
-- Returns true if the layer has served a frame like this one, and found nothing wrong with it.
function message.read(walk, layer)
    local bytes, at = walk.bytes, layer.start
    if layer.stop - at < HEADER then
        return walk:note("sinc.short_header", layer.stop - at, HEADER, layer)
    elseif layer.captured - at < HEADER then
        return
    end
    local header = layer.header or {}
    if fill(header, bytes, at) and layer.is_clean then
        return true
    end
    local data = at + OFFSET.origin + header.offset * OFFSET.unit
    layer.header, layer.operation, layer.template = header, profile.operations[header.op], nil
    layer.data = data >= at + HEADER and data <= layer.stop and data
    if not layer.data then
        walk:note("sinc.bad_offset", header.offset, 0, layer)
    elseif layer.operation then
        check_data(walk, layer, header)
    else
        walk:note("sinc.unknown_op", header.op, 0, layer)
    end
    if layer.copy then
        local copy = {}
        fill(copy, bytes, layer.copy.start)
        -- A switch may change D and the Source ID of a copy, and nothing that names the work.
        if copy.group ~= header.group or copy.seq ~= header.seq or copy.op ~= header.op
            or copy.offset ~= header.offset then
            walk:note("sinc.copy_differs", 0, 0, layer)
        end
        layer.header = copy
    end
end

return message
end

modules["element"] = function(require)
-- The elements of a SINC message as text, spelt as `sinckit decode` spells them.

local floor, format, huge = math.floor, string.format, math.huge

local element = {}

local function is_same_single(text, value)
    return Struct.unpack("f", Struct.pack("f", tonumber(text))) == value
end

local function is_same_double(text, value)
    return tonumber(text) == value
end

-- The fewest significant digits that read back as `value`, and the power of ten of the first.
local function shortest(value, is_same)
    local function split(text)
        local first, rest, power = text:match("^(%d)%D?(%d*)e(.+)$")
        return first .. rest, tonumber(power)
    end
    for count = 1, 17 do
        local digits, power = split(format("%." .. count - 1 .. "e", value))
        local scale = "e" .. power - count + 1
        -- The digit above may serve too: at a tie, which printf rounds to even, and at a power of
        -- two, where the next value below is nearer than the next above.
        local last = tonumber(digits:sub(-1))
        local above = last < 9 and digits:sub(1, -2) .. last + 1
        local fits = is_same(digits .. scale, value)
        if above and is_same(above .. scale, value) then
            local exact = split(format("%.60e", value))
            if not fits or exact:find("^" .. digits .. "50*$") then
                return above, power
            end
        end
        if fits or count == 17 then
            return digits, power
        end
    end
end

local function float_text(value, is_same)
    if value ~= value then
        return "NaN"
    end
    local sign = (value < 0 or 1 / value < 0) and "-" or ""
    value = math.abs(value)
    if value == huge then
        return sign .. "inf"
    elseif value == floor(value) and value < 2 ^ 24 then
        return format("%s%d.0", sign, value)
    end
    local digits, power = shortest(value, is_same)
    if power < -4 or power >= 16 then
        return sign .. digits:sub(1, 1) .. (#digits > 1 and "." .. digits:sub(2) or "") .. "e" .. power
    elseif power < 0 then
        return sign .. "0." .. ("0"):rep(-power - 1) .. digits
    end
    digits = digits .. ("0"):rep(power + 2 - #digits)
    return sign .. digits:sub(1, power + 1) .. "." .. digits:sub(power + 2)
end

-- A 16-bit float, which `Struct` cannot read.
local function half(bits, fraction_bits)
    local fractions, exponents = 2 ^ fraction_bits, 2 ^ (15 - fraction_bits)
    local fraction, exponent = bits % fractions, floor(bits / fractions) % exponents
    local value
    if exponent == exponents - 1 then
        value = fraction == 0 and huge or 0 / 0
    else
        local significand = exponent == 0 and 2 * fraction or fractions + fraction
        value = significand * 2 ^ (exponent - (exponents / 2 - 1) - fraction_bits)
    end
    return (bits >= 0x8000 and "-" or ""), value
end

-- Returns a function from bytes and a position, counted from 1, to the text of the element there.
function element.reader(operation, little_endian)
    local order, unpack = little_endian and "<" or ">", Struct.unpack
    local fraction_bits, size = operation.fraction_bits, operation.size
    if not fraction_bits and size == 8 then
        local layout = order .. (operation.signed and "e" or "E")
        return function(bytes, at) return tostring((unpack(layout, bytes, at))) end
    elseif not fraction_bits then
        local layout = order .. (operation.signed and "i" or "I") .. size
        return function(bytes, at) return format("%d", (unpack(layout, bytes, at))) end
    elseif size == 2 then
        return function(bytes, at)
            local sign, value = half(unpack(order .. "I2", bytes, at), fraction_bits)
            return (value == value and sign or "") .. float_text(value, is_same_single)
        end
    end
    local layout = order .. (size == 4 and "f" or "d")
    local is_same = size == 4 and is_same_single or is_same_double
    return function(bytes, at) return float_text(unpack(layout, bytes, at), is_same) end
end

return element
end

modules["checksums"] = function(require)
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
end

modules["summary"] = function(require)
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
end

modules["exchanges"] = function(require)
-- Matches SINC requests with their results, and counts them for each group.
--
-- Everything is learnt in Wireshark's first pass and only read afterwards, so it does not matter
-- which frames are shown later, or in which order.

local profile = require("profile")

local exchanges = {}

-- After this much silence, the same group and SeqNum name a new exchange.
local LIFETIME = math.max(profile.timeout, profile.retain)

local groups, origin
-- By frame number. Flat arrays cost the garbage collector far less than a table for each frame.
local time_of, request_of, result_of, first_of, batch_of

function exchanges.reset()
    groups, origin = {}, nil
    time_of, request_of, result_of, first_of, batch_of = {}, {}, {}, {}, {}
end

-- Seconds since the first frame. `abs_ts` is too coarse for nanoseconds, and `rel_ts` starts again
-- at each time reference that the user sets.
local function clock(pinfo)
    local relative = pinfo.rel_ts
    local start = pinfo.abs_ts - relative
    origin = origin or start
    local shift = start - origin
    return (shift > 2e-6 or shift < -2e-6) and relative + shift or relative
end

local function new_group(id)
    local group = {
        id = id, requests = 0, results = 0, repeats = 0, batches = 0, complete = 0,
        timed = 0, total = 0, least = math.huge, most = -math.huge,
        sources = {}, operations = {}, open_batches = {}, open_requests = {},
    }
    groups[id] = group
    return group
end

local function link(group, request, result, now)
    request_of[result] = request
    if not result_of[request] then
        local time = now - time_of[request]
        result_of[request] = result
        group.timed, group.total = group.timed + 1, group.total + time
        if time < group.least then group.least = time end
        if time > group.most then group.most = time end
    end
end

local function if_recent(request, now)
    return request and now - time_of[request] <= LIFETIME and request or nil
end

-- `requests[key]` is the request that a result with this key answers: the first one that is still
-- unanswered, or else the latest.
local function add_request(group, requests, key, number, now)
    local earlier = requests[key] and if_recent(requests[key], now)
    if earlier then
        first_of[number], group.repeats = first_of[earlier] or earlier, group.repeats + 1
    end
    if not earlier or result_of[earlier] then
        requests[key] = number
    end
end

local function add_to_batch(group, header, number, now)
    local batch = group.open_batches[header.seq]
    if not batch or now - batch.last > LIFETIME then
        -- Its other keys are Source IDs, each with its request.
        batch = { last = now, wanted = header.sources, count = 0, complete = false }
        group.open_batches[header.seq] = batch
        group.batches = group.batches + 1
    end
    batch.last, batch_of[number] = now, batch
    local requests, source = batch, header.source
    if header.done == 0 then
        if not requests[source] then
            batch.count = batch.count + 1
        end
        add_request(group, requests, source, number, now)
    else
        if requests[source] then
            link(group, requests[source], number, now)
        end
        -- Without loopback, one result answers every contribution.
        if header.loopback == 0 and not batch.result then
            batch.result = number
        end
    end
    if not batch.complete and (header.done == 1 or batch.count >= batch.wanted) then
        batch.complete, group.complete = true, group.complete + 1
    end
end

-- Call once for a frame, in the first pass.
function exchanges.record(pinfo, number, header, operation)
    local group = groups[header.group] or new_group(header.group)
    local now = clock(pinfo)
    time_of[number] = now
    group.operations[header.op] = true
    if header.done == 0 then
        group.requests, group.sources[header.source] = group.requests + 1, true
    else
        group.results = group.results + 1
    end
    if operation and operation.batch then
        return add_to_batch(group, header, number, now)
    end
    local key = header.seq * 0x10000 + header.source
    if header.done == 0 then
        add_request(group, group.open_requests, key, number, now)
    elseif if_recent(group.open_requests[key], now) then
        link(group, group.open_requests[key], number, now)
    end
end

-- The request that a result answers, and the seconds between them.
function exchanges.request(number)
    local request = request_of[number]
    return request, request and time_of[number] - time_of[request]
end

-- The result that answers a request. It is known only after the first pass.
function exchanges.result(number)
    local batch = batch_of[number]
    local shared = batch and batch.result
    return result_of[number] or shared and shared > number and shared or nil
end

-- The first request with the same group, source and SeqNum.
function exchanges.original(number)
    return first_of[number]
end

-- For a frame of a batch that never completed: how many sources came, and how many were due.
function exchanges.shortfall(number)
    local batch = batch_of[number]
    if batch and not batch.complete then
        return batch.count, batch.wanted
    end
end

-- In ascending order of ID.
function exchanges.groups()
    local list = {}
    for _, group in pairs(groups) do
        list[#list + 1] = group
    end
    table.sort(list, function(a, b) return a.id < b.id end)
    return list
end

exchanges.reset()

return exchanges
end

modules["statistics"] = function(require)
-- The table of groups: a window under Statistics, or text at the end of a tshark run.

local dialects = require("dialects")

local format = string.format

local statistics = {}

local HEADINGS = {
    "Group", "Sources", "Requests", "Repeats", "Results", "Batches", "Incomplete",
    "Min us", "Mean us", "Max us", "Operations",
}

local function sorted_keys(set)
    local keys = {}
    for key in pairs(set) do
        keys[#keys + 1] = key
    end
    table.sort(keys)
    return keys
end

local function cells(group, profile)
    local names = sorted_keys(group.operations)
    for index, code in ipairs(names) do
        local operation = profile.operations[code]
        names[index] = operation and operation.name or format("0x%04x", code)
    end
    local function count(number) return format("%d", number) end
    local function time(seconds) return group.timed > 0 and format("%.3f", seconds * 1e6) or "-" end
    return {
        count(group.id), count(#sorted_keys(group.sources)), count(group.requests),
        count(group.repeats), count(group.results), count(group.batches),
        count(group.batches - group.complete),
        time(group.least), time(group.total / math.max(group.timed, 1)), time(group.most),
        table.concat(names, ", ") .. (dialects[2] and " (" .. profile.name .. ")" or ""),
    }
end

local function text()
    local rows, widths = { HEADINGS }, {}
    for _, dialect in ipairs(dialects) do
        for _, group in ipairs(dialect.exchanges.groups()) do
            rows[#rows + 1] = cells(group, dialect.profile)
        end
    end
    if #rows == 1 then
        return "No SINC messages. If they use another port, set it in the SINC preferences.\n"
    end
    for _, row in ipairs(rows) do
        for column, cell in ipairs(row) do
            widths[column] = math.max(widths[column] or 0, #cell)
        end
    end
    for index, row in ipairs(rows) do
        local padded = {}
        for column, cell in ipairs(row) do
            padded[column] = column < #row and (" "):rep(widths[column] - #cell) .. cell or cell
        end
        rows[index] = table.concat(padded, "  ")
    end
    return table.concat(rows, "\n") .. "\n"
end

function statistics.add_menu()
    register_menu("SINC Groups", function()
        local window = TextWindow.new("SINC Groups")
        window:set(text())
        window:add_button("Refresh", function() window:set(text()) end)
    end, MENU_STAT_UNSORTED)
end

local listener

-- A listener makes tshark build a tree for every frame, so there is one only on request.
function statistics.print_at_end()
    if not listener then
        listener = Listener.new("frame")
        function listener.draw() io.stdout:write(text()) end
    end
end

return statistics
end

modules["colors"] = function(require)
-- Colours our packets. A script cannot add colouring rules, but it can fill the slots of View >
-- Colorize Conversation, which go before them and are not saved.

local rules = require("profile").colors

local colors = {}

local filled = {}

function colors.apply(is_wanted)
    for _, rule in ipairs(rules) do
        -- Wireshark 3.6 cannot say what a slot holds.
        local present = get_color_filter_slot and get_color_filter_slot(rule.slot)
        local is_free = not present or present == "frame"
        if is_wanted and is_free and (get_color_filter_slot or not filled[rule.slot]) then
            set_color_filter_slot(rule.slot, rule.filter)
            filled[rule.slot] = true
        elseif not is_wanted and filled[rule.slot] and (is_free or present == rule.filter) then
            set_color_filter_slot(rule.slot, "")
            filled[rule.slot] = nil
        end
    end
end

return colors
end

modules["shapes"] = function(require)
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
end

modules["dialects"] = function(require)
-- The profiles of the plugin, each with its own walk, and the choice of one for a frame.

local dialects, by_interface = {}, {}

for index, entry in ipairs(require("roster")) do
    local function own(name)
        return require(string.format("%d/%s", index, name))
    end
    dialects[index] = {
        profile = own("profile"), Walk = own("walk.init"), kinds = own("layouts").kinds, parts = own("parts"),
        fields = own("fields"), message = own("message"), exchanges = own("exchanges"),
    }
    for _, name in ipairs(entry.interfaces) do
        by_interface[name] = dialects[index]
    end
end

-- An extractor makes Wireshark build a tree for every frame, so there is one only where it is needed.
local interface_name = next(by_interface) and Field.new("frame.interface_name")

-- What a walk found, from worst to best.
local NOTHING, TELEMETRY, FLAWED, SOUND = 0, 1, 2, 3

-- The walk is thrown away afterwards, because looking at its layers leaves notes on them.
local function fit(dialect, tvb, step, pinfo)
    local bytes = tvb:raw()
    local walk, found = dialect.Walk.new(bytes, #bytes, tvb:reported_len()), NOTHING
    local problem = not walk:attempt(step, pinfo) and walk.halted or walk.problem
    local flaws, sound = problem and problem.kind.ours and problem.cause ~= "cut" and 1 or 0, 0
    for _, layer in ipairs(walk.layers) do
        if layer.kind == dialect.kinds.Sinc then
            dialect.message.read(walk, layer)
        end
        dialect.fields.check(walk, layer)
        local is_telemetry = layer.kind.protocol:find("^p4")
        found = math.max(found, is_telemetry and TELEMETRY or SOUND)
        if layer.notes then
            flaws = flaws + 1
        else
            sound = sound + 1
        end
    end
    if flaws > 0 and found ~= TELEMETRY then
        found = FLAWED
    end
    -- Of two that know its C-tag, the one that also knows what lies behind it.
    return found + sound / 1000
end

-- `dialects.only` is the one that the preferences have chosen for every frame.
function dialects.choose(tvb, step, pinfo)
    local interface = interface_name and interface_name()
    local best = dialects.only or interface and by_interface[interface.value]
    if best then
        return best
    end
    local best_fit = -1
    for _, dialect in ipairs(dialects) do
        local its_fit = fit(dialect, tvb, step, pinfo)
        if its_fit > best_fit then
            best, best_fit = dialect, its_fit
        end
    end
    return best
end

return dialects
end

modules["walk.init"] = function(require)
-- The walk through a frame, with all its steps.

require("walk.ccm")
require("walk.int")
require("walk.network")
require("walk.report")
require("walk.sinc")
require("walk.tunnels")

return require("walk.cursor")
end

modules["walk.cursor"] = function(require)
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
end

modules["walk.codes"] = function(require)
-- Assigned numbers, and the lengths of standard headers.

local function set(...)
    local members = {}
    for _, member in ipairs({ ... }) do
        members[member] = true
    end
    return members
end

return {
    ether = {
        IPV4 = 0x0800, ARP = 0x0806, IPV6 = 0x86DD, MPLS = 0x8847, MPLS_MULTICAST = 0x8848,
        NSH = 0x894F, BRIDGED = 0x6558, ERSPAN = 0x88BE, ERSPAN_3 = 0x22EB,
    },
    is_vlan = set(0x8100, 0x88A8, 0x9100),
    ip = {
        HOP_BY_HOP = 0, ICMP = 1, IPV4 = 4, TCP = 6, UDP = 17, IPV6 = 41, ROUTING = 43, FRAGMENT = 44,
        GRE = 47, AUTHENTICATION = 51, ICMPV6 = 58, DESTINATION = 60, MPLS = 137, ETHERNET = 143,
    },
    port = { LISP = 4341, VXLAN = 4789, GPE = 4790, ROCE = 4791, GENEVE = 6081, MPLS = 6635 },
    size = { ETHERNET = 14, VLAN = 4, IPV4 = 20, IPV6 = 40, UDP = 8, TCP = 20, TUNNEL = 8 },
    -- The values of p4int.signal and p4report.signal.
    signal = { PORT = 0, DSCP = 1, PROBE = 2, TUNNEL = 3, STRUCTURE = 4 },
    -- The values of sinc.carrier.
    carrier = { UDP = 0, IP = 1, ETHERNET = 2, ROCE = 3 },
}
end

modules["walk.packets"] = function(require)
-- Tells an Ethernet frame or an IP packet by its first bytes, which run from `at` to `limit`.

local codes = require("walk.codes")
local layouts = require("layouts")

local kinds, ether, size = layouts.kinds, codes.ether, codes.size

local frame_type = layouts.readers(kinds.Ethernet, "eth.").type
local vlan_type = layouts.readers(kinds.Vlan, "vlan.").etype
local ipv4 = layouts.readers(kinds.Ipv4, "ip.")
local ipv6 = layouts.readers(kinds.Ipv6, "ipv6.")

local IS_EVERYDAY = {
    [codes.ip.ICMP] = true, [codes.ip.TCP] = true, [codes.ip.UDP] = true, [codes.ip.GRE] = true,
    [codes.ip.ICMPV6] = true,
}
local ARP_FOR_IPV4 = "\0\1\8\0\6\4"

local packets = { version = ipv4.version }

-- The EtherType of an IP header, or nothing.
function packets.ip_type(bytes, at, limit)
    local version = limit - at >= size.IPV4 and ipv4.version(bytes, at)
    if version == 4 then
        local length = 4 * ipv4.ihl(bytes, at)
        return length >= size.IPV4 and length <= ipv4.len(bytes, at) and ether.IPV4 or nil
    end
    return version == 6 and limit - at >= size.IPV6 and ether.IPV6 or nil
end

-- With no EtherType to confirm an IP header, a version and a length are too little to go by.
function packets.is_everyday_ip(bytes, at)
    if ipv4.version(bytes, at) == 4 then
        return ipv4.ttl(bytes, at) > 0 and ipv4.frag_offset(bytes, at) == 0 and IS_EVERYDAY[ipv4.proto(bytes, at)]
    end
    return ipv6.hlim(bytes, at) > 0 and IS_EVERYDAY[ipv6.nxt(bytes, at)]
end

-- An Ethernet header and at most two VLAN tags, before ARP or the IP header that they announce.
function packets.is_ethernet(bytes, at, limit)
    if limit - at < size.ETHERNET then
        return false
    end
    local code = frame_type(bytes, at)
    at = at + size.ETHERNET
    for _ = 1, 2 do
        if codes.is_vlan[code] and limit - at >= size.VLAN then
            code, at = vlan_type(bytes, at), at + size.VLAN
        end
    end
    return packets.ip_type(bytes, at, limit) == code
        or code == ether.ARP and bytes:sub(at + 1, math.min(at + #ARP_FOR_IPV4, limit)) == ARP_FOR_IPV4
end

-- Of a frame that `is_ethernet`.
function packets.has_dscp(bytes, at)
    return frame_type(bytes, at) == ether.IPV4 and ipv4["dsfield.dscp"](bytes, at + size.ETHERNET) ~= 0
end

return packets
end

modules["walk.network"] = function(require)
-- Links, VLAN tags, IP, UDP and TCP.

local Walk = require("walk.cursor")
local codes = require("walk.codes")
local layouts = require("layouts")
local profile = require("profile")
local shims = require("walk.shims")

local kinds, ether, protocols, size = layouts.kinds, codes.ether, codes.ip, codes.size
local sinc, ccm, int = profile.sinc, profile.ccm, profile.int
local is_vlan = codes.is_vlan

local frame_type = layouts.readers(kinds.Ethernet, "eth.").type
local vlan_type = layouts.readers(kinds.Vlan, "vlan.").etype
local ipv4 = layouts.readers(kinds.Ipv4, "ip.")
local ipv6 = layouts.readers(kinds.Ipv6, "ipv6.")
local ah = layouts.readers(kinds.Authentication, "ah.")
local udp = layouts.readers(kinds.Udp, "udp.")
local tcp = layouts.readers(kinds.Tcp, "tcp.")

-- Linux, Windows, NetBSD, FreeBSD and macOS each have their own number for IPv6.
local FAMILIES = {
    [2] = ether.IPV4, [10] = ether.IPV6, [23] = ether.IPV6, [24] = ether.IPV6, [28] = ether.IPV6,
    [30] = ether.IPV6,
}

-- Wireshark tells a script the link type only through a field extractor, which slows every frame
-- and gives nothing in the first of two passes. The first bytes tell these links apart as well.
function Walk:other_link()
    local a, b, c, d = self.bytes:byte(self:header(kinds.Loopback, 4) + 1, 4)
    local family = b + c == 0 and (a == 0 and FAMILIES[d] or d == 0 and FAMILIES[a])
    local version = ipv4.version(self.bytes, 0)
    if family then
        self:skip(kinds.Loopback, 4)
        return self:ip_packet(family)
    elseif version == 4 or version == 6 then
        return self:any_ip()
    end
    local kind = a == 0 and b < 8 and kinds.LinuxCooked or c + d == 0 and kinds.LinuxCookedV2
    if kind then
        self:skip(kind, kind == kinds.LinuxCooked and 16 or 20)
        return self:ether_type(layouts.entry(kind, "sll.etype").read(self.bytes, 0))
    end
end

function Walk:ethernet()
    return self:ether_type(frame_type(self.bytes, self:skip(kinds.Ethernet, size.ETHERNET)))
end

function Walk:ether_type(code)
    while is_vlan[code] do
        code = vlan_type(self.bytes, self:skip(kinds.Vlan, size.VLAN))
    end
    if code == ether.IPV4 then
        return self:ipv4()
    elseif code == ether.IPV6 then
        return self:ipv6()
    elseif code == sinc.ether_type then
        return self:sinc_over_ethernet()
    elseif code == ccm.ether_type then
        return self:ethernet_tag()
    elseif code == ether.MPLS or code == ether.MPLS_MULTICAST then
        return self:mpls()
    elseif code == ether.NSH then
        return self:nsh()
    elseif code == ether.BRIDGED then
        return self:ethernet()
    end
end

function Walk:ip_packet(ether_type)
    if ether_type == ether.IPV4 then
        return self:ipv4()
    end
    return self:ipv6()
end

-- An IP header that nothing announces.
function Walk:any_ip()
    local version = ipv4.version(self.bytes, self:header(kinds.Ipv4, 1))
    return self:ip_packet(version == 6 and ether.IPV6 or ether.IPV4)
end

-- Steps over a header, and keeps what it takes to check its checksum later.
function Walk:skip_checked(kind, length)
    local start = self:skip(kind, length)
    local header = {
        kind = kind, start = start, payload = start + length, stop = self.stop,
        captured = self.captured, index = self.count - 1, ip = self.ip, before = self.checked,
    }
    self.checked = header
    return header
end

function Walk:ipv4()
    local kind, bytes = kinds.Ipv4, self.bytes
    local at = self:header(kind, size.IPV4)
    local version, length = ipv4.version(bytes, at), 4 * ipv4.ihl(bytes, at)
    if version ~= 4 then
        self:halt(kind, "malformed", "has version %d", version)
    elseif length < size.IPV4 then
        self:halt(kind, "malformed", "needs %d bytes, the packet has %d", size.IPV4, length)
    elseif length > size.IPV4 then
        self:header(kind, length)
    end
    local declared, protocol = ipv4.len(bytes, at), ipv4.proto(bytes, at)
    -- Segmentation offload and BIG TCP leave the length to the frame.
    if declared ~= 0 or protocol ~= protocols.TCP then
        self:narrow(kind, declared, length)
    end
    self.ip, self.dscp = self:skip_checked(kind, length), ipv4["dsfield.dscp"](bytes, at)
    if length > size.IPV4 then
        self:option_tags(at + size.IPV4, false)
    end
    if ipv4["flags.mf"](bytes, at) + ipv4.frag_offset(bytes, at) > 0 then
        self.is_fragment = true
        return
    end
    return self:ip_payload(protocol)
end

local IS_EXTENSION = {
    [protocols.HOP_BY_HOP] = true, [protocols.DESTINATION] = true, [protocols.ROUTING] = true,
    [protocols.FRAGMENT] = true,
}

function Walk:ipv6()
    local kind, bytes = kinds.Ipv6, self.bytes
    local at = self:header(kind, size.IPV6)
    if ipv6.version(bytes, at) ~= 6 then
        self:halt(kind, "malformed", "has version %d", ipv6.version(bytes, at))
    end
    local declared, protocol = ipv6.plen(bytes, at), ipv6.nxt(bytes, at)
    local is_jumbo = protocol == protocols.HOP_BY_HOP and self:left() > size.IPV6 + 0xFFFF
    if declared ~= 0 or not (protocol == protocols.TCP or is_jumbo) then
        self:narrow(kind, size.IPV6 + declared, size.IPV6)
    end
    self.ip, self.dscp = self:skip_checked(kind, size.IPV6), ipv6["tclass.dscp"](bytes, at)
    while IS_EXTENSION[protocol] do
        at = self:header(kinds.Ipv6Extension, 8)
        local next_header, units, _, segments_left = bytes:byte(at + 1, at + 4)
        self:skip(kinds.Ipv6Extension, protocol == protocols.FRAGMENT and 8 or 8 + 8 * units)
        if protocol == protocols.FRAGMENT then
            self.is_fragment = true
            return
        elseif protocol == protocols.HOP_BY_HOP then
            self:option_tags(at + 2, true)
        elseif protocol == protocols.ROUTING and segments_left > 0 then
            self.ip.is_rerouted = true
        end
        protocol = next_header
    end
    return self:ip_payload(protocol)
end

function Walk:ip_payload(protocol)
    if protocol == protocols.UDP then
        return self:udp()
    elseif protocol == sinc.ip_protocol then
        self:enter("ip.proto", protocol)
        return self:sinc(codes.carrier.IP)
    elseif protocol == protocols.TCP then
        return self:tcp()
    elseif protocol == protocols.GRE then
        return self:gre()
    elseif protocol == protocols.IPV4 then
        return self:ipv4()
    elseif protocol == protocols.IPV6 then
        return self:ipv6()
    elseif protocol == protocols.MPLS then
        return self:mpls()
    elseif protocol == protocols.ETHERNET then
        return self:ethernet()
    elseif protocol == protocols.AUTHENTICATION then
        local kind = kinds.Authentication
        local at = self:header(kind, kind.size)
        self:skip(kind, math.max(4 * (ah.length(self.bytes, at) + 2), kind.size))
        return self:ip_payload(ah.next_header(self.bytes, at))
    end
    -- The packet that an ICMP error quotes is no message.
    self.is_closed = protocol == protocols.ICMP or protocol == protocols.ICMPV6
end

local TUNNELS = {
    [codes.port.ROCE] = "roce", [codes.port.VXLAN] = "vxlan", [codes.port.GPE] = "vxlan_gpe",
    [codes.port.GENEVE] = "geneve", [codes.port.LISP] = "lisp",
}

-- The name of the step for a UDP payload that its ports announce.
local function service(src, dst)
    if dst == sinc.udp_port then
        return "sinc_over_udp"
    elseif dst == ccm.notify_port then
        return "notification"
    elseif dst == int.report_port then
        return "report_by_port"
    elseif TUNNELS[dst] then
        return TUNNELS[dst]
    elseif src == sinc.udp_port and dst >= 1024 and dst ~= int.udp_port then
        return "sinc_over_udp"
    elseif dst == codes.port.MPLS then
        return "mpls"
    end
end

function Walk:udp()
    local bytes, ip_stop = self.bytes, self.stop
    local at = self:header(kinds.Udp, size.UDP)
    self:narrow(kinds.Udp, udp.length(bytes, at), size.UDP)
    self:skip_checked(kinds.Udp, size.UDP)
    return self:udp_payload(udp.srcport(bytes, at), udp.dstport(bytes, at), ip_stop)
end

-- Producers forget to lengthen UDP, so INT may run to `ip_stop`.
function Walk:udp_payload(src, dst, ip_stop, signal)
    self:enter("udp.port", dst, src)
    local step = service(src, dst)
    signal = signal or self:transport_signal(self.at, ip_stop, dst, step)
    if signal then
        local behind, code = self:signalled_int(signal, dst, ip_stop, true)
        if behind == "protocol" then
            self:hand_over("ip.proto", code)
            return self:ip_payload(code)
        elseif not behind then
            return
        end
        self:hand_over("udp.port", code, src)
        step = service(src, code)
    end
    if step then
        return self[step](self)
    end
    return self:report_by_structure()
end

function Walk:tcp()
    local bytes = self.bytes
    local at = self:header(kinds.Tcp, size.TCP)
    local length, src, dst = 4 * tcp.data_offset(bytes, at), tcp.srcport(bytes, at), tcp.dstport(bytes, at)
    if length < size.TCP then
        self:halt(kinds.Tcp, "malformed", "needs %d bytes, the packet has %d", size.TCP, length)
    end
    -- Where the profile does not put INT before the options, only a sound structure shows it there.
    local options = at + size.TCP
    local is_early = length > size.TCP
        and (int.before_tcp_options
            or int.by_structure and shims.is_sound(bytes, options, self:limit(), self.stop, "transport"))
        and self:transport_signal(options, self.stop, dst)
    self:skip_checked(kinds.Tcp, is_early and size.TCP or length)
    return self:tcp_payload(src, dst, nil, is_early and length - size.TCP)
end

-- `options` is the length of the TCP options, if they lie behind INT.
function Walk:tcp_payload(src, dst, signal, options)
    signal = signal or self:transport_signal(self.at, self.stop, dst)
    if not signal then
        return
    end
    self:enter("tcp.port", dst, src)
    local first = #self.layers + 1
    local finished, port = self:attempt(function()
        local behind, code = self:signalled_int(signal, dst, self.stop, false)
        return behind == "port" and code
    end)
    if options and not int.before_tcp_options and self.layers[first] then
        self:note("p4int.before_tcp_options", 0, 0, self.layers[first])
    end
    if not finished then
        self.resume_halt()
    elseif port then
        self.at = math.min(self.at + (options or 0), self.stop)
        self:hand_over("tcp.port", port, src)
    end
end
end

modules["walk.tunnels"] = function(require)
-- MPLS, NSH, VXLAN, Geneve, LISP, GRE, ERSPAN and RoCEv2.

local Walk = require("walk.cursor")
local codes = require("walk.codes")
local layouts = require("layouts")
local packets = require("walk.packets")
local profile = require("profile")

local kinds, ether, size = layouts.kinds, codes.ether, codes.size
local sinc, int, band = profile.sinc, profile.int, bit.band

local mpls = layouts.readers(kinds.Mpls, "mpls.")
local nsh = layouts.readers(kinds.Nsh, "nsh.")
local nsh_metadata = layouts.readers(kinds.NshMetadata, "nsh.")
local gpe = layouts.readers(kinds.VxlanGpe, "vxlan.")
local geneve = layouts.readers(kinds.Geneve, "geneve.")
local option = layouts.readers(kinds.GeneveOption, "geneve.option.")
local gre = layouts.readers(kinds.Gre, "gre.")
local erspan = layouts.readers(kinds.ErspanV3, "erspan.")
local bth = layouts.readers(kinds.Bth, "infiniband.bth.")
local behind_gpe_shim = layouts.readers(kinds.IntShimGpe, "p4int.shim.").next_proto
local behind_gre_shim = layouts.readers(kinds.IntShimGre, "p4int.shim.").next_proto

-- The next protocols of VXLAN-GPE and NSH, by their EtherTypes.
local NEXT_PROTOCOLS = { ether.IPV4, ether.IPV6, ether.BRIDGED, ether.NSH, ether.MPLS }
local GPE_VNI, GPE_VNI_AND_PROTOCOL, GPE_STRICT_FLAGS = 0x08, 0x0C, 0xFC
local GRE_CHECKSUM, GRE_ROUTING, GRE_KEY, GRE_SEQ, GRE_ACK, GRE_VERSION =
    0x8000, 0x4000, 0x2000, 0x1000, 0x0080, 0x0007

-- Whether a queue pair, a label or an SPI is SINC's, on its way there or back.
local function is_either(found, onward, back)
    return found == onward or found == back
end

function Walk:mpls()
    local bytes, at = self.bytes
    repeat
        at = self:skip(kinds.Mpls, kinds.Mpls.size)
    until mpls.bottom(bytes, at) == 1
    if is_either(mpls.label(bytes, at), sinc.mpls_label, sinc.mpls_label_back) then
        return self:sinc_over_mpls()
    end
    local start, limit, word = self.at, self:limit(), kinds.ControlWord.size
    local version = start < limit and packets.version(bytes, start)
    if version == 4 or version == 6 then
        return self:any_ip()
    elseif version == 0 and packets.is_ethernet(bytes, start + word, limit) then
        self:skip(kinds.ControlWord, word)
        return self:ethernet()
    elseif packets.is_ethernet(bytes, start, limit) then
        return self:ethernet()
    end
    self.is_closed = true
end

local function nsh_context(walk, at)
    local md_type = nsh.mdtype(walk.bytes, at)
    if md_type == 1 and is_either(nsh.spi(walk.bytes, at), sinc.nsh_spi, sinc.nsh_spi_back) then
        walk:sinc_copy()
    elseif md_type == 1 then
        walk:skip(kinds.NshContext, kinds.NshContext.size)
    elseif md_type == 2 then
        local kind = kinds.NshMetadata
        while walk:left() > 0 do
            local length = nsh_metadata.metadatalen(walk.bytes, walk:header(kind, kind.size))
            walk:skip(kind, kind.size + length + -length % 4)
        end
    end
end

function Walk:nsh()
    local kind, present = kinds.Nsh, self:left()
    local at = self:skip(kind, kind.size)
    local declared = 4 * nsh.length(self.bytes, at)
    if declared < kind.size or declared > present then
        return self:bad_length(kind, declared, present)
    end
    self:within(declared - kind.size, nsh_context, at)
    return self:ether_type(NEXT_PROTOCOLS[nsh.nextproto(self.bytes, at)])
end

function Walk:vxlan()
    self:skip(kinds.Vxlan, size.TUNNEL)
    return self:ethernet()
end

function Walk:vxlan_gpe()
    local at = self:skip(kinds.VxlanGpe, size.TUNNEL)
    return self:gpe_payload(gpe.next_proto(self.bytes, at), gpe.gpe_flags(self.bytes, at), int.gpe_protocol)
end

-- `code` is the next protocol that announces INT.
function Walk:gpe_payload(protocol, flags, code)
    local first = #self.layers + 1
    self:enter("vxlan.next_proto", protocol)
    -- INT 0.5 took the number that MPLS has now.
    while protocol == code or protocol < 1 or protocol > 4 do
        local signal = self:tunnel_signal("gpe", protocol == code)
        if not signal then
            break
        end
        local is_first = not self.layers[first]
        local finished, shim = self:attempt(Walk.int, "gpe", signal)
        if is_first and self.layers[first] and band(flags, GPE_STRICT_FLAGS) ~= GPE_VNI_AND_PROTOCOL then
            self:note("p4int.bad_gpe_flags", flags, GPE_VNI_AND_PROTOCOL, self.layers[first])
        end
        if not finished then
            self.resume_halt()
        elseif not shim then
            return
        end
        code, protocol = protocol, behind_gpe_shim(self.bytes, shim.start)
        self:hand_over("ethertype", protocol ~= code and NEXT_PROTOCOLS[protocol] or nil)
    end
    if protocol == 0 and band(flags, GPE_VNI_AND_PROTOCOL) == GPE_VNI then
        return self:ethernet()
    elseif protocol ~= code then
        return self:ether_type(NEXT_PROTOCOLS[protocol])
    end
end

-- Says whether the options end where the header says.
local function geneve_options(walk)
    local kind, bytes, int_class = kinds.GeneveOption, walk.bytes, int.geneve_class
    while walk:left() > 0 do
        local at = walk:header(kind, kind.size)
        local class, length = option.class(bytes, at), 4 * option.words(bytes, at)
        local is_copy = class == sinc.geneve_class and option.type(bytes, at) == sinc.geneve_type
        local signal = not is_copy and walk:tunnel_signal("geneve", class == int_class)
        if is_copy and length == kinds.SincCopy.size then
            walk:skip(kind, kind.size)
            walk:sinc_copy()
        elseif is_copy then
            walk:misfit_copy(kind.size, length)
        elseif signal then
            -- The option's header is INT's shim as well.
            walk.at, int_class = walk:skip(kind, kind.size), class
            if not walk:int("geneve", signal) then
                return false
            end
        else
            walk:skip(kind, kind.size + length)
        end
    end
    return true
end

function Walk:geneve()
    local bytes = self.bytes
    local at = self:skip(kinds.Geneve, size.TUNNEL)
    local length = 4 * geneve.options_words(bytes, at)
    if geneve.version(bytes, at) ~= 0 then
        self:halt(kinds.Geneve, "malformed", "has version %d", geneve.version(bytes, at))
    elseif length > self:left() then
        self:header(kinds.GeneveOption, length)
    elseif self:within(length, geneve_options) then
        return self:ether_type(geneve.proto_type(bytes, at))
    end
    self.is_closed = true
end

function Walk:lisp()
    self:skip(kinds.Lisp, size.TUNNEL)
    return self:any_ip()
end

function Walk:gre()
    local kind = kinds.Gre
    local at = self:header(kind, kind.size)
    local flags, protocol = gre.flags_and_version(self.bytes, at), gre.proto(self.bytes, at)
    local function words(mask) return band(flags, mask) ~= 0 and 1 or 0 end
    local is_plain = words(GRE_VERSION) == 0
    self:skip(kind, kind.size + 4 * (words(GRE_CHECKSUM + GRE_ROUTING) + words(GRE_KEY)
        + words(GRE_SEQ) + (is_plain and 0 or words(GRE_ACK))))
    if not is_plain or words(GRE_ROUTING) == 1 then
        return
    elseif protocol == ether.ERSPAN_3 then
        return self:erspan_3()
    elseif protocol ~= ether.ERSPAN then
        return self:gre_payload(protocol, int.gre_protocol)
    elseif words(GRE_SEQ) == 1 then
        -- Only the sequence number tells type II from type I, which has no header.
        self:skip(kinds.ErspanV2, kinds.ErspanV2.size)
    end
    return self:ethernet()
end

-- `code` is the protocol type that announces INT.
function Walk:gre_payload(protocol, code)
    self:enter("gre.proto", protocol)
    while protocol ~= ether.IPV4 and protocol ~= ether.IPV6 and protocol ~= ether.BRIDGED do
        local signal = self:tunnel_signal("gre", protocol == code)
        if not signal then
            break
        end
        local shim = self:int("gre", signal)
        if not shim then
            return
        end
        code, protocol = protocol, behind_gre_shim(self.bytes, shim.start)
        self:hand_over("ethertype", protocol ~= code and protocol or nil)
    end
    -- By default INT's protocol type is SINC's EtherType too.
    if protocol ~= code then
        return self:ether_type(protocol)
    end
end

function Walk:erspan_3()
    local kind = kinds.ErspanV3
    local at = self:header(kind, kind.size)
    self:skip(kind, kind.size + 8 * erspan.o(self.bytes, at))
    local frame_type = erspan.ft(self.bytes, at)
    if frame_type == 0 then
        return self:ethernet()
    elseif frame_type == 2 then
        return self:any_ip()
    end
end

function Walk:roce()
    local bytes, datagram, icrc = self.bytes, self.checked, kinds.Icrc.size
    local at = self:skip(kinds.Bth, kinds.Bth.size)
    local length = self:left() - icrc
    if length < 0 then
        self:header(kinds.Icrc, icrc)
    elseif datagram and self.stop <= self.captured then
        self.checked = {
            kind = kinds.Icrc, start = at, stop = self.stop - icrc, ip = self.ip, before = datagram,
        }
    end
    if bth.opcode(bytes, at) == sinc.roce_opcode
        and is_either(bth.destqp(bytes, at), sinc.queue_pair, sinc.queue_pair_back) then
        self.stop = self.stop - icrc - math.min(bth.padcnt(bytes, at), length)
        return self:sinc(codes.carrier.ROCE)
    end
end
end

modules["walk.sinc"] = function(require)
-- SINC on each carrier, and a tunnel's copy of its header.

local Walk = require("walk.cursor")
local carrier = require("walk.codes").carrier
local layouts = require("layouts")

local kinds = layouts.kinds

local HEADER = kinds.Sinc.size
local read_length = layouts.readers(kinds.SincLength, "sinc.").length
local MISFIT = { protocol = "sinc", title = kinds.SincCopy.title, entries = {}, checked = {} }

-- The layer is there even if its header is not.
function Walk:sinc(on)
    local at, left = self.at, self.stop - self.at
    self:push(kinds.Sinc, left < HEADER and left or HEADER, on).copy = self.copy
    self.copy = nil
    if left < HEADER or at + HEADER > self.captured then
        self.at = at
        self:header(kinds.Sinc, HEADER)
    end
end

function Walk:sinc_over_udp()
    return self:sinc(carrier.UDP)
end

function Walk:sinc_over_ethernet()
    local kind = kinds.SincLength
    local declared = read_length(self.bytes, self:header(kind, kind.size))
    local present = self:left() - kind.size
    if declared <= present then
        self.stop = self.stop - (present - declared)
    else
        self:bad_length(kind, declared, present)
    end
    self:take(kind, kind.size)
    return self:sinc(carrier.ETHERNET)
end

function Walk:sinc_copy()
    self:take(kinds.SincCopy, HEADER)
    self.copy = self.last
end

-- A Geneve option of the copy's class and type, but of another length.
function Walk:misfit_copy(option_header, length)
    self:header(kinds.GeneveOption, option_header + length)
    self:push(MISFIT, option_header + length)
    self:note("sinc.bad_copy_length", length, HEADER)
end

function Walk:sinc_over_mpls()
    self:sinc_copy()
    self:hand_over("ip")
    return self:any_ip()
end
end

modules["walk.ccm"] = function(require)
-- Coordinated congestion management: the C-tag and the notification.

local Walk = require("walk.cursor")
local layouts = require("layouts")
local ccm = require("profile").ccm

local kinds = layouts.kinds
local Tag, Option, Notification = kinds.CcmTag, kinds.CcmOption, kinds.CcmNotification

local read_type = layouts.entry(Notification, "ccm.notify.type").read

local ETHERNET, IPV4_OPTION, IPV6_OPTION = 0, 1, 2
local IPV6_INDICATOR = 3
local ETHER_TYPE = layouts.entry(Tag, "ccm.tag.etype")
local read_ether_type = layouts.bits(0, ETHER_TYPE.width)
-- By the kind of AR indicator, and by the address family.
local TAG_SIZES, NOTIFICATION_SIZES = ccm.tag_sizes, ccm.notification_sizes
local USUAL_TAG_SIZE = TAG_SIZES[1] or TAG_SIZES[2] or TAG_SIZES[3]
local read_kind = layouts.selector(Tag, "ccm.tag.kind", TAG_SIZES)
local read_family = layouts.selector(Notification, "ccm.notify.family", NOTIFICATION_SIZES)

function Walk:ethernet_tag()
    local indicator = read_kind(self.bytes, self:header(Tag, ccm.least_tag))
    local length = TAG_SIZES[indicator]
    if not length then
        self:take(Tag, ccm.least_tag, ETHERNET)
        self:note("ccm.bad_kind", indicator)
        return self:hand_over()
    end
    local code = read_ether_type(self.bytes, self:take(Tag, length + 2, ETHERNET, ETHER_TYPE.mask) + length)
    self:hand_over("ethertype", code)
    return self:ether_type(code)
end

local function option_tag(walk, declared, is_ipv6)
    walk:take(Option, Option.size)
    local present = walk:limit() - walk.at
    if present < ccm.least_tag then
        return walk:note("ccm.bad_length", declared, Option.size + USUAL_TAG_SIZE)
    end
    local indicator = read_kind(walk.bytes, walk:take(Tag, present, is_ipv6 and IPV6_OPTION or IPV4_OPTION))
    local length = TAG_SIZES[indicator]
    if not length or indicator == IPV6_INDICATOR and not is_ipv6 then
        walk:note("ccm.bad_kind", indicator)
    elseif declared ~= Option.size + length then
        walk:note("ccm.bad_length", declared, Option.size + length)
    elseif present < length then
        walk:note("ccm.bad_length", Option.size + present, declared)
    end
end

local function options(walk, is_ipv6)
    local padding, ours = is_ipv6 and 0 or 1, is_ipv6 and ccm.ipv6_option or ccm.ipv4_option
    while walk:left() > 0 do
        local code, length = walk.bytes:byte(walk.at + 1, math.min(walk.at + 2, walk.stop))
        if code == padding then
            walk.at = walk.at + 1
        elseif not length or code == 0 then
            return
        else
            length = is_ipv6 and Option.size + length or length
            local fitting = math.min(math.max(length, Option.size), walk:left())
            if code == ours then
                walk:within(fitting, option_tag, length, is_ipv6)
            else
                walk.at = walk.at + fitting
            end
            if fitting ~= length then
                return
            end
        end
    end
end

-- Finds tags among the IP options that run from `start` to where the walk is.
function Walk:option_tags(start, is_ipv6)
    local length = self.at - start
    self.at = start
    self:within(length, options, is_ipv6)
end

function Walk:notification()
    local at, present = self:header(Notification, ccm.least_notification), self:left()
    local family, what = read_family(self.bytes, at), read_type(self.bytes, at)
    local length = NOTIFICATION_SIZES[family]
    self:take(Notification, math.min(length or ccm.least_notification, present))
    if what < 1 or what > 3 then
        self:note("ccm.bad_type", what)
    end
    if not length then
        self:note("ccm.bad_family", family)
    elseif length ~= present then
        self:note("ccm.bad_length", present, length)
    end
    self:hand_over()
end
end

modules["walk.shims"] = function(require)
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
end

modules["walk.int"] = function(require)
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
end

modules["walk.reports"] = function(require)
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
end

modules["walk.report"] = function(require)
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
end

modules["1/field_table"] = function(require)
return {
    fields = {
        { name = "sinc.reserved", title = "Reserved", kind = "number", width = 6 },
        { name = "sinc.done", title = "Done (D)", kind = "number", width = 1 },
        { name = "sinc.loopback", title = "Loopback (L)", kind = "number", width = 1 },
        { name = "sinc.group", title = "Group ID", kind = "number", width = 24 },
        { name = "sinc.sources", title = "Number of Data Sources", kind = "number", width = 16 },
        { name = "sinc.source", title = "Data Source ID", kind = "number", width = 16 },
        { name = "sinc.seq", title = "SeqNum", kind = "number", width = 32 },
        {
            name = "sinc.op",
            title = "Data Operation",
            kind = "number",
            width = 16,
            labels = {
                [257] = "sum i32",
                [258] = "sum u32",
                [259] = "sum i64",
                [260] = "sum u64",
                [261] = "sum f32",
                [262] = "sum f16",
                [263] = "sum bf16",
                [264] = "sum f64",
                [513] = "min i32",
                [514] = "min u32",
                [515] = "min i64",
                [516] = "min u64",
                [517] = "min f32",
                [518] = "min f16",
                [519] = "min bf16",
                [520] = "min f64",
                [769] = "max i32",
                [770] = "max u32",
                [771] = "max i64",
                [772] = "max u64",
                [773] = "max f32",
                [774] = "max f16",
                [775] = "max bf16",
                [776] = "max f64",
                [1024] = "xor",
                [4098] = "fetch-add u32",
                [4100] = "fetch-add u64",
                [4354] = "cas u32",
                [4356] = "cas u64",
                [8192] = "gf-sum",
                [8448] = "rs-encode",
                [61440] = "start",
                [61696] = "end",
            },
        },
        { name = "sinc.offset", title = "Data Offset", kind = "number", width = 16 },
        {
            name = "sinc.carrier",
            title = "Carrier",
            kind = "number",
            width = 8,
            labels = { [0] = "udp", [1] = "ip", [2] = "ethernet", [3] = "rocev2" },
        },
        { name = "sinc.gap", title = "Gap", kind = "bytes", width = 0 },
        { name = "sinc.data", title = "Data", kind = "bytes", width = 0 },
        { name = "sinc.value", title = "Element", kind = "element", width = 64 },
        { name = "sinc.key", title = "Key", kind = "number", width = 32 },
        { name = "sinc.addend", title = "Addend", kind = "number", width = 64 },
        { name = "sinc.expected", title = "Expected value", kind = "number", width = 64 },
        { name = "sinc.new", title = "New value", kind = "number", width = 64 },
        { name = "sinc.result", title = "Result", kind = "number", width = 64 },
        { name = "sinc.coefficient", title = "Coefficient", kind = "number", width = 8 },
        { name = "sinc.parities", title = "Parity chunks (m)", kind = "number", width = 8 },
        { name = "sinc.index", title = "Chunk index", kind = "number", width = 8 },
        { name = "sinc.zero", title = "Reserved", kind = "number", width = 24 },
        { name = "sinc.chunk", title = "Chunk", kind = "bytes", width = 0 },
        { name = "sinc.length", title = "Length", kind = "number", width = 16, unit = "bytes" },
        { name = "sinc.copy.reserved", title = "Reserved", kind = "number", width = 6 },
        { name = "sinc.copy.done", title = "Done (D)", kind = "number", width = 1 },
        { name = "sinc.copy.loopback", title = "Loopback (L)", kind = "number", width = 1 },
        { name = "sinc.copy.group", title = "Group ID", kind = "number", width = 24 },
        { name = "sinc.copy.sources", title = "Number of Data Sources", kind = "number", width = 16 },
        { name = "sinc.copy.source", title = "Data Source ID", kind = "number", width = 16 },
        { name = "sinc.copy.seq", title = "SeqNum", kind = "number", width = 32 },
        {
            name = "sinc.copy.op",
            title = "Data Operation",
            kind = "number",
            width = 16,
            labels = {
                [257] = "sum i32",
                [258] = "sum u32",
                [259] = "sum i64",
                [260] = "sum u64",
                [261] = "sum f32",
                [262] = "sum f16",
                [263] = "sum bf16",
                [264] = "sum f64",
                [513] = "min i32",
                [514] = "min u32",
                [515] = "min i64",
                [516] = "min u64",
                [517] = "min f32",
                [518] = "min f16",
                [519] = "min bf16",
                [520] = "min f64",
                [769] = "max i32",
                [770] = "max u32",
                [771] = "max i64",
                [772] = "max u64",
                [773] = "max f32",
                [774] = "max f16",
                [775] = "max bf16",
                [776] = "max f64",
                [1024] = "xor",
                [4098] = "fetch-add u32",
                [4100] = "fetch-add u64",
                [4354] = "cas u32",
                [4356] = "cas u64",
                [8192] = "gf-sum",
                [8448] = "rs-encode",
                [61440] = "start",
                [61696] = "end",
            },
        },
        { name = "sinc.copy.offset", title = "Data Offset", kind = "number", width = 16 },
        { name = "ccm.tag.option_type", title = "Option type", kind = "number", width = 8, digits = 2 },
        { name = "ccm.tag.option_length", title = "Option length", kind = "number", width = 8, unit = "bytes" },
        { name = "ccm.tag.reserved", title = "Reserved", kind = "number", width = 7 },
        { name = "ccm.tag.cc", title = "CC indicator", kind = "number", width = 1 },
        {
            name = "ccm.tag.kind",
            title = "Kind of AR indicator",
            kind = "number",
            width = 8,
            labels = { [1] = "switch ID", [2] = "IPv4 address", [3] = "IPv6 address" },
        },
        { name = "ccm.tag.ar_id", title = "AR indicator", kind = "number", width = 32 },
        { name = "ccm.tag.ar_ipv4", title = "AR indicator", kind = "ipv4", width = 32 },
        { name = "ccm.tag.ar_ipv6", title = "AR indicator", kind = "ipv6", width = 128 },
        { name = "ccm.tag.etype", title = "EtherType", kind = "number", width = 16, digits = 4 },
        {
            name = "ccm.tag.carrier",
            title = "Carrier",
            kind = "number",
            width = 8,
            labels = { [0] = "ethernet", [1] = "ipv4-option", [2] = "ipv6-option" },
        },
        { name = "ccm.notify.version", title = "Version", kind = "number", width = 8 },
        {
            name = "ccm.notify.type",
            title = "Type",
            kind = "number",
            width = 8,
            labels = { [1] = "CC", [2] = "CC release", [3] = "upstream AR" },
        },
        { name = "ccm.notify.family", title = "Address family of the flow", kind = "number", width = 8 },
        { name = "ccm.notify.proto", title = "Protocol of the flow", kind = "number", width = 8 },
        { name = "ccm.notify.srcport", title = "Source port of the flow", kind = "number", width = 16 },
        { name = "ccm.notify.dstport", title = "Destination port of the flow", kind = "number", width = 16 },
        { name = "ccm.notify.src", title = "Source of the flow", kind = "ipv4", width = 32 },
        { name = "ccm.notify.dst", title = "Destination of the flow", kind = "ipv4", width = 32 },
        { name = "ccm.notify.src6", title = "Source of the flow", kind = "ipv6", width = 128 },
        { name = "ccm.notify.dst6", title = "Destination of the flow", kind = "ipv6", width = 128 },
        { name = "p4int.probe_marker", title = "Probe marker", kind = "number", width = 64, digits = 16 },
        {
            name = "p4int.shim.type",
            title = "Type",
            kind = "number",
            width = 8,
            labels = { [1] = "MD", [2] = "destination", [3] = "MX" },
        },
        {
            name = "p4int.shim.npt",
            title = "Next protocol type",
            kind = "number",
            width = 2,
            labels = { [0] = "none", [1] = "UDP port", [2] = "IP protocol" },
        },
        { name = "p4int.shim.reserved", title = "Reserved", kind = "number", width = 8 },
        { name = "p4int.shim.length", title = "Length", kind = "number", width = 8, unit = "words" },
        { name = "p4int.shim.dscp", title = "Original DSCP", kind = "number", width = 6 },
        { name = "p4int.shim.port", title = "Original destination port", kind = "number", width = 16 },
        { name = "p4int.shim.proto", title = "Original IP protocol", kind = "number", width = 8 },
        {
            name = "p4int.signal",
            title = "Signalled by",
            kind = "number",
            width = 8,
            labels = { [0] = "port", [1] = "DSCP", [2] = "probe marker", [3] = "tunnel header", [4] = "structure" },
        },
        { name = "p4int.shim.g", title = "The source added or converted the tunnel (G)", kind = "number", width = 1 },
        { name = "p4int.shim.next_proto", title = "Next protocol", kind = "number", width = 16 },
        { name = "p4int.version", title = "Version", kind = "number", width = 4 },
        { name = "p4int.d", title = "Discard at the sink (D)", kind = "number", width = 1 },
        { name = "p4int.e", title = "Hop count exceeded (E)", kind = "number", width = 1 },
        { name = "p4int.m", title = "MTU exceeded (M)", kind = "number", width = 1 },
        { name = "p4int.reserved", title = "Reserved", kind = "number", width = 27 },
        { name = "p4int.hop_ml", title = "Hop ML", kind = "number", width = 5, unit = "words" },
        { name = "p4int.remaining_hops", title = "Remaining Hop Count", kind = "number", width = 8 },
        { name = "p4int.bitmap", title = "Instruction Bitmap", kind = "number", width = 16, digits = 4 },
        { name = "p4int.domain", title = "Domain Specific ID", kind = "number", width = 16, digits = 4 },
        { name = "p4int.ds_instruction", title = "DS Instruction", kind = "number", width = 16, digits = 4 },
        { name = "p4int.ds_flags", title = "DS Flags", kind = "number", width = 16, digits = 4 },
        {
            name = "p4int.rep",
            title = "Replication",
            kind = "number",
            width = 2,
            labels = { [0] = "none", [1] = "every port", [2] = "every next hop", [3] = "both" },
        },
        { name = "p4int.c", title = "Copy (C)", kind = "number", width = 1 },
        { name = "p4int.instruction_count", title = "Instruction Count", kind = "number", width = 5, unit = "words" },
        { name = "p4int.max_hops", title = "Max Hop Count", kind = "number", width = 8 },
        { name = "p4int.total_hops", title = "Total Hop Count", kind = "number", width = 8 },
        { name = "p4int.hop.node_id", title = "Node ID", kind = "number", width = 32 },
        { name = "p4int.hop.ingress_port", title = "Ingress port", kind = "number", width = 16 },
        { name = "p4int.hop.egress_port", title = "Egress port", kind = "number", width = 16 },
        { name = "p4int.hop.latency", title = "Hop latency", kind = "number", width = 32 },
        { name = "p4int.hop.queue_id", title = "Queue ID", kind = "number", width = 8 },
        { name = "p4int.hop.queue_occupancy", title = "Queue occupancy", kind = "number", width = 24 },
        { name = "p4int.hop.ingress_ts", title = "Ingress timestamp", kind = "number", width = 64 },
        { name = "p4int.hop.egress_ts", title = "Egress timestamp", kind = "number", width = 64 },
        { name = "p4int.hop.l2_ingress_port", title = "Level 2 ingress port", kind = "number", width = 32 },
        { name = "p4int.hop.l2_egress_port", title = "Level 2 egress port", kind = "number", width = 32 },
        { name = "p4int.hop.tx_utilization", title = "Egress port's utilisation", kind = "number", width = 32 },
        { name = "p4int.hop.buffer_id", title = "Buffer ID", kind = "number", width = 8 },
        { name = "p4int.hop.buffer_occupancy", title = "Buffer occupancy", kind = "number", width = 24 },
        { name = "p4int.hop.reserved", title = "Reserved", kind = "number", width = 32 },
        { name = "p4int.hop.ds", title = "Domain-specific metadata", kind = "bytes", width = 0 },
        { name = "p4int.hop.checksum_complement", title = "Checksum complement", kind = "number", width = 32, digits = 8 },
        { name = "p4int.hop.congestion_queue_id", title = "Congested queue's ID", kind = "number", width = 8 },
        { name = "p4int.hop.congestion", title = "Queue congestion status", kind = "number", width = 24 },
        { name = "p4int.hop.unknown", title = "Metadata of unknown layout", kind = "bytes", width = 0 },
        { name = "p4int.source_inserted", title = "Source-inserted metadata", kind = "bytes", width = 0 },
        { name = "p4int.data", title = "Data", kind = "bytes", width = 0 },
        { name = "p4int.tail.proto", title = "Original IP protocol", kind = "number", width = 8 },
        { name = "p4int.tail.port", title = "Original destination port", kind = "number", width = 16 },
        { name = "p4int.tail.dscp", title = "Original DSCP", kind = "number", width = 8 },
        { name = "p4report.version", title = "Version", kind = "number", width = 4 },
        { name = "p4report.hw_id", title = "Hardware ID", kind = "number", width = 6 },
        { name = "p4report.seq", title = "Sequence number", kind = "number", width = 32 },
        { name = "p4report.node_id", title = "Node ID", kind = "number", width = 32 },
        {
            name = "p4report.signal",
            title = "Signalled by",
            kind = "number",
            width = 8,
            labels = { [0] = "port", [1] = "DSCP", [2] = "probe marker", [3] = "tunnel header", [4] = "structure" },
        },
        {
            name = "p4report.rep_type",
            title = "Report type",
            kind = "number",
            width = 4,
            labels = { [0] = "inner only", [1] = "INT", [2] = "IOAM" },
        },
        {
            name = "p4report.in_type",
            title = "Inner type",
            kind = "number",
            width = 4,
            labels = { [0] = "none", [1] = "TLVs", [2] = "domain-specific", [3] = "Ethernet", [4] = "IPv4", [5] = "IPv6" },
        },
        { name = "p4report.length", title = "Length", kind = "number", width = 8, unit = "words" },
        { name = "p4report.md_length", title = "MD Length", kind = "number", width = 8, unit = "words" },
        { name = "p4report.d", title = "Dropped (D)", kind = "number", width = 1 },
        { name = "p4report.q", title = "Congested queue (Q)", kind = "number", width = 1 },
        { name = "p4report.f", title = "Tracked flow (F)", kind = "number", width = 1 },
        { name = "p4report.i", title = "Intermediate (I)", kind = "number", width = 1 },
        { name = "p4report.reserved", title = "Reserved", kind = "number", width = 15 },
        { name = "p4report.md_bits", title = "RepMdBits", kind = "number", width = 16, digits = 4 },
        { name = "p4report.domain", title = "Domain Specific ID", kind = "number", width = 16, digits = 4 },
        { name = "p4report.ds_md_bits", title = "DSMdBits", kind = "number", width = 16, digits = 4 },
        { name = "p4report.ds_md_status", title = "DSMdstatus", kind = "number", width = 16, digits = 4 },
        { name = "p4report.ingress_port", title = "Ingress port", kind = "number", width = 16 },
        { name = "p4report.egress_port", title = "Egress port", kind = "number", width = 16 },
        { name = "p4report.latency", title = "Hop latency", kind = "number", width = 32 },
        { name = "p4report.queue_id", title = "Queue ID", kind = "number", width = 8 },
        { name = "p4report.queue_occupancy", title = "Queue occupancy", kind = "number", width = 24 },
        { name = "p4report.ingress_ts", title = "Ingress timestamp", kind = "number", width = 64 },
        { name = "p4report.egress_ts", title = "Egress timestamp", kind = "number", width = 64 },
        { name = "p4report.l2_ingress_port", title = "Level 2 ingress port", kind = "number", width = 32 },
        { name = "p4report.l2_egress_port", title = "Level 2 egress port", kind = "number", width = 32 },
        { name = "p4report.tx_utilization", title = "Egress port's utilisation", kind = "number", width = 32 },
        { name = "p4report.buffer_id", title = "Buffer ID", kind = "number", width = 8 },
        { name = "p4report.buffer_occupancy", title = "Buffer occupancy", kind = "number", width = 24 },
        { name = "p4report.drop_queue_id", title = "Dropping queue's ID", kind = "number", width = 8 },
        { name = "p4report.drop_reason", title = "Drop reason", kind = "number", width = 8 },
        { name = "p4report.padding", title = "Padding", kind = "number", width = 16 },
        { name = "p4report.ds", title = "Domain-specific or unknown metadata", kind = "bytes", width = 0 },
        {
            name = "p4report.tlv.type",
            title = "Type",
            kind = "number",
            width = 4,
            labels = { [0] = "domain-specific", [1] = "Ethernet", [2] = "IPv4", [3] = "IPv6" },
        },
        { name = "p4report.tlv.length", title = "Length", kind = "number", width = 8, unit = "words" },
        { name = "p4report.tlv.template", title = "Data template", kind = "number", width = 16 },
        { name = "p4report.data", title = "Data", kind = "bytes", width = 0 },
        { name = "p4report.next_proto", title = "Next protocol", kind = "number", width = 4 },
    },
    kinds = {
        Ethernet = {
            protocol = "eth",
            title = "Ethernet header",
            entries = {
                { field = "eth.dst", place = "header", offset = 0, width = 48 },
                { field = "eth.src", place = "header", offset = 48, width = 48 },
                {
                    field = "eth.type",
                    place = "header",
                    offset = 96,
                    width = 16,
                    when = { offset = 96, width = 16, least = 1501, most = 65535 },
                },
                {
                    field = "eth.len",
                    place = "header",
                    offset = 96,
                    width = 16,
                    when = { offset = 96, width = 16, least = 0, most = 1500 },
                },
            },
        },
        LinuxCooked = {
            protocol = "sll",
            title = "Linux cooked header",
            entries = {
                { field = "sll.pkttype", place = "header", offset = 0, width = 16 },
                { field = "sll.hatype", place = "header", offset = 16, width = 16 },
                { field = "sll.etype", place = "header", offset = 112, width = 16 },
            },
        },
        LinuxCookedV2 = {
            protocol = "sll",
            title = "Linux cooked v2 header",
            entries = {
                { field = "sll.etype", place = "header", offset = 0, width = 16 },
                { field = "sll.ifindex", place = "header", offset = 32, width = 32 },
                { field = "sll.hatype", place = "header", offset = 64, width = 16 },
                { field = "sll.pkttype", place = "header", offset = 80, width = 8 },
            },
        },
        Loopback = { protocol = "null", title = "loopback header", entries = { { field = "null.family", place = "detail" } } },
        ServiceVlan = {
            protocol = "ieee8021ad",
            title = "service VLAN tag",
            entries = {
                { field = "ieee8021ad.priority", place = "header", offset = 0, width = 3 },
                { field = "ieee8021ad.dei", place = "header", offset = 3, width = 1 },
                { field = "ieee8021ad.id", place = "header", offset = 4, width = 12 },
                { field = "ieee8021ah.etype", place = "header", offset = 16, width = 16 },
            },
        },
        Vlan = {
            protocol = "vlan",
            title = "VLAN tag",
            entries = {
                { field = "vlan.priority", place = "header", offset = 0, width = 3 },
                { field = "vlan.dei", place = "header", offset = 3, width = 1 },
                { field = "vlan.id", place = "header", offset = 4, width = 12 },
                {
                    field = "vlan.etype",
                    place = "header",
                    offset = 16,
                    width = 16,
                    when = { offset = 16, width = 16, least = 1501, most = 65535 },
                },
                {
                    field = "vlan.len",
                    place = "header",
                    offset = 16,
                    width = 16,
                    when = { offset = 16, width = 16, least = 0, most = 1500 },
                },
            },
        },
        MacControl = {
            protocol = "macc",
            title = "MAC control header",
            entries = {
                { field = "macc.opcode", place = "header", offset = 0, width = 16 },
                {
                    field = "macc.pause_time",
                    place = "header",
                    offset = 16,
                    width = 16,
                    when = { offset = 0, width = 16, least = 1, most = 1 },
                },
                {
                    field = "macc.cbfc.enbv",
                    place = "header",
                    offset = 16,
                    width = 16,
                    when = { offset = 0, width = 16, least = 257, most = 257 },
                },
                {
                    field = "macc.cbfc.pause_time.c0",
                    place = "header",
                    offset = 32,
                    width = 16,
                    when = { offset = 0, width = 16, least = 257, most = 257 },
                },
                {
                    field = "macc.cbfc.pause_time.c1",
                    place = "header",
                    offset = 48,
                    width = 16,
                    when = { offset = 0, width = 16, least = 257, most = 257 },
                },
                {
                    field = "macc.cbfc.pause_time.c2",
                    place = "header",
                    offset = 64,
                    width = 16,
                    when = { offset = 0, width = 16, least = 257, most = 257 },
                },
                {
                    field = "macc.cbfc.pause_time.c3",
                    place = "header",
                    offset = 80,
                    width = 16,
                    when = { offset = 0, width = 16, least = 257, most = 257 },
                },
                {
                    field = "macc.cbfc.pause_time.c4",
                    place = "header",
                    offset = 96,
                    width = 16,
                    when = { offset = 0, width = 16, least = 257, most = 257 },
                },
                {
                    field = "macc.cbfc.pause_time.c5",
                    place = "header",
                    offset = 112,
                    width = 16,
                    when = { offset = 0, width = 16, least = 257, most = 257 },
                },
                {
                    field = "macc.cbfc.pause_time.c6",
                    place = "header",
                    offset = 128,
                    width = 16,
                    when = { offset = 0, width = 16, least = 257, most = 257 },
                },
                {
                    field = "macc.cbfc.pause_time.c7",
                    place = "header",
                    offset = 144,
                    width = 16,
                    when = { offset = 0, width = 16, least = 257, most = 257 },
                },
            },
        },
        Mpls = {
            protocol = "mpls",
            title = "MPLS label",
            entries = {
                { field = "mpls.label", place = "header", offset = 0, width = 20 },
                { field = "mpls.exp", place = "header", offset = 20, width = 3 },
                { field = "mpls.bottom", place = "header", offset = 23, width = 1 },
                { field = "mpls.ttl", place = "header", offset = 24, width = 8 },
            },
        },
        ControlWord = {
            protocol = "pwethcw",
            title = "pseudowire control word",
            entries = { { field = "pweth.cw.sequence_number", place = "header", offset = 16, width = 16 } },
        },
        Ipv4 = {
            protocol = "ip",
            title = "IPv4 header",
            entries = {
                { field = "ip.version", place = "header", offset = 0, width = 4 },
                { field = "ip.ihl", place = "header", offset = 4, width = 4 },
                { field = "ip.dsfield.dscp", place = "header", offset = 8, width = 6 },
                { field = "ip.dsfield.ecn", place = "header", offset = 14, width = 2 },
                { field = "ip.len", place = "header", offset = 16, width = 16 },
                { field = "ip.id", place = "header", offset = 32, width = 16 },
                { field = "ip.flags.df", place = "header", offset = 49, width = 1 },
                { field = "ip.flags.mf", place = "header", offset = 50, width = 1 },
                { field = "ip.frag_offset", place = "header", offset = 51, width = 13 },
                { field = "ip.ttl", place = "header", offset = 64, width = 8 },
                { field = "ip.proto", place = "header", offset = 72, width = 8 },
                { field = "ip.checksum", place = "header", offset = 80, width = 16 },
                { field = "ip.src", place = "header", offset = 96, width = 32 },
                { field = "ip.dst", place = "header", offset = 128, width = 32 },
            },
        },
        Ipv6 = {
            protocol = "ipv6",
            title = "IPv6 header",
            entries = {
                { field = "ipv6.version", place = "header", offset = 0, width = 4 },
                { field = "ipv6.tclass.dscp", place = "header", offset = 4, width = 6 },
                { field = "ipv6.tclass.ecn", place = "header", offset = 10, width = 2 },
                { field = "ipv6.flow", place = "header", offset = 12, width = 20 },
                { field = "ipv6.plen", place = "header", offset = 32, width = 16 },
                { field = "ipv6.nxt", place = "header", offset = 48, width = 8 },
                { field = "ipv6.hlim", place = "header", offset = 56, width = 8 },
                { field = "ipv6.src", place = "header", offset = 64, width = 128 },
                { field = "ipv6.dst", place = "header", offset = 192, width = 128 },
            },
        },
        Ipv6Extension = {
            protocol = "ipv6",
            title = "IPv6 extension header",
            entries = {
                { field = "ipv6.hopopts.nxt", place = "item", width = 8, mask = 1 },
                { field = "ipv6.hopopts.len", place = "item", width = 8, mask = 1 },
                { field = "ipv6.dstopts.nxt", place = "item", width = 8, mask = 2 },
                { field = "ipv6.dstopts.len", place = "item", width = 8, mask = 2 },
                { field = "ipv6.routing.nxt", place = "item", width = 8, mask = 4 },
                { field = "ipv6.routing.len", place = "item", width = 8, mask = 4 },
                { field = "ipv6.routing.type", place = "item", width = 8, mask = 4 },
                { field = "ipv6.routing.segleft", place = "item", width = 8, mask = 4 },
                { field = "ipv6.fraghdr.nxt", place = "item", width = 8, mask = 8 },
                { field = "ipv6.fraghdr.reserved_octet", place = "item", width = 8, mask = 8 },
                { field = "ipv6.fraghdr.offset", place = "item", width = 13, mask = 8 },
                { field = "ipv6.fraghdr.reserved_bits", place = "item", width = 2, mask = 8 },
                { field = "ipv6.fraghdr.more", place = "item", width = 1, mask = 8 },
                { field = "ipv6.fraghdr.ident", place = "item", width = 32, mask = 8 },
            },
        },
        Authentication = {
            protocol = "ah",
            title = "authentication header",
            entries = {
                { field = "ah.next_header", place = "header", offset = 0, width = 8 },
                { field = "ah.length", place = "header", offset = 8, width = 8 },
                { field = "ah.spi", place = "header", offset = 32, width = 32 },
                { field = "ah.sequence", place = "header", offset = 64, width = 32 },
            },
        },
        Udp = {
            protocol = "udp",
            title = "UDP header",
            entries = {
                { field = "udp.srcport", place = "header", offset = 0, width = 16 },
                { field = "udp.dstport", place = "header", offset = 16, width = 16 },
                { field = "udp.length", place = "header", offset = 32, width = 16 },
                { field = "udp.checksum", place = "header", offset = 48, width = 16 },
            },
        },
        Tcp = {
            protocol = "tcp",
            title = "TCP header",
            entries = {
                { field = "tcp.srcport", place = "header", offset = 0, width = 16 },
                { field = "tcp.dstport", place = "header", offset = 16, width = 16 },
                { field = "tcp.seq_raw", place = "header", offset = 32, width = 32 },
                { field = "tcp.ack_raw", place = "header", offset = 64, width = 32 },
                { field = "tcp.data_offset", place = "header", offset = 96, width = 4 },
                { field = "tcp.flags", place = "header", offset = 100, width = 12 },
                { field = "tcp.window_size_value", place = "header", offset = 112, width = 16 },
                { field = "tcp.checksum", place = "header", offset = 128, width = 16 },
                { field = "tcp.urgent_pointer", place = "header", offset = 144, width = 16 },
            },
        },
        Gre = {
            protocol = "gre",
            title = "GRE header",
            entries = {
                { field = "gre.flags_and_version", place = "header", offset = 0, width = 16 },
                { field = "gre.proto", place = "header", offset = 16, width = 16 },
                { field = "gre.checksum", place = "item", width = 16, mask = 49152 },
                { field = "gre.offset", place = "item", width = 16, mask = 49152 },
                { field = "gre.key", place = "item", width = 32, mask = 8192 },
                { field = "gre.sequence_number", place = "item", width = 32, mask = 4096 },
            },
        },
        ErspanV2 = {
            protocol = "erspan",
            title = "ERSPAN II header",
            entries = {
                { field = "erspan.version", place = "header", offset = 0, width = 4 },
                { field = "erspan.vlan", place = "header", offset = 4, width = 12 },
                { field = "erspan.cos", place = "header", offset = 16, width = 3 },
                { field = "erspan.encap", place = "header", offset = 19, width = 2 },
                { field = "erspan.truncated", place = "header", offset = 21, width = 1 },
                { field = "erspan.spanid", place = "header", offset = 22, width = 10 },
                { field = "erspan.index", place = "header", offset = 44, width = 20 },
            },
        },
        ErspanV3 = {
            protocol = "erspan",
            title = "ERSPAN III header",
            entries = {
                { field = "erspan.version", place = "header", offset = 0, width = 4 },
                { field = "erspan.vlan", place = "header", offset = 4, width = 12 },
                { field = "erspan.cos", place = "header", offset = 16, width = 3 },
                { field = "erspan.bso", place = "header", offset = 19, width = 2 },
                { field = "erspan.truncated", place = "header", offset = 21, width = 1 },
                { field = "erspan.spanid", place = "header", offset = 22, width = 10 },
                { field = "erspan.timestamp", place = "header", offset = 32, width = 32 },
                { field = "erspan.sgt", place = "header", offset = 64, width = 16 },
                { field = "erspan.ft", place = "header", offset = 81, width = 5 },
                { field = "erspan.hw", place = "header", offset = 86, width = 6 },
                { field = "erspan.direction", place = "header", offset = 92, width = 1 },
                { field = "erspan.gra", place = "header", offset = 93, width = 2 },
                { field = "erspan.o", place = "header", offset = 95, width = 1 },
            },
        },
        Vxlan = {
            protocol = "vxlan",
            title = "VXLAN header",
            entries = {
                { field = "vxlan.flags", place = "header", offset = 0, width = 16 },
                { field = "vxlan.vni", place = "header", offset = 32, width = 24 },
            },
        },
        VxlanGpe = {
            protocol = "vxlan",
            title = "VXLAN-GPE header",
            entries = {
                { field = "vxlan.gpe_flags", place = "header", offset = 0, width = 8 },
                { field = "vxlan.next_proto", place = "header", offset = 24, width = 8 },
                { field = "vxlan.vni", place = "header", offset = 32, width = 24 },
            },
        },
        Geneve = {
            protocol = "geneve",
            title = "Geneve header",
            entries = {
                { field = "geneve.version", place = "header", offset = 0, width = 2 },
                { field = "geneve.options_words", place = "header", offset = 2, width = 6 },
                { field = "geneve.flags", place = "header", offset = 8, width = 8 },
                { field = "geneve.proto_type", place = "header", offset = 16, width = 16 },
                { field = "geneve.vni", place = "header", offset = 32, width = 24 },
            },
        },
        GeneveOption = {
            protocol = "geneve",
            title = "Geneve option",
            entries = {
                { field = "geneve.option.class", place = "header", offset = 0, width = 16 },
                { field = "geneve.option.type", place = "header", offset = 16, width = 8 },
                { field = "geneve.option.words", place = "header", offset = 27, width = 5 },
                { field = "geneve.option.data", place = "rest" },
            },
        },
        Nsh = {
            protocol = "nsh",
            title = "NSH header",
            entries = {
                { field = "nsh.version", place = "header", offset = 0, width = 2 },
                { field = "nsh.Obit", place = "header", offset = 2, width = 1 },
                { field = "nsh.ttl", place = "header", offset = 4, width = 6 },
                { field = "nsh.length", place = "header", offset = 10, width = 6 },
                { field = "nsh.mdtype", place = "header", offset = 16, width = 8 },
                { field = "nsh.nextproto", place = "header", offset = 24, width = 8 },
                { field = "nsh.spi", place = "header", offset = 32, width = 24 },
                { field = "nsh.si", place = "header", offset = 56, width = 8 },
            },
        },
        NshContext = {
            protocol = "nsh",
            title = "NSH context",
            entries = {
                { field = "nsh.contextheader", place = "header", offset = 0, width = 32 },
                { field = "nsh.contextheader", place = "header", offset = 32, width = 32 },
                { field = "nsh.contextheader", place = "header", offset = 64, width = 32 },
                { field = "nsh.contextheader", place = "header", offset = 96, width = 32 },
            },
        },
        NshMetadata = {
            protocol = "nsh",
            title = "NSH metadata",
            entries = {
                { field = "nsh.metadataclass", place = "header", offset = 0, width = 16 },
                { field = "nsh.metadatatype", place = "header", offset = 16, width = 8 },
                { field = "nsh.metadatalen", place = "header", offset = 25, width = 7 },
                { field = "nsh.metadata", place = "rest" },
            },
        },
        Lisp = {
            protocol = "lisp-data",
            title = "LISP header",
            entries = {
                { field = "lisp-data.flags", place = "header", offset = 0, width = 8 },
                { field = "lisp-data.flags.nonce", place = "header", offset = 0, width = 1 },
                { field = "lisp-data.flags.iid", place = "header", offset = 4, width = 1 },
                {
                    field = "lisp-data.nonce",
                    place = "header",
                    offset = 8,
                    width = 24,
                    when = { offset = 0, width = 1, least = 1, most = 1 },
                },
                {
                    field = "lisp-data.iid",
                    place = "header",
                    offset = 32,
                    width = 24,
                    when = { offset = 4, width = 1, least = 1, most = 1 },
                },
            },
        },
        Bth = {
            protocol = "infiniband",
            title = "base transport header",
            entries = {
                { field = "infiniband.bth.opcode", place = "header", offset = 0, width = 8 },
                { field = "infiniband.bth.se", place = "header", offset = 8, width = 1 },
                { field = "infiniband.bth.m", place = "header", offset = 9, width = 1 },
                { field = "infiniband.bth.padcnt", place = "header", offset = 10, width = 2 },
                { field = "infiniband.bth.tver", place = "header", offset = 12, width = 4 },
                { field = "infiniband.bth.p_key", place = "header", offset = 16, width = 16 },
                { field = "roce.fecn", place = "header", offset = 32, width = 1 },
                { field = "roce.becn", place = "header", offset = 33, width = 1 },
                { field = "infiniband.bth.destqp", place = "header", offset = 40, width = 24 },
                { field = "infiniband.bth.a", place = "header", offset = 64, width = 1 },
                { field = "infiniband.bth.psn", place = "header", offset = 72, width = 24 },
            },
        },
        Cnp = {
            protocol = "infiniband",
            title = "congestion notification packet",
            entries = { { field = "roce.cnp.reserved", place = "rest" } },
        },
        Icrc = {
            protocol = "infiniband",
            title = "ICRC",
            entries = {
                { field = "infiniband.invariant.crc", place = "header", offset = 0, width = 32 },
                { field = "roce.icrc.status", place = "icrcstatus" },
            },
        },
        Sinc = {
            protocol = "sinc",
            title = "SINC header",
            ours = true,
            entries = {
                {
                    field = "sinc.reserved",
                    place = "header",
                    offset = 0,
                    width = 6,
                    must_be = 0,
                    note = "sinc.reserved_set",
                },
                { field = "sinc.done", place = "header", offset = 6, width = 1 },
                { field = "sinc.loopback", place = "header", offset = 7, width = 1 },
                { field = "sinc.group", place = "header", offset = 8, width = 24 },
                { field = "sinc.sources", place = "header", offset = 32, width = 16 },
                { field = "sinc.source", place = "header", offset = 48, width = 16 },
                { field = "sinc.seq", place = "header", offset = 64, width = 32 },
                { field = "sinc.op", place = "header", offset = 96, width = 16 },
                { field = "sinc.offset", place = "header", offset = 112, width = 16 },
                { field = "sinc.carrier", place = "detail" },
                { field = "sinc.gap", place = "gap" },
                { field = "sinc.data", place = "data" },
                { field = "sinc.value", place = "elements" },
                { field = "sinc.key", place = "operand" },
                { field = "sinc.addend", place = "operand" },
                { field = "sinc.expected", place = "operand" },
                { field = "sinc.new", place = "operand" },
                { field = "sinc.result", place = "operand" },
                { field = "sinc.coefficient", place = "parameter", offset = 0, width = 8, operator = "gf-sum" },
                { field = "sinc.parities", place = "parameter", offset = 0, width = 8, operator = "rs-encode" },
                { field = "sinc.index", place = "parameter", offset = 8, width = 8, operator = "rs-encode" },
                {
                    field = "sinc.zero",
                    place = "parameter",
                    offset = 8,
                    width = 24,
                    operator = "gf-sum",
                    must_be = 0,
                    note = "sinc.bad_parameters",
                },
                {
                    field = "sinc.zero",
                    place = "parameter",
                    offset = 16,
                    width = 16,
                    operator = "rs-encode",
                    must_be = 0,
                    note = "sinc.bad_parameters",
                },
                { field = "sinc.chunk", place = "chunk" },
            },
        },
        SincLength = {
            protocol = "sinc",
            title = "SINC length",
            ours = true,
            entries = { { field = "sinc.length", place = "header", offset = 0, width = 16 } },
        },
        SincCopy = {
            protocol = "sinc",
            title = "SINC header's copy",
            ours = true,
            entries = {
                {
                    field = "sinc.copy.reserved",
                    place = "header",
                    offset = 0,
                    width = 6,
                    must_be = 0,
                    note = "sinc.reserved_set",
                },
                { field = "sinc.copy.done", place = "header", offset = 6, width = 1 },
                { field = "sinc.copy.loopback", place = "header", offset = 7, width = 1 },
                { field = "sinc.copy.group", place = "header", offset = 8, width = 24 },
                { field = "sinc.copy.sources", place = "header", offset = 32, width = 16 },
                { field = "sinc.copy.source", place = "header", offset = 48, width = 16 },
                { field = "sinc.copy.seq", place = "header", offset = 64, width = 32 },
                { field = "sinc.copy.op", place = "header", offset = 96, width = 16 },
                { field = "sinc.copy.offset", place = "header", offset = 112, width = 16 },
            },
        },
        CcmOption = {
            protocol = "ccm",
            title = "C-tag option",
            ours = true,
            entries = {
                { field = "ccm.tag.option_type", place = "header", offset = 0, width = 8 },
                { field = "ccm.tag.option_length", place = "header", offset = 8, width = 8 },
            },
        },
        CcmTag = {
            protocol = "ccm",
            title = "C-tag",
            ours = true,
            entries = {
                {
                    field = "ccm.tag.reserved",
                    place = "header",
                    offset = 0,
                    width = 7,
                    must_be = 0,
                    note = "ccm.reserved_set",
                },
                { field = "ccm.tag.cc", place = "header", offset = 7, width = 1 },
                { field = "ccm.tag.kind", place = "header", offset = 8, width = 8 },
                {
                    field = "ccm.tag.ar_id",
                    place = "header",
                    offset = 16,
                    width = 32,
                    when = { offset = 8, width = 8, least = 1, most = 1 },
                },
                {
                    field = "ccm.tag.ar_ipv4",
                    place = "header",
                    offset = 16,
                    width = 32,
                    when = { offset = 8, width = 8, least = 2, most = 2 },
                },
                {
                    field = "ccm.tag.ar_ipv6",
                    place = "header",
                    offset = 16,
                    width = 128,
                    when = { offset = 8, width = 8, least = 3, most = 3 },
                },
                { field = "ccm.tag.etype", place = "last", width = 16, mask = 1 },
                { field = "ccm.tag.carrier", place = "detail" },
            },
        },
        CcmNotification = {
            protocol = "ccm",
            title = "congestion notification",
            ours = true,
            entries = {
                {
                    field = "ccm.notify.version",
                    place = "header",
                    offset = 0,
                    width = 8,
                    must_be = 1,
                    note = "ccm.bad_version",
                },
                { field = "ccm.notify.type", place = "header", offset = 8, width = 8 },
                { field = "ccm.notify.family", place = "header", offset = 16, width = 8 },
                { field = "ccm.notify.proto", place = "header", offset = 24, width = 8 },
                { field = "ccm.notify.srcport", place = "header", offset = 32, width = 16 },
                { field = "ccm.notify.dstport", place = "header", offset = 48, width = 16 },
                {
                    field = "ccm.notify.src",
                    place = "header",
                    offset = 64,
                    width = 32,
                    when = { offset = 16, width = 8, least = 4, most = 4 },
                },
                {
                    field = "ccm.notify.dst",
                    place = "header",
                    offset = 96,
                    width = 32,
                    when = { offset = 16, width = 8, least = 4, most = 4 },
                },
                {
                    field = "ccm.notify.src6",
                    place = "header",
                    offset = 64,
                    width = 128,
                    when = { offset = 16, width = 8, least = 6, most = 6 },
                },
                {
                    field = "ccm.notify.dst6",
                    place = "header",
                    offset = 192,
                    width = 128,
                    when = { offset = 16, width = 8, least = 6, most = 6 },
                },
            },
        },
        IntProbe = {
            protocol = "p4int",
            title = "INT probe marker",
            ours = true,
            entries = { { field = "p4int.probe_marker", place = "header", offset = 0, width = 64 } },
        },
        IntShim = {
            protocol = "p4int",
            title = "INT shim",
            ours = true,
            entries = {
                { field = "p4int.shim.type", place = "header", offset = 0, width = 4 },
                { field = "p4int.shim.npt", place = "header", offset = 4, width = 2 },
                {
                    field = "p4int.shim.reserved",
                    place = "header",
                    offset = 6,
                    width = 2,
                    must_be = 0,
                    note = "p4int.reserved_set",
                },
                { field = "p4int.shim.length", place = "header", offset = 8, width = 8 },
                {
                    field = "p4int.shim.reserved",
                    place = "header",
                    offset = 16,
                    width = 8,
                    when = { offset = 4, width = 2, least = 0, most = 0 },
                    must_be = 0,
                    note = "p4int.reserved_set",
                },
                {
                    field = "p4int.shim.dscp",
                    place = "header",
                    offset = 24,
                    width = 6,
                    when = { offset = 4, width = 2, least = 0, most = 0 },
                },
                {
                    field = "p4int.shim.reserved",
                    place = "header",
                    offset = 30,
                    width = 2,
                    when = { offset = 4, width = 2, least = 0, most = 0 },
                    must_be = 0,
                    note = "p4int.reserved_set",
                },
                {
                    field = "p4int.shim.port",
                    place = "header",
                    offset = 16,
                    width = 16,
                    when = { offset = 4, width = 2, least = 1, most = 1 },
                },
                {
                    field = "p4int.shim.reserved",
                    place = "header",
                    offset = 16,
                    width = 8,
                    when = { offset = 4, width = 2, least = 2, most = 2 },
                    must_be = 0,
                    note = "p4int.reserved_set",
                },
                {
                    field = "p4int.shim.proto",
                    place = "header",
                    offset = 24,
                    width = 8,
                    when = { offset = 4, width = 2, least = 2, most = 2 },
                },
                { field = "p4int.signal", place = "detail" },
            },
        },
        IntShimGre = {
            protocol = "p4int",
            title = "INT shim for GRE",
            ours = true,
            entries = {
                { field = "p4int.shim.type", place = "header", offset = 0, width = 4 },
                { field = "p4int.shim.g", place = "header", offset = 4, width = 1 },
                {
                    field = "p4int.shim.reserved",
                    place = "header",
                    offset = 5,
                    width = 3,
                    must_be = 0,
                    note = "p4int.reserved_set",
                },
                { field = "p4int.shim.length", place = "header", offset = 8, width = 8 },
                { field = "p4int.shim.next_proto", place = "header", offset = 16, width = 16 },
                { field = "p4int.signal", place = "detail" },
            },
        },
        IntShimGpe = {
            protocol = "p4int",
            title = "INT shim for VXLAN-GPE",
            ours = true,
            entries = {
                { field = "p4int.shim.type", place = "header", offset = 0, width = 4 },
                {
                    field = "p4int.shim.reserved",
                    place = "header",
                    offset = 4,
                    width = 4,
                    must_be = 0,
                    note = "p4int.reserved_set",
                },
                { field = "p4int.shim.length", place = "header", offset = 8, width = 8 },
                { field = "p4int.shim.g", place = "header", offset = 16, width = 1 },
                {
                    field = "p4int.shim.reserved",
                    place = "header",
                    offset = 17,
                    width = 7,
                    must_be = 0,
                    note = "p4int.reserved_set",
                },
                { field = "p4int.shim.next_proto", place = "header", offset = 24, width = 8 },
                { field = "p4int.signal", place = "detail" },
            },
        },
        IntShimGeneve = {
            protocol = "p4int",
            title = "INT option for Geneve",
            ours = true,
            entries = {
                { field = "p4int.shim.type", place = "header", offset = 16, width = 8 },
                {
                    field = "p4int.shim.reserved",
                    place = "header",
                    offset = 24,
                    width = 3,
                    must_be = 0,
                    note = "p4int.reserved_set",
                },
                { field = "p4int.shim.length", place = "header", offset = 27, width = 5 },
                { field = "p4int.signal", place = "detail" },
            },
        },
        IntShimV1 = {
            protocol = "p4int",
            title = "INT 1.0 or 0.5 shim",
            ours = true,
            entries = {
                { field = "p4int.shim.type", place = "header", offset = 0, width = 8 },
                {
                    field = "p4int.shim.reserved",
                    place = "header",
                    offset = 8,
                    width = 8,
                    must_be = 0,
                    note = "p4int.reserved_set",
                },
                { field = "p4int.shim.length", place = "header", offset = 16, width = 8 },
                { field = "p4int.shim.dscp", place = "header", offset = 24, width = 6 },
                {
                    field = "p4int.shim.reserved",
                    place = "header",
                    offset = 30,
                    width = 2,
                    must_be = 0,
                    note = "p4int.reserved_set",
                },
                { field = "p4int.signal", place = "detail" },
            },
        },
        IntShimGpeV1 = {
            protocol = "p4int",
            title = "INT 1.0 or 0.5 shim for VXLAN-GPE",
            ours = true,
            entries = {
                { field = "p4int.shim.type", place = "header", offset = 0, width = 8 },
                {
                    field = "p4int.shim.reserved",
                    place = "header",
                    offset = 8,
                    width = 8,
                    must_be = 0,
                    note = "p4int.reserved_set",
                },
                { field = "p4int.shim.length", place = "header", offset = 16, width = 8 },
                { field = "p4int.shim.next_proto", place = "header", offset = 24, width = 8 },
                { field = "p4int.signal", place = "detail" },
            },
        },
        IntMd = {
            protocol = "p4int",
            title = "INT-MD header",
            ours = true,
            entries = {
                { field = "p4int.version", place = "header", offset = 0, width = 4 },
                { field = "p4int.d", place = "header", offset = 4, width = 1 },
                { field = "p4int.e", place = "header", offset = 5, width = 1 },
                { field = "p4int.m", place = "header", offset = 6, width = 1 },
                {
                    field = "p4int.reserved",
                    place = "header",
                    offset = 7,
                    width = 12,
                    must_be = 0,
                    note = "p4int.reserved_set",
                },
                { field = "p4int.hop_ml", place = "header", offset = 19, width = 5 },
                { field = "p4int.remaining_hops", place = "header", offset = 24, width = 8 },
                { field = "p4int.bitmap", place = "header", offset = 32, width = 16 },
                { field = "p4int.domain", place = "header", offset = 48, width = 16 },
                { field = "p4int.ds_instruction", place = "header", offset = 64, width = 16 },
                { field = "p4int.ds_flags", place = "header", offset = 80, width = 16 },
            },
        },
        IntMx = {
            protocol = "p4int",
            title = "INT-MX header",
            ours = true,
            entries = {
                { field = "p4int.version", place = "header", offset = 0, width = 4 },
                { field = "p4int.d", place = "header", offset = 4, width = 1 },
                {
                    field = "p4int.reserved",
                    place = "header",
                    offset = 5,
                    width = 27,
                    must_be = 0,
                    note = "p4int.reserved_set",
                },
                { field = "p4int.bitmap", place = "header", offset = 32, width = 16 },
                { field = "p4int.domain", place = "header", offset = 48, width = 16 },
                { field = "p4int.ds_instruction", place = "header", offset = 64, width = 16 },
                { field = "p4int.ds_flags", place = "header", offset = 80, width = 16 },
            },
        },
        IntV1 = {
            protocol = "p4int",
            title = "INT 1.0 header",
            ours = true,
            entries = {
                {
                    field = "p4int.version",
                    place = "header",
                    offset = 0,
                    width = 4,
                    must_be = 1,
                    note = "p4int.bad_version",
                },
                { field = "p4int.rep", place = "header", offset = 4, width = 2 },
                { field = "p4int.c", place = "header", offset = 6, width = 1 },
                { field = "p4int.e", place = "header", offset = 7, width = 1 },
                { field = "p4int.m", place = "header", offset = 8, width = 1 },
                {
                    field = "p4int.reserved",
                    place = "header",
                    offset = 9,
                    width = 10,
                    must_be = 0,
                    note = "p4int.reserved_set",
                },
                { field = "p4int.hop_ml", place = "header", offset = 19, width = 5 },
                { field = "p4int.remaining_hops", place = "header", offset = 24, width = 8 },
                { field = "p4int.bitmap", place = "header", offset = 32, width = 16 },
                {
                    field = "p4int.reserved",
                    place = "header",
                    offset = 48,
                    width = 16,
                    must_be = 0,
                    note = "p4int.reserved_set",
                },
            },
        },
        IntV05 = {
            protocol = "p4int",
            title = "INT 0.5 header",
            ours = true,
            entries = {
                { field = "p4int.version", place = "header", offset = 0, width = 4 },
                { field = "p4int.rep", place = "header", offset = 4, width = 2 },
                { field = "p4int.c", place = "header", offset = 6, width = 1 },
                { field = "p4int.e", place = "header", offset = 7, width = 1 },
                {
                    field = "p4int.reserved",
                    place = "header",
                    offset = 8,
                    width = 3,
                    must_be = 0,
                    note = "p4int.reserved_set",
                },
                { field = "p4int.instruction_count", place = "header", offset = 11, width = 5 },
                { field = "p4int.max_hops", place = "header", offset = 16, width = 8 },
                { field = "p4int.total_hops", place = "header", offset = 24, width = 8 },
                { field = "p4int.bitmap", place = "header", offset = 32, width = 16 },
                {
                    field = "p4int.reserved",
                    place = "header",
                    offset = 48,
                    width = 16,
                    must_be = 0,
                    note = "p4int.reserved_set",
                },
            },
        },
        IntHop = {
            protocol = "p4int",
            title = "INT hop",
            ours = true,
            entries = {
                { field = "p4int.hop.node_id", place = "item", width = 32, mask = 32768 },
                { field = "p4int.hop.ingress_port", place = "item", width = 16, mask = 16384 },
                { field = "p4int.hop.egress_port", place = "item", width = 16, mask = 16384 },
                { field = "p4int.hop.latency", place = "item", width = 32, mask = 8192 },
                { field = "p4int.hop.queue_id", place = "item", width = 8, mask = 4096 },
                { field = "p4int.hop.queue_occupancy", place = "item", width = 24, mask = 4096 },
                { field = "p4int.hop.ingress_ts", place = "item", width = 64, mask = 2048 },
                { field = "p4int.hop.egress_ts", place = "item", width = 64, mask = 1024 },
                { field = "p4int.hop.l2_ingress_port", place = "item", width = 32, mask = 512 },
                { field = "p4int.hop.l2_egress_port", place = "item", width = 32, mask = 512 },
                { field = "p4int.hop.tx_utilization", place = "item", width = 32, mask = 256 },
                { field = "p4int.hop.buffer_id", place = "item", width = 8, mask = 128 },
                { field = "p4int.hop.buffer_occupancy", place = "item", width = 24, mask = 128 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 64 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 32 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 16 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 8 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 4 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 2 },
                { field = "p4int.hop.ds", place = "rest" },
                { field = "p4int.hop.checksum_complement", place = "last", width = 32, mask = 1 },
            },
        },
        IntHopV1 = {
            protocol = "p4int",
            title = "INT 1.0 hop",
            ours = true,
            entries = {
                { field = "p4int.hop.node_id", place = "item", width = 32, mask = 32768 },
                { field = "p4int.hop.ingress_port", place = "item", width = 16, mask = 16384 },
                { field = "p4int.hop.egress_port", place = "item", width = 16, mask = 16384 },
                { field = "p4int.hop.latency", place = "item", width = 32, mask = 8192 },
                { field = "p4int.hop.queue_id", place = "item", width = 8, mask = 4096 },
                { field = "p4int.hop.queue_occupancy", place = "item", width = 24, mask = 4096 },
                { field = "p4int.hop.ingress_ts", place = "item", width = 32, mask = 2048 },
                { field = "p4int.hop.egress_ts", place = "item", width = 32, mask = 1024 },
                { field = "p4int.hop.l2_ingress_port", place = "item", width = 32, mask = 512 },
                { field = "p4int.hop.l2_egress_port", place = "item", width = 32, mask = 512 },
                { field = "p4int.hop.tx_utilization", place = "item", width = 32, mask = 256 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 128 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 64 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 32 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 16 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 8 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 4 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 2 },
                { field = "p4int.hop.checksum_complement", place = "last", width = 32, mask = 1 },
            },
        },
        IntHopV05 = {
            protocol = "p4int",
            title = "INT 0.5 hop",
            ours = true,
            entries = {
                { field = "p4int.hop.node_id", place = "item", width = 32, mask = 32768 },
                { field = "p4int.hop.ingress_port", place = "item", width = 16, mask = 16384 },
                { field = "p4int.hop.egress_port", place = "item", width = 16, mask = 16384 },
                { field = "p4int.hop.latency", place = "item", width = 32, mask = 8192 },
                { field = "p4int.hop.queue_id", place = "item", width = 8, mask = 4096 },
                { field = "p4int.hop.queue_occupancy", place = "item", width = 24, mask = 4096 },
                { field = "p4int.hop.ingress_ts", place = "item", width = 32, mask = 2048 },
                { field = "p4int.hop.egress_ts", place = "item", width = 32, mask = 1024 },
                { field = "p4int.hop.congestion_queue_id", place = "item", width = 8, mask = 512 },
                { field = "p4int.hop.congestion", place = "item", width = 24, mask = 512 },
                { field = "p4int.hop.tx_utilization", place = "item", width = 32, mask = 256 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 128 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 64 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 32 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 16 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 8 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 4 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 2 },
                { field = "p4int.hop.reserved", place = "item", width = 32, mask = 1 },
            },
        },
        IntHopCustom = { protocol = "p4int", title = "INT hop in the profile's layout", ours = true, entries = {} },
        IntHopUnknown = {
            protocol = "p4int",
            title = "INT hop of unknown layout",
            ours = true,
            entries = {
                { field = "p4int.hop.node_id", place = "item", width = 32, mask = 32768 },
                { field = "p4int.hop.unknown", place = "rest" },
            },
        },
        IntInserted = {
            protocol = "p4int",
            title = "INT source-inserted metadata",
            ours = true,
            entries = { { field = "p4int.source_inserted", place = "rest" } },
        },
        IntData = { protocol = "p4int", title = "INT data", ours = true, entries = { { field = "p4int.data", place = "rest" } } },
        IntTail = {
            protocol = "p4int",
            title = "INT 0.5 tail",
            ours = true,
            entries = {
                { field = "p4int.tail.proto", place = "header", offset = 0, width = 8 },
                { field = "p4int.tail.port", place = "header", offset = 8, width = 16 },
                { field = "p4int.tail.dscp", place = "header", offset = 24, width = 8 },
            },
        },
        ReportGroup = {
            protocol = "p4report",
            title = "Telemetry Report 2.0 group header",
            ours = true,
            entries = {
                {
                    field = "p4report.version",
                    place = "header",
                    offset = 0,
                    width = 4,
                    must_be = 2,
                    note = "p4report.bad_version",
                },
                { field = "p4report.hw_id", place = "header", offset = 4, width = 6 },
                { field = "p4report.seq", place = "header", offset = 10, width = 22 },
                { field = "p4report.node_id", place = "header", offset = 32, width = 32 },
                { field = "p4report.signal", place = "detail" },
            },
        },
        Report = {
            protocol = "p4report",
            title = "individual report",
            ours = true,
            entries = {
                { field = "p4report.rep_type", place = "header", offset = 0, width = 4 },
                { field = "p4report.in_type", place = "header", offset = 4, width = 4 },
                { field = "p4report.length", place = "header", offset = 8, width = 8 },
                { field = "p4report.md_length", place = "header", offset = 16, width = 8 },
                { field = "p4report.d", place = "header", offset = 24, width = 1 },
                { field = "p4report.q", place = "header", offset = 25, width = 1 },
                { field = "p4report.f", place = "header", offset = 26, width = 1 },
                { field = "p4report.i", place = "header", offset = 27, width = 1 },
                {
                    field = "p4report.reserved",
                    place = "header",
                    offset = 28,
                    width = 4,
                    must_be = 0,
                    note = "p4report.reserved_set",
                },
            },
        },
        ReportMetadata = {
            protocol = "p4report",
            title = "report metadata",
            ours = true,
            entries = {
                { field = "p4report.md_bits", place = "header", offset = 0, width = 16 },
                { field = "p4report.domain", place = "header", offset = 16, width = 16 },
                { field = "p4report.ds_md_bits", place = "header", offset = 32, width = 16 },
                { field = "p4report.ds_md_status", place = "header", offset = 48, width = 16 },
                { field = "p4report.ingress_port", place = "item", width = 16, mask = 16384 },
                { field = "p4report.egress_port", place = "item", width = 16, mask = 16384 },
                { field = "p4report.latency", place = "item", width = 32, mask = 8192 },
                { field = "p4report.queue_id", place = "item", width = 8, mask = 4096 },
                { field = "p4report.queue_occupancy", place = "item", width = 24, mask = 4096 },
                { field = "p4report.ingress_ts", place = "item", width = 64, mask = 2048 },
                { field = "p4report.egress_ts", place = "item", width = 64, mask = 1024 },
                { field = "p4report.l2_ingress_port", place = "item", width = 32, mask = 512 },
                { field = "p4report.l2_egress_port", place = "item", width = 32, mask = 512 },
                { field = "p4report.tx_utilization", place = "item", width = 32, mask = 256 },
                { field = "p4report.buffer_id", place = "item", width = 8, mask = 128 },
                { field = "p4report.buffer_occupancy", place = "item", width = 24, mask = 128 },
                { field = "p4report.drop_queue_id", place = "item", width = 8, mask = 1 },
                { field = "p4report.drop_reason", place = "item", width = 8, mask = 1 },
                { field = "p4report.padding", place = "item", width = 16, mask = 1 },
                { field = "p4report.ds", place = "rest" },
            },
        },
        ReportTlv = {
            protocol = "p4report",
            title = "report TLV",
            ours = true,
            entries = {
                { field = "p4report.tlv.type", place = "header", offset = 0, width = 4 },
                {
                    field = "p4report.reserved",
                    place = "header",
                    offset = 4,
                    width = 4,
                    must_be = 0,
                    note = "p4report.reserved_set",
                },
                { field = "p4report.tlv.length", place = "header", offset = 8, width = 8 },
                { field = "p4report.tlv.template", place = "header", offset = 16, width = 16 },
                { field = "p4report.data", place = "rest" },
            },
        },
        ReportV1 = {
            protocol = "p4report",
            title = "Telemetry Report 1.0 header",
            ours = true,
            entries = {
                { field = "p4report.version", place = "header", offset = 0, width = 4 },
                { field = "p4report.length", place = "header", offset = 4, width = 4 },
                { field = "p4report.next_proto", place = "header", offset = 8, width = 3 },
                { field = "p4report.md_bits", place = "header", offset = 11, width = 6 },
                {
                    field = "p4report.reserved",
                    place = "header",
                    offset = 17,
                    width = 6,
                    must_be = 0,
                    note = "p4report.reserved_set",
                },
                { field = "p4report.d", place = "header", offset = 23, width = 1 },
                { field = "p4report.q", place = "header", offset = 24, width = 1 },
                { field = "p4report.f", place = "header", offset = 25, width = 1 },
                { field = "p4report.hw_id", place = "header", offset = 26, width = 6 },
                { field = "p4report.node_id", place = "header", offset = 32, width = 32 },
                { field = "p4report.seq", place = "header", offset = 64, width = 32 },
                { field = "p4report.ingress_ts", place = "header", offset = 96, width = 32 },
                { field = "p4report.ingress_port", place = "item", width = 16, mask = 32 },
                { field = "p4report.egress_port", place = "item", width = 16, mask = 32 },
                { field = "p4report.latency", place = "item", width = 32, mask = 16 },
                { field = "p4report.queue_id", place = "item", width = 8, mask = 8 },
                { field = "p4report.queue_occupancy", place = "item", width = 24, mask = 8 },
                { field = "p4report.egress_ts", place = "item", width = 32, mask = 4 },
                { field = "p4report.drop_queue_id", place = "item", width = 8, mask = 2 },
                { field = "p4report.drop_reason", place = "item", width = 8, mask = 2 },
                { field = "p4report.padding", place = "item", width = 16, mask = 2 },
                { field = "p4report.tx_utilization", place = "item", width = 32, mask = 1 },
                { field = "p4report.data", place = "rest" },
                { field = "p4report.signal", place = "detail" },
            },
        },
        ReportV05 = {
            protocol = "p4report",
            title = "Telemetry Report 0.5 header",
            ours = true,
            entries = {
                { field = "p4report.version", place = "header", offset = 0, width = 4 },
                { field = "p4report.next_proto", place = "header", offset = 4, width = 4 },
                { field = "p4report.d", place = "header", offset = 8, width = 1 },
                { field = "p4report.q", place = "header", offset = 9, width = 1 },
                { field = "p4report.f", place = "header", offset = 10, width = 1 },
                {
                    field = "p4report.reserved",
                    place = "header",
                    offset = 11,
                    width = 15,
                    must_be = 0,
                    note = "p4report.reserved_set",
                },
                { field = "p4report.hw_id", place = "header", offset = 26, width = 6 },
                { field = "p4report.seq", place = "header", offset = 32, width = 32 },
                { field = "p4report.ingress_ts", place = "header", offset = 64, width = 32 },
                { field = "p4report.signal", place = "detail" },
            },
        },
        ReportDrop = {
            protocol = "p4report",
            title = "drop report",
            ours = true,
            entries = {
                { field = "p4report.node_id", place = "header", offset = 0, width = 32 },
                { field = "p4report.ingress_port", place = "header", offset = 32, width = 16 },
                { field = "p4report.egress_port", place = "header", offset = 48, width = 16 },
                { field = "p4report.drop_queue_id", place = "header", offset = 64, width = 8 },
                { field = "p4report.drop_reason", place = "header", offset = 72, width = 8 },
                { field = "p4report.padding", place = "header", offset = 80, width = 16 },
            },
        },
        ReportLocal = {
            protocol = "p4report",
            title = "switch local report",
            ours = true,
            entries = {
                { field = "p4report.node_id", place = "header", offset = 0, width = 32 },
                { field = "p4report.ingress_port", place = "header", offset = 32, width = 16 },
                { field = "p4report.egress_port", place = "header", offset = 48, width = 16 },
                { field = "p4report.queue_id", place = "header", offset = 64, width = 8 },
                { field = "p4report.queue_occupancy", place = "header", offset = 72, width = 24 },
                { field = "p4report.egress_ts", place = "header", offset = 96, width = 32 },
            },
        },
        ReportData = {
            protocol = "p4report",
            title = "report data",
            ours = true,
            entries = { { field = "p4report.data", place = "rest" } },
        },
    },
    hop_layouts = {},
    notes = {
        { id = "sinc.reserved_set", severity = "WARN", template = "reserved bits are {found}, not zero" },
        { id = "sinc.short_header", severity = "ERROR", template = "the header has {found} of its {expected} bytes" },
        { id = "sinc.bad_offset", severity = "ERROR", template = "Data Offset {found} points outside the message" },
        { id = "sinc.bad_data_length", severity = "ERROR", template = "{found} bytes of data do not fit the operation" },
        { id = "sinc.no_sources", severity = "ERROR", template = "a batch of zero sources" },
        { id = "sinc.unknown_op", severity = "NOTE", template = "the profile has no operation {found}" },
        { id = "sinc.bad_parameters", severity = "ERROR", template = "the coding parameters are out of range" },
        {
            id = "sinc.copy_differs",
            severity = "WARN",
            template = "the copy names another group, SeqNum, operation or offset than the inner header",
        },
        { id = "sinc.bad_copy_length", severity = "ERROR", template = "the copy has {found} bytes, not {expected}" },
        { id = "ccm.reserved_set", severity = "WARN", template = "reserved bits are {found}, not zero" },
        {
            id = "ccm.bad_kind",
            severity = "ERROR",
            template = "the AR indicator's kind is {found}, which this carrier cannot hold",
        },
        { id = "ccm.bad_length", severity = "ERROR", template = "it has {found} bytes and should have {expected}" },
        { id = "ccm.bad_version", severity = "WARN", template = "the version is {found}, not {expected}" },
        { id = "ccm.bad_type", severity = "WARN", template = "there is no notification of type {found}" },
        { id = "ccm.bad_family", severity = "ERROR", template = "the address family is {found}, not 4 or 6" },
        { id = "p4int.by_structure", severity = "NOTE", template = "recognised as INT by its structure alone" },
        {
            id = "p4int.bad_version",
            severity = "WARN",
            template = "the version is {found} in the layout of version {expected}",
        },
        { id = "p4int.reserved_set", severity = "WARN", template = "reserved bits are {found}, not zero" },
        {
            id = "p4int.reserved_instruction",
            severity = "WARN",
            template = "an instruction bit that has no meaning is set",
        },
        {
            id = "p4int.bad_length",
            severity = "ERROR",
            template = "the shim's length makes {found} bytes, where {expected} are possible",
        },
        {
            id = "p4int.bad_stack",
            severity = "ERROR",
            template = "a stack of {found} words is no whole number of hops of {expected}",
        },
        {
            id = "p4int.unknown_layout",
            severity = "WARN",
            template = "a hop has {found} words where the bitmap asks for {expected}, so its layout is unknown; give it in the profile's int.hop_layouts",
        },
        {
            id = "p4int.profile_layout",
            severity = "NOTE",
            template = "hops of {found} words are read in the profile's layout; the bitmap asks for {expected}",
        },
        { id = "p4int.bad_hop_count", severity = "WARN", template = "the hop counts contradict the stack or the E flag" },
        {
            id = "p4int.bad_instruction_count",
            severity = "WARN",
            template = "Instruction Count is {found}, and the bitmap has {expected} bits",
        },
        {
            id = "p4int.unknown_domain",
            severity = "NOTE",
            template = "the profile lacks domain {found}, so data that only the source adds may pass for hops",
        },
        {
            id = "p4int.bad_npt",
            severity = "WARN",
            template = "next protocol type {found} does not go with this way of signalling",
        },
        { id = "p4int.two_signals", severity = "WARN", template = "both the DSCP and a probe marker signal INT" },
        {
            id = "p4int.stale_udp_length",
            severity = "WARN",
            template = "the UDP length is {found}, where the IP length makes it {expected}",
        },
        {
            id = "p4int.bad_gpe_flags",
            severity = "WARN",
            template = "the VXLAN-GPE flags are {found}, not the I and P bits ({expected})",
        },
        {
            id = "p4int.metadata_in_mx",
            severity = "WARN",
            template = "{found} words follow an MX header that announces none",
        },
        { id = "p4int.md_as_mx", severity = "WARN", template = "the shim says MX, but the header is that of MD" },
        {
            id = "p4int.host_int",
            severity = "NOTE",
            template = "shim type 3 before version 2: Host INT, with a sequence number behind the stack",
        },
        { id = "p4int.before_tcp_options", severity = "NOTE", template = "INT lies before the TCP options" },
        {
            id = "p4report.by_structure",
            severity = "NOTE",
            template = "recognised as a telemetry report by its structure alone",
        },
        {
            id = "p4report.bad_version",
            severity = "WARN",
            template = "the version is {found} in the layout of version {expected}",
        },
        { id = "p4report.reserved_set", severity = "WARN", template = "reserved bits are {found}, not zero" },
        {
            id = "p4report.bad_length",
            severity = "ERROR",
            template = "the length makes {found} bytes, where {expected} are possible",
        },
        {
            id = "p4report.zero_length",
            severity = "WARN",
            template = "Report Length is 0, and {found} bytes follow; read to the end of the datagram",
        },
        { id = "p4report.unaligned", severity = "WARN", template = "{found} bytes are no whole number of words" },
        {
            id = "p4report.bad_md_length",
            severity = "ERROR",
            template = "the metadata has {found} words where its bits ask for {expected}",
        },
        { id = "p4report.bad_type", severity = "WARN", template = "type {found} is reserved" },
        {
            id = "p4report.wrong_inner_type",
            severity = "WARN",
            template = "the packet inside does not start with the header that is announced",
        },
        {
            id = "p4report.no_individual_header",
            severity = "WARN",
            template = "a frame follows the group header, with no individual report header",
        },
        {
            id = "p4report.intermediate_mx",
            severity = "WARN",
            template = "the I flag is for INT-MD, and the packet inside is MX",
        },
        {
            id = "p4report.cut_header",
            severity = "NOTE",
            template = "the report ends within a header of the packet inside",
        },
        { id = "roce.bad_icrc", severity = "ERROR", template = "the ICRC does not match the packet" },
        {
            id = "roce.bad_cnp",
            severity = "WARN",
            template = "a CNP has {expected} zero bytes, and this has {found} bytes or other values",
        },
        { id = "ip.wrong_checksum", severity = "WARN", template = "the IPv4 header checksum is wrong" },
        { id = "udp.wrong_checksum", severity = "WARN", template = "the UDP checksum is wrong" },
        { id = "tcp.wrong_checksum", severity = "WARN", template = "the TCP checksum is wrong" },
    },
}
end

load_module("1", "main")
