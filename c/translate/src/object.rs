//! A WebAssembly object file, with each relocation resolved to an expression in C.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use wasmparser::{
    FuncType, FunctionBody, KnownCustom, Linking, Parser, Payload, RelocationEntry, RelocationType,
    SymbolInfo, TypeRef,
};

pub struct Function<'a> {
    /// Its symbol in the object file.
    pub symbol: &'a str,
    /// Its name in C.
    pub name: String,
    pub ty: FuncType,
    /// `None` if it is imported.
    pub body: Option<FunctionBody<'a>>,
}

/// The bytes of one constant.
pub struct Segment<'a> {
    /// Its name in C.
    pub name: String,
    pub bytes: &'a [u8],
    /// Where those are in the file.
    pub start: u64,
    pub alignment: u32,
}

#[derive(Default)]
pub struct Object<'a> {
    pub types: Vec<FuncType>,
    pub functions: Vec<Function<'a>>,
    pub segments: Vec<Segment<'a>>,
    symbols: Vec<SymbolInfo<'a>>,
    /// The address that a linker would write at each of these places in the file.
    addresses: BTreeMap<u64, String>,
}

impl<'a> Object<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        let (mut object, mut section_starts) = (Self::default(), Vec::new());
        for payload in Parser::new(0).parse_all(file) {
            let payload = payload?;
            section_starts.extend(payload.as_section().map(|(_, range)| range.start));
            object.read(payload, &section_starts)?;
        }
        Ok(object)
    }

    /// The address, if a linker would write one in this range of the file.
    pub fn address_in(&self, range: Range<u64>) -> Option<&str> {
        self.addresses.range(range).next().map(|(_, address)| address.as_str())
    }

    fn read(&mut self, payload: Payload<'a>, section_starts: &[u64]) -> Result<()> {
        match payload {
            Payload::TypeSection(types) => {
                self.types = types.into_iter_err_on_gc_types().collect::<Result<_, _>>()?;
            }
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    let import = import?;
                    match import.ty {
                        TypeRef::Func(ty) => self.declare(import.name, ty),
                        TypeRef::Global(_) if import.name != "__stack_pointer" => {
                            bail!("{} is a global", import.name)
                        }
                        _ => {}
                    }
                }
            }
            Payload::FunctionSection(types) => {
                for ty in types {
                    self.declare("", ty?);
                }
            }
            Payload::CodeSectionEntry(body) => {
                let is_next = |f: &&mut Function<'_>| f.symbol.is_empty() && f.body.is_none();
                self.functions.iter_mut().find(is_next).context("a stray body")?.body = Some(body);
            }
            Payload::DataSection(segments) => {
                for (index, segment) in segments.into_iter().enumerate() {
                    let (segment, name) = (segment?, format!("data{index}"));
                    let start = segment.range.end - segment.data.len() as u64;
                    self.segments.push(Segment { name, bytes: segment.data, start, alignment: 1 });
                }
            }
            Payload::CustomSection(section) => match section.as_known() {
                KnownCustom::Linking(parts) => {
                    parts.into_iter().try_for_each(|part| self.read_linking(part?))?;
                }
                KnownCustom::Reloc(relocations) => {
                    let start = section_starts[relocations.section_index() as usize];
                    for relocation in relocations.entries() {
                        self.resolve(start, relocation?)?;
                    }
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    /// Adds a function. One that is not imported gets its name later, from the symbol table.
    fn declare(&mut self, symbol: &'a str, ty: u32) {
        let (name, ty) = (format!("import_{symbol}"), self.types[ty as usize].clone());
        self.functions.push(Function { symbol, name, ty, body: None });
    }

    fn read_linking(&mut self, part: Linking<'a>) -> Result<()> {
        match part {
            Linking::SegmentInfo(infos) => {
                for (segment, info) in self.segments.iter_mut().zip(infos) {
                    let info = info?;
                    ensure!(info.name.starts_with(".rodata"), "{} is global state", info.name);
                    segment.alignment = 1 << info.alignment;
                }
            }
            Linking::SymbolTable(symbols) => {
                self.symbols = symbols.into_iter().collect::<Result<_, _>>()?;
                for &symbol in &self.symbols {
                    if let SymbolInfo::Func { index, name: Some(symbol), .. } = symbol
                        && let function @ Function { body: Some(_), .. } =
                            &mut self.functions[index as usize]
                    {
                        (function.symbol, function.name) = (symbol, c_name(symbol, index));
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn resolve(&mut self, section_start: u64, relocation: RelocationEntry) -> Result<()> {
        use RelocationType::*;
        let symbol = self.symbols.get(relocation.index as usize);
        let address = match (relocation.ty, symbol) {
            // These are already right in a file that is linked with no other.
            (FunctionIndexLeb | GlobalIndexLeb | TableNumberLeb | TypeIndexLeb, _) => return Ok(()),
            // Only debugging information has these.
            (FunctionOffsetI32 | GlobalIndexI32 | SectionOffsetI32, _) => return Ok(()),
            (TableIndexSleb | TableIndexI32, Some(&SymbolInfo::Func { index, .. })) => {
                format!("ADDRESS({})", self.functions[index as usize].name)
            }
            (
                MemoryAddrLeb | MemoryAddrSleb | MemoryAddrI32,
                Some(SymbolInfo::Data { symbol: Some(data), .. }),
            ) => {
                let offset = (i64::from(data.offset) + relocation.addend) as u32;
                format!("(ADDRESS({}) + {offset}u)", self.segments[data.index as usize].name)
            }
            _ => bail!("cannot resolve {relocation:?} of {symbol:?}"),
        };
        self.addresses.insert(section_start + u64::from(relocation.offset), address);
        Ok(())
    }
}

/// A unique name that ends as the function's path in Rust does, so that backtraces can be read.
fn c_name(symbol: &str, index: u32) -> String {
    let path = format!("{:#}", rustc_demangle::demangle(symbol));
    let words: Vec<_> =
        path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!("f{index}_{}", words[words.len().saturating_sub(3)..].join("_"))
}
