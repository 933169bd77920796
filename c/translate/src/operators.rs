//! What each instruction that only computes, loads or stores is in C.
//!
//! Integers are unsigned, so that they wrap. Nothing checks for a division by zero, since the
//! library cannot panic.

use wasmparser::MemArg;
use wasmparser::Operator::{self, *};

/// The result's type, and an expression in the operands `$0` and `$1`.
pub fn arithmetic(operator: &Operator<'_>) -> Option<(&'static str, &'static str)> {
    let word = |expression| Some(("u32", expression));
    let long = |expression| Some(("u64", expression));
    let float = |expression| Some(("f32", expression));
    match operator {
        I32Eqz | I64Eqz => word("(u32)($0 == 0)"),
        I32Eq | I64Eq | F32Eq => word("(u32)($0 == $1)"),
        I32Ne | I64Ne | F32Ne => word("(u32)($0 != $1)"),
        I32LtU | I64LtU | F32Lt => word("(u32)($0 < $1)"),
        I32GtU | I64GtU | F32Gt => word("(u32)($0 > $1)"),
        I32LeU | I64LeU | F32Le => word("(u32)($0 <= $1)"),
        I32GeU | I64GeU | F32Ge => word("(u32)($0 >= $1)"),
        I32LtS => word("(u32)((i32)$0 < (i32)$1)"),
        I32GtS => word("(u32)((i32)$0 > (i32)$1)"),
        I32LeS => word("(u32)((i32)$0 <= (i32)$1)"),
        I32GeS => word("(u32)((i32)$0 >= (i32)$1)"),
        I64LtS => word("(u32)((i64)$0 < (i64)$1)"),
        I64GtS => word("(u32)((i64)$0 > (i64)$1)"),
        I64LeS => word("(u32)((i64)$0 <= (i64)$1)"),
        I64GeS => word("(u32)((i64)$0 >= (i64)$1)"),

        I32Add => word("($0 + $1)"),
        I32Sub => word("($0 - $1)"),
        I32Mul => word("($0 * $1)"),
        I32DivU => word("($0 / $1)"),
        I32RemU => word("($0 % $1)"),
        I32DivS => word("(u32)((i32)$0 / (i32)$1)"),
        I32RemS => word("(u32)((i32)$0 % (i32)$1)"),
        I32And => word("($0 & $1)"),
        I32Or => word("($0 | $1)"),
        I32Xor => word("($0 ^ $1)"),
        I32Shl => word("($0 << ($1 & 31))"),
        I32ShrU => word("($0 >> ($1 & 31))"),
        I32ShrS => word("(u32)((i32)$0 >> ($1 & 31))"),
        I32Rotl => word("rotate32($0, $1)"),
        I32Rotr => word("rotate32($0, -$1)"),
        I32Clz => word("leading_zeros32($0)"),
        I32Ctz => word("trailing_zeros32($0)"),
        I32Popcnt => word("(u32)__builtin_popcount($0)"),
        I32Extend8S => word("(u32)(i8)$0"),
        I32Extend16S => word("(u32)(i16)$0"),
        I32WrapI64 => word("(u32)$0"),

        I64Add => long("($0 + $1)"),
        I64Sub => long("($0 - $1)"),
        I64Mul => long("($0 * $1)"),
        I64DivU => long("($0 / $1)"),
        I64RemU => long("($0 % $1)"),
        I64DivS => long("(u64)((i64)$0 / (i64)$1)"),
        I64RemS => long("(u64)((i64)$0 % (i64)$1)"),
        I64And => long("($0 & $1)"),
        I64Or => long("($0 | $1)"),
        I64Xor => long("($0 ^ $1)"),
        I64Shl => long("($0 << ($1 & 63))"),
        I64ShrU => long("($0 >> ($1 & 63))"),
        I64ShrS => long("(u64)((i64)$0 >> ($1 & 63))"),
        I64Rotl => long("rotate64($0, $1)"),
        I64Rotr => long("rotate64($0, -$1)"),
        I64Clz => long("leading_zeros64($0)"),
        I64Ctz => long("trailing_zeros64($0)"),
        I64Popcnt => long("(u64)__builtin_popcountll($0)"),
        I64Extend8S => long("(u64)(i8)$0"),
        I64Extend16S => long("(u64)(i16)$0"),
        I64Extend32S | I64ExtendI32S => long("(u64)(i32)$0"),
        I64ExtendI32U => long("(u64)$0"),

        F32Add => float("(f32)($0 + $1)"),
        F32Sub => float("(f32)($0 - $1)"),
        F32Mul => float("(f32)($0 * $1)"),
        F32Div => float("(f32)($0 / $1)"),
        F32Neg => float("(-$0)"),
        F32Abs => float("__builtin_fabsf($0)"),
        F32Copysign => float("__builtin_copysignf($0, $1)"),
        F32ConvertI32U => float("(f32)$0"),
        F32ConvertI32S => float("(f32)(i32)$0"),
        F32ReinterpretI32 => float("from_bits($0)"),
        I32ReinterpretF32 => word("to_bits($0)"),
        I32TruncSatF32U => word("saturate_unsigned($0)"),
        I32TruncSatF32S => word("saturate_signed($0)"),
        _ => None,
    }
}

/// The result's type, the type in memory, and where that is.
pub fn load(operator: &Operator<'_>) -> Option<(&'static str, &'static str, MemArg)> {
    Some(match *operator {
        I32Load8U { memarg } => ("u32", "u8", memarg),
        I32Load8S { memarg } => ("u32", "i8", memarg),
        I32Load16U { memarg } => ("u32", "u16", memarg),
        I32Load16S { memarg } => ("u32", "i16", memarg),
        I32Load { memarg } => ("u32", "u32", memarg),
        I64Load8U { memarg } => ("u64", "u8", memarg),
        I64Load8S { memarg } => ("u64", "i8", memarg),
        I64Load16U { memarg } => ("u64", "u16", memarg),
        I64Load16S { memarg } => ("u64", "i16", memarg),
        I64Load32U { memarg } => ("u64", "u32", memarg),
        I64Load32S { memarg } => ("u64", "i32", memarg),
        I64Load { memarg } => ("u64", "u64", memarg),
        F32Load { memarg } => ("f32", "f32", memarg),
        _ => return None,
    })
}

/// The type in memory, and where that is.
pub fn store(operator: &Operator<'_>) -> Option<(&'static str, MemArg)> {
    Some(match *operator {
        I32Store8 { memarg } | I64Store8 { memarg } => ("u8", memarg),
        I32Store16 { memarg } | I64Store16 { memarg } => ("u16", memarg),
        I32Store { memarg } | I64Store32 { memarg } => ("u32", memarg),
        I64Store { memarg } => ("u64", memarg),
        F32Store { memarg } => ("f32", memarg),
        _ => return None,
    })
}
