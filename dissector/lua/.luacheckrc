-- Only what Lua 5.2 and 5.4 both have, and Wireshark's own globals.
std = "min"
read_globals = {
    "Dissector", "DissectorTable", "Field", "Listener", "MENU_STAT_UNSORTED", "NSTime", "Pref",
    "Proto", "ProtoExpert", "ProtoField", "Struct", "TextWindow", "UInt64", "base", "bit", "expert",
    "frametype", "get_color_filter_slot", "gui_enabled", "register_menu", "register_postdissector",
    "report_failure", "set_color_filter_slot", "set_plugin_info",
}
