#![no_main]
clr_fuzz::target!(fat_binary);
