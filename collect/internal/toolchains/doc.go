// Package toolchains holds only tests. They build the samples with each compiler and in each form
// that we read, and hold the collector to the compiler's own account of the stack.
package toolchains
