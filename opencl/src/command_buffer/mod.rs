//! Command buffers.

use crate::area::Area;

pub const AREA: Area = Area::EMPTY;
