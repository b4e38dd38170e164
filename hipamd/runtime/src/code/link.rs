//! Links relocatable device code into a bundle, for `hipLink*` and `hiprtcLink*` alike.

use super::image::{self, Failure};
use super::{archive, jit};
use crate::boundary::{Handle, Out, Pointer, Text, slice};
use crate::error::{Code, Result};
use clr_hip_bundle::{Bundle, Error as BundleError, WAVE_SIZES};
use parking_lot::Mutex;
use rocclr::{ProgramInfo, compiler};
use std::ops::RangeInclusive;
use std::sync::Arc;

entry_points! {
    hipLinkCreate(count: u32, keys: Pointer, values: Pointer, link: Out<LinkId>) => create(count, keys, values, link);
    hipLinkAddData(
        link: LinkId, kind: u32, data: Pointer, size: usize, _name: Text, _count: u32, _keys: Pointer, _values: Pointer,
    ) => add_data(link, kind, data, size);
    hipLinkAddFile(link: LinkId, kind: u32, path: Text, _count: u32, _keys: Pointer, _values: Pointer) =>
        add_file(link, kind, path);
    hipLinkComplete(link: LinkId, code: Out<Pointer>, size: Out<usize>) => complete(link, code, size);
    hipLinkDestroy(link: LinkId) => link.remove().map(drop);
}

/// The values of `hipJitInputType` that are not CUDA's. The content tells which an input is.
const KINDS: RangeInclusive<u32> = 100..=103;

const SPIRV_MAGIC: [u8; 4] = 0x0723_0203_u32.to_le_bytes();

pub type LinkId = Handle<Link>;

pub struct Link {
    options: jit::Options,
    /// The modules for each of [`WAVE_SIZES`].
    parts: Mutex<Parts>,
    /// Every bundle that was made, since the application may still point to it.
    results: Mutex<Vec<Vec<u8>>>,
}

type Parts = [Vec<Vec<u8>>; WAVE_SIZES.len()];

object!(Link, b'J', "link");

pub fn create(count: u32, keys: Pointer, values: Pointer, link: Out<LinkId>) -> Result<()> {
    link.set_with(|| {
        Handle::new(Arc::new(Link {
            // SAFETY: the application passed a list of options, and keeps its logs for the link.
            options: unsafe { jit::Options::read(count, keys, values) }?,
            parts: Mutex::default(),
            results: Mutex::default(),
        }))
    })
}

pub fn add_data(id: LinkId, kind: u32, data: Pointer, size: usize) -> Result<()> {
    check_kind(kind)?;
    if size == 0 {
        return Err(Code::InvalidValue.because("the input is empty"));
    }
    let link = id.get()?;
    // SAFETY: the application passed this many bytes.
    link.add(unsafe { slice(data, size) }?)
}

pub fn add_file(id: LinkId, kind: u32, path: Text) -> Result<()> {
    check_kind(kind)?;
    id.get()?.add(&image::read_file(path)?)
}

pub fn complete(id: LinkId, code: Out<Pointer>, size: Out<usize>) -> Result<()> {
    let (code, size, link) = (code.required()?, size.required()?, id.get()?);
    let bundle = link.options.report(join(&link.parts.lock()))?;
    code.set(Pointer(bundle.as_ptr() as u64))?;
    size.set(bundle.len())?;
    link.results.lock().push(bundle);
    Ok(())
}

fn check_kind(kind: u32) -> Result<()> {
    match KINDS.contains(&kind) {
        true => Ok(()),
        false => Err(Code::InvalidValue.because(format_args!("inputs of kind {kind} are CUDA's"))),
    }
}

impl Link {
    fn add(&self, input: &[u8]) -> Result<()> {
        let added = self.options.report(split(input))?;
        let mut parts = self.parts.lock();
        for (modules, more) in parts.iter_mut().zip(added) {
            modules.extend(more);
        }
        Ok(())
    }
}

/// The modules in one input.
fn split(input: &[u8]) -> Result<Parts, Failure> {
    let failure = |code, text: &str| Failure {
        code,
        text: text.into(),
    };
    let files = match archive::is_archive(input) {
        true => archive::members(input),
        false => Some(vec![input]),
    };
    let mut parts = Parts::default();
    for file in files.ok_or_else(|| failure(Code::InvalidImage, "the archive is damaged"))? {
        if file.starts_with(&SPIRV_MAGIC) {
            return Err(failure(
                Code::NotSupported,
                "HIP code in SPIR-V cannot be linked",
            ));
        }
        for (modules, wave_size) in parts.iter_mut().zip(WAVE_SIZES) {
            modules.push(match Bundle::parse(file) {
                Err(BundleError::NotABundle) => file.to_vec(),
                bundle => bundle?.portable(wave_size)?.to_vec(),
            });
        }
    }
    Ok(parts)
}

fn join(parts: &Parts) -> Result<Vec<u8>, Failure> {
    let mut variants: Vec<Vec<u8>> = Vec::new();
    for modules in parts {
        if let Some(code) = variants.first().filter(|_| *modules == parts[0]) {
            variants.push(code.clone());
            continue;
        }
        let output = compiler::link(&Vec::from_iter(modules.iter().map(Vec::as_slice)))?;
        if let Some(text) = undefined_symbols(&output.info) {
            let code = Code::InvalidImage;
            return Err(Failure { code, text });
        }
        variants.push(output.code);
    }
    Ok(bundle(&variants))
}

/// Bundles one module for each of [`WAVE_SIZES`].
pub fn bundle(variants: &[Vec<u8>]) -> Vec<u8> {
    let variants = WAVE_SIZES
        .into_iter()
        .zip(variants.iter().map(Vec::as_slice));
    clr_hip_bundle::write(&Vec::from_iter(variants))
}

/// The log for a program that lacks definitions.
pub fn undefined_symbols(info: &ProgramInfo) -> Option<String> {
    let line = |name| format!("error: undefined symbol: {name}\n");
    (!info.undefined.is_empty()).then(|| info.undefined.iter().map(line).collect())
}
