//! What the interpreter needs from the GPU around it.

/// Where flat addresses reach the work-group's local memory. The aperture spans 4 GiB.
pub const LDS_APERTURE: u64 = 1 << 48;
/// Where flat addresses reach the work-item's private memory. The aperture spans 4 GiB.
pub const SCRATCH_APERTURE: u64 = 2 << 48;

/// A range of GPU addresses that is mapped alike.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub start: u64,
    pub len: u64,
    /// Where this process sees `start`.
    pub host: *mut u8,
    pub writable: bool,
}

/// The GPU's mappings, clock and interrupt line.
///
/// # Safety
/// The host memory of a returned [`Region`] must be aligned as its GPU address is, and stay valid
/// until the call of [`Execution::run`](crate::Execution::run) that asked for it returns.
pub unsafe trait Machine {
    /// The mapping that holds `address`, or `None` to refuse the access.
    fn region(&self, address: u64) -> Option<Region>;

    /// The 100 MHz counter that `s_sendmsg_rtn` reads.
    fn realtime(&self) -> u64;

    /// A wave has sent `MSG_INTERRUPT`. `payload` is M0, in which device code puts the low bits of
    /// a signal's event id.
    fn interrupt(&self, payload: u32);
}
