//! Code that is lowered ahead of time and travels beside a program's bitcode.
//!
//! An entry is a checksum and then a body. The checksum also covers the bitcode and the identity of
//! the build that made the entry, so no other build reads the body, and its layout may change.

use super::Program;
use crate::backend::{Function, Module, Role, Variant};
use crate::cache::Code;
use crate::{Device, Error, ProgramInfo, Result, compiler};
use rocclr_format::amdgpu::TargetId;
use rocclr_format::nvptx::OLDEST_SM;
use rocclr_format::protocol::Output;
use rocclr_format::target::{Target, Unit};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The file beside the compiler process that differs between builds of it and of the builtins.
const IDENTITY: &str = "identity";

/// Each generation of NVIDIA's GPUs from its first, and the oldest driver that has it.
const FIRST_DRIVERS: [(u32, u32); 9] = [
    (OLDEST_SM, 11000),
    (86, 11010),
    (87, 11040),
    (89, 11080),
    (100, 12070),
    (103, 12090),
    (110, 13000),
    (120, 12080),
    (121, 12090),
];

#[derive(Serialize, Deserialize)]
pub(super) struct Native {
    target: Target,
    /// Kernels in their most general variant. One that cannot be lowered is missing.
    units: Vec<(Unit, Vec<u8>)>,
}

impl Native {
    fn suits(&self, device: &Device) -> bool {
        match (&self.target, device.target()) {
            (Target::Nvptx { sm, driver: needed }, Target::Nvptx { sm: own, driver }) => {
                sm == own && needed <= driver
            }
            (
                Target::Amdgpu { id, wave_size },
                Target::Amdgpu {
                    id: own,
                    wave_size: own_size,
                },
            ) => wave_size == own_size && own.fit(id).is_some(),
            _ => false,
        }
    }
}

/// What code for the named processor is lowered for, so that every driver accepts it.
fn target(processor: &str) -> Option<Target> {
    if let Some(id) = TargetId::parse(processor) {
        let wave_size = id.default_wave_size();
        return id
            .is_supported()
            .then_some(Target::Amdgpu { id, wave_size });
    }
    let sm = processor.strip_prefix("sm_")?.parse().ok()?;
    let (_, driver) = FIRST_DRIVERS.into_iter().rfind(|&(first, _)| first <= sm)?;
    Some(Target::Nvptx { sm, driver })
}

fn checksum(bitcode: &[u8], body: &[u8]) -> Result<blake3::Hash> {
    let path = compiler::executable()?.with_file_name(IDENTITY);
    let identity = std::fs::read(&path)
        .map_err(|error| Error::System(format!("cannot read {}: {error}", path.display())))?;
    let mut hasher = blake3::Hasher::new();
    for part in [&identity, bitcode, body] {
        hasher.update(blake3::hash(part).as_bytes());
    }
    Ok(hasher.finalize())
}

fn general(kernel: &str) -> Unit {
    Unit::Kernel {
        name: kernel.into(),
        variant: Variant::default(),
        facts: None,
    }
}

impl Device {
    /// The name, such as `sm_90` or `gfx90a:xnack-`, under which code can be made for it ahead of time.
    pub fn processor(&self) -> Option<String> {
        match self.target() {
            Target::Nvptx { sm, .. } => Some(format!("sm_{sm}")),
            Target::Amdgpu { id, .. } => Some(id.to_string()),
            Target::Cpu { .. } => None,
        }
    }
}

impl Program {
    /// The wave size of the code that [`Self::to_native`] makes, or none if it makes none.
    pub fn native_wave_size(processor: &str) -> Option<u32> {
        target(processor).map(|target| target.wave_size())
    }

    /// Lowers each unit, with kernels in their most general variant.
    pub fn lower_all(&self, target: &Target) -> impl Iterator<Item = Result<(Unit, Vec<u8>)>> {
        let ProgramInfo {
            kernels, variables, ..
        } = &self.info;
        let (shared, alone): (Vec<_>, Vec<_>) = kernels.iter().partition(|it| target.shares(it));
        let shared = (!shared.is_empty() || !variables.is_empty()).then_some(Unit::Shared);
        let units = alone.into_iter().map(|it| general(&it.name)).chain(shared);
        units.map(move |unit| {
            let code = compiler::lower(&self.bitcode, &self.digest, unit.clone(), target)?;
            Ok((unit, code.bytes))
        })
    }

    /// Lowers all kernels for a [`Device::processor`], or gives none if no back end knows the name.
    /// What cannot be lowered is reported to `left_out`, and fails again when it is launched.
    pub fn to_native(
        &self,
        processor: &str,
        mut left_out: impl FnMut(Error),
    ) -> Result<Option<Vec<u8>>> {
        let Some(target) = target(processor) else {
            return Ok(None);
        };
        let units = self
            .lower_all(&target)
            .filter_map(|unit| unit.map_err(&mut left_out).ok());
        let units = units.collect();
        let body = postcard::to_stdvec(&(&self.info, Native { target, units }));
        let body = body.map_err(|error| Error::System(error.to_string()))?;
        Ok(Some(
            [checksum(&self.bitcode, &body)?.as_bytes(), &body[..]].concat(),
        ))
    }

    /// Opens bitcode without the compiler, given what [`Self::to_native`] made of it. Gives none if
    /// that is damaged or comes from another build.
    pub fn from_native(bitcode: &[u8], entry: &[u8]) -> Option<Arc<Self>> {
        let (sum, body) = entry.split_first_chunk::<{ blake3::OUT_LEN }>()?;
        if checksum(bitcode, body).ok()? != *sum {
            return None;
        }
        let (info, native) = postcard::from_bytes(body).ok()?;
        let mut program = Self::new(Output {
            code: bitcode.to_vec(),
            info,
            ..Output::default()
        });
        Arc::get_mut(&mut program)?.native = Some(native);
        Some(program)
    }

    fn native_bytes(&self, device: &Device, unit: &Unit) -> Option<&[u8]> {
        let native = self.native.as_ref().filter(|native| native.suits(device))?;
        let (_, bytes) = native.units.iter().find(|(known, _)| known == unit)?;
        Some(bytes)
    }

    /// Loads `unit`, which is lowered now unless the driver accepts what came with the program.
    pub(super) fn load(&self, device: &Device, unit: Unit, role: Role) -> Result<Arc<dyn Module>> {
        if let Some(bytes) = self.native_bytes(device, &unit) {
            let code = Code {
                bytes: bytes.to_vec(),
                path: None,
            };
            match device.backend.load(&code, role) {
                Err(Error::Build(_)) => {}
                outcome => return outcome,
            }
        }
        let code = compiler::lower(&self.bitcode, &self.digest, unit, device.target())?;
        device.backend.load(&code, role)
    }

    /// The code that came with the program, if `variant` only adds a group size that it can run.
    pub(super) fn native_function(
        &self,
        index: usize,
        device: &Device,
        mut variant: Variant,
    ) -> Option<Arc<dyn Function>> {
        let items: u32 = variant.group.take()?.iter().product();
        if variant != Variant::default() {
            return None;
        }
        self.native_bytes(device, &general(&self.kernel_info(index).name))?;
        let function = &self.function(index, device, variant).ok()?.plain;
        (items <= function.limits().max_group_size).then(|| function.clone())
    }
}
