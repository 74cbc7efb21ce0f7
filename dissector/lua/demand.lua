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
