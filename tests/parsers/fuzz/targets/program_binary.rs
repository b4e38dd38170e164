#![no_main]
clr_fuzz::target!(program_binary);
