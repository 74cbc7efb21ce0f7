//! The numbers that the two file formats assign.

/// Wireshark takes a longer frame for a sign of a corrupt file.
pub const LONGEST_FRAME: usize = 256 << 10;

pub mod pcap {
    pub const MAGIC_MICROSECONDS: u32 = 0xA1B2_C3D4;
    pub const MAGIC_NANOSECONDS: u32 = 0xA1B2_3C4D;
    /// From some patched tcpdumps: microseconds, and eight more bytes in each record header.
    pub const MAGIC_MODIFIED: u32 = 0xA1B2_CD34;
    pub const MAJOR_VERSION: u16 = 2;
    pub const MINOR_VERSION: u16 = 4;
    /// In the link type: its top four bits give the length of the FCS, in pairs of bytes.
    pub const HAS_FCS_LENGTH: u32 = 1 << 26;
}

pub mod pcapng {
    pub const BYTE_ORDER_MAGIC: u32 = 0x1A2B_3C4D;
    pub const MAJOR_VERSION: u16 = 1;

    pub const SECTION_HEADER: u32 = 0x0A0D_0D0A;
    pub const INTERFACE_DESCRIPTION: u32 = 1;
    pub const OBSOLETE_PACKET: u32 = 2;
    pub const SIMPLE_PACKET: u32 = 3;
    pub const INTERFACE_STATISTICS: u32 = 5;
    pub const ENHANCED_PACKET: u32 = 6;
    /// No packets, but Wireshark gives them frame numbers: a journal entry, three kinds of system
    /// call event and two of custom block.
    pub const NUMBERED_BLOCKS: [u32; 6] =
        [9, 0x204, 0x216, 0x221, CUSTOM_BLOCKS[0], CUSTOM_BLOCKS[1]];
    pub const CUSTOM_BLOCKS: [u32; 2] = [0xBAD, 0x4000_0BAD];

    pub const OPT_END: u16 = 0;
    pub const OPT_COMMENT: u16 = 1;
    pub const IF_NAME: u16 = 2;
    pub const IF_TSRESOL: u16 = 9;
    pub const IF_FCSLEN: u16 = 13;
    pub const IF_TSOFFSET: u16 = 14;
    pub const EPB_FLAGS: u16 = 2;
    pub const EPB_DROPCOUNT: u16 = 4;
    pub const ISB_IFDROP: u16 = 5;
    pub const ISB_OSDROP: u16 = 7;

    pub const DIRECTION_MASK: u32 = 3;
    pub const INBOUND: u32 = 1;
    pub const OUTBOUND: u32 = 2;
    /// Where the four bits of a packet's flags start that give the length of its FCS.
    pub const FCS_LENGTH_SHIFT: u32 = 5;
}
