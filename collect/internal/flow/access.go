package flow

import (
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/helper"
)

// Use is what an [Access] does.
type Use uint8

// The uses.
const (
	Read Use = iota
	// Write replaces all of the bytes.
	Write
	// MayWrite replaces some of the bytes, or none.
	MayWrite
	// Update is a Read and a MayWrite.
	Update
	// Escape stores the address outside the stack, from where anything may read it later.
	Escape
	// Address only computes the address. With an Argument or a helper, it hands it on as a callback's context.
	Address
)

// Reads reports whether the use depends on what the bytes held.
func (u Use) Reads() bool { return u == Read || u == Update || u == Escape }

// Writes reports whether the use can change the bytes.
func (u Use) Writes() bool { return u == Write || u == MayWrite || u == Update }

// Access is a use of the bytes from Start up to End of a function's frame, by one of its instructions
// or by what that instruction calls.
type Access struct {
	Start, End model.Offset
	// Anchor is Start without the variable part of the address.
	Anchor model.Offset
	At     code.Index
	Use    Use
	// Argument is the register in which a call is given the address, or 0.
	Argument uint8
	// Counted says that the verifier takes the access into the frame.
	Counted bool
	// Direct says that the instruction names R10 itself.
	Direct bool
	// Indexed says that the address varies. Open says that the address or the size does,
	// so that the bytes are only some of those in range, and within one object.
	Indexed, Open bool

	// Sized says that End is where the verifier takes the access to end, and not just as far as it could go.
	Sized bool
	// Demands says that the verifier wants the bytes to have been written, unless the loader is privileged.
	Demands bool
	// Misses is the boundary that the address should be on and may not be, or 0.
	Misses uint8
	// Wild marks an Address that is moved further than the verifier allows.
	Wild bool
	// Relocated says that the address rests on a number that CO-RE patches.
	Relocated bool
	// Sure says that the kernel walks a path on which the access reaches just as far. Only [Paths] can tell.
	Sure bool
	// Either says that a call is given one of several addresses.
	// Unpaired says that it is also given one of several sizes, of which the least fits.
	Either, Unpaired bool
	// Doomed says that a quick run found the code dead, as far as it can tell.
	Doomed bool
	Origin Origin

	region region
	// helper is the one that makes the access within a callee, or 0.
	helper uint8
	// mapNumber is one more than the number of the map that the call, or else that helper, is given, or 0.
	mapNumber int32
}

// Origin is the instruction that makes an access, which may be in a callee of the frame's owner.
type Origin struct {
	Function int32
	At       code.Index
	// Argument is as in [Access], for that instruction.
	Argument uint8
}

// InnerHelper returns the helper that makes the access on a callee's behalf, and the argument that it uses.
func (a *Access) InnerHelper() (name string, argument int, ok bool) {
	if a.helper == 0 {
		return "", 0, false
	}
	return helper.ByID(helper.ID(a.helper)).Name, int(a.Origin.Argument), true
}

// Map returns the number of the map that the same call is given, or the [Access.InnerHelper] if there is one.
func (a *Access) Map() (int, bool) { return int(a.mapNumber) - 1, a.mapNumber != 0 }

// moved shifts the access, apart from a side on which it has no bound.
func (a Access) moved(by model.Offset) Access {
	for _, offset := range [...]*model.Offset{&a.Start, &a.End, &a.Anchor} {
		if *offset > -farOffset && *offset < farOffset {
			*offset = offsetOf(int64(*offset + by))
		}
	}
	return a
}

// IsUnbounded reports whether the range says more about our analysis than about the program:
// the kernel would refuse it, unless it finds a bound that we do not.
func (a *Access) IsUnbounded() bool {
	return a.Start <= -farOffset || (a.Indexed && a.Start < min(a.Anchor, -maxFrame))
}

// IsAnchored reports whether anything is known of where the access starts.
func (a *Access) IsAnchored() bool { return a.Anchor > -farOffset }

// Overruns reports whether the access can reach R10 or above.
func (a *Access) Overruns() bool { return a.Sized && a.End > 0 || !a.Indexed && a.Start >= 0 }

// IsSuspect reports whether the verifier may refuse the access for where it lies, be the frame ever so small.
func (a *Access) IsSuspect() bool {
	return a.Wild || a.Counted && (a.Overruns() || a.Misses != 0 || a.Relocated || a.IsUnbounded())
}

// IsEndless reports whether the access has no upper bound.
func (a *Access) IsEndless() bool { return a.Open && a.End >= farOffset/2 }

// Demanded returns the bytes that an access reads. Of a range that CO-RE leaves open, or one without a bound,
// which may be our own loss of precision in a loop, only the start is sure to be in the object.
func (a *Access) Demanded() (start, end model.Offset) {
	if a.IsEndless() || a.IsUnbounded() || a.Relocated && a.Indexed {
		return a.Anchor, a.Anchor + 1
	}
	return a.Start, a.End
}

// IsOneBuffer reports whether a call reads the bytes, and is given no other address in their place.
func (a *Access) IsOneBuffer() bool { return a.Origin.Argument != 0 && a.Use.Reads() && !a.Either }
