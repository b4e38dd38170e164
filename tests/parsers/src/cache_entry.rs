//! An entry of the kernel cache. The input is the entry without its checksum, as if that had been
//! written by a release with other ideas of the rest.

use rocclr::cache::entry::{decode, encode};
use rocclr::{KernelInfo, ProgramInfo};
use rocclr_format::protocol::{Findings, Input, InputState, Output};

const KEY: [u8; 32] = [7; 32];

fn body(mut output: Output) -> Vec<u8> {
    let mut entry = encode(&KEY, &mut output).unwrap();
    entry.truncate(entry.len() - blake3::OUT_LEN);
    entry
}

pub fn seeds() -> Vec<Vec<u8>> {
    let states = [
        InputState::Missing,
        InputState::content(b"text"),
        InputState::Stamp(1, 2, 3),
    ];
    let kernel = KernelInfo {
        name: "k".into(),
        required_group: Some([4, 2, 1]),
        ..KernelInfo::default()
    };
    let full = Output {
        code: b"\x7fELF".into(),
        info: ProgramInfo {
            kernels: vec![kernel],
            ..ProgramInfo::default()
        },
        log: "warning".into(),
        findings: Findings {
            symbols: vec!["_Z1kv".into()],
            ..Findings::default()
        },
        inputs: Vec::from(states.map(|state| Input {
            path: "a.h".into(),
            state,
        })),
        ..Output::default()
    };
    vec![body(Output::default()), body(full)]
}

/// What is accepted starts with its code, and means the same when it is stored again.
pub fn check(bytes: &[u8]) -> bool {
    let checksum = blake3::keyed_hash(&KEY, bytes);
    let entry = [bytes, checksum.as_bytes()].concat();
    assert!(decode(&[8; 32], entry.clone()).is_none());
    decode(&KEY, bytes.into());
    let Some(mut output) = decode(&KEY, entry) else {
        return false;
    };
    assert!(bytes.starts_with(&output.code));
    let again = decode(&KEY, encode(&KEY, &mut output).unwrap()).unwrap();
    assert_eq!(format!("{again:?}"), format!("{output:?}"));
    true
}
