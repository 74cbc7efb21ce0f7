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
