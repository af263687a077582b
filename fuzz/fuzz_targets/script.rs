#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| certwire::fuzz::script(data));
