// Copies and fills of unknown length, which the compiler turns into calls of memcpy and memset.
#![no_std]
#[panic_handler] fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
#[inline(always)] fn get_comm(p: *mut u8, n: u32) { unsafe { core::mem::transmute::<usize, extern "C" fn(*mut u8, u32) -> i64>(16)(p, n); } }

// Each has a frame of its own, so that it weighs on the chain.
#[no_mangle] #[inline(never)]
pub unsafe extern "C" fn memcpy(to: *mut u8, from: *const u8, n: usize) -> *mut u8 {
    let mut copy_scratch = [0u8; 48];
    get_comm(copy_scratch.as_mut_ptr(), 48);
    for i in 0..n { to.add(i).write_volatile(from.add(i).read_volatile()) }
    to
}
#[no_mangle] #[inline(never)]
pub unsafe extern "C" fn memset(to: *mut u8, value: i32, n: usize) -> *mut u8 {
    let mut fill_scratch = [0u8; 80];
    get_comm(fill_scratch.as_mut_ptr(), 80);
    for i in 0..n { to.add(i).write_volatile(value as u8) }
    to
}

#[no_mangle] #[link_section = "tc"]
pub unsafe extern "C" fn copies(ctx: *const u8) -> u64 {
    let mut packet = [0u8; 64];
    core::ptr::copy_nonoverlapping(ctx, packet.as_mut_ptr(), (*ctx & 63) as usize);
    get_comm(packet.as_mut_ptr(), 64);
    packet[0] as u64
}
#[no_mangle] #[link_section = "tc"]
pub unsafe extern "C" fn fills(ctx: *const u8) -> u64 {
    let mut block = [0u8; 32];
    core::ptr::write_bytes(block.as_mut_ptr(), 7, (*ctx & 31) as usize);
    get_comm(block.as_mut_ptr(), 32);
    block[0] as u64
}
