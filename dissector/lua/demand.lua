-- Which fields anyone will look at. Adding a field to the tree costs more than all else we do.

local registry = require("registry")

local demand = {}

local EVERYTHING = setmetatable({ any = true, labels = true }, { __index = function() return true end })
local NOTHING = {}

local is_gui = gui_enabled()
local first_pass

local function ask(tree)
    if tree.visible then
        return EVERYTHING
    end
    local wanted = NOTHING
    for name in pairs(registry.protocols) do
        if tree:referenced(Dissector.get(name)) then
            wanted = { any = true }
        end
    end
    if wanted.any then
        for name, field in pairs(registry.fields) do
            wanted[name] = tree:referenced(field)
        end
    end
    return wanted
end

-- A set of field names. It also holds `any`, if a field or an expert item of ours is asked for, and
-- `labels`, if someone will read the tree.
function demand.of(tree, is_visited)
    -- Within tshark's first pass the answer cannot change.
    if is_gui or is_visited then
        return ask(tree)
    end
    first_pass = first_pass or ask(tree)
    return first_pass
end

function demand.reset()
    first_pass = nil
end

return demand
