//! `hiprtcProgram`: a source, and what compiling it gave.

use super::Status;
use super::options::{APPEND_VARIABLE, Options};
use crate::boundary::{Handle, Out, Pointer, Text, slice};
use crate::code::link;
use crate::error::{Code, Result};
use crate::thread;
use clr_hip_bundle::WAVE_SIZES;
use parking_lot::Mutex;
use rocclr::Source;
use rocclr::compiler::{self, CxxSource, Output};
use std::ffi::CString;
use std::io::Write;
use std::sync::{Arc, OnceLock};

rtc_entry_points! {
    hiprtcCreateProgram(program: Out<ProgramId>, text: Text, name: Text, count: i32, texts: Pointer, names: Pointer) =>
        Ok(program.set_with(|| create(text, name, &strings(texts, count)?, &strings(names, count)?))?);
    hiprtcDestroyProgram(program: Pointer) => destroy(program);
    hiprtcAddNameExpression(program: ProgramId, expression: Text) => {
        let expression = expression.get()?.to_string_lossy();
        program.get()?.0.lock().add_expression(&expression)
    };
    hiprtcCompileProgram(program: ProgramId, count: i32, options: Pointer) =>
        program.get()?.0.lock().compile(&strings(options, count)?);
    hiprtcGetLoweredName(program: ProgramId, expression: Text, symbol: Out<Pointer>) => {
        let (symbol, expression) = (symbol.required()?, expression.get()?.to_string_lossy());
        Ok(symbol.set(program.get()?.0.lock().symbol(&expression)?)?)
    };
    hiprtcGetProgramLogSize(program: ProgramId, size: Out<usize>) => measure(program, State::log, size);
    hiprtcGetProgramLog(program: ProgramId, log: Pointer) => {
        // The room for an empty log may be no pointer at all.
        let is_empty = program.get()?.0.lock().log.is_empty();
        if is_empty { Ok(()) } else { fetch(program, State::log, log) }
    };
    hiprtcGetCodeSize(program: ProgramId, size: Out<usize>) => measure(program, State::code, size);
    hiprtcGetCode(program: ProgramId, code: Pointer) => fetch(program, State::code, code);
    hiprtcGetBitcodeSize(program: ProgramId, size: Out<usize>) => measure(program, State::bitcode, size);
    hiprtcGetBitcode(program: ProgramId, bitcode: Pointer) => fetch(program, State::bitcode, bitcode);
}

entry_points! {
    __hipGetPCH(header: Out<Pointer>, size: Out<u32>) => precompiled_headers(header, size);
}

type ProgramId = Handle<Program>;

struct Program(Mutex<State>);

object!(Program, b'Q', "hipRTC program");

struct State {
    name: String,
    /// Without arguments or a directory, which belong to each compile.
    source: Source,
    expressions: Vec<String>,
    /// It is empty, or ends in a NUL.
    log: Vec<u8>,
    compiled: Option<Compiled>,
}

struct Compiled {
    bundle: Vec<u8>,
    /// Only relocatable code has it.
    bitcode: Option<Vec<u8>>,
    /// One for each expression.
    symbols: Vec<CString>,
}

/// Gets one of a program's results.
type Part = fn(&State) -> Result<&[u8], Status>;

/// Copies an array of C strings that is an argument.
fn strings(list: Pointer, count: i32) -> Result<Vec<Vec<u8>>> {
    let count =
        usize::try_from(count).map_err(|_| Code::InvalidValue.because("a count is negative"))?;
    // SAFETY: the application passed this many strings.
    let list = unsafe { slice::<Text>(list, count) }?;
    list.iter()
        .map(|text| Ok(text.get()?.to_bytes().into()))
        .collect()
}

fn create(text: Text, name: Text, texts: &[Vec<u8>], names: &[Vec<u8>]) -> Result<ProgramId> {
    let name = name.get().ok().filter(|name| !name.is_empty());
    let names = names
        .iter()
        .map(|name| String::from_utf8_lossy(name).into_owned());
    Handle::new(Arc::new(Program(Mutex::new(State {
        name: name.unwrap_or(c"default_program").to_string_lossy().into(),
        source: Source {
            text: text.get()?.to_bytes().into(),
            headers: names.zip(texts.iter().cloned()).collect(),
            ..Source::default()
        },
        expressions: Vec::new(),
        log: Vec::new(),
        compiled: None,
    }))))
}

fn destroy(program: Pointer) -> Result<(), Status> {
    // SAFETY: the application passed the address of its handle.
    unsafe { slice::<ProgramId>(program, 1) }?[0].remove()?;
    Ok(())
}

fn measure(program: ProgramId, part: Part, size: Out<usize>) -> Result<(), Status> {
    Ok(size
        .required()?
        .set(part(&program.get()?.0.lock())?.len())?)
}

fn fetch(program: ProgramId, part: Part, to: Pointer) -> Result<(), Status> {
    if to.is_null() {
        return Err(Status::INVALID_INPUT);
    }
    let program = program.get()?;
    let state = program.0.lock();
    let bytes = part(&state)?;
    // SAFETY: the application has made room for the size that it was told.
    unsafe {
        to.cast::<u8>()
            .copy_from_nonoverlapping(bytes.as_ptr(), bytes.len())
    };
    Ok(())
}

