#![no_main]
clr_fuzz::target!(cache_entry);
