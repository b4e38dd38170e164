//! Sub-devices. One has the memory and the code of its root, and queues that keep to its units.

use super::Device;
use crate::area::{Area, answer};
use crate::boundary::{FromC, Listing, NULL, Ref};
use crate::error::{Error, INVALID_VALUE, Result, ensure};
use opencl_sys::*;
use rocclr::{Domain, Partition};

type Property = cl_device_partition_property;

/// In the order in which the next partitionable one is sought.
const DOMAINS: [(cl_device_affinity_domain, Domain); 5] = [
    (CL_DEVICE_AFFINITY_DOMAIN_NUMA, Domain::NumaNode),
    (CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE, Domain::Cache(4)),
    (CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE, Domain::Cache(3)),
    (CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE, Domain::Cache(2)),
    (CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE, Domain::Cache(1)),
];

pub const AREA: Area = Area {
    device_info,
    ..Area::EMPTY
};

crate::dispatch::entry_points! {
    clRetainDevice(device) => retain;
    clReleaseDevice(device) => release;
    clCreateSubDevices(device, properties, capacity & devices & count) => create;
    clCreateSubDevicesEXT(device | properties, capacity, devices, count) => crate::absent::choice::<Device>;
    clRetainDeviceEXT(device) => retain;
    clReleaseDeviceEXT(device) => release;
}

/// Where a sub-device comes from.
pub struct Origin {
    parent: Ref<Device>,
    partition: Partition,
    /// The answer to `CL_DEVICE_PARTITION_TYPE`.
    properties: Vec<Property>,
}

impl Device {
    pub fn compute_units(&self) -> u32 {
        let own = self.origin.as_ref().map(|origin| &origin.partition);
        own.map_or(self.core.info().compute_units, Partition::compute_units)
    }

    pub fn create_queue(&self, options: rocclr::QueueOptions) -> rocclr::Result<rocclr::Queue> {
        match &self.origin {
            Some(origin) => rocclr::Queue::within(&origin.partition, options),
            None => rocclr::Queue::new(self.core, options),
        }
    }

    /// Its compute units, if they can be divided.
    fn divisible(&self) -> Option<Partition> {
        let own = self.origin.as_ref().map(|origin| origin.partition.clone());
        own.or_else(|| Partition::whole(self.core))
            .filter(|partition| partition.compute_units() > 1)
    }
}

impl Ref<Device> {
    /// The device, its parent, and so on up to the root.
    pub fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |device| Some(&device.origin.as_ref()?.parent))
    }

    pub fn reference_count(&self) -> cl_uint {
        self.origin.as_ref().map_or(1, |_| self.retain_count())
    }
}

/// The domains of which `whole` has several instances.
fn dividing_domains(whole: &Partition) -> cl_device_affinity_domain {
    let dividing = DOMAINS
        .iter()
        .filter(|(_, domain)| whole.by_domain(*domain).is_some());
    dividing.fold(0, |all, (bit, _)| {
        all | bit | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE
    })
}

fn device_info(device: &Device, name: cl_device_info) -> Option<Vec<u8>> {
    let origin = device.origin.as_ref();
    let domains = || device.divisible().as_ref().map(dividing_domains);
    match name {
        CL_DEVICE_PARENT_DEVICE => answer(origin.map(|origin| origin.parent.clone())),
        CL_DEVICE_PARTITION_TYPE => answer(origin.map_or(&[][..], |origin| &origin.properties)),
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES => {
            answer(device.divisible().map_or(0, |whole| whole.compute_units()))
        }
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN => answer(domains().unwrap_or(0)),
        CL_DEVICE_PARTITION_PROPERTIES => match domains() {
            None => answer(NULL),
            Some(0) => answer([CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS]),
            Some(_) => answer([
                CL_DEVICE_PARTITION_EQUALLY,
                CL_DEVICE_PARTITION_BY_COUNTS,
                CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
            ]),
        },
        _ => None,
    }
}

