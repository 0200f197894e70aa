//! A stage in Rust: every action must fall between `open` and `close`, in UTC.
//!
//!     rustc --edition 2021 --crate-type cdylib -O -C panic=abort -C lto \
//!         office-hours.rs -o office-hours.so
//!
//! It does without std, whose imports certify only with warnings.
#![no_std]

mod abi;

use abi::{Finding, Parameter, Plugin, Rc, Record, Stage, Text, Value};
use core::ffi::c_void;
use core::mem::size_of;
use core::ops::Range;
use core::ptr::null;

#[link(name = "c")]
extern "C" {
    fn abort() -> !;
    fn malloc(size: usize) -> *mut c_void;
    fn free(memory: *mut c_void);
}

/// The host reports the worker's end as this stage's fault.
#[panic_handler]
fn on_panic(_: &core::panic::PanicInfo) -> ! {
    unsafe { abort() }
}

macro_rules! text {
    ($literal:literal) => {
        concat!($literal, "\0").as_ptr()
    };
}

const DAY: i64 = 24 * 60;

/// Minutes since midnight.
type Hours = Range<i64>;

fn parse_clock(text: &[u8]) -> Option<i64> {
    let digit = |byte: u8| byte.is_ascii_digit().then(|| i64::from(byte - b'0'));
    match *text {
        [h1, h2, b':', m1 @ b'0'..=b'5', m2] => {
            let minutes = (digit(h1)? * 10 + digit(h2)?) * 60 + digit(m1)? * 10 + digit(m2)?;
            (minutes <= DAY).then(|| minutes)
        }
        _ => None,
    }
}

unsafe fn refuse(stage: *mut Stage, setting: &Value, message: Text) -> Rc {
    ((*stage).host.refuse)(stage, null(), setting.line, 0, message)
}

unsafe fn text_of(value: &Value) -> &[u8] {
    match value.kind {
        abi::TEXT => core::slice::from_raw_parts(value.contents.text, value.size),
        _ => &[],
    }
}

unsafe fn read_clock(stage: *mut Stage, setting: &Value) -> Result<i64, Rc> {
    parse_clock(text_of(setting))
        .ok_or_else(|| refuse(stage, setting, text!("write a time as 08:00")))
}

unsafe fn read_hours(stage: *mut Stage) -> Result<Hours, Rc> {
    let open: &Value = &*((*stage).host.setting)(stage, text!("open"));
    let close: &Value = &*((*stage).host.setting)(stage, text!("close"));
    let hours: Hours = read_clock(stage, open)?..read_clock(stage, close)?;
    if hours.is_empty() {
        return Err(refuse(stage, close, text!("close must be later than open")));
    }
    Ok(hours)
}

unsafe extern "C" fn open_stage(stage: *mut Stage, instance: *mut *mut c_void) -> Rc {
    let hours: Hours = match read_hours(stage) {
        Ok(hours) => hours,
        Err(rc) => return rc,
    };
    *instance = malloc(size_of::<Hours>());
    if (*instance).is_null() {
        return ((*stage).host.fault)(stage, text!("out of memory"));
    }
    (*instance).cast::<Hours>().write(hours);
    abi::OK
}

unsafe fn check_record(stage: *mut Stage, hours: &Hours, record: *const Record) -> Rc {
    let time: &Value = &*((*stage).host.field)(stage, record, text!("timestamp"));
    if time.kind != abi::TIME {
        return abi::OK; // the seal, or a node that the reader has rejected already
    }
    let hidden = Finding {
        size: size_of::<Finding>() as u32,
        severity: abi::UNDECIDED,
        code: text!("TIME_HIDDEN"),
        record,
        field: text!("timestamp"),
        expected: null(),
        actual: null(),
        message: text!("this node tells when lines of a log were sealed, not when they were written"),
        line: 0,
        flags: 0,
    };
    let action = text_of(&*((*stage).host.field)(stage, record, text!("action_type")));
    if action == b"LOG_SPAN" || action == b"TRAIL_SEGMENT" {
        return ((*stage).host.report)(stage, &hidden);
    }
    let minute: i64 = time.contents.integer.div_euclid(60_000).rem_euclid(DAY);
    if hours.contains(&minute) {
        return abi::OK;
    }
    let digit = |number: i64| b'0' + (number % 10) as u8;
    let actual: [u8; 6] =
        [digit(minute / 600), digit(minute / 60), b':', digit(minute % 60 / 10), digit(minute), 0];
    let finding = Finding {
        severity: abi::FAILURE,
        code: text!("OUTSIDE_OFFICE_HOURS"),
        actual: actual.as_ptr(),
        message: text!("the action was taken outside office hours"),
        ..hidden
    };
    ((*stage).host.report)(stage, &finding)
}

unsafe extern "C" fn check_batch(
    stage: *mut Stage,
    instance: *mut c_void,
    records: *const *const Record,
    count: usize,
) -> Rc {
    let hours: &Hours = &*instance.cast();
    core::slice::from_raw_parts(records, count)
        .iter()
        .map(|&record| check_record(stage, hours, record))
        .find(|&rc| rc != abi::OK)
        .unwrap_or(abi::OK)
}

const fn clock_setting(name: Text, help: Text) -> Parameter {
    Parameter { name, value_name: text!("HH:MM"), help, flags: abi::PARAMETER_REQUIRED }
}

const FIELDS: &[Text] = &[text!("timestamp"), text!("action_type"), null()];
const SETTINGS: &[Parameter] = &[
    clock_setting(text!("open"), text!("the first minute of the working day, in UTC")),
    clock_setting(text!("close"), text!("the first minute after it")),
    Parameter { name: null(), value_name: null(), help: null(), flags: 0 },
];

#[no_mangle]
#[allow(non_upper_case_globals)]
pub static hats_plugin_entry: Plugin = Plugin {
    abi_major: 1,
    abi_minor: 0,
    size: size_of::<Plugin>() as u32,
    id: text!("office-hours"),
    version: text!("1.0.0"),
    description: text!("Rejects a record with an action outside office hours"),
    flags: abi::ROLE_EXTENSION | abi::PARALLEL,
    fields: FIELDS.as_ptr(),
    settings: SETTINGS.as_ptr(),
    options: null(),
    required_checks: null(),
    required_frame: null(),
    open: open_stage,
    read: None,
    batch: check_batch,
    observe: None,
    finish: None,
    close: free,
};
