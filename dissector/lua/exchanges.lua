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
