//! Target machines: optimisation and code generation.

use super::{Module, bridge, c_string, check, module};
use anyhow::{Result, bail};
use llvm_sys::target::*;
use llvm_sys::target_machine::*;
use llvm_sys::transforms::pass_builder::*;
use rocclr_format::extensions;
use std::ptr::null_mut;

pub struct Machine(LLVMTargetMachineRef);

impl Machine {
    pub fn new(triple: &str, cpu: &str, features: &str) -> Result<Self> {
        static INITIALIZE: std::sync::Once = std::sync::Once::new();
        INITIALIZE.call_once(|| {
            ffi!({
                LLVMInitializeX86TargetInfo();
                LLVMInitializeX86Target();
                LLVMInitializeX86TargetMC();
                LLVMInitializeX86AsmPrinter();
                LLVMInitializeNVPTXTargetInfo();
                LLVMInitializeNVPTXTarget();
                LLVMInitializeNVPTXTargetMC();
                LLVMInitializeNVPTXAsmPrinter();
                LLVMInitializeAMDGPUTargetInfo();
                LLVMInitializeAMDGPUTarget();
                LLVMInitializeAMDGPUTargetMC();
                LLVMInitializeAMDGPUAsmPrinter();
                LLVMInitializeAMDGPUAsmParser();
            })
        });
        let (triple, mut target, mut message) = (c_string(triple), null_mut(), null_mut());
        if ffi!(LLVMGetTargetFromTriple(
            triple.as_ptr(),
            &mut target,
            &mut message
        )) != 0
        {
            bail!("{}", bridge::take_string(message));
        }
        Ok(Self(ffi!(LLVMCreateTargetMachine(
            target,
            triple.as_ptr(),
            c_string(cpu).as_ptr(),
            c_string(features).as_ptr(),
            LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault,
            LLVMRelocMode::LLVMRelocPIC,
            LLVMCodeModel::LLVMCodeModelDefault,
        ))))
    }

    /// The name and the features of the CPU, as far as the application can use them.
    pub fn host_cpu() -> (String, String) {
        let features = bridge::take_string(ffi!(LLVMGetHostCPUFeatures()));
        let absent = std::env::var(extensions::VARIABLE).unwrap_or_default();
        (
            bridge::take_string(ffi!(LLVMGetHostCPUName())),
            extensions::without(&features, &absent),
        )
    }

    pub fn triple(&self) -> String {
        bridge::take_string(ffi!(LLVMGetTargetMachineTriple(self.0)))
    }

    pub fn data_layout(&self) -> String {
        let layout = ffi!(LLVMCreateTargetDataLayout(self.0));
        let text = bridge::take_string(ffi!(LLVMCopyStringRepOfTargetData(layout)));
        ffi!(LLVMDisposeTargetData(layout));
        text
    }

    /// Whether the processor has a feature, named as for `llc -mattr`.
    pub fn has(&self, feature: &str) -> bool {
        ffi!(bridge::clrHasFeature(self.0, feature.as_bytes().into()))
    }

    /// Gives a module this machine's triple and data layout.
    pub fn adopt(&self, module: &Module) {
        ffi!(llvm_sys::core::LLVMSetTarget(
            module.0,
            c_string(&self.triple()).as_ptr()
        ));
        ffi!(llvm_sys::core::LLVMSetDataLayout(
            module.0,
            c_string(&self.data_layout()).as_ptr()
        ));
    }

    /// Runs passes, named as for `opt -passes`.
    pub fn run(&self, module: &Module, passes: &str) -> Result<()> {
        let options = ffi!(LLVMCreatePassBuilderOptions());
        let error = ffi!(LLVMRunPasses(
            module.0,
            c_string(passes).as_ptr(),
            self.0,
            options
        ));
        ffi!(LLVMDisposePassBuilderOptions(options));
        if !error.is_null() {
            let message = ffi!(std::ffi::CStr::from_ptr(
                llvm_sys::error::LLVMGetErrorMessage(error)
            ));
            bail!("{}", message.to_string_lossy());
        }
        check(false)
    }

    pub fn object(&self, module: &Module) -> Result<Vec<u8>> {
        self.emit(module, LLVMCodeGenFileType::LLVMObjectFile)
    }

    /// Like [`Self::object`], with the instructions left in their order.
    pub fn object_in_order(&self, module: &Module) -> Result<Vec<u8>> {
        ffi!(bridge::clrSetScheduling(false));
        let object = self.object(module);
        ffi!(bridge::clrSetScheduling(true));
        object
    }

    pub fn assembly(&self, module: &Module) -> Result<Vec<u8>> {
        self.emit(module, LLVMCodeGenFileType::LLVMAssemblyFile)
    }

    fn emit(&self, module: &Module, kind: LLVMCodeGenFileType) -> Result<Vec<u8>> {
        let (mut buffer, mut message) = (null_mut(), null_mut());
        if ffi!(LLVMTargetMachineEmitToMemoryBuffer(
            self.0,
            module.0,
            kind,
            &mut message,
            &mut buffer
        )) != 0
        {
            bail!("{}", bridge::take_string(message));
        }
        let code = module::take_buffer(buffer);
        check(false).map(|()| code)
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        ffi!(LLVMDisposeTargetMachine(self.0));
    }
}
