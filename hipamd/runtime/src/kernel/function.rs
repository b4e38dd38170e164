//! A kernel's attributes, and the wishes for caches and shared memory that no device here acts on.

use super::launch::Callee;
use crate::boundary::{Out, Pointer};
use crate::code::module::FunctionId;
use crate::context::Context;
use crate::error::{Code, Result};
use rocclr::KernelInfo;

entry_points! {
    hipFuncGetAttributes(attributes: Out<Attributes>, kernel: Pointer) =>
        attributes.set_with(|| describe(Context::current()?, Callee::Registered(kernel)));
    hipFuncGetAttribute(value: Out<i32>, attribute: u32, function: FunctionId) => value.set_with(|| {
        describe(function.get()?.context, Callee::Function(function))?.one(attribute)
    });
    hipFuncSetAttribute(kernel: Pointer, attribute: u32, value: i32) => set_attribute(kernel, attribute, value);
    hipFuncSetCacheConfig(kernel: Pointer, preference: u32) =>
        Callee::Registered(kernel).kernel(check_choice(preference, CACHE_PREFERENCES)?).map(drop);
    hipFuncSetSharedMemConfig(kernel: Pointer, banks: u32) =>
        Callee::Registered(kernel).kernel(check_choice(banks, BANK_SIZES)?).map(drop);
    hipDeviceSetCacheConfig(preference: u32) => check_choice(preference, CACHE_PREFERENCES).map(drop);
    hipDeviceGetCacheConfig(preference: Out<u32>) => Context::current().and_then(|_| preference.set(NO_PREFERENCE));
    hipDeviceSetSharedMemConfig(banks: u32) => check_choice(banks, BANK_SIZES).map(drop);
    hipDeviceGetSharedMemConfig(banks: Out<u32>) => Context::current().and_then(|_| banks.set(FOUR_BYTE_BANKS));
    hipCtxSetCacheConfig(preference: u32) => check_choice(preference, CACHE_PREFERENCES).map(drop);
    hipCtxGetCacheConfig(preference: Out<u32>) => Context::current().and_then(|_| preference.set(NO_PREFERENCE));
    hipCtxSetSharedMemConfig(banks: u32) => check_choice(banks, BANK_SIZES).map(drop);
    hipCtxGetSharedMemConfig(banks: Out<u32>) => Context::current().and_then(|_| banks.set(FOUR_BYTE_BANKS));
}

const MAX_DYNAMIC_SHARED: u32 = 8;
const CARVEOUT: u32 = 9;

const CACHE_PREFERENCES: u32 = 4;
const NO_PREFERENCE: u32 = 0;
const BANK_SIZES: u32 = 3;
const FOUR_BYTE_BANKS: u32 = 1;

/// What `hipFuncSetAttribute` has set. A launch may use all shared memory without it.
#[derive(Clone, Copy, Default)]
pub struct Wishes {
    dynamic_shared: Option<u32>,
    carveout: i32,
}

/// `hipFuncAttributes`.
#[derive(Debug, Default)]
#[repr(C)]
struct Attributes {
    binary_version: u32,
    cache_mode: u32,
    constant_size: usize,
    private_size: usize,
    max_dynamic_shared_size: u32,
    max_block_size: u32,
    registers: u32,
    shared_carveout: i32,
    ptx_version: u32,
    static_shared_size: usize,
}

pub fn max_dynamic_shared(context: &Context, kernel: &KernelInfo) -> u32 {
    let all = context.device.info().local_memory_size;
    all.saturating_sub(kernel.static_local_size)
}

impl Attributes {
    /// The value of a `hipFunction_attribute`.
    fn one(&self, attribute: u32) -> Result<i32> {
        Ok(match attribute {
            0 => self.max_block_size as i32,
            1 => self.static_shared_size as i32,
            2 => self.constant_size as i32,
            3 => self.private_size as i32,
            4 => self.registers as i32,
            5 => self.ptx_version as i32,
            6 => self.binary_version as i32,
            7 => self.cache_mode as i32,
            MAX_DYNAMIC_SHARED => self.max_dynamic_shared_size as i32,
            CARVEOUT => self.shared_carveout,
            _ => {
                return Err(Code::InvalidValue
                    .because(format_args!("{attribute} is no attribute of a function")));
            }
        })
    }
}

fn describe(context: &'static Context, callee: Callee) -> Result<Attributes> {
    let kernel = callee.kernel(context)?;
    let limits = kernel.limits(context.device)?;
    let wishes = context
        .loaded
        .read()
        .wishes
        .get(&callee.pointer())
        .copied()
        .unwrap_or_default();
    let [major, minor] = context.device.info().compute_capability;
    Ok(Attributes {
        binary_version: major * 10 + minor,
        private_size: limits.private_size as usize,
        max_dynamic_shared_size: wishes
            .dynamic_shared
            .unwrap_or(max_dynamic_shared(context, kernel.info())),
        max_block_size: limits.max_group_size,
        registers: limits.registers,
        shared_carveout: wishes.carveout,
        static_shared_size: kernel.info().static_local_size as usize,
        ..Attributes::default()
    })
}

fn set_attribute(host: Pointer, attribute: u32, value: i32) -> Result<()> {
    let context = Context::current()?;
    let most = max_dynamic_shared(context, Callee::Registered(host).kernel(context)?.info());
    let mut loaded = context.loaded.write();
    let wishes = loaded.wishes.entry(host).or_default();
    match (attribute, value) {
        (MAX_DYNAMIC_SHARED, 0..) if value as u32 <= most => {
            wishes.dynamic_shared = Some(value as u32)
        }
        (MAX_DYNAMIC_SHARED, _) => {
            return Err(
                Code::InvalidValue.because(format_args!("{most} bytes of shared memory are left"))
            );
        }
        (CARVEOUT, -1..=100) => wishes.carveout = value,
        (CARVEOUT, _) => {
            return Err(Code::InvalidValue.because("a carve-out is a percentage, or -1"));
        }
        _ => {
            return Err(Code::InvalidValue
                .because(format_args!("{attribute} is no attribute that can be set")));
        }
    }
    Ok(())
}

/// The current device, if `choice` is one of an enumeration's `count` values.
fn check_choice(choice: u32, count: u32) -> Result<&'static Context> {
    match choice < count {
        true => Context::current(),
        false => Err(Code::InvalidValue.because(format_args!("{choice} is no configuration"))),
    }
}
