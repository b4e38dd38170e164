//! Rewrites OpenCL's `printf` to the calls that clang emits for HIP's, so that one implementation
//! serves both, and gives HIP's its result.

use crate::llvm::{Builder, Module, Opcode, Type, Value};
use anyhow::Result;

/// The words that `__ockl_printf_append_args` takes at a time.
const WORDS_PER_CALL: usize = 7;

/// The size of a string with its terminator, and zero for null.
const STRING_SIZE: &str = "
define i64 @clr.string_size(ptr %text) {
entry:
  %null = icmp eq ptr %text, null
  br i1 %null, label %done, label %loop
loop:
  %index = phi i64 [0, %entry], [%next, %loop]
  %address = getelementptr i8, ptr %text, i64 %index
  %byte = load i8, ptr %address
  %next = add i64 %index, 1
  %end = icmp eq i8 %byte, 0
  br i1 %end, label %done, label %loop
done:
  %size = phi i64 [0, %entry], [%next, %loop]
  ret i64 %size
}";

enum Piece {
    String(Value),
    Words(Vec<Value>),
}

/// Marks the functions whose `printf` gives zero, as with AMD's `-mprintf-kind=buffered`.
const GIVES_STATUS: &str = "clr-printf-status";

/// The library's last call for a message gives 0, or -1 if there was no room. HIP's `printf` gives
/// the number of characters in place of 0.
pub fn supply_results(module: &Module) {
    let (long, int) = (Type::int(64), Type::int(32));
    for begin in module.calls_to("__ockl_printf_begin") {
        let (mut last, mut words) = (begin, Vec::new());
        let continues = |user: &Value| user.callee_name().starts_with("__ockl_printf_append_");
        while let Some(append) = last.users().into_iter().find(continues) {
            let arguments = append.arguments();
            match arguments[1].as_int() {
                Some(count) => words.extend(arguments.iter().skip(2).take(count as usize)),
                None => words.push(arguments[1]),
            }
            last = append;
        }
        let function = begin.block().function();
        let is_wanted = |user: &Value| user.is(Opcode::LLVMTrunc) && user.is_used();
        let result = last.users().into_iter().find(is_wanted);
        let Some(result) = result.filter(|_| function.string_attribute(GIVES_STATUS).is_none())
        else {
            continue;
        };
        let array = Builder::before(function.blocks()[0].instructions()[0])
            .alloca(long.array(words.len() as u64));
        let b = Builder::before(result);
        for (index, &value) in (0..).zip(&words) {
            b.store(word(&b, value), b.at(array, 8 * index));
        }
        let measure = module.declare("__clr_printf_length", int.function(&[Type::ptr(), int]));
        let length = b.call(measure, &[array, int.constant(words.len() as i64)]);
        result.replace(b.or(length, b.resize(last, int)));
    }
}

pub fn rewrite(module: &Module) -> Result<()> {
    let Some(printf) = module
        .function("printf")
        .filter(|printf| printf.is_declaration())
    else {
        return Ok(());
    };
    module.link(Module::from_text(STRING_SIZE.as_bytes())?)?;
    let (word, int) = (Type::int(64), Type::int(32));
    let string_size = module.declare("clr.string_size", word.function(&[Type::ptr()]));
    let begin = module.declare("__ockl_printf_begin", word.function(&[word]));
    let append_string = module.declare(
        "__ockl_printf_append_string_n",
        word.function(&[word, Type::ptr(), word, int]),
    );
    let params = [&[word, int][..], &[word; WORDS_PER_CALL], &[int]].concat();
    let append_words = module.declare("__ockl_printf_append_args", word.function(&params));
    for call in printf.calls() {
        let b = Builder::before(call);
        let pieces = pieces(&b, &call.arguments());
        let mut message = b.call(begin, &[word.zero()]);
        for (index, piece) in pieces.iter().enumerate() {
            let last = int.constant((index + 1 == pieces.len()).into());
            message = match piece {
                Piece::String(text) => b.call(
                    append_string,
                    &[message, *text, b.call(string_size, &[*text]), last],
                ),
                Piece::Words(words) => {
                    let padding = &[word.zero(); WORDS_PER_CALL][words.len()..];
                    b.call(
                        append_words,
                        &[
                            &[message, int.constant(words.len() as i64)],
                            &words[..],
                            padding,
                            &[last],
                        ]
                        .concat(),
                    )
                }
            };
        }
        call.replace(b.resize(message, int));
    }
    Ok(())
}

fn pieces(b: &Builder, arguments: &[Value]) -> Vec<Piece> {
    let letters = arguments[0]
        .initializer()
        .and_then(Value::as_bytes)
        .map(conversion_letters);
    let mut pieces = Vec::new();
    for (index, &argument) in arguments.iter().enumerate() {
        let ty = argument.ty();
        // Without a literal format, a pointer is taken for a string, which is what kernels print.
        let is_string = index == 0
            || letters
                .as_ref()
                .is_none_or(|letters| letters.get(index - 1) == Some(&b's'));
        if ty.is_ptr() && is_string {
            pieces.push(Piece::String(b.pointer_cast(argument, Type::ptr())));
            continue;
        }
        let components = match ty.is_vector() {
            true => (0..ty.length())
                .map(|component| b.extract(argument, component))
                .collect(),
            false => vec![argument],
        };
        for word in components.into_iter().map(|component| word(b, component)) {
            match pieces.last_mut() {
                Some(Piece::Words(words)) if words.len() < WORDS_PER_CALL => words.push(word),
                _ => pieces.push(Piece::Words(vec![word])),
            }
        }
    }
    pieces
}

fn word(b: &Builder, value: Value) -> Value {
    let (ty, word) = (value.ty(), Type::int(64));
    match ty.bits() {
        Some(_) => b.resize(value, word),
        None if ty.is_ptr() => b.pointer_cast(value, word),
        None if ty.is_composite() => word.zero(),
        None => b.bitcast(b.cast(Opcode::LLVMFPExt, value, Type::double()), word),
    }
}

/// For each argument that a format consumes, its conversion letter or `*`.
fn conversion_letters(format: &[u8]) -> Vec<u8> {
    let (mut letters, mut inside) = (Vec::new(), false);
    for &byte in format {
        match byte {
            b'%' => inside = !inside,
            b'*' if inside => letters.push(byte),
            _ if inside && b"diouxXaAeEfFgGcsp".contains(&byte) => {
                letters.push(byte);
                inside = false;
            }
            _ => {}
        }
    }
    letters
}
