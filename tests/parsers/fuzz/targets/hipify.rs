#![no_main]
clr_fuzz::target!(hipify);
