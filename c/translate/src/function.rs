//! One function's body.
//!
//! The operand stack holds expressions, which grow until a statement uses them. Before any
//! statement, what stays on the stack is saved in variables, so that effects keep their order.
//! Blocks and loops become labels.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use wasmparser::Operator::{self, *};
use wasmparser::{FuncType, FunctionBody, MemArg, ValType};

use crate::object::Object;
use crate::operators;

/// Stands for the stack pointer among the operands. C has no such name, so any use but the making
/// of a frame fails to compile.
const STACK_POINTER: &str = "STACK_POINTER";

fn c_type(ty: ValType) -> Result<&'static str> {
    Ok(match ty {
        ValType::I32 => "u32",
        ValType::I64 => "u64",
        ValType::F32 => "f32",
        _ => bail!("cannot translate the type {ty}"),
    })
}

fn result_type(ty: &FuncType) -> Result<Option<&'static str>> {
    ensure!(ty.results().len() <= 1, "cannot translate several results");
    ty.results().first().copied().map(c_type).transpose()
}

/// Declares `name` as a function of this type.
pub fn signature(name: &str, ty: &FuncType) -> Result<String> {
    let parameter = |(index, &ty)| Ok(format!("{} v{index}", c_type(ty)?));
    let parameters: Vec<_> =
        ty.params().iter().enumerate().map(parameter).collect::<Result<_>>()?;
    let parameters = if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
    Ok(format!("{} {name}({parameters})", result_type(ty)?.unwrap_or("void")))
}

/// The lines between a function's braces.
pub fn translate(object: &Object<'_>, ty: &FuncType, body: &FunctionBody<'_>) -> Result<String> {
    let mut locals: Vec<_> = ty.params().iter().copied().map(c_type).collect::<Result<_>>()?;
    let mut declarations = BTreeSet::new();
    for group in body.get_locals_reader()? {
        let (count, ty) = group?;
        for _ in 0..count {
            declarations.insert(format!("LOCAL {} v{} = 0;", c_type(ty)?, locals.len()));
            locals.push(c_type(ty)?);
        }
    }
    let mut writer = Writer {
        object,
        returns_a_value: result_type(ty)?.is_some(),
        locals,
        declarations,
        lines: Vec::new(),
        stack: Vec::new(),
        blocks: Vec::new(),
        is_reachable: true,
        stack_pointer: None,
    };
    let mut reader = body.get_operators_reader()?;
    while !reader.eof() {
        let (operator, start) = reader.read_with_offset()?;
        writer.write(operator, object.address_in(start..reader.original_position()))?;
    }
    let lines = writer.declarations.iter().chain(&writer.lines).filter(|line| !line.is_empty());
    Ok(lines.map(|line| format!("    {line}\n")).collect())
}

struct Value {
    ty: &'static str,
    /// An expression that binds as tightly as a cast.
    text: String,
}

/// A block or a loop that has not ended.
struct Scope {
    /// The line that is kept for a loop's label. It also numbers the label.
    line: usize,
    is_loop: bool,
    is_target: bool,
    stack_depth: usize,
}

struct Writer<'a> {
    object: &'a Object<'a>,
    returns_a_value: bool,
    /// The types of the parameters, and then of the other locals.
    locals: Vec<&'static str>,
    declarations: BTreeSet<String>,
    lines: Vec<String>,
    stack: Vec<Value>,
    blocks: Vec<Scope>,
    is_reachable: bool,
    /// The local that holds the stack pointer, until the frame is made.
    stack_pointer: Option<u32>,
}

