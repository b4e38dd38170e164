//! `hiprtcLink*`: the runtime's linker with hipRTC's result codes.

use super::Status;
use crate::boundary::{Out, Pointer, Text};
use crate::code::link::{self, LinkId};
use crate::error::{Code, Result};

rtc_entry_points! {
    hiprtcLinkCreate(count: u32, keys: Pointer, values: Pointer, link: Out<LinkId>) => {
        link.required()?;
        link::create(count, keys, values, link).map_err(|code| match code {
            Code::InvalidValue if !keys.is_null() && !values.is_null() => Status::INVALID_OPTION,
            code => code.into(),
        })
    };
    hiprtcLinkAddData(
        link: LinkId, kind: u32, data: Pointer, size: usize, _name: Text, _count: u32, _keys: Pointer, _values: Pointer,
    ) => translate(link::add_data(link, kind, data, size));
    hiprtcLinkAddFile(link: LinkId, kind: u32, path: Text, _count: u32, _keys: Pointer, _values: Pointer) =>
        translate(link::add_file(link, kind, path));
    hiprtcLinkComplete(link: LinkId, code: Out<Pointer>, size: Out<usize>) => translate(link::complete(link, code, size));
    hiprtcLinkDestroy(link: LinkId) => translate(link.remove().map(drop));
}

fn translate(outcome: Result<()>) -> Result<(), Status> {
    outcome.map_err(|code| match code {
        Code::InvalidHandle => Status::INVALID_INPUT,
        Code::FileNotFound => Status::PROGRAM_CREATION_FAILURE,
        Code::InvalidImage | Code::NoBinaryForGpu | Code::NotSupported => Status::LINKING,
        code => code.into(),
    })
}
