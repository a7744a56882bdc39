package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bpfstack/bpfstack/model"
)

// account names a use of a frame in a way that survives moved lines and reshuffled offsets.
type account struct {
	kind model.Kind
	// subject is a variable's name, or the call that a temporary is for.
	subject string
	// scope is the inlined function that declares a variable.
	scope string
}

func (a account) compare(b account) int {
	return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.subject, b.subject), cmp.Compare(a.scope, b.scope))
}

func accountOf(o *model.Occupant) account {
	a := account{kind: o.Kind}
	switch {
	case o.Kind == model.KindVariable:
		a.subject, a.scope = o.Name, scopeOf(o)
	case o.Kind == model.KindTemporary && len(o.Feeds) > 0:
		a.subject = o.Feeds[0].Callee
	}
	return a
}

// scopeOf returns the inlined function that an occupant is in, or "".
func scopeOf(o *model.Occupant) string {
	if len(o.Inlined) == 0 {
		return ""
	}
	return o.Inlined[len(o.Inlined)-1].Function
}

type balance struct {
	// bytes is what the account is charged with. It is 0 if it only shares the slots of larger occupants.
	bytes model.Bytes
	// largest is the account's largest occupant, or nil.
	largest *model.Occupant
	// host pays for the slot of that occupant, and may be the account itself.
	host account
}

// ledger divides a frame among accounts. The bytes add up to the frame.
type ledger map[account]balance

func newLedger(function *model.Function) ledger {
	l := ledger{}
	for _, slot := range function.Slots {
		for i := range slot.Occupants {
			occupant := &slot.Occupants[i]
			if key := accountOf(occupant); l[key].largest == nil || occupant.Size > l[key].largest.Size {
				l[key] = balance{largest: occupant, host: payer(model.Share{Slot: &slot})}
			}
		}
	}
	for _, share := range function.Shares() {
		key := payer(share)
		l[key] = balance{l[key].bytes + share.Bytes, l[key].largest, l[key].host}
	}
	return l
}

// payer is the account of a slot's largest occupant. Names settle a tie, since order may change between builds.
func payer(share model.Share) account {
	if share.Slot == nil || len(share.Slot.Occupants) == 0 {
		return account{kind: share.Kind}
	}
	largest := slices.MinFunc(share.Slot.Occupants, func(a, b model.Occupant) int {
		return cmp.Or(cmp.Compare(b.Size, a.Size), accountOf(&a).compare(accountOf(&b)))
	})
	return accountOf(&largest)
}

// netChanges returns what each account adds to the frame. Where a shared slot passes from one payer to
// another, only the difference is a change, and it goes to the one that paid more.
func netChanges(before, after ledger) map[account]model.Bytes {
	keys := accounts(before, after)
	changes := make(map[account]model.Bytes, len(keys))
	for _, key := range keys {
		changes[key] = after[key].bytes - before[key].bytes
	}
	settled := map[account]bool{}
	for _, sides := range [][2]ledger{{after, before}, {before, after}} {
		here, there := sides[0], sides[1]
		for _, guest := range keys {
			host := here[guest].host
			passed := here[guest].bytes == 0 && there[guest].bytes > 0 && here[host].bytes > 0 && there[host].bytes == 0
			if !passed || settled[guest] || settled[host] {
				continue
			}
			larger, smaller := host, guest
			if there[guest].bytes > here[host].bytes {
				larger, smaller = guest, host
			}
			changes[larger], changes[smaller] = changes[larger]+changes[smaller], 0
			settled[guest], settled[host] = true, true
		}
	}
	return changes
}

// accounts returns those of either ledger, in a fixed order.
func accounts(ledgers ...ledger) []account {
	var keys []account
	for _, l := range ledgers {
		keys = slices.AppendSeq(keys, maps.Keys(l))
	}
	slices.SortFunc(keys, account.compare)
	return slices.Compact(keys)
}
