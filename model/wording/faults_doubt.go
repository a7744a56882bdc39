package wording

import "github.com/bpfstack/bpfstack/model"

// doubt follows the message with why it is not settled whether the kernel refuses the access.
func (f Fault) doubt() string {
	switch f.Doubt {
	case model.DoubtPaths:
		return " That is so only on some paths, too many to keep apart, and the kernel refuses it unless it can " +
			"rule those out."
	case model.DoubtWork:
		return " The work limit was reached before this was settled, and the kernel refuses it unless it can " +
			"rule it out."
	case model.DoubtSize:
		return " The object does not say how many bytes that is."
	case model.DoubtMachine:
		return " Whether the kernel refuses it depends on the number of CPUs."
	}
	switch {
	case f.Cause == model.CauseAbsent && f.Relocation.Member != "":
		return " The kernel refuses that unless the constants keep it away."
	case f.Rule == model.RuleUninitializedRead, f.Rule == model.RuleRelocatedAccess:
		return "" // The message says who is refused.
	case f.Doubt == model.DoubtLoader:
		return " Whether the kernel refuses it depends on the loader's privileges, or on the kernel's types."
	}
	return " The kernel refuses this unless it can rule it out."
}
