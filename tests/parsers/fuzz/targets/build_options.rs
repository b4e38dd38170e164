#![no_main]
clr_fuzz::target!(build_options);
