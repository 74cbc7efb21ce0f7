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
