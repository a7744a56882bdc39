package model

// AdviceKind names a technique for saving stack.
type AdviceKind string

// Advice is one change that would make a program's worst chain lighter.
type Advice struct {
	Kind    AdviceKind `json:"kind"`
	Subject string     `json:"subject"`
	Bytes   Bytes      `json:"bytes"`
	// UpTo says that Bytes is the most that the change can save, not an exact figure.
	UpTo     bool       `json:"up_to,omitempty"`
	Function FunctionID `json:"function"`
	Position
	// Message says what to do in one sentence.
	Message string `json:"message"`
}
