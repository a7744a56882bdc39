package flow

import (
	"github.com/cilium/ebpf/asm"
)

// buffer is an argument through which a helper reaches memory.
type buffer struct {
	register asm.Register
	use      Use
	size     sizeRule
	// unchecked says that the verifier takes the argument for a mere number, so it adds nothing to a frame.
	unchecked bool
}

// sizeRule says where a buffer's size comes from. The zero value is a size that is not known.
type sizeRule struct {
	bytes      int64
	register   asm.Register
	key, value bool
}

// helper lists the arguments of a helper that may point to the stack. One that is absent has none.
type helper struct {
	name    string
	buffers []buffer
}

var (
	keySize   = sizeRule{key: true}
	valueSize = sizeRule{value: true}
	anySize   = sizeRule{}
	dynptr    = fixed(16)
)

func in(register asm.Register) sizeRule { return sizeRule{register: register} }
func fixed(bytes int64) sizeRule        { return sizeRule{bytes: bytes} }

func reads(r asm.Register, size sizeRule) buffer   { return buffer{r, Read, size, false} }
func fills(r asm.Register, size sizeRule) buffer   { return buffer{r, Write, size, false} }
func mayFill(r asm.Register, size sizeRule) buffer { return buffer{r, MayWrite, size, false} }
func updates(r asm.Register, size sizeRule) buffer { return buffer{r, Update, size, false} }
func peeks(r asm.Register, size sizeRule) buffer   { return buffer{r, Read, size, true} }

func takes(name string, buffers ...buffer) helper { return helper{"bpf_" + name, buffers} }

// helperID is the immediate of a helper call. The list was closed with lastHelper; kfuncs succeeded it.
type helperID int64

const (
	helperProcessorID      helperID = 8
	helperTailCall         helperID = 12
	helperTimerSetCallback helperID = 170
	lastHelper             helperID = 211
)