impl State {
    fn log(&self) -> Result<&[u8], Status> {
        Ok(&self.log)
    }

    fn code(&self) -> Result<&[u8], Status> {
        Ok(&self
            .compiled
            .as_ref()
            .ok_or(Status::INVALID_PROGRAM)?
            .bundle)
    }

    fn bitcode(&self) -> Result<&[u8], Status> {
        let bitcode = self
            .compiled
            .as_ref()
            .and_then(|code| code.bitcode.as_deref());
        bitcode.ok_or(Status::INVALID_PROGRAM)
    }

    fn add_expression(&mut self, expression: &str) -> Result<(), Status> {
        if self.compiled.is_some() {
            return Err(Status::NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
        }
        if expression.trim().is_empty() {
            return Err(Status::INVALID_INPUT);
        }
        self.expressions.push(expression.into());
        Ok(())
    }

    /// A C string that lasts until the next compile. Spaces in the expression may differ.
    fn symbol(&self, expression: &str) -> Result<Pointer, Status> {
        let compiled = self.compiled.as_ref();
        let compiled = compiled.ok_or(Status::NO_LOWERED_NAMES_BEFORE_COMPILATION)?;
        let squeezed = |text: &str| text.replace(char::is_whitespace, "");
        let known = || self.expressions.iter();
        let index = known()
            .position(|other| other == expression)
            .or_else(|| known().position(|other| squeezed(other) == squeezed(expression)));
        let index = index.ok_or(Status::NAME_EXPRESSION_NOT_VALID)?;
        Ok(Pointer(compiled.symbols[index].as_ptr() as u64))
    }

    fn compile(&mut self, given: &[Vec<u8>]) -> Result<(), Status> {
        let given: Vec<_> = given
            .iter()
            .map(|word| String::from_utf8_lossy(word))
            .collect();
        let appended = std::env::var(APPEND_VARIABLE).unwrap_or_default();
        let words = given
            .iter()
            .map(|word| &**word)
            .chain(appended.split_whitespace());
        let mut log = String::new();
        let compiled = match Options::parse(words) {
            Ok(options) => self.translate(&options, &mut log),
            Err(text) => {
                log = format!("error: {text}\n");
                Err(Status::INVALID_OPTION)
            }
        };
        log.extend((!log.is_empty()).then_some('\0'));
        self.log = log.into();
        self.compiled = None;
        self.compiled = Some(compiled?);
        Ok(())
    }

    fn translate(&self, options: &Options, log: &mut String) -> Result<Compiled, Status> {
        let first = self.variant(options, WAVE_SIZES[0]).map_err(|text| {
            *log = text;
            Status::COMPILATION
        })?;
        *log = first.log;
        if options.listing {
            // There is nowhere to report a failure to.
            let _ = std::io::stderr().write_all(first.findings.listing.as_bytes());
        }
        let mut variants = vec![first.code];
        for &wave_size in &WAVE_SIZES[1..] {
            match first.findings.used_watched {
                // A source may be meant for one wave size alone.
                true => variants.extend(
                    self.variant(options, wave_size)
                        .ok()
                        .map(|output| output.code),
                ),
                false => variants.push(variants[0].clone()),
            }
        }
        let bundle = link::bundle(&variants);
        let symbols = first.findings.symbols.into_iter();
        Ok(Compiled {
            bitcode: options
                .relocatable
                .then(|| match first.findings.used_watched {
                    true => bundle.clone(),
                    false => variants.swap_remove(0),
                }),
            bundle,
            symbols: symbols
                .map(|name| CString::new(name).unwrap_or_default())
                .collect(),
        })
    }

    /// The code for one wave size, or the log of the failure.
    fn variant(&self, options: &Options, wave_size: u32) -> Result<Output, String> {
        let mut source = self.source.clone();
        source.args = [&options.for_source[..], &["-idirafter".into(), ".".into()]].concat();
        source.directory = std::env::current_dir().unwrap_or_default().into();
        let output = options
            .prelude(wave_size, thread::is_hip6())
            .and_then(|prelude| {
                compiler::compile_cxx(&CxxSource {
                    prelude,
                    source,
                    name: self.name.clone(),
                    expressions: self.expressions.clone(),
                    relocatable: options.relocatable,
                    reports: options.remarks || options.listing,
                })
            });
        let output = output.map_err(|error| error.to_string())?;
        match link::undefined_symbols(&output.info) {
            Some(text) if !options.relocatable => Err(output.log + &text),
            _ => Ok(output),
        }
    }
}

fn precompiled_headers(header: Out<Pointer>, size: Out<u32>) -> Result<()> {
    static KEPT: OnceLock<Arc<Output>> = OnceLock::new();
    header.set(Pointer::NULL).and(size.set(0))?;
    let made = compiler::precompile(&Options::default().prelude(WAVE_SIZES[0], false)?)?;
    let code = &KEPT.get_or_init(|| made).code;
    header.set(Pointer(code.as_ptr() as u64))?;
    size.set(code.len() as u32)
}
