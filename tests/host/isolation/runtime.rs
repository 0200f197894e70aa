//! A stage that leans on Rust's standard library. Unless built with `--cfg=calm`, it then panics.
use std::collections::HashMap;
use std::ffi::c_void;
use std::sync::Mutex;

type Any = *const c_void;

#[repr(C)]
pub struct Plugin {
    abi: [u16; 2],
    size: u32,
    texts: [*const u8; 3],
    flags: u32,
    lists: [usize; 5],
    open: extern "C" fn(Any, Any) -> i32,
    read: usize,
    batch: extern "C" fn(Any, Any, Any, usize) -> i32,
    observe_and_finish: [usize; 2],
    close: extern "C" fn(Any),
}

unsafe impl Sync for Plugin {}

static SEEN: Mutex<Vec<usize>> = Mutex::new(Vec::new());

extern "C" fn open(_stage: Any, _instance: Any) -> i32 {
    0
}

extern "C" fn batch(_stage: Any, _instance: Any, _records: Any, count: usize) -> i32 {
    let names: HashMap<usize, String> = (0..100_000).map(|n| (n, format!("{n}"))).collect();
    SEEN.lock().unwrap().push(count);
    println!("{} on {:?}", names[&count], std::thread::current().id());
    let is_caught: bool = std::panic::catch_unwind(|| panic!("caught")).is_err();
    assert!(cfg!(calm), "not calm");
    if is_caught { 0 } else { 2 }
}

extern "C" fn close(_instance: Any) {}

#[no_mangle]
#[allow(non_upper_case_globals)]
pub static hats_plugin_entry: Plugin = Plugin {
    abi: [1, 0],
    size: std::mem::size_of::<Plugin>() as u32,
    texts: [b"rust\0".as_ptr(), b"1\0".as_ptr(), std::ptr::null()],
    flags: 0x108,
    lists: [0; 5],
    open,
    read: 0,
    batch,
    observe_and_finish: [0; 2],
    close,
};
