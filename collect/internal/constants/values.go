package constants

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
)

// Values say what the constants are assumed to be. They never change, and are safe for concurrent use.
type Values struct {
	table *Table
	// own gives the object's own value to each constant that is not among assumed.
	own bool
	// assumed begins with so many settings. Of several entries for a constant, the last counts.
	assumed  []assumption
	settings int
}

// AreSet reports whether the values are narrower than those in which every constant is open.
func (v *Values) AreSet() bool { return v != v.table.open }

// assumption limits a constant to a range, and to the given bits where they are known.
type assumption struct {
	Constant
	least, most int64
	known, bits uint64
}

func anything(c Constant) assumption {
	a := assumption{Constant: c}
	a.least, a.most = c.limits()
	if c.isBool {
		a.known = c.mask() &^ 1
	}
	return a
}

func exactly(c Constant, bits uint64) assumption {
	return assumption{Constant: c, least: c.number(bits), most: c.number(bits), known: c.mask(), bits: bits}
}

func (a assumption) isExact() bool { return a.known == a.mask() }

func (a assumption) admits(bits uint64) bool {
	n := a.number(bits)
	if a.isWideUnsigned() && n < 0 && !a.isExact() {
		_, n = a.limits()
	}
	return a.least <= n && n <= a.most && bits&a.known == a.bits
}

func (v *Values) with(a assumption) *Values {
	return &Values{table: v.table, own: v.own, assumed: append(slices.Clip(v.assumed), a), settings: v.settings}
}

func (t *Table) ownValue(c Constant) (bits uint64, known bool) {
	section := t.sectionAt(c.start)
	for n := range bitAddress(c.width) {
		bit, ok := t.ownBit(section, c.start+n)
		if !ok {
			return 0, false
		}
		bits |= bit << t.placeOf(n, c.width)
	}
	return bits, true
}

// assumptionAt returns what is assumed of the constant that holds a bit, unless none does.
func (v *Values) assumptionAt(at bitAddress) (assumption, bool) {
	for _, a := range slices.Backward(v.assumed) {
		if a.start <= at && at < a.start+bitAddress(a.width) {
			return a, true
		}
	}
	home := v.table.variableAt(Address(at / 8))
	if home == nil || !home.isSettable() {
		return assumption{}, false
	}
	c, ok := home.whole().constantAt(at)
	if !ok {
		// Padding and numbers of more than 64 bits go by the bit.
		c = Constant{Name: home.name, start: at, width: 1}
	}
	if bits, known := v.table.ownValue(c); known && v.own {
		return exactly(c, bits), true
	}
	return anything(c), true
}

func (v *Values) valueOf(c Constant) (bits uint64, known bool) {
	word := v.read(c.start, c.width)
	return word.Bits, word.Known == c.mask()
}

// Load is a read of some bytes.
type Load struct {
	Address Address
	Width   int
}

// Word is what a [Load] yields.
type Word struct {
	// Bits holds the bits that are Known.
	Known, Bits uint64
	// Open holds the constants in the word whose values are not settled.
	Open []Constant
	// Ranged says that the word is one whole constant, from Least to Most. These are negative only if it is signed.
	// A Most of [math.MaxInt64] is no bound.
	Ranged, Signed bool
	Least, Most    int64
}

// Read returns what a load yields.
func (v *Values) Read(load Load) *Word { return v.read(bitAddress(load.Address)*8, 8*load.Width) }

func (v *Values) read(start bitAddress, width int) *Word {
	word, section := &Word{}, v.table.sectionAt(start)
	var a assumption
	for n := range bitAddress(width) {
		at, settable := start+n, true
		// A setting may be of any member of a union, so it can begin in the middle of another constant.
		beginsHere := func(other assumption) bool { return other.start == at }
		if at >= a.start+bitAddress(a.width) || slices.ContainsFunc(v.assumed, beginsHere) {
			a, settable = v.assumptionAt(at)
		}
		bit, known := v.table.ownBit(section, at)
		if settable {
			place := v.table.placeOf(at-a.start, a.width)
			bit, known = a.bits>>place&1, a.known>>place&1 != 0
		}
		if settable && !a.isExact() && !slices.Contains(word.Open, a.Constant) {
			word.Open = append(word.Open, a.Constant)
		}
		if known {
			word.Known |= 1 << v.table.placeOf(n, width)
			word.Bits |= bit << v.table.placeOf(n, width)
		}
	}
	if len(word.Open) == 1 && a.start == start && a.width == width {
		word.Ranged, word.Signed, word.Least, word.Most = true, a.signed, a.least, a.most
	}
	return word
}

// Conditions says how the values go beyond the settings.
func (v *Values) Conditions() []model.Condition {
	var conditions []model.Condition
	for i, a := range v.assumed[v.settings:] {
		replaces := func(later assumption) bool { return later.Constant == a.Constant }
		if slices.ContainsFunc(v.assumed[v.settings+i+1:], replaces) {
			continue
		}
		whole, condition := anything(a.Constant), model.Condition{Constant: a.Name}
		switch {
		case a.least == a.most && a.isExact():
			condition.Least, condition.Most = new(a.least), new(a.most)
		default:
			condition.Set, condition.Clear = a.bits, a.known&^a.bits&^whole.known
			if a.least != whole.least {
				condition.Least = new(a.least)
			}
			if a.most != whole.most {
				condition.Most = new(a.most)
			}
		}
		conditions = append(conditions, condition)
	}
	return conditions
}

// AdmitOwn reports whether the object's own values meet the conditions.
func (v *Values) AdmitOwn() bool {
	return !slices.ContainsFunc(v.assumed[v.settings:], func(a assumption) bool {
		bits, known := v.table.ownValue(a.Constant)
		return known && !a.admits(bits)
	})
}

// WithOwn gives some constants the object's own values, where it has any.
func (v *Values) WithOwn(constants []Constant) *Values {
	for _, c := range constants {
		if bits, known := v.table.ownValue(c); known {
			v = v.with(exactly(c, bits))
		}
	}
	return v
}
