//! Kernel nodes: their parameters and attributes.

use super::parameters::{Description, mismatch};
use super::structure::{Node, NodeId};
use super::task::Task;
use crate::boundary::{Dim3, Out, Pointer};
use crate::context::Context;
use crate::error::{Code, Result};
use crate::kernel::attributes::{ACCESS_WINDOW, COOPERATIVE, DOMAIN, DOMAIN_MAP, PRIORITY, Value};
use crate::kernel::launch::{Callee, Invocation, Request, Shape};
use rocclr::Launch;
use std::sync::Arc;

entry_points! {
    hipGraphKernelNodeGetParams(node: NodeId, parameters: Out<KernelParameters>) =>
        parameters.set_with(|| node.with(show));
    hipGraphKernelNodeGetAttribute(node: NodeId, attribute: u32, value: Pointer) =>
        attributes_of(node)?.get(attribute, value);
    hipGraphKernelNodeSetAttribute(node: NodeId, attribute: u32, value: Pointer) => {
        let mut attributes = attributes_of(node)?;
        attributes.set(attribute, value)?;
        set_attributes(node, attributes)
    };
    hipGraphKernelNodeCopyAttributes(from: NodeId, to: NodeId) => set_attributes(to, attributes_of(from)?);
}

/// `hipKernelNodeParams`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KernelParameters {
    block: Dim3,
    extra: Pointer,
    function: Pointer,
    grid: Dim3,
    arguments: Pointer,
    shared: u32,
}

impl Description for KernelParameters {
    fn task(&self) -> Result<Task> {
        let callee = Callee::of_either(self.function);
        let context = match callee {
            Callee::Function(function) => function.get()?.context,
            Callee::Registered(_) => Context::current()?,
        };
        let request = Request {
            callee,
            shape: Shape::new(self.grid, self.block, self.shared as usize),
            list: self.arguments,
            extra: self.extra,
        };
        request.check(context).map(Task::from)
    }
}

#[derive(Clone)]
pub struct KernelNode {
    pub invocation: Invocation,
    pub attributes: Attributes,
}

impl From<Invocation> for Task {
    fn from(invocation: Invocation) -> Self {
        let mut attributes = Attributes::default();
        attributes.0[0][0] = invocation.shape.cooperative.into();
        Self::Kernel(Arc::new(KernelNode {
            invocation,
            attributes,
        }))
    }
}

impl KernelNode {
    pub fn set_attributes(&mut self, attributes: Attributes) -> Result<()> {
        let Invocation {
            shape,
            context,
            launch,
            ..
        } = &mut self.invocation;
        let wanted = shape.cooperative(attributes.0[0][0] != 0);
        if wanted.cooperative != shape.cooperative {
            *launch = wanted.apply(context, &launch.kernel, &launch.args)?;
            *shape = wanted;
        }
        self.attributes = attributes;
        Ok(())
    }
}

/// The attributes of a node, and the bytes in each value. Only the first changes a launch.
const ATTRIBUTES: [(u32, usize); 5] = [
    (COOPERATIVE, 4),
    (ACCESS_WINDOW, 32),
    (PRIORITY, 4),
    (DOMAIN_MAP, 2),
    (DOMAIN, 4),
];

/// The start of each `hipKernelNodeAttrValue`, as words.
#[derive(Clone, Copy, Default)]
pub struct Attributes([[u32; 8]; ATTRIBUTES.len()]);

impl Attributes {
    /// An attribute's index and size.
    fn find(attribute: u32, value: Pointer) -> Result<(usize, usize)> {
        let index = ATTRIBUTES.iter().position(|&(id, _)| id == attribute);
        let index = index.filter(|_| !value.is_null()).ok_or_else(|| {
            Code::InvalidValue.because("nodes have no such attribute, or the value is null")
        })?;
        Ok((index, ATTRIBUTES[index].1))
    }

    fn get(&self, attribute: u32, value: Pointer) -> Result<()> {
        let (index, size) = Self::find(attribute, value)?;
        // SAFETY: the application passed the union, whose member for the attribute has that size.
        unsafe {
            value
                .cast::<u8>()
                .copy_from(self.0[index].as_ptr().cast(), size)
        };
        Ok(())
    }

    fn set(&mut self, attribute: u32, value: Pointer) -> Result<()> {
        let (index, size) = Self::find(attribute, value)?;
        let mut given = Value::default();
        // SAFETY: as above.
        unsafe {
            value
                .cast::<u8>()
                .copy_to(given.0.as_mut_ptr().cast(), size)
        };
        let words = &given.checked(attribute)?.0[..8];
        if attribute == ACCESS_WINDOW && words[6..] != [0, 0] {
            return Err(Code::InvalidValue.because("the device's largest window has no bytes"));
        }
        self.0[index].copy_from_slice(words);
        Ok(())
    }

    pub fn describe(&self) -> String {
        let [cooperative, _, priority, ..] = self.0.map(|words| words[0] as i32);
        format!("cooperative {cooperative}, priority {priority}")
    }
}

fn kernel_of(task: &mut Task) -> Result<&mut Arc<KernelNode>> {
    match task {
        Task::Kernel(kernel) => Ok(kernel),
        other => Err(mismatch(other)),
    }
}

fn attributes_of(node: NodeId) -> Result<Attributes> {
    node.with(|node| Ok(kernel_of(&mut node.task)?.attributes))
}

fn set_attributes(node: NodeId, attributes: Attributes) -> Result<()> {
    node.with(|node| Arc::make_mut(kernel_of(&mut node.task)?).set_attributes(attributes))
}

/// A copy of a launch's arguments, with a pointer to each.
pub struct Arguments {
    _values: Vec<Aligned>,
    pointers: Vec<Pointer>,
}

#[derive(Clone)]
#[repr(align(64))]
struct Aligned([u8; 64]);

impl Arguments {
    fn of(launch: &Launch) -> Self {
        let mut values = vec![Aligned([0; 64]); launch.args.len().div_ceil(64)];
        for (value, bytes) in values.iter_mut().zip(launch.args.chunks(64)) {
            value.0[..bytes.len()].copy_from_slice(bytes);
        }
        let start = values.as_mut_ptr() as u64;
        let parameters = launch.kernel.info().params.iter();
        let pointers = parameters.map(|parameter| Pointer(start + u64::from(parameter.offset)));
        Self {
            _values: values,
            // The null keeps the array from being empty.
            pointers: pointers.chain([Pointer::NULL]).collect(),
        }
    }
}

fn show(node: &mut Node) -> Result<KernelParameters> {
    let kernel = kernel_of(&mut node.task)?;
    let Invocation { callee, launch, .. } = &kernel.invocation;
    let shown = node
        .shown
        .get_or_insert_with(|| Box::new(Arguments::of(launch)));
    Ok(KernelParameters {
        block: Dim3(launch.grid.group_size),
        extra: Pointer::NULL,
        function: callee.pointer(),
        grid: Dim3(launch.grid.group_count),
        arguments: Pointer(shown.pointers.as_ptr() as u64),
        shared: launch.dynamic_local_size,
    })
}
