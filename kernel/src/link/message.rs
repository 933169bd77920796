//! What the host and the device say to each other.
//!
//! The host sends a [`Request`] and then its data. The device sends its data and then a [`Reply`],
//! which comes last so that pixels can leave as they are decoded. Only one side speaks at a time,
//! so the line needs no flow control. Numbers are little-endian.

use super::Cost;
use crate::codec::{Remembered, WorstTile};
use crate::packet::{self, Repair};
use crate::stream::{self, Names};
use crate::{PixelFormat, Size};

/// The version of this protocol. Version 1 has no bounds and no memory, and is otherwise the same.
pub const PROTOCOL: u8 = 2;

/// The pixel formats, in the order of their numbers on the line.
const FORMATS: [PixelFormat; 17] = {
    use PixelFormat::*;
    [
        Grey,
        Rgb565Be,
        Rgb565Le,
        Rgb888,
        Bgr888,
        Yuyv,
        Uyvy,
        YuyvLimited,
        UyvyLimited,
        Nv12,
        Nv12Limited,
        BayerRggb,
        BayerGrbg,
        BayerGbrg,
        BayerBggr,
        Grey16Le,
        Grey16Be,
    ]
};

/// What the host asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// The answer is [`PROTOCOL`], then as `u32`s the model's fingerprint and the size of the memory.
    Hello,
    /// The answer is a [`Block`] from the camera.
    Capture,
    /// The data is a frame, and the answer its stream at [`Request::quality`], or within
    /// [`Request::worst_tile`].
    Encode,
    /// The data is a frame, and the answer its stream within [`Request::max_bytes`].
    EncodeToFit,
    /// The data is one strip of a frame, and the answer what it adds to the stream. The host asks
    /// once for each strip.
    EncodeStrips,
    /// The data is a stream, and the answer its picture as one [`Block`].
    Decode,
    /// As [`Self::Decode`] but with no frame buffer, so the answer is many blocks.
    DecodeWith,
    /// The data is a stream, and the answer its packets, each after its length as a `u16`.
    Packets,
    /// The data is a stream, and the answer its picture as a memory keeps it.
    DecodePlanes,
}

impl Task {
    fn from_byte(byte: u8) -> Option<Self> {
        use Task::*;
        let all = [
            Hello,
            Capture,
            Encode,
            EncodeToFit,
            EncodeStrips,
            Decode,
            DecodeWith,
            Packets,
            DecodePlanes,
        ];
        all.get(usize::from(byte)).copied()
    }
}

/// The start of a message from the host. A task ignores the fields that it has no use for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// What to do.
    pub task: Task,
    /// The layout of the pixels, whichever way they travel.
    pub format: PixelFormat,
    /// The whole picture's size.
    pub size: Size,
    /// From 0 to 100.
    pub quality: u8,
    /// If given, it takes the place of the quality.
    pub worst_tile: Option<WorstTile>,
    /// Whether the data begins with a [`Recall`] and its pictures. Of a frame's strips, the first does.
    pub remembers: bool,
    /// The limit on the size of the stream, or of its packets.
    pub max_bytes: u32,
    /// How to send the stream, if in packets.
    pub packets: Option<packet::Options>,
}

impl Request {
    /// The size on the line.
    pub const BYTES: usize = 18;

    /// A request with nothing but its task.
    pub const fn new(task: Task) -> Self {
        let size = Size { width: 0, height: 0, colour: false };
        Self {
            task,
            format: PixelFormat::Grey,
            size,
            quality: 0,
            worst_tile: None,
            remembers: false,
            max_bytes: 0,
            packets: None,
        }
    }

    /// The request as it is sent.
    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        let packets = self.packets.unwrap_or(packet::Options::new(0));
        let (Repair::Packets(repair) | Repair::Percent(repair)) = packets.repair;
        let is_percent = matches!(packets.repair, Repair::Percent(_));
        let flags = u8::from(self.size.colour)
            | u8::from(self.worst_tile.is_some()) << 1
            | u8::from(self.remembers) << 2;
        let above_least = |bound: WorstTile| (bound.tenths() - WorstTile::MIN.tenths()) as u8;
        bytemuck::cast([
            [self.task as u8, number(self.format)],
            self.size.width.to_le_bytes(),
            self.size.height.to_le_bytes(),
            [flags, self.worst_tile.map_or(self.quality, above_least)],
            (self.max_bytes as u16).to_le_bytes(),
            ((self.max_bytes >> 16) as u16).to_le_bytes(),
            (packets.size.min(packet::MAX_BYTES) as u16).to_le_bytes(),
            repair.to_le_bytes(),
            [is_percent.into(), packets.counter],
        ])
    }

    /// The request that `bytes` holds, if any.
    pub fn parse(bytes: [u8; Self::BYTES]) -> Option<Self> {
        let pairs: [[u8; 2]; 9] = bytemuck::cast(bytes);
        let [[task, format], _, _, [flags, quality], .., [is_percent, counter]] = pairs;
        let [_, width, height, _, low, high, size, repair, _] = pairs.map(u16::from_le_bytes);
        let repair =
            if is_percent == 0 { Repair::Packets(repair) } else { Repair::Percent(repair) };
        let worst_tile = match flags & 2 {
            0 => None,
            _ => Some(WorstTile::from_tenths(WorstTile::MIN.tenths() + u16::from(quality)).ok()?),
        };
        Some(Self {
            task: Task::from_byte(task)?,
            format: *FORMATS.get(usize::from(format))?,
            size: Size { width, height, colour: flags & 1 != 0 },
            quality: if worst_tile.is_some() { 0 } else { quality },
            worst_tile,
            remembers: flags & 4 != 0,
            max_bytes: u32::from(high) << 16 | u32::from(low),
            packets: (size > 0).then_some(packet::Options { size: size.into(), counter, repair }),
        })
    }
}

