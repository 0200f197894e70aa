//! As much of <hats/plugin.h> as this stage uses. The layouts are the header's.
#![allow(dead_code)]

use core::ffi::c_void;

pub type Rc = i32;
pub const OK: Rc = 0;

pub const TIME: u32 = 3;
pub const TEXT: u32 = 4;
pub const FAILURE: u32 = 1;
pub const UNDECIDED: u32 = 2;
pub const PARAMETER_REQUIRED: u32 = 4;
pub const ROLE_EXTENSION: u32 = 8;
pub const PARALLEL: u32 = 0x200;

/// A NUL-terminated string, or null.
pub type Text = *const u8;

/// A function that this stage neither calls nor provides.
pub type Unused = Option<unsafe extern "C" fn()>;

#[repr(C)]
pub union Contents {
    pub integer: i64,
    pub text: *const u8,
}

#[repr(C)]
pub struct Value {
    pub kind: u32,
    pub line: u64,
    pub size: usize,
    pub contents: Contents,
}

#[repr(C)]
pub struct Record {
    pub size: u32,
    pub is_malformed: u32,
    pub kind: Text,
    pub label: Text,
    pub id: u64,
    pub index: u64,
    pub line: u64,
}

#[repr(C)]
pub struct Finding {
    pub size: u32,
    pub severity: u32,
    pub code: Text,
    pub record: *const Record,
    pub field: Text,
    pub expected: Text,
    pub actual: Text,
    pub message: Text,
    pub line: u64,
    pub flags: u32,
}

#[repr(C)]
pub struct Stage {
    pub host: &'static Host,
}

/// The table goes on after `fault`. It only ever grows at the end, so its start is enough.
#[repr(C)]
pub struct Host {
    pub size: u32,
    pub abi_major: u16,
    pub abi_minor: u16,
    pub get_extension: Unused,
    pub run_info: Unused,
    pub setting: unsafe extern "C" fn(*mut Stage, Text) -> *const Value,
    pub option: Unused,
    pub header: Unused,
    pub field: unsafe extern "C" fn(*mut Stage, *const Record, Text) -> *const Value,
    pub fact: Unused,
    pub report: unsafe extern "C" fn(*mut Stage, *const Finding) -> Rc,
    pub annotate: Unused,
    pub is_wanted: Unused,
    pub add_fact: Unused,
    pub add_not_checked: Unused,
    pub answer: Unused,
    pub refuse: unsafe extern "C" fn(*mut Stage, Text, u64, u64, Text) -> Rc,
    pub fault: unsafe extern "C" fn(*mut Stage, Text) -> Rc,
}

#[repr(C)]
pub struct Parameter {
    pub name: Text,
    pub value_name: Text,
    pub help: Text,
    pub flags: u32,
}

#[repr(C)]
pub struct Plugin {
    pub abi_major: u16,
    pub abi_minor: u16,
    pub size: u32,
    pub id: Text,
    pub version: Text,
    pub description: Text,
    pub flags: u32,
    pub fields: *const Text,
    pub settings: *const Parameter,
    pub options: *const Parameter,
    pub required_checks: *const Text,
    pub required_frame: Text,
    pub open: unsafe extern "C" fn(*mut Stage, *mut *mut c_void) -> Rc,
    pub read: Unused,
    pub batch: unsafe extern "C" fn(*mut Stage, *mut c_void, *const *const Record, usize) -> Rc,
    pub observe: Unused,
    pub finish: Unused,
    pub close: unsafe extern "C" fn(*mut c_void),
}

// Its pointers are all to constants.
unsafe impl Sync for Plugin {}
