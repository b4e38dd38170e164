//! Compares the decoder with LLVM's disassembler, over every opcode of every encoding.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use clr_rdna3::{Description, describe};

use crate::gpu::llvm;

/// Parts of the mnemonics that the interpreter leaves out.
#[rustfmt::skip]
const LEFT_OUT: &[&str] = &[
    // Graphics.
    "_format_", "v_cube", "v_mullit", "ds_bvh", "s_wait_event", "s_endpgm_ordered",
    // Debuggers and trap handlers.
    "cdbg", "s_setkill", "s_sethalt", "s_sendmsghalt", "s_rfe", "s_endpgm_saved", "s_atc_probe",
    // What no compiler emits for a kernel.
    "s_subvector", "s_movrelsd_2", "v_swaprel", "v_mqsad_u32", "ds_nop", "ds_wrap", "ds_condxchg",
    "ds_storexchg_2addr", "ds_append", "ds_consume", "s_code_end",
];

/// Parts of the errors for operands that LLVM lets pass: unassigned messages, a VGPR as a lane mask,
/// and an indexed move with DPP.
const REFUSED: &[&str] = &[
    "message 0",
    "message 12",
    "start at 288",
    "with DPP",
    "with modifiers",
];

/// Instructions with an opcode and a choice of operands. Many are not valid.
fn candidates() -> Vec<Vec<u32>> {
    let mut all = Vec::new();
    let mut add = |base: u32, at: u32, codes: u32, firsts: &[u32], rests: &[&[u32]]| {
        for code in 0..codes {
            for (first, rest) in firsts
                .iter()
                .flat_map(|a| rests.iter().map(move |b| (a, b)))
            {
                all.push([&[base | code << at | first], *rest].concat());
            }
        }
    };
    let v = |number: u32| 256 + number;
    let three = |a: u32, b: u32, c: u32| a | b << 9 | c << 18;
    let (literal, dpp16, dpp8) = (0x1234, 0xff01_1118, 0x0539_7718);
    let maybe_literal: &[&[u32]] = &[&[], &[literal]];
    add(
        0x8000_0000,
        23,
        96,
        &[4 << 16 | 8 << 8 | 12, 4 << 16 | 255 << 8 | 129],
        maybe_literal,
    );
    add(
        0xb000_0000,
        23,
        29,
        &[4 << 16 | 0xf801, 0xf801],
        maybe_literal,
    );
    add(0xbe80_0000, 8, 256, &[4 << 16 | 12, 4 << 16, 12], &[&[]]);
    add(0xbe84_0000, 8, 64, &[255], &[&[literal]]);
    add(0xbe84_0083, 8, 78, &[0], &[&[]]);
    add(
        0xbf00_0000,
        16,
        128,
        &[8 << 8 | 12, 8 << 8 | 255],
        maybe_literal,
    );
    add(0xbf80_0000, 16, 128, &[0, 1], &[&[]]);
    add(
        0xf400_0000,
        18,
        256,
        &[16 << 6 | 2, 0],
        &[&[40 << 25 | 8], &[0xf800_0000], &[0]],
    );
    for (base, at, codes, fields) in [
        (0, 25, 62, &[4 << 17 | 12 << 9, 132 << 17 | 140 << 9][..]),
        (0x7e00_0000, 9, 256, &[4 << 17, 132 << 17, 0]),
        (0x7c00_0000, 17, 256, &[12 << 9, 140 << 9]),
    ] {
        for &fields in fields {
            add(
                base | fields,
                at,
                codes,
                &[v(24), v(152), 24, 255],
                maybe_literal,
            );
            add(base | fields, at, codes, &[250], &[&[dpp16]]);
            add(base | fields, at, codes, &[233], &[&[dpp8]]);
        }
    }
    add(0x7e00_0000, 9, 256, &[0], &[&[]]);
    for (b, c) in [
        (0, 0),
        (v(20), 0),
        (v(20), v(32)),
        (v(20), 32),
        (20, 0),
        (20, 32),
    ] {
        let rests: &[&[u32]] = &[
            &[three(v(12), b, c)],
            &[three(12, b, c)],
            &[three(255, b, c), literal],
            &[three(250, b, c), dpp16],
        ];
        add(0xd400_0000, 16, 128, &[4], rests);
        add(0xd480_0000, 16, 128, &[126], rests);
        add(0xd500_0000, 16, 256, &[4], rests);
        add(0xd600_0000, 16, 512, &[4], rests);
        add(0xd520_0000, 16, 3, &[40 << 8 | 4], rests);
        add(0xd6fc_0000, 16, 4, &[40 << 8 | 4], rests);
    }
    for c in [0, v(32)] {
        let sources = [v(12), 12, 255, 250].map(|a| 3 << 27 | three(a, v(20), c));
        let rests: &[&[u32]] = &[
            &sources[..1],
            &sources[1..2],
            &[sources[2], literal],
            &[sources[3], dpp16],
        ];
        add(0xcc00_4000, 16, 128, &[4], rests);
    }
    add(0xd400_0000, 16, 1024, &[0], &[&[0]]);
    let rests: &[&[u32]] = &[
        &[4 << 24 | 20 << 9 | v(14)],
        &[4 << 24 | 255, literal],
        &[4 << 24 | v(14)],
    ];
    add(
        0xc800_0000 | 4 << 17,
        22,
        16,
        &[25 << 9 | v(11), v(11), 25 << 9 | 255],
        rests,
    );
    add(0xc800_0000 | 4 << 22, 17, 32, &[25 << 9 | v(11)], rests);
    for fields in 0..16 {
        let pick = |bit: u32, number: u32| (fields >> bit & 1) * (number << (bit * 8));
        let (address, data, other, dst) = (pick(0, 12), pick(1, 20), pick(2, 32), pick(3, 4));
        add(
            0xd800_0000,
            18,
            256,
            &[0],
            &[&[address | data | other | dst]],
        );
        let bases = [124, 252, 8, 136].map(|base| address | data | base << 16 | dst);
        if other == 0 {
            let rests = bases.each_ref().map(std::slice::from_ref);
            for segment in 0..3 {
                add(0xdc00_0000 | segment << 16, 18, 128, &[0, 1 << 14], &rests);
            }
        }
    }
    let rests =
        [0, 1, 2, 3].map(|mode| [40 << 24 | mode << 22 | 2 << 16 | 20 << 8 | (12 * mode.min(1))]);
    add(
        0xe000_0000,
        18,
        128,
        &[0, 1 << 14],
        &[&rests[0], &rests[1], &rests[2], &rests[3], &[0]],
    );
    all
}