/// What goes before the remembered pictures in a request's data.
pub struct Recall;

impl Recall {
    /// What is sent for this memory, before its pictures.
    pub fn to_bytes(remembered: &Remembered<'_>) -> [u8; 11] {
        let Names { used, offered, capacity, answers } = remembered.names;
        let ([a, b], [c, d, e, f]) =
            (remembered.check.to_le_bytes(), stream::size_bytes(remembered.size));
        [
            remembered.pictures().len() as u8,
            used,
            offered,
            capacity,
            answers.into(),
            a,
            b,
            c,
            d,
            e,
            f,
        ]
    }

    /// The memory that `data` begins with, and the rest of it.
    pub fn parse(data: &mut [u8]) -> Option<(Remembered<'_>, &mut [u8])> {
        let (&mut head, rest) = data.split_first_chunk_mut()?;
        let [count, used, offered, capacity, answers, a, b, size @ ..]: [u8; 11] = head;
        let size = stream::parse_size(size)?;
        let each = Remembered::picture_bytes(size).max(1);
        let (pictures, rest) = rest.split_at_mut_checked(each.checked_mul(count.into())?)?;
        let names = Names { used, offered, capacity, answers: answers != 0 };
        Some((
            Remembered::new(pictures.chunks(each), size, names, u16::from_le_bytes([a, b])),
            rest,
        ))
    }
}

/// How a request ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The task is done.
    Done,
    /// The answer is to [`Task::Hello`]. A host that had to ask twice skips the second.
    Greeting,
    /// The request was damaged, or came out of turn.
    Garbled,
    /// The task takes more memory than the device has set aside.
    OutOfMemory,
    /// The kernel returned an error, or the model cannot do this task.
    Refused,
    /// The board has no camera, or the camera gave no frame.
    NoFrame,
}

/// The end of a message from the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reply {
    /// How the request ended.
    pub status: Status,
    /// What the kernel's calls cost.
    pub cost: Cost,
    /// The bytes of scratch and state that the calls were given. With [`Status::OutOfMemory`], the
    /// bytes that were lacking.
    pub memory: u32,
}

impl Reply {
    /// The size on the line.
    pub const BYTES: usize = 16;

    /// The reply as it is sent.
    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        let words = [self.status as u32, self.cost.time, self.cost.stack, self.memory];
        bytemuck::cast(words.map(u32::to_le))
    }

    /// The reply that `bytes` holds, if any.
    pub fn parse(bytes: [u8; Self::BYTES]) -> Option<Self> {
        use Status::*;
        let words: [u32; 4] = bytemuck::cast(bytes);
        let [status, time, stack, memory] = words.map(u32::from_le);
        let all = [Done, Greeting, Garbled, OutOfMemory, Refused, NoFrame];
        Some(Self { status: *all.get(status as usize)?, cost: Cost { time, stack }, memory })
    }
}

/// What goes before a rectangle of pixels, whose rows then follow without a gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// The layout of the pixels.
    pub format: PixelFormat,
    /// The left edge, in the picture.
    pub x: u16,
    /// The top edge, in the picture.
    pub y: u16,
    /// Pixels across.
    pub width: u16,
    /// Pixels down.
    pub height: u16,
}

impl Block {
    /// The size on the line.
    pub const BYTES: usize = 10;

    /// The block's start as it is sent.
    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        let words = [number(self.format).into(), self.x, self.y, self.width, self.height];
        bytemuck::cast(words.map(u16::to_le))
    }

    /// The block that `bytes` starts, if any.
    pub fn parse(bytes: [u8; Self::BYTES]) -> Option<Self> {
        let words: [u16; 5] = bytemuck::cast(bytes);
        let [format, x, y, width, height] = words.map(u16::from_le);
        Some(Self { format: *FORMATS.get(usize::from(format))?, x, y, width, height })
    }
}

fn number(format: PixelFormat) -> u8 {
    FORMATS.iter().position(|&known| known == format).map_or(u8::MAX, |at| at as u8)
}
