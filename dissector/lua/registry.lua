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
