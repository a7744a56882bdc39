// Package slots works out what occupies each byte of a frame, and when.
//
// It joins two witnesses. The accesses say which bytes each instruction uses, but not whose they are.
// DWARF says where the variables lie and in which scope, but nothing of spills, temporaries or time.
// [Build] goes through these steps, each in a file of its own:
//
//  1. LLVM's DWARF counts from the bottom of the frame. The bias is what turns that into an offset from R10 (bias.go).
//  2. Compilers put spills below all objects in memory. The spill top is the border between them. Each variable
//     above it becomes a tenant, which is an occupant in the making (variables.go).
//  3. A touch is an access cut down to the one object that it can be in. It belongs to the variable that
//     the instruction's scope puts in those bytes, if there is one (touches.go).
//  4. A cell is a run of bytes that no touch starts or ends within. It is held where it may have been written
//     and may still be read (liveness.go).
//  5. A web is one value in the frame: the writes and reads that held cells connect. It is live
//     wherever one of them holds it (webs.go).
//  6. Each web gets an owner: the variable that its touches belong to, else the nearest tenant with room for it,
//     else a new spill or temporary. Tenants that must share a web are uncertain (owners.go).
//  7. A tenant takes on the calls that it is passed to (uses.go) and the lifetimes of its webs (lifetimes.go).
//  8. The origins of a register's value are the instructions that make it, behind all copies and spills
//     (definitions.go, origins.go). They say which tenants are only ever given constants (constants.go), and
//     what each spill holds, in the words of the source (values.go, spills.go, loops.go). A giver is a line that
//     makes a spill's value, or writes any other tenant (givers.go).
//  9. Tenants that overlap form a slot, and the gaps between slots are padding or unknown (slots.go).
//  10. The live bytes of each instruction give the peak (lifetimes.go), the figures of each line of source
//     (lines.go) and, on request, the trace (trace.go).
package slots
