#![no_main]
clr_fuzz::target!(printf_format);
