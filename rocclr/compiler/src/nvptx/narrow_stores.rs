//! Works around a fault in NVIDIA's assembler, seen in CUDA 12.9 and 13.0.
//!
//! A store may name a register that is wider than what it stores, and should keep the low bits. But
//! LLVM's registers have no type, and if a floating-point instruction wrote this one, the assembler
//! converts its value to an integer. Copying it to an unsigned register first costs nothing.

use std::fmt::Write;

pub fn protect(ptx: &str) -> String {
    let mut out = String::with_capacity(ptx.len());
    for line in ptx.lines() {
        out += protected(line).as_deref().unwrap_or(line);
        out.push('\n');
    }
    out
}

/// The width of one of LLVM's registers.
fn register_bits(operand: &str) -> Option<u32> {
    match operand.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
        "%rs" => Some(16),
        "%r" => Some(32),
        "%rd" => Some(64),
        _ => None,
    }
}

/// What replaces `line`, if it is such a store.
fn protected(line: &str) -> Option<String> {
    let (instruction, _) = line
        .trim_start()
        .strip_prefix("st.")?
        .split_once([' ', '\t'])?;
    let stored_bits: u32 = instruction.rsplit('.').next()?.get(1..)?.parse().ok()?;
    let (head, data) = line.split_once("], ")?;
    let (data, _) = data.split_once(';')?;
    let (mut copies, mut operands) = (String::new(), Vec::new());
    for (index, operand) in data.trim_matches(['{', '}']).split(", ").enumerate() {
        operands.push(
            match register_bits(operand).filter(|&bits| bits > stored_bits) {
                Some(bits) => {
                    let copy = format!("%bits{index}");
                    let _ = write!(
                        copies,
                        " .reg .u{bits} {copy}; mov.b{bits} {copy}, {operand};"
                    );
                    copy
                }
                None => operand.into(),
            },
        );
    }
    let data = match data.starts_with('{') {
        true => format!("{{{}}}", operands.join(", ")),
        false => operands.concat(),
    };
    (!copies.is_empty()).then(|| format!("\t{{{copies}\n{head}], {data}; }}"))
}

#[cfg(test)]
mod tests {
    use super::protect;

    #[test]
    fn only_registers_wider_than_the_store_are_copied() {
        let untouched =
            "\tst.global.b64 \t[%rd1], %rd2;\n\tst.b8 \t[%rd1], 0;\n\tld.b8 \t%r1, [%rd1];\n";
        assert_eq!(protect(untouched), untouched);
        assert_eq!(
            protect("\tst.global.b32 \t[%rd1+4], %rd12;"),
            "\t{ .reg .u64 %bits0; mov.b64 %bits0, %rd12;\n\tst.global.b32 \t[%rd1+4], %bits0; }\n"
        );
        assert_eq!(
            protect("\tst.v2.b8 \t[%rd1], {7, %rs2};"),
            "\t{ .reg .u16 %bits1; mov.b16 %bits1, %rs2;\n\tst.v2.b8 \t[%rd1], {7, %bits1}; }\n"
        );
    }
}
