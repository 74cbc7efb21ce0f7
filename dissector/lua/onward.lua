-- Hands what lies behind one of our headers to Wireshark's own dissectors.

local claims = require("claims")

local onward, tables = {}, claims.tables

local data, ip, ethernet = Dissector.get("data"), Dissector.get("ip"), Dissector.get("eth_withoutfcs")
local BRIDGED = require("walk.codes").ether.BRIDGED

local function by_ports(behind, tvb, pinfo, tree)
    local entries, low, high = tables[behind.table], behind.code, behind.other
    pinfo.src_port, pinfo.dst_port = behind.other, behind.code
    if low > high then
        low, high = high, low
    end
    -- `try` falls back on the data dissector, so it is asked only for a port that it knows.
    for _, port in ipairs({ low, high }) do
        if claims.is_foreign(behind.table, port) then
            return entries:try(port, tvb, pinfo, tree)
        end
    end
    if not DissectorTable.try_heuristics(behind.table:match("^%a+"), tvb, pinfo, tree) then
        data:call(tvb, pinfo, tree)
    end
end

local function dispatch(behind, tvb, pinfo, tree)
    local name, code = behind.table, behind.code
    if name == "ip" then
        ip:call(tvb, pinfo, tree)
    elseif not code then
        data:call(tvb, pinfo, tree)
    elseif name == "ethertype" and code == BRIDGED then
        ethernet:call(tvb, pinfo, tree)
    elseif behind.other then
        by_ports(behind, tvb, pinfo, tree)
    else
        tables[name]:try(code, tvb, pinfo, tree)
    end
end

local function mark_quoted(pinfo)
    local was_marked = pinfo.in_error_pkt
    pinfo.in_error_pkt = true
    return not was_marked
end

function onward.dissect(frame, behind, pinfo, tree)
    if behind.start >= behind.stop then
        return
    end
    -- As in an ICMP error, a quoted packet is no part of a conversation, and may be cut short. Only
    -- newer versions let a script say so.
    local is_marked = behind.quoted and select(2, pcall(mark_quoted, pinfo)) == true
    -- Wireshark shows a malformed packet in the tree, and then raises it as an error of ours too.
    pcall(dispatch, behind, frame(behind.start, behind.stop - behind.start):tvb(), pinfo, tree)
    if is_marked then
        pinfo.in_error_pkt = false
    end
end

return onward