impl Writer<'_> {
    /// `address` takes the place of the instruction's constant or offset.
    fn write(&mut self, operator: Operator<'_>, address: Option<&str>) -> Result<()> {
        match operator {
            Block { .. } => self.begin(false),
            Loop { .. } => self.begin(true),
            End => self.end()?,
            _ if !self.is_reachable => {}
            Br { .. } | BrIf { .. } | BrTable { .. } | Return | Unreachable => {
                self.branch(operator)?;
            }

            Call { function_index } => {
                let function = &self.object.functions[function_index as usize];
                self.call(&function.name, &function.ty)?;
            }
            CallIndirect { type_index, .. } => {
                let (ty, target) = (&self.object.types[type_index as usize], self.pop()?);
                self.call(&format!("(({})(uintptr_t){target})", signature("(*)", ty)?), ty)?;
            }

            // The only global is the stack pointer. A function reads it once, perhaps by way of a
            // local, to subtract the size of its frame.
            GlobalGet { .. } => self.push("u32", STACK_POINTER.to_owned()),
            LocalSet { local_index } if self.is_stack_pointer(0) => {
                self.pop()?;
                self.stack_pointer = Some(local_index);
            }
            LocalGet { local_index } if self.stack_pointer == Some(local_index) => {
                self.push("u32", STACK_POINTER.to_owned());
            }
            I32Sub if self.is_stack_pointer(1) => {
                let (bytes, _) = (self.pop()?, self.pop()?);
                self.declarations.insert(format!("FRAME({bytes});"));
                self.stack_pointer = None;
                self.push("u32", "ADDRESS(frame)".to_owned());
            }

            LocalGet { local_index } => {
                self.push(self.locals[local_index as usize], format!("v{local_index}"));
            }
            LocalSet { local_index } => {
                let value = self.pop()?;
                // Clang warns of a variable that is assigned to itself.
                if value != format!("v{local_index}") {
                    self.statement(format!("v{local_index} = {value};"));
                }
            }
            LocalTee { local_index } => {
                self.write(LocalSet { local_index }, None)?;
                self.write(LocalGet { local_index }, None)?;
            }
            // The C compiler moves the stack pointer.
            Drop | GlobalSet { .. } => _ = self.pop()?,
            Select => {
                let (condition, no) = (self.pop()?, self.pop()?);
                let yes = self.stack.last_mut().context("the stack is empty")?;
                yes.text = format!("({condition} != 0 ? {} : {no})", yes.text);
            }

            I32Const { value } => {
                let number = format!("{}u", value.cast_unsigned());
                self.push("u32", address.map_or(number, str::to_owned));
            }
            I64Const { value } => self.push("u64", format!("{}ull", value.cast_unsigned())),
            F32Const { value } => self.push("f32", format!("from_bits({:#x}u)", value.bits())),

            MemoryCopy { .. } | MemoryFill { .. } => {
                let name = if let MemoryCopy { .. } = operator { "copy" } else { "fill" };
                self.call(name, &FuncType::new([ValType::I32; 3], []))?;
            }
            _ => self.compute(&operator, address)?,
        }
        Ok(())
    }

    fn compute(&mut self, operator: &Operator<'_>, address: Option<&str>) -> Result<()> {
        if let Some((ty, template)) = operators::arithmetic(operator) {
            let mut text = template.to_owned();
            for operand in ["$1", "$0"].into_iter().filter(|operand| template.contains(operand)) {
                text = text.replace(operand, &self.pop()?);
            }
            self.push(ty, text);
        } else if let Some((ty, stored, argument)) = operators::load(operator) {
            let place = self.place(stored, argument, address)?;
            self.push(ty, format!("({ty}){place}"));
        } else if let Some((stored, argument)) = operators::store(operator) {
            let (value, place) = (self.pop()?, self.place(stored, argument, address)?);
            self.statement(format!("{place} = ({stored}){value};"));
        } else {
            bail!("cannot translate {operator:?}; add it to operators.rs");
        }
        Ok(())
    }

    /// The memory that a load or a store reaches, from the base on the stack.
    fn place(&mut self, ty: &str, argument: MemArg, address: Option<&str>) -> Result<String> {
        let (base, alignment) = (self.pop()?, 1 << argument.align);
        let offset = address.map_or(format!("{}u", argument.offset), str::to_owned);
        Ok(format!("AT({ty}_{alignment}, {base}, {offset})"))
    }

    fn call(&mut self, function: &str, ty: &FuncType) -> Result<()> {
        let first = self.stack.len().checked_sub(ty.params().len()).context("too few arguments")?;
        let arguments: Vec<_> = self.stack.drain(first..).map(|value| value.text).collect();
        let call = format!("{function}({})", arguments.join(", "));
        match result_type(ty)? {
            Some(ty) => {
                self.push(ty, call);
                self.save_stack();
            }
            None => self.statement(format!("{call};")),
        }
        Ok(())
    }

    fn begin(&mut self, is_loop: bool) {
        self.statement(String::new());
        let (line, stack_depth) = (self.lines.len() - 1, self.stack.len());
        self.blocks.push(Scope { line, is_loop, is_target: false, stack_depth });
    }

    fn end(&mut self) -> Result<()> {
        let Some(Scope { line, is_loop, is_target, stack_depth }) = self.blocks.pop() else {
            return if self.is_reachable { self.branch(Return) } else { Ok(()) };
        };
        ensure!(self.stack.len() == stack_depth || !self.is_reachable, "a block has a result");
        self.stack.truncate(stack_depth);
        if is_target && is_loop {
            self.lines[line] = format!("label{line}:;");
        } else if is_target {
            self.lines.push(format!("label{line}:;"));
            self.is_reachable = true;
        }
        Ok(())
    }

    fn branch(&mut self, operator: Operator<'_>) -> Result<()> {
        let statement = match &operator {
            Br { relative_depth } => self.jump(*relative_depth)?,
            BrIf { relative_depth } => {
                format!("if ({} != 0) {}", self.pop()?, self.jump(*relative_depth)?)
            }
            BrTable { targets } => {
                let mut text = format!("switch ({}) {{", self.pop()?);
                for (case, depth) in targets.targets().enumerate() {
                    text += &format!(" case {case}: {}", self.jump(depth?)?);
                }
                text + &format!(" default: {} }}", self.jump(targets.default())?)
            }
            Return if self.returns_a_value => format!("return {};", self.pop()?),
            Return => "return;".to_owned(),
            _ => "__builtin_unreachable();".to_owned(),
        };
        self.statement(statement);
        self.is_reachable = matches!(operator, BrIf { .. });
        Ok(())
    }

    fn jump(&mut self, depth: u32) -> Result<String> {
        let block = self.blocks.iter_mut().nth_back(depth as usize).context("a branch returns")?;
        block.is_target = true;
        Ok(format!("goto label{};", block.line))
    }

    fn is_stack_pointer(&self, from_top: usize) -> bool {
        self.stack.iter().nth_back(from_top).is_some_and(|value| value.text == STACK_POINTER)
    }

    fn push(&mut self, ty: &'static str, text: String) {
        self.stack.push(Value { ty, text });
    }

    fn pop(&mut self) -> Result<String> {
        Ok(self.stack.pop().context("the stack is empty")?.text)
    }

    fn statement(&mut self, line: String) {
        self.save_stack();
        self.lines.push(line);
    }

    /// Evaluates each expression into the variable of its depth. An expression uses only those of
    /// its own depth and above, so none is overwritten too soon.
    fn save_stack(&mut self) {
        for (depth, Value { ty, text }) in self.stack.iter_mut().enumerate() {
            let variable = format!("s{depth}_{ty}");
            let is_constant = text.starts_with(char::is_numeric) || text == STACK_POINTER;
            if !is_constant && *text != variable {
                self.declarations.insert(format!("{ty} {variable};"));
                self.lines.push(format!("{variable} = {text};"));
                *text = variable;
            }
        }
    }
}
