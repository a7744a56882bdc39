package btfinfo

import (
	"slices"

	"github.com/cilium/ebpf/btf"
)

// stableSizes holds the structs whose layout is a wire format or part of the kernel's ABI, so that no release moves
// a member. The size tells the real thing from an excerpt that only borrows its name.
var stableSizes = map[string]uint32{
	"bpf_cgroup_storage_key": 16, "bpf_cpumap_val": 8, "bpf_devmap_val": 8, "bpf_fib_lookup": 64, "bpf_flow_keys": 56,
	"bpf_lpm_trie_key_hdr": 4, "bpf_perf_event_value": 24, "bpf_pidns_info": 8, "bpf_redir_neigh": 20,
	"bpf_sock_tuple": 36, "bpf_stack_build_id": 32, "bpf_tunnel_key": 44, "bpf_xfrm_state": 28, "btf_ptr": 16,

	"arphdr": 8, "erspan_metadata": 12, "ethhdr": 14, "frag_hdr": 8, "geneve_opt": 4, "gre_base_hdr": 4,
	"icmp6hdr": 8, "icmphdr": 8, "igmphdr": 8, "in6_addr": 16, "in_addr": 4, "ip_auth_hdr": 12, "ip_esp_hdr": 8,
	"iphdr": 20, "ipv6_opt_hdr": 2, "ipv6hdr": 40, "sctphdr": 12, "tcphdr": 20, "udphdr": 8, "vlan_ethhdr": 18,
	"vlan_hdr": 4, "vxlan_metadata": 4,

	"__kernel_old_timeval": 16, "__kernel_timespec": 16, "iovec": 16, "linger": 8, "mmsghdr": 64, "nlmsghdr": 16,
	"open_how": 24, "perf_branch_entry": 24, "pollfd": 8, "rlimit": 16, "rlimit64": 16, "sockaddr": 16,
	"sockaddr_in": 16, "sockaddr_in6": 28, "sockaddr_ll": 20, "sockaddr_nl": 12, "sockaddr_un": 110,
	"timespec64": 16, "user_msghdr": 56,
}

// layoutKinds are the relocations that give a member's offset, size, sign or shifts.
// Whether a member exists can change even in a stable struct.
var layoutKinds = []uint32{0, 1, 3, 4, 5}

// Shifting returns, by section, the offsets of the instructions that CO-RE may give another number.
// Of a table that cannot be read it returns none, and [Info.Damage] tells.
func (i *Info) Shifting() map[string][]uint64 {
	if len(i.relocations) == 0 {
		return nil
	}
	stable, sites := i.stableTypes(), map[string][]uint64{}
	for _, r := range i.relocations {
		if !stable[r.typ] || !slices.Contains(layoutKinds, r.kind) {
			sites[r.Section] = append(sites[r.Section], r.Offset)
		}
	}
	for _, offsets := range sites {
		slices.Sort(offsets)
	}
	return sites
}

func (i *Info) stableTypes() map[btf.TypeID]bool {
	stable := map[btf.TypeID]bool{}
	for name, size := range stableSizes {
		types, _ := i.spec.AnyTypesByName(name) // Most objects lack most of them.
		for _, t := range types {
			// The lookup also finds a program's own variants, such as iphdr___old.
			if s, ok := t.(*btf.Struct); ok && s.Name == name && s.Size == size {
				stable[i.ID(s)] = true
			}
		}
	}
	return stable
}