/// How the application wants a device divided.
enum Scheme {
    Equally(Property),
    ByCounts(Vec<Property>),
    ByDomain(cl_device_affinity_domain),
}

impl FromC<*const Property> for Scheme {
    unsafe fn from_c(list: *const Property) -> Result<Self> {
        ensure(!list.is_null(), CL_INVALID_VALUE)?;
        // SAFETY: no word is read after the zero that ends the list, or after an unknown name.
        let word = |index| unsafe { list.add(index).read() };
        let only_value = || {
            ensure(word(1) != 0 && word(2) == 0, CL_INVALID_VALUE)?;
            Ok(word(1))
        };
        match word(0) {
            CL_DEVICE_PARTITION_EQUALLY => only_value().map(Self::Equally),
            CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN => Ok(Self::ByDomain(only_value()? as u64)),
            CL_DEVICE_PARTITION_BY_COUNTS => {
                let counts = (1..).map(word).take_while(|&count| count != 0);
                Ok(Self::ByCounts(counts.collect()))
            }
            _ => Err(INVALID_VALUE),
        }
    }
}

impl Scheme {
    /// The parts, and the list that describes them.
    fn apply(self, whole: &Partition) -> Result<(Vec<Partition>, Vec<Property>)> {
        match self {
            Self::Equally(size) => {
                let units = whole.compute_units() as Property;
                ensure(size > 0, CL_INVALID_VALUE)?;
                ensure(size <= units, CL_INVALID_DEVICE_PARTITION_COUNT)?;
                let parts = whole.by_counts(&vec![size as u32; (units / size) as usize]);
                let parts = parts.filter(|_| size < units);
                Ok((
                    parts.ok_or(Error(CL_DEVICE_PARTITION_FAILED))?,
                    vec![CL_DEVICE_PARTITION_EQUALLY, size, 0],
                ))
            }
            Self::ByCounts(counts) => {
                let sizes: Option<Vec<u32>> =
                    counts.iter().map(|&count| count.try_into().ok()).collect();
                let parts = sizes.and_then(|sizes| whole.by_counts(&sizes));
                let parts = parts.filter(|parts| !parts.is_empty());
                Ok((
                    parts.ok_or(Error(CL_INVALID_DEVICE_PARTITION_COUNT))?,
                    [&[CL_DEVICE_PARTITION_BY_COUNTS], &counts[..], &[0, 0]].concat(),
                ))
            }
            Self::ByDomain(wanted) => {
                let takes_any = wanted == CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
                let mut domains = DOMAINS
                    .iter()
                    .filter(|(bit, _)| takes_any || *bit == wanted);
                let found = domains.find_map(|&(bit, domain)| {
                    let list = vec![CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, bit as Property, 0];
                    Some((whole.by_domain(domain)?, list))
                });
                found.ok_or(INVALID_VALUE)
            }
        }
    }
}

fn create(parent: Ref<Device>, scheme: Scheme, out: Listing<cl_device_id>) -> Result<()> {
    let (parts, properties) = scheme.apply(&parent.divisible().ok_or(INVALID_VALUE)?)?;
    ensure(
        out.capacity().is_none_or(|room| room >= parts.len()),
        CL_INVALID_VALUE,
    )?;
    out.fill(parts.into_iter().map(|partition| {
        let origin = Some(Origin {
            parent: parent.clone(),
            partition,
            properties: properties.clone(),
        });
        let core = parent.core;
        Ref::new(Device { core, origin }).into_handle()
    }));
    Ok(())
}

/// A root device is not counted.
fn retain(device: Ref<Device>) -> Result<()> {
    match device.origin {
        Some(_) => device.retain(),
        None => Ok(()),
    }
}

fn release(device: Ref<Device>) -> Result<()> {
    match device.origin {
        Some(_) => device.release(),
        None => Ok(()),
    }
}
