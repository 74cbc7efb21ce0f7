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
