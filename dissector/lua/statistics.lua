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
