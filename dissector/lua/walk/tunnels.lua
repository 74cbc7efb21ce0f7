-- MPLS, NSH, VXLAN, Geneve, LISP, GRE, ERSPAN and RoCEv2.

local Walk = require("walk.cursor")
local codes = require("walk.codes")
local layouts = require("layouts")
local packets = require("walk.packets")
local profile = require("profile")

local kinds, ether, size = layouts.kinds, codes.ether, codes.size
local sinc, int, band = profile.sinc, profile.int, bit.band

local mpls = layouts.readers(kinds.Mpls, "mpls.")
local nsh = layouts.readers(kinds.Nsh, "nsh.")
local nsh_metadata = layouts.readers(kinds.NshMetadata, "nsh.")
local gpe = layouts.readers(kinds.VxlanGpe, "vxlan.")
local geneve = layouts.readers(kinds.Geneve, "geneve.")
local option = layouts.readers(kinds.GeneveOption, "geneve.option.")
local gre = layouts.readers(kinds.Gre, "gre.")
local erspan = layouts.readers(kinds.ErspanV3, "erspan.")
local bth = layouts.readers(kinds.Bth, "infiniband.bth.")
local behind_gpe_shim = layouts.readers(kinds.IntShimGpe, "p4int.shim.").next_proto
local behind_gre_shim = layouts.readers(kinds.IntShimGre, "p4int.shim.").next_proto

-- The next protocols of VXLAN-GPE and NSH, by their EtherTypes.
local NEXT_PROTOCOLS = { ether.IPV4, ether.IPV6, ether.BRIDGED, ether.NSH, ether.MPLS }
local GPE_VNI, GPE_VNI_AND_PROTOCOL, GPE_STRICT_FLAGS = 0x08, 0x0C, 0xFC
local GRE_CHECKSUM, GRE_ROUTING, GRE_KEY, GRE_SEQ, GRE_ACK, GRE_VERSION =
    0x8000, 0x4000, 0x2000, 0x1000, 0x0080, 0x0007

-- Whether a queue pair, a label or an SPI is SINC's, on its way there or back.
local function is_either(found, onward, back)
    return found == onward or found == back
end

function Walk:mpls()
    local bytes, at = self.bytes
    repeat
        at = self:skip(kinds.Mpls, kinds.Mpls.size)
    until mpls.bottom(bytes, at) == 1
    if is_either(mpls.label(bytes, at), sinc.mpls_label, sinc.mpls_label_back) then
        return self:sinc_over_mpls()
    end
    local start, limit, word = self.at, self:limit(), kinds.ControlWord.size
    local version = start < limit and packets.version(bytes, start)
    if version == 4 or version == 6 then
        return self:any_ip()
    elseif version == 0 and packets.is_ethernet(bytes, start + word, limit) then
        self:skip(kinds.ControlWord, word)
        return self:ethernet()
    elseif packets.is_ethernet(bytes, start, limit) then
        return self:ethernet()
    end
    self.is_closed = true
end

local function nsh_context(walk, at)
    local md_type = nsh.mdtype(walk.bytes, at)
    if md_type == 1 and is_either(nsh.spi(walk.bytes, at), sinc.nsh_spi, sinc.nsh_spi_back) then
        walk:sinc_copy()
    elseif md_type == 1 then
        walk:skip(kinds.NshContext, kinds.NshContext.size)
    elseif md_type == 2 then
        local kind = kinds.NshMetadata
        while walk:left() > 0 do
            local length = nsh_metadata.metadatalen(walk.bytes, walk:header(kind, kind.size))
            walk:skip(kind, kind.size + length + -length % 4)
        end
    end
end

function Walk:nsh()
    local kind, present = kinds.Nsh, self:left()
    local at = self:skip(kind, kind.size)
    local declared = 4 * nsh.length(self.bytes, at)
    if declared < kind.size or declared > present then
        return self:bad_length(kind, declared, present)
    end
    self:within(declared - kind.size, nsh_context, at)
    return self:ether_type(NEXT_PROTOCOLS[nsh.nextproto(self.bytes, at)])
end

function Walk:vxlan()
    self:skip(kinds.Vxlan, size.TUNNEL)
    return self:ethernet()
end

function Walk:vxlan_gpe()
    local at = self:skip(kinds.VxlanGpe, size.TUNNEL)
    return self:gpe_payload(gpe.next_proto(self.bytes, at), gpe.gpe_flags(self.bytes, at), int.gpe_protocol)
end

-- `code` is the next protocol that announces INT.
function Walk:gpe_payload(protocol, flags, code)
    local first = #self.layers + 1
    self:enter("vxlan.next_proto", protocol)
    -- INT 0.5 took the number that MPLS has now.
    while protocol == code or protocol < 1 or protocol > 4 do
        local signal = self:tunnel_signal("gpe", protocol == code)
        if not signal then
            break
        end
        local is_first = not self.layers[first]
        local finished, shim = self:attempt(Walk.int, "gpe", signal)
        if is_first and self.layers[first] and band(flags, GPE_STRICT_FLAGS) ~= GPE_VNI_AND_PROTOCOL then
            self:note("p4int.bad_gpe_flags", flags, GPE_VNI_AND_PROTOCOL, self.layers[first])
        end
        if not finished then
            self.resume_halt()
        elseif not shim then
            return
        end
        code, protocol = protocol, behind_gpe_shim(self.bytes, shim.start)
        self:hand_over("ethertype", protocol ~= code and NEXT_PROTOCOLS[protocol] or nil)
    end
    if protocol == 0 and band(flags, GPE_VNI_AND_PROTOCOL) == GPE_VNI then
        return self:ethernet()
    elseif protocol ~= code then
        return self:ether_type(NEXT_PROTOCOLS[protocol])
    end
