-- SINC on each carrier, and a tunnel's copy of its header.

local Walk = require("walk.cursor")
local carrier = require("walk.codes").carrier
local layouts = require("layouts")

local kinds = layouts.kinds

local HEADER = kinds.Sinc.size
local read_length = layouts.readers(kinds.SincLength, "sinc.").length
local MISFIT = { protocol = "sinc", title = kinds.SincCopy.title, entries = {}, checked = {} }

-- The layer is there even if its header is not.
function Walk:sinc(on)
    local at, left = self.at, self.stop - self.at
    self:push(kinds.Sinc, left < HEADER and left or HEADER, on).copy = self.copy
    self.copy = nil
    if left < HEADER or at + HEADER > self.captured then
        self.at = at
        self:header(kinds.Sinc, HEADER)
    end
end

function Walk:sinc_over_udp()
    return self:sinc(carrier.UDP)
end

function Walk:sinc_over_ethernet()
    local kind = kinds.SincLength
    local declared = read_length(self.bytes, self:header(kind, kind.size))
    local present = self:left() - kind.size
    if declared <= present then
        self.stop = self.stop - (present - declared)
    else
        self:bad_length(kind, declared, present)
    end
    self:take(kind, kind.size)
    return self:sinc(carrier.ETHERNET)
end

function Walk:sinc_copy()
    self:take(kinds.SincCopy, HEADER)
    self.copy = self.last
end

-- A Geneve option of the copy's class and type, but of another length.
function Walk:misfit_copy(option_header, length)
    self:header(kinds.GeneveOption, option_header + length)
    self:push(MISFIT, option_header + length)
    self:note("sinc.bad_copy_length", length, HEADER)
end

function Walk:sinc_over_mpls()
    self:sinc_copy()
    self:hand_over("ip")
    return self:any_ip()
end