/// What a line of disassembly says.
fn parse(text: &str, words: usize) -> Description {
    let mnemonics = text.split(" :: ").map(|part| {
        let mnemonic = part.split_whitespace().next().unwrap();
        ["_dpp", "_e32", "_e64"]
            .iter()
            .fold(mnemonic, |name, end| name.trim_end_matches(end))
    });
    let mut registers = BTreeSet::new();
    for operand in text.split([' ', ',', '-', '|', '(', ')']) {
        let Some(numbers) = operand.strip_prefix(['s', 'v']) else {
            continue;
        };
        let numbers = numbers.trim_matches(['[', ']', '.', 'l', 'h']);
        let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
        if let (Ok(first), Ok(last)) = (first.parse::<u16>(), last.parse()) {
            registers.extend((first..=last).map(|at| (operand.as_bytes()[0] as char, at)));
        }
    }
    Description {
        mnemonic: mnemonics.collect::<Vec<_>>().join(" :: "),
        words,
        registers: registers.into_iter().collect(),
    }
}

fn compare(lanes: u32) {
    let dir = tempfile::tempdir().unwrap();
    let line = |words: &Vec<u32>| {
        // LLVM crashes at a literal that is cut short, so an `s_nop` follows.
        let words = words.iter().chain(&[0xbf80_0007]);
        let bytes: Vec<u8> = words.flat_map(|word| word.to_le_bytes()).collect();
        format!("{bytes:?}\n")
    };
    let candidates: BTreeSet<_> = candidates().into_iter().collect();
    fs::write(
        dir.path().join("in"),
        candidates.iter().map(line).collect::<String>(),
    )
    .unwrap();
    let target = format!("-triple=amdgcn -mcpu=gfx1100 -mattr=+real-true16,+wavefrontsize{lanes}");
    let listing = llvm(
        "llvm-mc",
        dir.path(),
        &format!("{target} -disassemble -show-encoding in"),
    );

    let (mut known, mut wrong) = (BTreeSet::new(), BTreeMap::new());
    for (text, bytes) in listing
        .lines()
        .filter_map(|line| line.split_once("; encoding: ["))
    {
        let byte = |text: &str| u8::from_str_radix(&text[2..4], 16).unwrap();
        let bytes: Vec<u8> = bytes.split(',').map(byte).collect();
        let words: Vec<u32> = bytes
            .as_chunks()
            .0
            .iter()
            .map(|&word| u32::from_le_bytes(word))
            .collect();
        // LLVM marks operands that it does not accept with a comment.
        if !candidates.contains(&words) || text.contains("/*") {
            continue;
        }
        let (theirs, ours) = (parse(text.trim(), words.len()), describe(&words, lanes));
        let left_out = LEFT_OUT.iter().any(|part| theirs.mnemonic.contains(part));
        let agrees = match &ours {
            Ok(ours) => *ours == theirs && !left_out,
            Err(error) => left_out || REFUSED.iter().any(|part| error.contains(part)),
        };
        if !agrees {
            wrong.insert(
                theirs.mnemonic.clone(),
                format!("{}: {ours:?}", text.trim()),
            );
        }
        known.extend(ours.map(|ours| ours.mnemonic));
    }
    for words in &candidates {
        match describe(words, lanes) {
            Ok(ours) if !known.contains(&ours.mnemonic) => {
                wrong.insert(ours.mnemonic, format!("LLVM does not know {words:08x?}"));
            }
            _ => {}
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(known.len() > 950, "{}", known.len());
}

#[test]
fn agrees_with_llvm_in_wave32() {
    compare(32);
}

#[test]
fn agrees_with_llvm_in_wave64() {
    compare(64);
}

#[test]
fn takes_any_words_without_a_panic() {
    let mut random = crate::compiled::random();
    let decodes =
        |_: &u32| describe(&[(); 3].map(|()| random() as u32), 32 << (random() & 1)).is_ok();
    assert!((0..200_000).filter(decodes).count() > 50_000);
}