end

-- Says whether the options end where the header says.
local function geneve_options(walk)
    local kind, bytes, int_class = kinds.GeneveOption, walk.bytes, int.geneve_class
    while walk:left() > 0 do
        local at = walk:header(kind, kind.size)
        local class, length = option.class(bytes, at), 4 * option.words(bytes, at)
        local is_copy = class == sinc.geneve_class and option.type(bytes, at) == sinc.geneve_type
        local signal = not is_copy and walk:tunnel_signal("geneve", class == int_class)
        if is_copy and length == kinds.SincCopy.size then
            walk:skip(kind, kind.size)
            walk:sinc_copy()
        elseif is_copy then
            walk:misfit_copy(kind.size, length)
        elseif signal then
            -- The option's header is INT's shim as well.
            walk.at, int_class = walk:skip(kind, kind.size), class
            if not walk:int("geneve", signal) then
                return false
            end
        else
            walk:skip(kind, kind.size + length)
        end
    end
    return true
end

function Walk:geneve()
    local bytes = self.bytes
    local at = self:skip(kinds.Geneve, size.TUNNEL)
    local length = 4 * geneve.options_words(bytes, at)
    if geneve.version(bytes, at) ~= 0 then
        self:halt(kinds.Geneve, "malformed", "has version %d", geneve.version(bytes, at))
    elseif length > self:left() then
        self:header(kinds.GeneveOption, length)
    elseif self:within(length, geneve_options) then
        return self:ether_type(geneve.proto_type(bytes, at))
    end
    self.is_closed = true
end

function Walk:lisp()
    self:skip(kinds.Lisp, size.TUNNEL)
    return self:any_ip()
end

function Walk:gre()
    local kind = kinds.Gre
    local at = self:header(kind, kind.size)
    local flags, protocol = gre.flags_and_version(self.bytes, at), gre.proto(self.bytes, at)
    local function words(mask) return band(flags, mask) ~= 0 and 1 or 0 end
    local is_plain = words(GRE_VERSION) == 0
    self:skip(kind, kind.size + 4 * (words(GRE_CHECKSUM + GRE_ROUTING) + words(GRE_KEY)
        + words(GRE_SEQ) + (is_plain and 0 or words(GRE_ACK))))
    if not is_plain or words(GRE_ROUTING) == 1 then
        return
    elseif protocol == ether.ERSPAN_3 then
        return self:erspan_3()
    elseif protocol ~= ether.ERSPAN then
        return self:gre_payload(protocol, int.gre_protocol)
    elseif words(GRE_SEQ) == 1 then
        -- Only the sequence number tells type II from type I, which has no header.
        self:skip(kinds.ErspanV2, kinds.ErspanV2.size)
    end
    return self:ethernet()
end

-- `code` is the protocol type that announces INT.
function Walk:gre_payload(protocol, code)
    self:enter("gre.proto", protocol)
    while protocol ~= ether.IPV4 and protocol ~= ether.IPV6 and protocol ~= ether.BRIDGED do
        local signal = self:tunnel_signal("gre", protocol == code)
        if not signal then
            break
        end
        local shim = self:int("gre", signal)
        if not shim then
            return
        end
        code, protocol = protocol, behind_gre_shim(self.bytes, shim.start)
        self:hand_over("ethertype", protocol ~= code and protocol or nil)
    end
    -- By default INT's protocol type is SINC's EtherType too.
    if protocol ~= code then
        return self:ether_type(protocol)
    end
end

function Walk:erspan_3()
    local kind = kinds.ErspanV3
    local at = self:header(kind, kind.size)
    self:skip(kind, kind.size + 8 * erspan.o(self.bytes, at))
    local frame_type = erspan.ft(self.bytes, at)
    if frame_type == 0 then
        return self:ethernet()
    elseif frame_type == 2 then
        return self:any_ip()
    end
end

function Walk:roce()
    local bytes, datagram, icrc = self.bytes, self.checked, kinds.Icrc.size
    local at = self:skip(kinds.Bth, kinds.Bth.size)
    local length = self:left() - icrc
    if length < 0 then
        self:header(kinds.Icrc, icrc)
    elseif datagram and self.stop <= self.captured then
        self.checked = {
            kind = kinds.Icrc, start = at, stop = self.stop - icrc, ip = self.ip, before = datagram,
        }
    end
    if bth.opcode(bytes, at) == sinc.roce_opcode
        and is_either(bth.destqp(bytes, at), sinc.queue_pair, sinc.queue_pair_back) then
        self.stop = self.stop - icrc - math.min(bth.padcnt(bytes, at), length)
        return self:sinc(codes.carrier.ROCE)
    end
end