var helpers = [lastHelper + 1]helper{
	1:   takes("map_lookup_elem", reads(2, keySize)),
	2:   takes("map_update_elem", reads(2, keySize), reads(3, valueSize)),
	3:   takes("map_delete_elem", reads(2, keySize)),
	4:   takes("probe_read", peeks(3, in(2)), fills(1, in(2))),
	6:   takes("trace_printk", reads(1, in(2)), peeks(3, anySize), peeks(4, anySize), peeks(5, anySize)),
	9:   takes("skb_store_bytes", reads(3, in(4))),
	16:  takes("get_current_comm", fills(1, in(2))),
	20:  takes("skb_get_tunnel_key", fills(2, in(3))),
	21:  takes("skb_set_tunnel_key", reads(2, in(3))),
	25:  takes("perf_event_output", reads(4, in(5))),
	26:  takes("skb_load_bytes", fills(3, in(4))),
	28:  takes("csum_diff", reads(1, in(2)), reads(3, in(4))),
	29:  takes("skb_get_tunnel_opt", fills(2, in(3))),
	30:  takes("skb_set_tunnel_opt", reads(2, in(3))),
	36:  takes("probe_write_user", reads(2, in(3))),
	45:  takes("probe_read_str", peeks(3, anySize), mayFill(1, in(2))),
	49:  takes("setsockopt", reads(4, in(5))),
	53:  takes("sock_map_update", reads(3, keySize)),
	55:  takes("perf_event_read_value", fills(3, in(4))),
	56:  takes("perf_prog_read_value", fills(2, in(3))),
	57:  takes("getsockopt", fills(4, in(5))),
	64:  takes("bind", reads(2, in(3))),
	66:  takes("skb_get_xfrm_state", fills(3, in(4))),
	67:  takes("get_stack", fills(2, in(3))),
	68:  takes("skb_load_bytes_relative", fills(3, in(4))),
	69:  takes("fib_lookup", updates(2, in(3))),
	70:  takes("sock_hash_update", reads(3, keySize)),
	71:  takes("msg_redirect_hash", reads(3, keySize)),
	72:  takes("sk_redirect_hash", reads(3, keySize)),
	73:  takes("lwt_push_encap", reads(3, in(4))),
	74:  takes("lwt_seg6_store_bytes", reads(3, in(4))),
	76:  takes("lwt_seg6_action", reads(3, in(4))),
	82:  takes("sk_select_reuseport", reads(3, keySize)),
	84:  takes("sk_lookup_tcp", reads(2, in(3))),
	85:  takes("sk_lookup_udp", reads(2, in(3))),
	87:  takes("map_push_elem", reads(2, valueSize)),
	88:  takes("map_pop_elem", mayFill(2, valueSize)),
	89:  takes("map_peek_elem", updates(2, valueSize)),
	99:  takes("skc_lookup_tcp", reads(2, in(3))),
	100: takes("tcp_check_syncookie", reads(2, in(3)), reads(4, in(5))),
	101: takes("sysctl_get_name", mayFill(2, in(3))),
	102: takes("sysctl_get_current_value", fills(2, in(3))),
	103: takes("sysctl_get_new_value", fills(2, in(3))),
	104: takes("sysctl_set_new_value", reads(2, in(3))),
	105: takes("strtol", reads(1, in(2)), mayFill(4, fixed(8))),
	106: takes("strtoul", reads(1, in(2)), mayFill(4, fixed(8))),
	107: takes("sk_storage_get", reads(3, valueSize)),
	110: takes("tcp_gen_syncookie", reads(2, in(3)), reads(4, in(5))),
	111: takes("skb_output", reads(4, in(5))),
	112: takes("probe_read_user", peeks(3, in(2)), fills(1, in(2))),
	113: takes("probe_read_kernel", peeks(3, in(2)), fills(1, in(2))),
	114: takes("probe_read_user_str", peeks(3, anySize), mayFill(1, in(2))),
	115: takes("probe_read_kernel_str", peeks(3, anySize), mayFill(1, in(2))),
	119: takes("read_branch_records", mayFill(2, in(3))),
	120: takes("get_ns_current_pid_tgid", fills(3, in(4))),
	121: takes("xdp_output", reads(4, in(5))),
	126: takes("seq_printf", reads(2, in(3)), reads(4, in(5))),
	127: takes("seq_write", reads(2, in(3))),
	130: takes("ringbuf_output", reads(2, in(3))),
	141: takes("get_task_stack", fills(2, in(3))),
	142: takes("load_hdr_opt", updates(2, in(3))),
	143: takes("store_hdr_opt", reads(2, in(3))),
	145: takes("inode_storage_get", reads(3, valueSize)),
	147: takes("d_path", mayFill(2, in(3))),
	148: takes("copy_from_user", fills(1, in(2))),
	149: takes("snprintf_btf", reads(3, in(4)), mayFill(1, in(2))),
	150: takes("seq_printf_btf", reads(2, in(3))),
	152: takes("redirect_neigh", reads(2, in(3))),
	156: takes("task_storage_get", reads(3, valueSize)),
	161: takes("ima_inode_hash", mayFill(2, in(3))),
	163: takes("check_mtu", updates(3, fixed(4))),
	164: takes("for_each_map_elem"),
	165: takes("snprintf", reads(4, in(5)), mayFill(1, in(2))),
	166: takes("sys_bpf", updates(2, in(3))),
	167: takes("btf_find_by_name_kind", reads(1, in(2))),
	176: takes("get_branch_snapshot", mayFill(1, in(2))),
	177: takes("trace_vprintk", reads(1, in(2)), reads(3, in(4))),
	179: takes("kallsyms_lookup_name", reads(1, in(2)), mayFill(4, fixed(8))),
	180: takes("find_vma"),
	181: takes("loop"),
	182: takes("strncmp", reads(1, in(2))),
	183: takes("get_func_arg", mayFill(3, fixed(8))),
	184: takes("get_func_ret", mayFill(2, fixed(8))),
	189: takes("xdp_load_bytes", mayFill(3, in(4))),
	190: takes("xdp_store_bytes", reads(3, in(4))),
	191: takes("copy_from_user_task", fills(1, in(2))),
	193: takes("ima_file_hash", mayFill(2, in(3))),
	195: takes("map_lookup_percpu_elem", reads(2, keySize)),
	197: takes("dynptr_from_mem", buffer{register: 1, use: Escape, size: in(2)}, fills(4, dynptr)),
	198: takes("ringbuf_reserve_dynptr", fills(4, dynptr)),
	199: takes("ringbuf_submit_dynptr", updates(1, dynptr)),
	200: takes("ringbuf_discard_dynptr", updates(1, dynptr)),
	201: takes("dynptr_read", reads(3, dynptr), mayFill(1, in(2))),
	202: takes("dynptr_write", reads(1, dynptr), reads(3, in(4))),
	203: takes("dynptr_data", reads(1, dynptr)),
	204: takes("tcp_raw_gen_syncookie_ipv4", reads(1, fixed(20)), reads(2, in(3))),
	205: takes("tcp_raw_gen_syncookie_ipv6", reads(1, fixed(40)), reads(2, in(3))),
	206: takes("tcp_raw_check_syncookie_ipv4", reads(1, fixed(20)), reads(2, fixed(20))),
	207: takes("tcp_raw_check_syncookie_ipv6", reads(1, fixed(40)), reads(2, fixed(20))),
	209: takes("user_ringbuf_drain"),
	210: takes("cgrp_storage_get", reads(3, valueSize)),
}

// iterator is a helper that calls a function before it returns, and hands it one of its own arguments.
type iterator struct{ callback, context, contextInCallback asm.Register }

func iteratorOf(id helperID) (iterator, bool) {
	switch id {
	case 164: // bpf_for_each_map_elem
		return iterator{asm.R2, asm.R3, asm.R4}, true
	case 180: // bpf_find_vma
		return iterator{asm.R3, asm.R4, asm.R3}, true
	case 181, 209: // bpf_loop, bpf_user_ringbuf_drain
		return iterator{asm.R2, asm.R3, asm.R2}, true
	}
	return iterator{}, false
}
