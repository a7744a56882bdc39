// Package wording holds the sentences of findings, warnings, unknowns and conditions. It may change in any release.
//
// Judging yields only kinds and operands, such as a [Finding], and a last step gets their sentences from here. So this
// is the one place where a sentence may depend on the source's language, or tell like causes at once. The model keeps
// the sentence beside the kind, since a saved report holds it. Other code shows a sentence, or compares it whole, but
// never takes it apart.
package wording
