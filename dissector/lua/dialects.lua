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
