//! Allocation, pools, virtual memory and IPC.
