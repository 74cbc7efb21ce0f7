-- Coordinated congestion management: the C-tag and the notification.

local Walk = require("walk.cursor")
local layouts = require("layouts")
local ccm = require("profile").ccm

local kinds = layouts.kinds
local Tag, Option, Notification = kinds.CcmTag, kinds.CcmOption, kinds.CcmNotification

local read_type = layouts.entry(Notification, "ccm.notify.type").read

local ETHERNET, IPV4_OPTION, IPV6_OPTION = 0, 1, 2
local IPV6_INDICATOR = 3
local ETHER_TYPE = layouts.entry(Tag, "ccm.tag.etype")
local read_ether_type = layouts.bits(0, ETHER_TYPE.width)
-- By the kind of AR indicator, and by the address family.
local TAG_SIZES, NOTIFICATION_SIZES = ccm.tag_sizes, ccm.notification_sizes
local USUAL_TAG_SIZE = TAG_SIZES[1] or TAG_SIZES[2] or TAG_SIZES[3]
local read_kind = layouts.selector(Tag, "ccm.tag.kind", TAG_SIZES)
local read_family = layouts.selector(Notification, "ccm.notify.family", NOTIFICATION_SIZES)

function Walk:ethernet_tag()
    local indicator = read_kind(self.bytes, self:header(Tag, ccm.least_tag))
    local length = TAG_SIZES[indicator]
    if not length then
        self:take(Tag, ccm.least_tag, ETHERNET)
        self:note("ccm.bad_kind", indicator)
        return self:hand_over()
    end
    local code = read_ether_type(self.bytes, self:take(Tag, length + 2, ETHERNET, ETHER_TYPE.mask) + length)
    self:hand_over("ethertype", code)
    return self:ether_type(code)
end

local function option_tag(walk, declared, is_ipv6)
    walk:take(Option, Option.size)
    local present = walk:limit() - walk.at
    if present < ccm.least_tag then
        return walk:note("ccm.bad_length", declared, Option.size + USUAL_TAG_SIZE)
    end
    local indicator = read_kind(walk.bytes, walk:take(Tag, present, is_ipv6 and IPV6_OPTION or IPV4_OPTION))
    local length = TAG_SIZES[indicator]
    if not length or indicator == IPV6_INDICATOR and not is_ipv6 then
        walk:note("ccm.bad_kind", indicator)
    elseif declared ~= Option.size + length then
        walk:note("ccm.bad_length", declared, Option.size + length)
    elseif present < length then
        walk:note("ccm.bad_length", Option.size + present, declared)
    end
end

local function options(walk, is_ipv6)
    local padding, ours = is_ipv6 and 0 or 1, is_ipv6 and ccm.ipv6_option or ccm.ipv4_option
    while walk:left() > 0 do
        local code, length = walk.bytes:byte(walk.at + 1, math.min(walk.at + 2, walk.stop))
        if code == padding then
            walk.at = walk.at + 1
        elseif not length or code == 0 then
            return
        else
            length = is_ipv6 and Option.size + length or length
            local fitting = math.min(math.max(length, Option.size), walk:left())
            if code == ours then
                walk:within(fitting, option_tag, length, is_ipv6)
            else
                walk.at = walk.at + fitting
            end
            if fitting ~= length then
                return
            end
        end
    end
end

-- Finds tags among the IP options that run from `start` to where the walk is.
function Walk:option_tags(start, is_ipv6)
    local length = self.at - start
    self.at = start
    self:within(length, options, is_ipv6)
end

function Walk:notification()
    local at, present = self:header(Notification, ccm.least_notification), self:left()
    local family, what = read_family(self.bytes, at), read_type(self.bytes, at)
    local length = NOTIFICATION_SIZES[family]
    self:take(Notification, math.min(length or ccm.least_notification, present))
    if what < 1 or what > 3 then
        self:note("ccm.bad_type", what)
    end
    if not length then
        self:note("ccm.bad_family", family)
    elseif length ~= present then
        self:note("ccm.bad_length", present, length)
    end
    self:hand_over()
end
