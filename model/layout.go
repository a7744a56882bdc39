package model

// LayoutID is a position in [Object.Layouts], counted from 1. Zero means none.
type LayoutID int

// Layout is the arrangement of a struct or union.
type Layout struct {
	// Name is the type as C spells it, such as "struct flow".
	Name    string   `json:"name"`
	Union   bool     `json:"union,omitempty"`
	Size    Bytes    `json:"size"`
	Align   Bytes    `json:"align"`
	Members []Member `json:"members"`
	// Position is where the type is declared.
	Position
	// Kernel says that the kernel defines the type, so a program cannot change it.
	Kernel bool `json:"kernel,omitempty"`
	// Maps names the maps whose key or value has this type. User space shares their layout.
	Maps []string `json:"maps,omitempty"`
	// Globals names the global variables that hold this type or point to it, which user space sees too.
	Globals []string `json:"globals,omitempty"`
	// TrieKey says that the type is in the key of an LPM trie, which matches bytes in their order.
	TrieKey bool `json:"trie_key,omitempty"`
}

// Member is a field of a [Layout].
type Member struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Offset and Size are those of the member, or of the storage unit that holds a bit field.
	Offset Offset `json:"offset"`
	Size   Bytes  `json:"size"`
	Align  Bytes  `json:"align"`
	// BitOffset counts from Offset. BitSize is zero unless the member is a bit field.
	BitOffset int `json:"bit_offset,omitempty"`
	BitSize   int `json:"bit_size,omitempty"`
	// Layout is set where the type is a struct or union, or an array of them. It comes before the member's own.
	Layout LayoutID `json:"layout,omitempty"`
}
