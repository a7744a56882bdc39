package model

// Record describes where values are at one instruction of a function.
type Record struct {
	ID uint64 `json:"id"`
}
